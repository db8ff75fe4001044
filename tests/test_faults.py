"""Damage, crashes, full disks and other processes."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.search.index import database as index_module
from notes_app.storage.migrations.all import MIGRATIONS
from notes_app.storage.paths import Paths
from notes_app.storage.user_database import KEEP_NEWEST, UserDatabase
from tests.benchmarks.kills import kill_repeatedly
from tests.support.apps import parts
from tests.support.claude_server import KEY
from tests.support.commands import COMMAND, run, run_json
from tests.support.files import files_holding, write
from tests.support.system import linux_only, posix_only


def remember(*statements):
    for statement in statements:
        with NotesApp() as app:
            app.remember(statement)


def remembered(notices):
    with NotesApp(notify=notices.append) as app:
        return [memory.text for memory in app.memories.recent()]


def test_a_first_run_says_nothing(notices):
    assert remembered(notices) == notices == []


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 999, lambda data: b"", lambda data: data[:9000] + b"\xff" * 50_000]
)
def test_a_damaged_database_is_set_aside_and_the_snapshot_restored(home, notices, damage):
    remember("One.", "Two.")
    file = home / "user.db"
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert remembered(notices) == ["Two.", "One."]
    assert "snapshot" in notices[0] and [path.read_bytes() for path in home.glob("user.db.damaged-*[0-9a-f]")] == [
        damaged
    ]


def test_snapshots_rotate(home):
    remember(*(f"Number {number}." for number in range(6)))
    assert KEEP_NEWEST <= len(list((home / "snapshots").glob("*.db"))) <= KEEP_NEWEST + 1


def test_a_migration_takes_a_snapshot_and_a_failed_one_changes_nothing(home, notices):
    remember("Kept.")
    with pytest.raises(NotesError):
        UserDatabase(Paths.find(), print, [*MIGRATIONS, ("bad", "DELETE FROM memories; SELECT nonsense")])
    assert remembered(notices) == ["Kept."] and list(home.glob("snapshots/*before-migration-2.db"))
    UserDatabase(Paths.find(), print, [*MIGRATIONS, ("newer", "CREATE TABLE future (x)")]).close()
    before = (home / "user.db").read_bytes()
    assert "newer" in run("history", status=1).stderr
    assert (home / "user.db").read_bytes() == before


@pytest.mark.parametrize("content", ["{not json", "[]", '{"text_size": "huge"}'])
def test_damaged_settings_are_set_aside(home, notices, content):
    write(home, {"settings.json": content})
    remembered(notices)
    assert "set aside" in notices[0] and [path.read_text() for path in home.glob("settings.json.damaged-*")] == [
        content
    ]


def test_newer_settings_are_refused_untouched(home):
    write(home, {"settings.json": '{"version": 99}'})
    assert "newer" in run("status", status=1).stderr and (home / "settings.json").read_text() == '{"version": 99}'


@pytest.mark.parametrize("keep", [0, 20_000])
def test_a_damaged_index_is_rebuilt(home, notes, notices, keep):
    run("index", notes)
    file = home / "index" / "index.db"
    file.write_bytes(file.read_bytes()[:keep].ljust(file.stat().st_size, b"\x7f"))
    with NotesApp(notify=notices.append) as app:
        app.refresh()
        assert app.search("quartz")[0].path == "kitchen.md" and "rebuilt" in notices[0]


def cut(name):
    return lambda folder: os.truncate(next(folder.rglob(name)), 10)


CHROMA_DAMAGE = {
    "header": cut("header.bin"),
    "vectors": cut("data_level0.bin"),
    "catalogue": cut("chroma.sqlite3"),
    "index folder": lambda folder: shutil.rmtree(next(folder.rglob("header.bin")).parent),
}


@pytest.mark.parametrize("damage", CHROMA_DAMAGE)
def test_chroma_damage_is_noticed_and_repaired_without_embedding(home, notes, damage):
    run("index", notes)
    CHROMA_DAMAGE[damage](home / "index" / "chroma")
    done = run("index", "--json")
    assert "rebuilt from the stored vectors" in done.stderr and json.loads(done.stdout)["embedded"] == 0
    status = run_json("status")
    assert status["store"] == {"name": "chroma", "vectors": status["passages"], "server": None}


@posix_only
def test_after_a_crash_in_chroma_the_next_start_scans(home, notes):
    crash = "import os, signal, sys; from notes_app.search.vectors import chroma; from notes_app import NotesApp\n"
    crash += (
        "chroma.ChromaStore.upsert = lambda *_: os.kill(os.getpid(), signal.SIGKILL)\nNotesApp().index(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", crash, notes]).returncode < 0
    done = run("status", "--json")
    assert "exact scan" in done.stderr and json.loads(done.stdout)["store"]["name"] == "exact"
    assert run_json("search", "how hot should the oven be")["hits"][0]["path"] == "recipes/bread.md"
    assert run_json("status")["store"]["name"] == "chroma"


def test_chroma_starts_again_after_many_edits(app, notes, home, monkeypatch):
    monkeypatch.setattr(index_module, "DELETIONS_BEFORE_REBUILD", 10)
    folders = set()
    for number in range(30):
        write(notes, {"Boiler.md": f"Edit {number}"})
        app.index()
        (folder,) = (home / "index" / "chroma").glob("notes_*")
        folders.add(folder)
    assert (
        len(folders) == 3
        and app.status.report().to_json()["store"]["vectors"] == app.status.report().to_json()["passages"]
    )


def test_several_processes_at_once(app, notes, claude):
    write(notes, {f"new/{number}.md": f"Note number {number} is about topic {number * 7}." for number in range(150)})
    jobs = [
        ["index"],
        ["index"],
        ["ask", "oak?"],
        ["search", "oak"],
        ["status"],
        *(["memory", "add", f"Fact {n}"] for n in range(3)),
    ]
    children = [
        subprocess.Popen([*COMMAND, *job], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) for job in jobs
    ]
    app.index()
    errors = [child.communicate()[1] for child in children]
    assert [child.returncode for child in children] == [0] * len(jobs), errors
    app.index()
    expected = sum(space.count() for space in parts(app).engine.spaces)
    assert (
        app.status.report().to_json()["store"]["vectors"],
        app.status.report().to_json()["store"]["name"],
        len(app.memories.recent()),
    ) == (
        expected,
        "chroma",
        3,
    )
    assert run_json("status")["store"] == {"name": "exact", "vectors": expected, "server": None}


@posix_only
def test_random_kills_lose_nothing(tmp_path):
    assert kill_repeatedly(tmp_path, runs=4, seed=1)["faults"] == []


@linux_only
def test_a_full_disk_is_named_and_loses_nothing(home, tmp_path, notices):
    import resource

    remember("Kept.")
    entries = (json.dumps({"conversation": "c", "role": "user", "text": f"{n} " + "word " * 400}) for n in range(600))
    export = write(tmp_path, {"big.jsonl": "\n".join(entries)}) / "big.jsonl"
    done = run(
        "import", export, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
    )
    assert "disk is full" in done.stderr
    assert (remembered(notices), notices) == (["Kept."], [])


@linux_only
def test_a_read_only_data_folder_is_named(home, notices):
    remember("Kept.")
    # Root ignores permissions unless it gives up the capability to.
    command = ["setpriv", "--bounding-set=-dac_override", *COMMAND] if os.geteuid() == 0 else COMMAND
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    done = run("memory", "add", "Lost?", status=1, command=command)
    subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert "read-only" in done.stderr
    assert (remembered(notices), notices) == (["Kept."], [])


@posix_only
def test_data_is_owner_only_and_the_log_holds_no_text(home, notes, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with NotesApp() as app:
        app.settings.set_key(KEY)
        app.index(notes)
        app.settings.change(model="zanzibar")
        assert (
            "zanzibar" in app.ask("What is the safe's combination?").problem
            and "only you can read" in app.settings.key_state().description
        )
    assert [path for path in (home, *home.rglob("*")) if path.stat().st_mode & 0o077] == []
    assert files_holding(home, KEY) == [str(home / "api-key")]
    assert "zanzibar" not in (home / "logs" / "notes-app.log").read_text()


def test_backup_and_restore_on_another_machine(app, claude, notes, tmp_path):
    app.settings.set_key(KEY)
    app.settings.change(instructions="Be brief.", exclusions=["private/"])
    app.remember("I am allergic to walnuts.")
    app.ask("Which worktop?")
    app.index()
    app.backups.back_up(archive := tmp_path / "backup.zip", with_vectors=True)
    with zipfile.ZipFile(archive) as opened:
        assert not any(KEY.encode() in opened.read(name) for name in opened.namelist())
    moved = notes.rename(tmp_path / "moved")
    with NotesApp(tmp_path / "elsewhere") as other:
        other.remember("To be replaced.")
        restored = other.backups.restore(archive)
        assert (restored.missing_folder, other.settings.read().instructions) == (str(notes), "Be brief.")
        assert (other.index(moved).embedded, other.search("walnuts")[0].kind) == (0, "memory")
        assert other.ask("Go on", app.conversations.recent()[0].id).state == "done"
        other.backups.restore(restored.replaced)
        assert [hit.text for hit in other.search("walnuts replaced", scope="memories")] == ["To be replaced."]


def test_a_bad_archive_changes_nothing(bare_app, tmp_path):
    bare_app.remember("Kept.")
    bare_app.backups.back_up(good := tmp_path / "good.zip")
    data = good.read_bytes()
    middle = len(data) // 2
    for bad in (b"junk", data[:middle], data[:middle] + b"\0" * 20 + data[middle + 20 :]):
        with pytest.raises(NotesError, match="Nothing was changed"):
            bare_app.backups.restore(write(tmp_path, {"bad.zip": bad}) / "bad.zip")
    with pytest.raises(NotesError, match="not overwritten"):
        bare_app.backups.back_up(write(tmp_path, {"thesis.md": "Years of work"}) / "thesis.md")
    assert len(bare_app.memories.recent()) == 1


def test_restore_keeps_present_exclusions_and_names_another_profile(bare_app, tmp_path):
    bare_app.settings.change(exclusions=["*.csv", "!budget.csv"], profile="work")
    bare_app.backups.back_up(archive := tmp_path / "backup.zip")
    bare_app.settings.change(exclusions=["*.csv"], profile="default")
    assert "“work”, which opens at the next start" in str(bare_app.backups.restore(archive))
    assert parts(bare_app).engine.withholds(Source.note("", "budget.csv"))
