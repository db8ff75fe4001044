"""Exclusions hold when the settings file is damaged, and when several processes change it."""

import json
import subprocess

import pytest

from notes_app import NotesError
from notes_app.storage.files import file_lock
from tests.support.apps import paths
from tests.support.claude_server import call
from tests.support.commands import COMMAND, run, run_json, with_mcp
from tests.support.files import QUESTION
from tests.support.system import wait_until

SECRET_QUESTION = "What is the safe's combination?"


@pytest.fixture
def spoil_settings(app, home):
    app.notes.exclude("private/")

    def spoil(**values):
        file = home / "settings.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | values) if values else "{not json")

    return spoil


def test_another_invalid_setting_leaves_the_exclusions_in_force(spoil_settings, claude):
    spoil_settings(text_size="huge")
    assert "text_size" in run("ask", SECRET_QUESTION).stderr
    assert SECRET_QUESTION in claude.last_sent()
    assert "zanzibar" not in claude.last_sent()


@pytest.mark.parametrize("values", [{"exclusions": 7}, {}], ids=["invalid value", "not JSON"])
def test_nothing_is_sent_until_the_exclusions_are_confirmed(spoil_settings, claude, values):
    spoil_settings(**values)
    # This writes a valid file, which must not pass for a confirmation.
    run("exclude", "private/")
    assert "config exclusions_confirmed true" in run("ask", QUESTION, status=1).stderr
    assert claude.requests == []
    run("config", "exclusions_confirmed", "true")
    assert run_json("ask", QUESTION)["state"] == "done"


def test_deleting_the_file_lifts_no_exclusion(spoil_settings, claude, home):
    (home / "settings.json").unlink()
    assert "is missing" in run("ask", SECRET_QUESTION).stderr
    assert SECRET_QUESTION in claude.last_sent()
    assert run_json("config")["exclusions"] == ["private/"]


@pytest.mark.parametrize("name", ["local_url", "monthly_cap"])
def test_nothing_is_sent_while_the_server_or_the_cap_is_in_doubt(spoil_settings, app, claude, name):
    spoil_settings(**{name: "localhost:8080"})
    with pytest.raises(NotesError, match=name):
        app.ask(QUESTION)
    assert claude.requests == []
    app.settings.change()
    assert app.ask(QUESTION).state == "done"


def test_the_place_of_the_window_is_not_written_over_a_damaged_file(spoil_settings, app, home):
    spoil_settings()
    app.settings.remember_window({"geometry": "800x600"})
    assert (home / "settings.json").read_text() == "{not json"


def test_the_doctor_finds_a_damaged_file(spoil_settings):
    spoil_settings(text_size="huge")
    checks = run_json("doctor", status=1)["checks"]
    assert [check["name"] for check in checks if check["state"] == "failed"] == ["settings"]


def test_a_restore_lifts_no_cap_and_keeps_the_local_model(app, tmp_path):
    app.backups.back_up(tmp_path / "backup.zip")
    app.settings.change(monthly_cap="$1,000", local_url="http://localhost:8080", theme="dark")
    app.backups.restore(tmp_path / "backup.zip")
    settings = app.settings.read()
    assert (settings.monthly_cap, settings.local_url, settings.theme) == (1000, "http://localhost:8080", "system")


def test_replacing_the_list_names_what_it_lifts(spoil_settings):
    assert "private/ is no longer excluded" in run("config", "exclusions", "money/").stderr


def test_setting_the_whole_list_confirms_it(spoil_settings, app, claude):
    spoil_settings(exclusions=None)
    app.settings.change_from_text("exclusions", "private/")
    assert app.ask(QUESTION).state == "done"


def test_nothing_is_indexed_meanwhile(spoil_settings, app):
    spoil_settings(exclusions=None)
    app.refresh()
    found = paths(app.search("quartz zanzibar", scope="notes"))
    assert "kitchen.md" in found
    assert "private/diary.md" not in found


def test_background_jobs_wait(spoil_settings, app, claude):
    app.ask(QUESTION)
    spoil_settings()
    app.asking.do_queued_jobs()
    assert (claude.forms, app.asking.queued_jobs()) == ([], 2)


def test_a_running_turn_sends_no_more(spoil_settings, app, claude):
    def reply(_request):
        spoil_settings(exclusions=None)
        return [call("read_note", path="private/diary.md")]

    claude.will(reply)
    assert "exclusions could not be read" in app.ask(SECRET_QUESTION).problem
    assert len(claude.requests) == 1


def test_other_assistants_are_served_nothing(spoil_settings):
    spoil_settings(exclusions=None)

    async def work(use, _tools):
        answer = await use("read_note", path="private/diary.md")
        assert answer.startswith("ERROR")
        assert "exclusions could not be read" in answer

    with_mcp(work)


def test_a_restore_is_no_confirmation(spoil_settings, app, claude, tmp_path):
    app.backups.back_up(tmp_path / "backup.zip")
    spoil_settings()
    app.backups.restore(tmp_path / "backup.zip")
    with pytest.raises(NotesError, match="exclusions could not be read"):
        app.ask(QUESTION)


def test_several_exclude_commands_at_once_lose_none(home):
    patterns = [f"folder{number}/" for number in range(4)]
    # Each says when it has read the list, and none can write until all have.
    script = (
        "import sys, notes_app.storage.settings_file as s; lock = s.file_lock\n"
        "s.file_lock = lambda path: (path.with_name('read ' + sys.argv[2][:-1]).touch(), lock(path))[1]\n"
        "from notes_app.__main__ import main; main()"
    )
    run("config", "theme", "dark")
    with file_lock(home / "settings.json"):
        children = [subprocess.Popen([COMMAND[0], "-c", script, "exclude", pattern]) for pattern in patterns]
        wait_until(lambda: len(list(home.glob("read *"))) == len(patterns))
    assert [child.wait() for child in children] == [0] * len(patterns)
    assert sorted(run_json("config")["exclusions"]) == patterns
