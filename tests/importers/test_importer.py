"""Importing an export again, over what the first release made of it."""

import pytest

from notes_app.conversations.blocks import STAND_IN
from notes_app.importers import json_files
from tests.importers.samples import (
    PLACEHOLDER,
    artifact,
    canvas,
    chatgpt,
    claude_ai,
    claude_said,
    human,
    marker,
    queued,
    replied,
    store_as_first_release,
    turns,
    typed,
    user_words,
    write_json,
    write_session,
)
from tests.support.apps import parts
from tests.support.imports import said
from tests.support.memories import extracts

COMMAND = "<command-name>/model</command-name>"
OUTPUT = "<bash-stdout>walrus</bash-stdout>"
# What the first release skipped comes at the end of its turn, and a question that it skipped after all others.
MENDED = {
    "from_chatgpt": [["Where?", "Stay in Marrowgate.", "Canvas: trip\n\nPack boots."]],
    "from_claude_ai": [["I rent a flat.", "Artifact: Reply\n\nDear Bo", "No pets."], ["A paste.", STAND_IN]],
    "from_claude_code": [
        [STAND_IN],
        ["Why?", "A race."],
        [STAND_IN, "Seen.", "Done."],
        ["I keep bees.", "Nice."],
        ["Use tabs."],
    ],
}


@pytest.fixture
def from_chatgpt(bare_app, tmp_path):
    store_as_first_release(bare_app, "chatgpt:g", m0=("user", "Where?"), m2=("assistant", "Stay in ."))
    reply = ("assistant", "Stay in " + marker("entity", '["city","Marrowgate"]') + ".")
    document = canvas("create", name="trip", content="Pack boots.")
    return write_json(tmp_path, [chatgpt(("user", "Where?"), document, reply)])


@pytest.fixture
def from_claude_ai(bare_app, tmp_path):
    store_as_first_release(
        bare_app,
        "claude:c",
        m0=("user", "I rent a flat.\n\nNo pets."),
        m1=("assistant", PLACEHOLDER),
        m2=("user", "A paste."),
        m3=("assistant", PLACEHOLDER),
    )
    letter = claude_said(PLACEHOLDER, artifact(title="Reply", content="Dear Bo"))
    chat = claude_ai(human("I rent a flat.", "No pets."), letter, human("", "A paste."), claude_said(PLACEHOLDER))
    return write_json(tmp_path, [chat])


@pytest.fixture
def from_claude_code(bare_app, tmp_path):
    store_as_first_release(
        bare_app,
        "claude-code:s",
        m0=("user", COMMAND),
        m1=("user", "Why?"),
        m2=("assistant", "A race."),
        m3=("user", OUTPUT),
        m4=("assistant", "Seen."),
        m6=("assistant", "Done."),
        m7=("user", "I keep bees."),
        m8=("assistant", "Nice."),
    )
    start = [typed(COMMAND), typed("Why?"), replied("A race."), typed(OUTPUT), replied("Seen.")]
    return write_session(
        tmp_path, *start, queued("Use tabs."), replied("Done."), typed("I keep bees."), replied("Nice.")
    )


@pytest.fixture(params=MENDED)
def vendor(request):
    return request.param


@pytest.fixture
def export(request, vendor):
    return request.getfixturevalue(vendor)


def distil(app, claude, statement, words):
    extracts(claude, statement, words)
    app.asking.queue_distilling()
    app.asking.do_queued_jobs(distil=True)
    for suggestion in app.memories.suggestions():
        app.memories.accept(suggestion.memory.id)
    (memory,) = app.memories.recent()
    return memory


def found(app, word):
    return [hit.text for hit in app.search(word, scope="turns") if word in hit.text]


def test_each_message_is_stored_once(bare_app, vendor, export):
    bare_app.conversations.import_chats(export)
    assert turns(bare_app) == MENDED[vendor]


def test_one_more_import_changes_nothing(bare_app, export):
    assert bare_app.conversations.import_chats(export).mended
    changes = parts(bare_app).database.value("SELECT max(seq) FROM changes")
    bare_app.conversations.import_chats(export)
    assert parts(bare_app).database.value("SELECT max(seq) FROM changes") == changes


@pytest.mark.parametrize("mended_first", [False, True])
def test_a_deleted_conversation_stays_deleted(bare_app, export, mended_first):
    if mended_first:
        bare_app.conversations.import_chats(export)
    bare_app.conversations.delete("old")
    bare_app.conversations.import_chats(export)
    assert said(bare_app) == {}


