import json
import os
import shutil
import subprocess
import sys

import pytest

from notes_app.app import NotesApp
from notes_app.indexing import space as space_module
from tests.support.commands import run, run_json
from tests.support.files import write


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
    assert "is being rebuilt" in done.stderr and json.loads(done.stdout)["embedded"] == 0
    status = run_json("status")
    assert status["store"] == {"name": "chroma", "vectors": status["passages"], "server": None}


def test_after_a_crash_in_chroma_the_next_start_scans(home, notes):
    crash = "import os, sys; from notes_app.indexing.vectors import chroma; from notes_app import NotesApp\n"
    crash += "chroma.ChromaStore.upsert = lambda *_: os._exit(9)\nNotesApp().index(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", crash, notes]).returncode == 9
    done = run("status", "--json")
    assert "may be slower" in done.stderr and json.loads(done.stdout)["store"]["name"] == "exact"
    assert run_json("search", "how hot should the oven be")["hits"][0]["path"] == "recipes/bread.md"
    assert run_json("status")["store"]["name"] == "chroma"


def test_chroma_starts_again_after_many_edits(app, notes, home, monkeypatch):
    monkeypatch.setattr(space_module, "DELETIONS_BEFORE_REBUILD", 10)
    folders = set()
    for number in range(30):
        write(notes, {"Boiler.md": f"Edit {number}"})
        app.index()
        (folder,) = (home / "index" / "chroma").glob("notes_*")
        folders.add(folder)
    assert (
        len(folders) == 3
        and app.indexing.status().to_json()["store"]["vectors"] == app.indexing.status().to_json()["passages"]
    )
