"""One process replaces a database while another has it open."""

import threading

import pytest

from notes_app.core.errors import DamagedDatabase
from tests.support.apps import parts, remembered, texts
from tests.support.commands import run, run_json
from tests.support.damage import needs_dbstat, spoil
from tests.support.histories import start
from tests.support.system import posix_only, wait_until

# Windows lets no file be replaced while it is open.
pytestmark = [needs_dbstat, posix_only]


def test_a_write_after_another_process_has_repaired_goes_to_the_new_file(home, notices):
    with start() as running:
        running.remember("Before.")
        spoil(home / "user.db", "usage_by_time")
        assert "has been repaired" in run("memory", "add", "Elsewhere.").stderr
        running.remember("After.")
        assert texts(running.memories.recent()) == ["After.", "Elsewhere.", "Before."]
    assert remembered(notices) == ["After.", "Elsewhere.", "Before."]


def test_a_repair_waits_for_the_write_in_hand_and_keeps_it(home, notices):
    with start() as running:
        spoil(home / "user.db", "usage_by_time")
        repairing = threading.Thread(target=run, args=["history"])
        with parts(running).database.write():
            parts(running).memories.add("In hand.")
            repairing.start()
            wait_until((home / "scratch" / "repair").exists)
        repairing.join()
    assert remembered(notices) == ["In hand."]


def test_a_running_process_that_meets_damage_repairs_it_at_its_next_use(home, notices):
    with start(notices) as running:
        running.remember("Kept.")
        running.backups.snapshot_if_due()
        spoil(home / "user.db", "memories")
        with pytest.raises(DamagedDatabase, match="try again"):
            running.memories.recent()
        assert texts(running.memories.recent()) == ["Kept."]
    assert "has been repaired" in notices[0]


def test_a_running_process_uses_the_index_that_another_has_rebuilt(app, home, notices):
    file = home / "index" / "index.db"
    spoil(file, "passages")
    assert "rebuilt" in run("index").stderr
    rebuilt = file.stat().st_ino
    assert app.search("quartz")[0].path == "kitchen.md"
    assert app.index().embedded == 0
    assert (file.stat().st_ino, notices) == (rebuilt, [])


def test_an_index_rebuilt_under_another_profile_serves_this_one_too(app, home, monkeypatch):
    app.remember("I am allergic to walnuts.")
    spoil(home / "index" / "index.db", "passages")
    monkeypatch.setenv("NOTES_APP_PROFILE", "work")
    run_json("index", "--keywords-only")
    assert texts(app.search("walnuts", scope="memories")) == ["I am allergic to walnuts."]
