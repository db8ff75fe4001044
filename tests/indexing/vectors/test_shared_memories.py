"""What machines share through a server."""

import pytest

from notes_app.app import NotesApp
from tests.support.apps import parts
from tests.support.claude_server import text
from tests.support.files import files_holding
from tests.support.machines import SERVERS, Machine


@pytest.mark.parametrize("url", SERVERS, indirect=True)
def test_machines_share_memories(url, tmp_path, monkeypatch):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    oslo = a.do(lambda app: app.remember("I live in Oslo.")).id
    secret = a.do(lambda app: app.remember("I fear xylophones.")).id
    b.do(lambda app: parts(app).memories.supersede(oslo, app.remember("I live in Lima.").id))

    def home_city(app):
        app.refresh()
        return app.search("which city is home", scope="memories")[0].text

    assert a.do(home_city) == "I live in Lima."

    with NotesApp(b.home) as unaware:
        for wording in ("I fear big xylophones.", "I fear all xylophones."):
            parts(unaware).memories.edit(secret, text=wording)
        parts(unaware).memories.edit(oslo, text="I lived in Oslo.")
        parts(unaware).memories.add("Tea, no milk.")

    def change_the_same_memories(app):
        app.forget(secret)
        app.memories.edit(oslo, text="Oslo, once.")
        app.remember("tea, no milk")

    a.do(change_the_same_memories)
    settled = {"Oslo, once.": "superseded", "I live in Lima.": "active", "Tea, no milk.": "active"}
    assert b.memories() == settled
    assert a.memories() == settled
    assert files_holding(b.home, "xylophon") == []

    monkeypatch.setenv("NOTES_APP_PROFILE", "someone else")
    assert b.memories() == {}


@pytest.mark.parametrize("url", SERVERS[:1], indirect=True)
def test_a_copy_learnt_apart_is_forgotten_too_but_can_be_said_anew(url, tmp_path):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    with NotesApp(b.home) as unaware:
        parts(unaware).memories.add("I fear xylophones.")
    a.do(lambda app: app.forget(app.remember("I fear xylophones.").id))
    assert b.memories() == a.memories() == {}
    b.do(lambda app: app.remember("I fear xylophones."))
    assert a.memories() == b.memories() == {"I fear xylophones.": "active"}


@pytest.mark.parametrize("url", SERVERS[:1], indirect=True)
def test_merging_copies_withholds_nothing_until_the_memory_is_forgotten(url, tmp_path, claude):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    with NotesApp(a.home) as unaware:
        older = parts(unaware).memories.add("My locker code is quokka.")
    claude.will([text("It is quokka.")])
    b.do(lambda app: (app.memories.pin(app.remember("My locker code is quokka.").id), app.ask("My locker code?")))
    a.memories()

    def sent_next(app):
        app.ask("Go on", app.conversations.recent()[0].id)
        return claude.last_sent()

    assert [(memory.id, memory.pinned) for memory in b.do(lambda app: app.memories.recent())] == [(older.id, True)]
    assert "It is quokka." in b.do(sent_next)
    a.do(lambda app: app.forget(older.id))
    assert "quokka" not in b.do(sent_next)


@pytest.mark.parametrize("url", SERVERS[:1], indirect=True)
def test_a_memory_pinned_elsewhere_outlives_its_conversation(url, tmp_path):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    memory = a.do(
        lambda app: (parts(app).conversations.create("c", "Tea"), app.remember("No milk.", conversation="c"))[1]
    )
    b.do(lambda app: app.memories.pin(memory.id))
    with NotesApp(a.home) as app:
        assert app.conversations.delete("c") == []
    assert b.memories() == {"No milk.": "active"}


@pytest.mark.parametrize("url", SERVERS[:1], indirect=True)
def test_what_was_forgotten_elsewhere_is_erased_though_the_push_fails(url, tmp_path, monkeypatch, notices):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    secret = a.do(lambda app: app.remember("I fear xylophones."))
    assert b.memories() == {"I fear xylophones.": "active"}
    a.do(lambda app: app.forget(secret.id))

    def refuse(*_arguments):
        raise ConnectionError

    with NotesApp(b.home, notify=notices.append) as app:
        parts(app).memories.add("Something to push.")
        monkeypatch.setattr(parts(app).engine.router.remote.attempt(type), "put_records", refuse)
        app.memories.share()
        assert "cannot be used" in notices[0]
        assert files_holding(b.home, "xylophon") == []


@pytest.mark.parametrize("url", ["qdrant"], indirect=True)
def test_a_waiting_memory_is_shared_only_once_it_is_accepted(url, tmp_path):
    a, b = Machine(tmp_path / "a", url), Machine(tmp_path / "b", url)
    waiting = a.do(lambda app: parts(app).memories.suggest("The user owes 900 euro.", None))
    assert (a.memories(), b.memories()) == ({waiting.text: "waiting"}, {})
    a.do(lambda app: app.memories.accept(waiting.id))
    assert b.memories() == {waiting.text: "active"}