def test_what_was_said_after_a_deletion_is_imported(bare_app, tmp_path):
    store_as_first_release(bare_app, "claude-code:s", m0=("user", "Go"))
    bare_app.conversations.delete("old")
    bare_app.conversations.import_chats(
        write_session(tmp_path, typed("Go"), queued("Old"), typed("New"), queued("Newer"))
    )
    assert user_words(bare_app) == ["New", "Newer"]


def test_a_session_in_several_parts_is_mended_alike(bare_app, from_claude_code, monkeypatch):
    monkeypatch.setattr(json_files, "MESSAGES_PER_PART", 1)
    bare_app.conversations.import_chats(from_claude_code)
    assert turns(bare_app) == MENDED["from_claude_code"]


def test_attachments_stop_being_the_users_words(bare_app, from_claude_ai):
    bare_app.conversations.import_chats(from_claude_ai)
    assert user_words(bare_app) == ["I rent a flat."]


def test_commands_and_their_output_stop_being_the_users_words(bare_app, from_claude_code):
    bare_app.conversations.import_chats(from_claude_code)
    assert user_words(bare_app) == ["Why?", "I keep bees.", "Use tabs."]


def test_shell_output_is_no_longer_found(bare_app, from_claude_code):
    assert found(bare_app, "walrus")
    bare_app.conversations.import_chats(from_claude_code)
    assert not found(bare_app, "walrus")


def test_a_title_that_the_user_set_stays(bare_app, from_claude_code):
    bare_app.conversations.rename("old", "Mine")
    bare_app.conversations.import_chats(from_claude_code)
    assert list(said(bare_app)) == ["Mine"]


def test_a_forgotten_attachment_is_not_found_again(bare_app, from_claude_ai, claude):
    assert found(bare_app, "pets")
    bare_app.forget(distil(bare_app, claude, "Rents a flat.", "rent a flat").id)
    bare_app.conversations.import_chats(from_claude_ai)
    assert not found(bare_app, "pets")


def test_forgetting_reaches_a_message_after_another_import(bare_app, from_claude_code, claude):
    memory = distil(bare_app, claude, "Keeps bees.", "keep bees")
    bare_app.conversations.import_chats(from_claude_code)
    assert found(bare_app, "bees")
    bare_app.forget(memory.id)
    assert not found(bare_app, "bees")


def test_every_stored_message_keeps_its_id(bare_app, export):
    ids = parts(bare_app).database.column("SELECT id FROM messages")
    bare_app.conversations.import_chats(export)
    assert set(ids) <= set(parts(bare_app).database.column("SELECT id FROM messages"))


def test_a_mended_conversation_can_be_carried_on_again(bare_app, export, claude):
    bare_app.ask("And then?", "old")
    bare_app.conversations.import_chats(export)
    assert bare_app.ask("And now?", "old").state == "done"


def test_forgetting_a_prompt_that_was_added_late_reaches_the_reply_to_it(bare_app, tmp_path, claude):
    store_as_first_release(bare_app, "claude-code:s", m0=("user", "Go"), m2=("assistant", "Noted: bees."))
    prompt = queued("I keep bees.") | {"timestamp": "2020-01-01T12:00:00Z"}
    bare_app.conversations.import_chats(write_session(tmp_path, typed("Go"), prompt, replied("Noted: bees.")))
    bare_app.forget(distil(bare_app, claude, "Keeps bees.", "keep bees").id)
    assert not found(bare_app, "bees")


def test_a_title_made_from_shell_output_is_forgotten_with_it(bare_app, tmp_path, claude):
    store_as_first_release(bare_app, "claude-code:s", m0=("user", OUTPUT))
    memory = distil(bare_app, claude, "Has a walrus.", "walrus")
    bare_app.conversations.import_chats(write_session(tmp_path, typed(OUTPUT)))
    bare_app.forget(memory.id)
    assert list(said(bare_app)) == ["Untitled"]


def test_an_attachment_is_shown_under_its_own_name(bare_app, from_claude_ai):
    bare_app.conversations.import_chats(from_claude_ai)
    shown = bare_app.conversations.as_markdown("old")
    assert "## Claude\n\nArtifact: Reply\n\nDear Bo" in shown
    assert "## Attachment\n\nNo pets." in shown


def test_a_title_made_from_the_message_after_a_stand_in_is_forgotten_with_it(bare_app):
    store_as_first_release(bare_app, "claude-code:s", m0=("user", STAND_IN), m1=("user", "I keep bees."))
    parts(bare_app).database.run("UPDATE conversations SET title = 'I keep bees.'")
    memory = bare_app.remember("Keeps bees.", conversation="old", message=bare_app.conversations.turns("old")[1].id)
    bare_app.forget(memory.id)
    assert "bees" not in bare_app.conversations.get("old").title
