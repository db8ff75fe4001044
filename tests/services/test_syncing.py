"""Erasing what was forgotten, when something gets in the way."""

import pytest

from tests.support.apps import parts, remembered
from tests.support.commands import run, run_killed_at
from tests.support.damage import make_large, needs_dbstat, spoil
from tests.support.files import files_holding
from tests.support.histories import add_conversations, questions, questions_at_next_start, snapshot_names, start
from tests.support.system import linux_only

ERASING = "notes_app.indexing.upkeep:IndexUpkeep.erase_forgotten"


@pytest.fixture
def secret(home):
    with start() as app:
        app.remember("Kept.")
        memory = app.remember("I fear xylophones.")
    assert files_holding(home / "snapshots", "xylophones")
    return memory.id


@pytest.mark.parametrize("next_profile", ["default", "work"])
def test_any_later_run_finishes_a_forget_that_was_killed(home, secret, monkeypatch, next_profile):
    run_killed_at(ERASING, "memory", "forget", secret)
    assert files_holding(home / "index", "xylophon")
    monkeypatch.setenv("NOTES_APP_PROFILE", next_profile)
    run("history")
    assert files_holding(home, "xylophon") == []


def test_a_finished_erasure_is_not_done_again(home, secret):
    run("memory", "forget", secret)
    names = snapshot_names(home)
    run("history")
    assert snapshot_names(home) == names


@needs_dbstat
def test_a_forget_that_meets_a_bad_page_in_a_large_database_loses_nothing(home, notices):
    with start() as app:
        add_conversations(app, "old")
        make_large(parts(app).database)
        secret = app.remember("I fear xylophones.")
        stored = questions(app)
    spoil(home / "user.db", "usage_by_time")
    assert "has been repaired" in run("memory", "forget", secret.id).stderr
    assert len(snapshot_names(home)) == 1
    assert questions_at_next_start() == stored
    assert files_holding(home, "xylophon") == []


@linux_only
def test_with_no_room_for_a_new_snapshot_the_old_ones_stay_until_there_is(home, notices):
    import resource

    with start() as app:
        add_conversations(app, "old", count=1, words=1)
        parts(app).conversations.save_draft("", "word " * 400_000)
        secret = app.remember("I fear xylophones.")
    names = snapshot_names(home)
    limit = (1_500_000, 1_500_000)
    done = run(
        "memory", "forget", secret.id, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert "not every copy of it could be erased yet" in done.stderr
    assert snapshot_names(home) == names
    assert remembered(notices) == []
    assert files_holding(home, "xylophon") == []


def test_a_forget_names_the_copy_that_a_restore_set_aside(home, secret, tmp_path):
    run("backup", tmp_path / "backup.zip")
    run("restore", tmp_path / "backup.zip")
    (replaced,) = home.glob("replaced-*.zip")
    assert replaced.name in run("memory", "forget", secret).stderr
