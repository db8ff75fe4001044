import pytest

from notes_app.importers.exports import read_export
from tests.importers.samples import queued, replied, turns, typed, write_session
from tests.support.imports import said

COMMAND = (
    "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>"
)
NOTICE = "<task-notification>\n<status>done</status>\n</task-notification>\nRead the output file to retrieve it: /tmp/x"


def texts(tmp_path, *entries):
    chats = read_export(write_session(tmp_path, *entries))
    return [message.text for chat in chats for message in chat.messages if message.text]


@pytest.mark.parametrize(
    "entry",
    [
        typed(COMMAND),
        typed("/compact keep the test names"),
        typed("<local-command-stdout>Model set</local-command-stdout>"),
        typed("<bash-input>ls</bash-input>"),
        typed("<bash-stdout>a\n```\n</bash-stdout> b</bash-stdout><bash-stderr></bash-stderr>"),
        typed(NOTICE),
        typed("The build ended.", origin={"kind": "task-notification"}),
        typed("So far: tests.", isCompactSummary=True),
        typed("This session is being continued from a previous conversation that ran out of context."),
        typed([{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        replied("No response requested.", model="<synthetic>"),
        queued(NOTICE),
        queued("ls", commandMode="bash"),
        queued("From a peer.", origin={"kind": "peer"}),
        {"type": "queue-operation", "operation": "enqueue", "content": "Why?"},
    ],
)
def test_what_the_program_wrote_is_left_out(tmp_path, entry):
    assert texts(tmp_path, entry, typed("Why?")) == ["Why?"]


@pytest.mark.parametrize(
    "text",
    [
        "/tmp",
        "/usage returns 500, why?",
        "<div>is broken</div>",
        "Why is <bash-stdout>x</bash-stdout> in the log?",
        "See:\n```\n<command-name>/x</command-name>\n```",
        "<bash-input> is a tag that I keep seeing",
    ],
)
def test_words_that_only_resemble_it_are_kept(tmp_path, text):
    assert texts(tmp_path, typed(text)) == [text]


def test_words_beside_the_programs_are_kept(tmp_path):
    assert texts(tmp_path, typed("<ide_opened_file>a.py</ide_opened_file>\nWhy?")) == ["Why?"]


@pytest.mark.parametrize("prompt", ["Use tabs.", [{"type": "image"}, {"type": "text", "text": "Use tabs."}]])
def test_a_queued_prompt_is_kept(tmp_path, prompt):
    assert texts(tmp_path, typed("Go"), queued(prompt, commandMode="prompt")) == ["Go", "Use tabs."]


def test_a_queued_prompt_does_not_part_a_reply(tmp_path):
    assert texts(tmp_path, replied("A", id="r"), queued("Tabs."), replied("B", id="r")) == ["A\n\nB", "Tabs."]


def test_a_prompt_that_is_both_queued_and_sent_is_stored_once(bare_app, tmp_path):
    bare_app.conversations.import_chats(write_session(tmp_path, queued("Tabs.", source_uuid="m1"), typed("Tabs.")))
    assert turns(bare_app) == [["Tabs."]]


def test_a_command_is_never_the_title(bare_app, tmp_path):
    summary = {"type": "summary", "summary": "<command-name>/review</command-name>"}
    bare_app.conversations.import_chats(write_session(tmp_path, summary, typed(COMMAND), typed("Why?")))
    assert said(bare_app) == {"Why?": ["Why?"]}


def test_a_session_of_commands_alone_is_reported(bare_app, tmp_path):
    done = bare_app.conversations.import_chats(write_session(tmp_path, typed(COMMAND)))
    assert (done.conversations, done.skipped[0].reason) == (0, "it holds only commands and tools' output")
