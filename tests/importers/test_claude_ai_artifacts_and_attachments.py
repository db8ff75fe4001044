import pytest

from notes_app.importers.exports import read_export
from tests.importers.samples import PLACEHOLDER, artifact, claude_ai, claude_said, human, write_json


def messages(tmp_path, *given):
    (chat,) = read_export(write_json(tmp_path, [claude_ai(*given)]))
    return [(said.role, said.text) for said in chat.messages if said.text]


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (
            claude_said("", {"type": "text", "text": "Here."}, artifact(title="Plan", content="Dig.")),
            "Here.\n\nArtifact: Plan\n\nDig.",
        ),
        (
            claude_said(PLACEHOLDER, artifact(id="plan", command="update", old_str="Dig", new_str="Sow")),
            "Changed in the artifact plan:\n\nSow",
        ),
        (
            claude_said(
                "", {"type": "tool_use", "name": "create_file", "input": {"path": "a.md", "file_text": "Dig."}}
            ),
            "Artifact: a.md\n\nDig.",
        ),
        (
            claude_said('<antThinking>Hm.</antThinking><antArtifact id="p" title="Plan">Dig.</antArtifact>'),
            "Artifact: Plan\nDig.",
        ),
    ],
)
def test_an_artifact_is_kept_in_its_reply(tmp_path, reply, text):
    assert messages(tmp_path, reply) == [("assistant", text)]


def test_the_placeholder_is_taken_out_of_a_reply(tmp_path):
    assert messages(tmp_path, claude_said(f"Looking.\n{PLACEHOLDER}\n\nDone.")) == [("assistant", "Looking.\n\nDone.")]


def test_a_reply_that_only_thought_and_used_a_tool_is_left_out(tmp_path):
    reply = claude_said(f"Hm.\n{PLACEHOLDER}", {"type": "thinking", "thinking": "Hm."}, {"type": "tool_use"})
    assert messages(tmp_path, human("Go"), reply) == [("user", "Go")]


def test_an_attachment_is_a_message_of_its_own_under_its_name(tmp_path):
    asked = human("Is it fair?") | {"attachments": [{"file_name": "lease.txt", "extracted_content": "No pets."}]}
    assert messages(tmp_path, asked) == [("user", "Is it fair?"), ("assistant", "Attached file: lease.txt\n\nNo pets.")]


def test_a_paste_alone_is_not_the_users_words(tmp_path):
    assert messages(tmp_path, human("", "No pets.")) == [("assistant", "No pets.")]
