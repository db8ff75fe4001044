"""A repair that is cut off, and who is told of one."""

import json
import shutil
import sys

import pytest

from notes_app.app import NotesApp
from tests.support.apps import remember, remembered
from tests.support.commands import run, run_script
from tests.support.damage import needs_dbstat, spoil
from tests.support.histories import add_conversations, questions, questions_at_next_start, run_without_snapshot, start
from tests.support.system import linux_only, posix_only

pytestmark = needs_dbstat

# Kills a start before each thing that it does to a file, each time on a new copy of the data folder.
KILL_AT_EVERY_POINT = """
import json, shutil, sys
from pathlib import Path
from notes_app.app import NotesApp
from tests.support.histories import questions
from tests.support.interruptions import interrupted, kill

damaged, home = map(Path, sys.argv[1:])
for point in range(1, 10_000):
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(damaged, home)
    def work(report):
        NotesApp(home, notify=lambda notice: report(notice=notice))
    outcome = interrupted(work, home, kill, point, at_statements=False)
    with NotesApp(home, notify=outcome.notices.append) as app:
        was_told = any("has been repaired" in notice for notice in outcome.notices)
        print(json.dumps([len(questions(app)), was_told, len(list(home.glob("user.db.damaged-*-????")))]))
    if not outcome.killed:
        break
"""


@pytest.fixture
def stored(home):
    with start() as app:
        add_conversations(app, "old", count=20)
    with run_without_snapshot() as app:
        add_conversations(app, "new", count=20)
        stored = questions(app)
    spoil(home / "user.db", "messages", place=0)
    return stored


@posix_only
def test_a_repair_that_is_killed_at_any_point_is_finished_by_the_next_start(home, stored, tmp_path):
    results = run_script(KILL_AT_EVERY_POINT, home, tmp_path / "copy").splitlines()
    assert len(results) > 20
    assert set(results) == {json.dumps([len(stored), True, 1])}


@linux_only
def test_a_repair_without_room_changes_nothing_and_is_finished_later(home, stored, notices):
    import resource

    damaged = (home / "user.db").read_bytes()
    done = run("history", status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)))
    assert "disk is full" in done.stderr
    assert (home / "user.db").read_bytes() == damaged
    assert questions_at_next_start(notices) == stored
    assert "has been repaired" in notices[0]


def test_a_missing_database_is_not_taken_for_a_first_run(home, notices):
    remember("Kept.")
    (home / "user.db").unlink()
    assert remembered(notices) == ["Kept."]
    assert "was missing" in notices[0]


def test_a_damaged_snapshot_is_passed_over(home, notices):
    remember("One.", "Two.")
    spoil(max((home / "snapshots").glob("*.db")), "memories")
    (home / "user.db").write_bytes(b"junk" * 999)
    assert remembered(notices) == ["One."]


def test_a_repair_that_no_one_saw_is_told_once_to_the_next_who_looks(home, stored):
    NotesApp().close()
    NotesApp(notify=lambda notice: print(notice, file=sys.stderr), unattended=True).close()
    assert "has been repaired" in run("history").stderr
    assert run("history").stderr == ""


def test_a_damaged_database_of_the_first_release_is_repaired_and_migrated(home, request, notices):
    home.mkdir()
    shutil.copy(request.config.rootpath / "tests" / "formats" / "version-1" / "home" / "user.db", home)
    spoil(home / "user.db", "messages_in_order")
    assert len(remembered(notices)) == 1
    assert "Nothing was lost." in notices[0]
