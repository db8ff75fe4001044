"""What a repair saves from the damaged file, and what it must not bring back."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from notes_app.core.errors import DamagedDatabase
from notes_app.core.sources import Source
from notes_app.memory.forgetting import forget_again
from notes_app.proposals.proposal import Proposal, Proposals
from notes_app.storage.erasures import Erasure, record_erasure
from notes_app.storage.job_queue import JobQueue
from notes_app.storage.leases import Leases
from notes_app.storage.migrations.all import MIGRATIONS
from notes_app.storage.paths import Paths
from notes_app.storage.repair.rebuild import STAND_IN_TITLE
from notes_app.storage.user_database import SMALL_BYTES, UserDatabase
from tests.support.apps import only_conversation, parts, texts
from tests.support.claude_server import call, text
from tests.support.damage import PAGE_SIZE, needs_dbstat, overwrite_page, spoil
from tests.support.files import files_holding
from tests.support.histories import add_conversations, questions, questions_at_next_start, run_without_snapshot, start

pytestmark = needs_dbstat


@pytest.fixture
def stored(home):
    """Half of these questions are in a snapshot, and half are newer."""
    with start() as app:
        add_conversations(app, "old")
    with run_without_snapshot() as app:
        add_conversations(app, "new")
        return questions(app)


def test_a_bad_page_of_old_rows_loses_nothing(home, stored, notices):
    assert spoil(home / "user.db", "messages", place=0.1)
    assert questions_at_next_start(notices) == stored
    assert "taken from the snapshot" in notices[0]


def test_a_bad_page_of_new_rows_loses_only_those(home, stored):
    on_page = spoil(home / "user.db", "messages", place=0.8)
    assert sorted(stored.keys() - questions_at_next_start().keys()) == on_page


def test_a_bad_page_of_an_index_loses_nothing_and_says_so(home, stored, notices):
    spoil(home / "user.db", "messages_in_order")
    assert questions_at_next_start(notices) == stored
    assert "Nothing was lost." in notices[0]


def test_the_rows_below_a_bad_inner_page_are_found(home, stored):
    spoil(home / "user.db", "messages", "internal")
    assert questions_at_next_start() == stored


def test_a_bad_first_page_loses_no_row(home, stored):
    overwrite_page(home / "user.db", 1, bytes(PAGE_SIZE))
    assert questions_at_next_start() == stored


def test_without_a_snapshot_the_rest_is_kept(home, notices):
    with run_without_snapshot() as app:
        add_conversations(app, "new")
        stored = questions(app)
    on_page = spoil(home / "user.db", "messages")
    assert sorted(stored.keys() - questions_at_next_start(notices).keys()) == on_page
    assert "no snapshot" in notices[0]


def test_a_long_message_whose_end_is_blanked_is_noticed_and_restored(home):
    with start() as app:
        (conversation,) = add_conversations(app, "long", count=1, words=3000)
        whole = app.conversations.turns(conversation)
    spoil(home / "user.db", "messages", "overflow", place=1, content=bytes(PAGE_SIZE))
    with start() as app:
        assert app.conversations.turns(conversation) == whole


def test_a_blanked_end_in_a_large_database_is_noticed_when_it_is_read(home):
    with start() as app:
        (conversation,) = add_conversations(app, "long", count=1, words=3000)
        whole = app.conversations.turns(conversation)
        parts(app).conversations.save_draft("", "word " * (SMALL_BYTES // 5))
    spoil(home / "user.db", "messages", "overflow", place=1, content=bytes(PAGE_SIZE))
    with start() as app:
        with pytest.raises(DamagedDatabase):
            app.conversations.turns(conversation)
        assert app.conversations.turns(conversation) == whole


@pytest.mark.skipif(os.name == "nt", reason="Windows lets no file be replaced while it is open")
def test_rows_that_are_only_in_the_log_are_saved(home, stored):
    spoil(home / "user.db", "usage_by_time")
    # An open connection keeps the log from being moved into the file.
    with closing(sqlite3.connect(home / "user.db")) as other:
        with other:
            other.execute("INSERT INTO drafts VALUES ('default', '', 'Half a thought')")
        with start() as app:
            assert app.conversations.draft("", started=False) == "Half a thought"
    assert list(home.glob("user.db.damaged-*-wal"))


def test_messages_outlive_the_row_of_their_conversation(home, stored):
    spoil(home / "user.db", "conversations", place=1)
    with start() as app:
        assert questions(app) == stored
        assert app.conversations.get("new-059").title == STAND_IN_TITLE


def test_the_id_of_a_lost_message_is_not_given_out_again(home, stored):
    lost = spoil(home / "user.db", "messages", place=1)
    with start() as app:
        add_conversations(app, "later", count=1)
        assert max(questions(app)) > max(lost)


def test_messages_are_found_by_search_though_their_changes_were_lost(home, stored):
    spoil(home / "user.db", "changes", place=1)
    with start() as app:
        assert "new-059" in [hit.conversation for hit in app.search("new-059", scope="turns")]


def test_a_conversation_goes_on_after_losing_a_tool_call(home, claude):
    claude.will([text("Let me look. " * 500), call("search_memory", query="tea")])
    with run_without_snapshot() as app:
        app.ask("Do I like tea?")
        (call_id,) = parts(app).database.column("SELECT id FROM messages WHERE kind = 'tool_calls'")
    assert spoil(home / "user.db", "messages", "overflow", place=0) == [call_id]
    with start() as app:
        assert app.ask("And coffee?", only_conversation(app)).state == "done"


def test_a_lost_reply_does_not_free_those_that_drew_on_a_source_through_it(home, claude):
    claude.will([text("You fear xylophones. " * 500)], [text("Yes, xylophones.")], [text("Truly, xylophones.")])
    with run_without_snapshot() as app:
        secret = app.remember("I fear xylophones.")
        first = app.ask("What do I fear?")
        app.ask("Really?", first.conversation)
        app.ask("Truly?", first.conversation)
        assert "Yes, xylophones." in claude.last_sent()
    assert spoil(home / "user.db", "messages", "overflow", place=0.5) == [first.replies[0].id]
    with start() as app:
        app.memories.forget(secret.id)
        app.ask("Thanks", first.conversation)
        assert "xylophones" not in claude.last_sent()
        assert "xylophones" not in str(app.search("xylophones", scope="turns"))


@pytest.mark.parametrize("table", ["memories", "tombstones", "meta"])
def test_a_memory_forgotten_since_the_snapshot_stays_forgotten(home, table):
    with start() as app:
        app.remember("Kept.")
        secret = app.remember("I fear xylophones.")
    with run_without_snapshot() as app:
        parts(app).forgetting.forget(secret.id)
    spoil(home / "user.db", table)
    with start() as app:
        assert texts(app.memories.recent(everything=True)) == ["Kept."]
        assert parts(app).memories.was_forgotten(secret.text)
    assert files_holding(home / "snapshots", "xylophones") == []


@pytest.mark.parametrize("table", ["conversations", "messages"])
def test_a_conversation_deleted_since_the_snapshot_stays_deleted(home, table):
    with start() as app:
        deleted, *kept = add_conversations(app, "old")
    with run_without_snapshot() as app:
        parts(app).forgetting.delete_conversation(deleted, with_memories=True)
    spoil(home / "user.db", table, place=0)
    with start() as app:
        assert sorted(questions(app).values()) == kept
        assert app.conversations.find(deleted) is None


def test_a_row_from_the_snapshot_does_not_quote_what_was_forgotten_since(home, claude):
    with start() as app:
        secret = app.remember("My locker code is quokka.")
        assert "quokka" in str(app.ask("What is my locker code?").recalled)
    with run_without_snapshot() as app:
        parts(app).forgetting.forget(secret.id)
    spoil(home / "user.db", "messages")
    with start() as app:
        (turn,) = app.conversations.turns(only_conversation(app))
    assert turn.opening_text == "What is my locker code?"
    assert files_holding(home, "quokka") == []


def test_a_snapshot_from_before_a_restore_fills_no_gap(home, tmp_path):
    with start() as app:
        add_conversations(app, "backed-up", count=3)
        app.backups.back_up(tmp_path / "backup.zip")
        add_conversations(app, "replaced", count=3)
    with run_without_snapshot() as app:
        parts(app).database.snapshot_if_due = lambda: None
        app.backups.restore(tmp_path / "backup.zip")
    spoil(home / "user.db", "conversations")
    with start() as app:
        assert [found.id[:-4] for found in app.conversations.recent()] == ["backed-up"] * 3


def add_proposals_and_jobs(app, name):
    """Half of them belong to no conversation."""
    database = parts(app).database
    jobs = JobQueue(database, "default", Leases(Paths.find().leases))
    with database.write():
        for number, id_ in enumerate(add_conversations(app, name)):
            conversation = id_ if number % 2 else None
            Proposals(database, "default").add(Proposal("test", "word " * 60, id=id_, conversation=conversation))
            jobs.add("test", id_ * 40, conversation=conversation, due=4e9)


def proposals_and_jobs(app):
    return [tuple(row) for table in ("proposals", "jobs") for row in parts(app).database.rows(f"SELECT * FROM {table}")]


@pytest.mark.parametrize(
    ("table", "kind"),
    [*((table, kind) for table in ("proposals", "jobs") for kind in ("leaf", "internal")), ("conversations", "leaf")],
)
def test_proposals_and_jobs_outlive_a_bad_page(home, table, kind):
    with start() as app:
        add_proposals_and_jobs(app, "old")
    with run_without_snapshot() as app:
        add_proposals_and_jobs(app, "new")
        before = proposals_and_jobs(app)
    spoil(home / "user.db", table, kind, place=0)
    with start() as app:
        assert proposals_and_jobs(app) == before
    assert list(home.glob("user.db.damaged-*"))


def test_a_proposal_that_quotes_what_was_forgotten_since_the_snapshot_stays_erased(home):
    with start() as app:
        secret = app.remember("I fear xylophones.")
        quoting = Proposal("test", secret.text, drew_on=frozenset({Source.memory(secret.id)}))
        Proposals(parts(app).database, "default").add(quoting)
    with run_without_snapshot() as app:
        parts(app).forgetting.forget(secret.id)
    spoil(home / "user.db", "proposals")
    with start() as app:
        assert proposals_and_jobs(app) == []


@pytest.mark.parametrize("table", ["jobs", "sqlite_schema"])
def test_a_snapshot_from_before_jobs_changed_shape_fills_their_gaps(home, table):
    Paths.find().create()
    with closing(UserDatabase(Paths.find(), print, "default", forget_again, migrations=MIGRATIONS[:7])) as database:
        database.insert("conversations", id="c", profile="default", title="Old", created=1, updated=1)
        database.insert("jobs", conversation="c", kind="title", turn=7, due=4e9)
    with run_without_snapshot() as app:
        before = proposals_and_jobs(app)
    spoil(home / "user.db", table, place=1)
    with start() as app:
        assert proposals_and_jobs(app) == before == [(1, "default", "title", "7", "c", 0, 4e9)]
    assert list(home.glob("user.db.damaged-*"))


def test_a_memory_forgotten_in_an_older_format_stays_forgotten(home):
    Paths.find().create()
    shutil.copyfile(Path(__file__).parents[2] / "formats/version-6/home/user.db", home / "user.db")
    with closing(UserDatabase(Paths.find(), print, "default", forget_again, migrations=MIGRATIONS[:6])) as database:
        database.snapshots.take(database, "before")
        forgotten = database.value("SELECT id FROM memories WHERE text LIKE '%Lima%'")
        database.run("DELETE FROM memories WHERE id = ?", forgotten)
        record_erasure(database, Erasure("memory", "default", forgotten))
    spoil(home / "user.db", "memories")
    spoil(home / "user.db", "jobs")
    with start() as app:
        assert texts(app.memories.recent(everything=True)) == ["The user lives in Oslo."]


def test_tables_and_columns_of_a_later_format_are_salvaged(home, stored):
    script = """ALTER TABLE messages ADD COLUMN mood TEXT NOT NULL DEFAULT 'calm';
        CREATE TABLE marks (message INTEGER REFERENCES messages, name TEXT, score REAL, data BLOB,
            PRIMARY KEY (name, message)) WITHOUT ROWID;
        INSERT INTO marks SELECT id, 'a name', -id / 3.0, randomblob(id * 20) FROM messages"""

    def open_later_format():
        migrations = [*MIGRATIONS, ("later", script)]
        return closing(UserDatabase(Paths.find(), print, "default", forget_again, migrations=migrations))

    def content(database):
        return [tuple(row) for table in ("messages", "marks") for row in database.rows(f"SELECT * FROM {table}")]

    with open_later_format() as database:
        database.run("UPDATE messages SET mood = 'glad' WHERE id > 100")
        before = content(database)
    spoil(home / "user.db", "messages", place=0.1)
    with open_later_format() as database:
        assert content(database) == before
    assert list(home.glob("user.db.damaged-*"))
