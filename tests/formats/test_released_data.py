"""What the releases e1724a1 and 44d1ed6 stored opens whole."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from notes_app import NotesApp
from tests.formats.make_data import WORK_NOTES
from tests.support.apps import parts
from tests.support.claude_server import call, text
from tests.support.commands import run_json
from tests.support.released import FIRST, LATEST, RELEASES, SECOND

only_the_first = pytest.mark.parametrize("release", [FIRST], ids=[FIRST.name])
since_the_second = pytest.mark.parametrize("release", RELEASES[1:], ids=lambda release: release.name)


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(params=["data folder", "backup"])
def released(request, release, home, notes, english_model):
    if request.param == "data folder":
        release.copy_data_folder(home, notes)
        return
    work = release.copy_added_folder(notes)
    with NotesApp() as app:
        if work:
            app.folders.add(work)
        app.backups.restore(release.files / "backup.zip", notes)


@pytest.fixture
def opened(released, notices):
    with NotesApp(notify=notices.append) as app:
        yield app


def as_far_as(then, now):
    """`now` without the fields that have been added since `then`."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_far_as(then[name], now[name]) for name in then.keys() & now.keys()}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


def in_any_zone(memories):
    times = ("created", "updated")
    return [memory | {name: datetime.fromisoformat(memory[name]) for name in times} for memory in memories]


def test_every_conversation_reads_as_it_did(release, released):
    listed = [conversation["id"] for conversation in run_json("history")["conversations"]]
    histories = {id_: run_json("history", id_) for id_ in listed}
    assert listed == list(release.shown["histories"])
    assert as_far_as(release.shown["histories"], histories) == release.shown["histories"]


def test_every_memory_reads_as_it_did(release, released):
    then = in_any_zone(release.shown["memories"])
    now = in_any_zone(run_json("memory", "list", "--all")["memories"])
    assert [memory["status"] for memory in now] == ["active", "superseded"]
    assert as_far_as(then, now) == then


def test_the_settings_are_kept(released):
    settings = run_json("config")
    assert (settings["instructions"], settings["exclusions"]) == ("Be brief.", ["private/"])
    assert {"Weekly review", "Tidy a folder"} <= settings["prompts"].keys()
    run_json("config", "theme", "dark")
    with NotesApp() as app:
        app.settings.change(prompts={})
    assert run_json("config")["prompts"] == {}


def test_nothing_is_embedded_again_and_nothing_is_called_damaged(opened, notices):
    assert opened.index().embedded == 0
    assert opened.search("how hot should the oven be", scope="notes")[0].why == ("meaning",)
    assert notices == []


def test_the_import_is_found(opened):
    assert opened.search("Skye", scope="turns")[0].source_id == "m1"


def test_the_conversation_goes_on_from_its_summary_and_its_tool_results(release, opened, claude):
    assert opened.ask("And what did we rule out?", release.conversations["kitchen"]).state == "done"
    assert "They talked about the boiler." in claude.last_sent()
    assert "1 note in all." in claude.last_sent()


def test_the_failed_turn_can_be_retried(release, opened, claude):
    assert opened.ask(None, release.conversations["failed"]).answer == "All right."


def test_the_failed_turn_still_offers_the_settings(release, opened):
    (turn,) = opened.conversations.turns(release.conversations["failed"])
    assert turn.remedy == "open settings"


@pytest.mark.parametrize(("name", "secret"), [("safe", "zanzibar"), ("locker", "quokka")])
def test_what_was_excluded_or_forgotten_stays_withheld(release, opened, claude, name, secret):
    stored = release.shown["histories"][release.conversations[name]]["turns"][0]["answer"]
    assert secret in stored
    for conversation in (*release.conversations.values(), None):
        turn = opened.ask("Once more, the safe's combination and my locker code?", conversation)
        assert turn.state == "done"
        assert secret not in claude.last_sent()


def test_what_rests_on_the_superseded_memory_is_outdated(opened):
    outdated = {hit.text for hit in opened.search("Oslo", scope="turns", limit=50) if hit.outdated}
    assert {"I live in Oslo.", "Your city is Oslo."} <= outdated


def test_forgetting_a_released_memory_withholds_the_reply_that_cited_it(release, opened):
    def found():
        return [hit.text for hit in opened.search("Your city is Oslo", scope="turns", limit=50)]

    assert "Your city is Oslo." in found()
    opened.forget(release.shown["memories"][1]["id"])
    assert "Your city is Oslo." not in found()


def test_a_database_from_an_sql_dump_opens(home, claude):
    home.mkdir()
    with closing(sqlite3.connect(home / "user.db")) as connection:
        connection.executescript((Path(__file__).parent / "user-1.sql").read_text("utf-8"))
    (conversation,) = run_json("history")["conversations"]
    (turn,) = run_json("history", conversation["id"])["turns"]
    assert (turn["answer"], turn["citations"][0]["lines"], turn["steps"]) == ("Oak.", [11, 11], ["Read kitchen.md"])
    assert run_json("ask", "Go on", "--conversation", conversation["id"])["state"] == "done"


@only_the_first
def test_a_released_reply_counts_as_having_seen_all_before_it(release, opened, claude):
    """The boiler note was found for the conversation's first turns, and not for its last."""
    kitchen = release.conversations["kitchen"]
    turns = opened.conversations.turns(kitchen)
    opened.ask("Thanks", kitchen)
    assert "Oak." in claude.last_sent()
    opened.notes.exclude_note(turns[0].recalled[0].source)
    opened.ask("Thanks", kitchen)
    assert "Oak." not in claude.last_sent()
    assert "They talked about the boiler." not in claude.last_sent()


