import subprocess

from notes_app.notes.folder import Folder
from tests.benchmarks.kills import kill_repeatedly
from tests.support.apps import parts, paths
from tests.support.commands import COMMAND, run_json
from tests.support.files import write
from tests.support.system import posix_only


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
        app.indexing.status().to_json()["store"]["vectors"],
        app.indexing.status().to_json()["store"]["name"],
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


def test_a_scan_does_not_drop_a_note_that_another_indexed_after_its_walk(app, notes, monkeypatch):
    walk = Folder.walk

    def walk_and_be_overtaken(folder):
        monkeypatch.setattr(Folder, "walk", walk)
        yield from walk(folder)
        write(notes, {"new.md": "Marzipan keeps for a month."})
        app.refresh()

    monkeypatch.setattr(Folder, "walk", walk_and_be_overtaken)
    app.refresh()
    assert "new.md" in paths(app.search("marzipan", scope="notes"))