def test_a_released_refusal_is_not_sent_again(home, notes, claude):
    FIRST.copy_data_folder(home, notes)
    with closing(sqlite3.connect(home / "user.db")) as database, database:
        problem = "Claude declined to answer this. You can reword the question."
        database.execute("UPDATE outcomes SET problem = ? WHERE state = 'failed'", (problem,))
    with NotesApp() as app:
        (refused,) = app.conversations.turns(FIRST.conversations["failed"])
        assert app.ask("Thanks", FIRST.conversations["failed"]).state == "done"
    assert refused.opening_text not in claude.last_sent()


@since_the_second
def test_every_change_reads_as_it_did(release, released):
    then, now = (
        [change | {"time": datetime.fromisoformat(change["time"])} for change in changes]
        for changes in (release.shown["changes"], run_json("changes", "--all")["changes"])
    )

    assert [change["state"] for change in now] == ["proposed", "undone", "applied"]
    assert as_far_as(then, now) == then


@since_the_second
def test_the_changes_can_be_applied_and_undone(release, opened, notes):
    waiting, undone, applied = (change["id"] for change in release.shown["changes"])
    work = notes.parent / "work"

    assert opened.changes.apply_all({waiting: (), undone: ()}) == {}
    opened.changes.undo(applied)

    assert (notes / "quotes.md").read_text().endswith("The deposit is 300 euros.\n")
    assert (notes / "ideas.md").read_text() == "Paint the door green.\n"
    assert {name: (work / name).read_text() for name in WORK_NOTES} == WORK_NOTES
    assert not (work / "2027").exists()


@since_the_second
@pytest.mark.parametrize("released", ["data folder"], indirect=True)
def test_the_waiting_change_is_a_draft_of_its_conversation(release, opened, claude):
    """A backup lacks the index, which knows of the move. Its reply is then withheld, as is the draft."""
    claude.will([call("edit_note", path="quotes.md", old_text="300", new_text="350")], [text("Proposed.")])
    opened.ask("It is 350.", release.conversations["changes"])

    (change,) = opened.changes.listed()
    assert change.diffs[0].hunks[0].added[-1] == "The deposit is 350 euros."


@since_the_second
def test_the_attachments_and_the_picture_go_with_the_next_question(release, opened, claude):
    claude.will([call("read_note", path="attachment:quote.pdf")], [text("2,140.")])

    assert opened.ask("And again?", release.conversations["files"]).state == "done"
    assert "The granite costs 2,140 euros" in claude.last_sent()
    assert claude.last_sent().count('"type": "image"') == 2


@since_the_second
def test_the_reading_goes_with_the_next_question_and_both_folders_are_searched(release, opened, claude):
    assert opened.ask("Thanks", release.conversations["reading"]).state == "done"
    assert "Priya recommended the book Accelerate." in claude.last_sent()
    opened.index()
    assert opened.search("toner cartridge", scope="notes")[0].label == "work://receipt.png"


def test_a_released_remark_on_proposals_is_withheld_with_what_their_turn_saw(home, notes, claude):
    """The question is stored as the release stored one that came after proposals."""
    SECOND.copy_data_folder(home, notes)
    conversation = SECOND.conversations["changes"]
    remark = "Still undecided, and so not in the notes: create Zhivago.md."
    record = {"recalled": [], "asides": [{"kind": "changes", "text": remark, "named": [], "shown": ""}]}
    content = [text(f"(From the app: {remark})"), text("And?")]
    with closing(sqlite3.connect(home / "user.db")) as database, database:
        database.row_factory = sqlite3.Row
        row = dict(database.execute("SELECT * FROM messages WHERE conversation = ?", (conversation,)).fetchone())
        row |= {"id": 900, "turn": 900, "text": "And?", "record": json.dumps(record), "content": json.dumps(content)}
        database.execute(f"INSERT INTO messages VALUES ({', '.join('?' * len(row))})", list(row.values()))

    with NotesApp() as app:
        app.ask("Thanks", conversation)
        assert "Zhivago" in claude.last_sent()
        app.notes.exclude("quotes.md")
        app.ask("Thanks", conversation)
    assert "Zhivago" not in claude.last_sent()


@pytest.mark.parametrize("release", [LATEST], ids=[LATEST.name])
def test_the_kept_answer_reads_as_it_did(release, released):
    (then,) = release.shown["answers"]
    (now,) = run_json("answers")["answers"]
    assert (now["id"], now["question"], now["answer"]) == (then["id"], then["question"], then["answer"])


def test_a_failed_step_of_the_second_release_shows_no_name_of_a_tool(home, notes):
    SECOND.copy_data_folder(home, notes)
    with closing(sqlite3.connect(home / "user.db")) as database, database:
        id_, conversation = database.execute(
            "SELECT id, conversation FROM messages WHERE json_extract(record, '$.tool_uses[0].name') = 'read_note'"
        ).fetchone()
        database.execute(
            """UPDATE messages SET record = json_set(
                record, '$.tool_uses[0].summary', ?, '$.tool_uses[0].failed', json('true')
            ) WHERE id = ?""",
            ("read_note failed: There is no note gone.md.", id_),
        )

    with NotesApp() as app:
        uses = [use for turn in parts(app).conversations.turns(conversation) for use in turn.tool_uses]

    assert [use.summary for use in uses if use.failed] == ["A step did not work. There is no note gone.md."]
