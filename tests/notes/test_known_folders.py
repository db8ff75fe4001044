import json

from notes_app.notes.vault import known_folders
from tests.support.files import write
from tests.support.system import linux_only


@linux_only
def test_vaults_and_graphs_that_still_exist_are_found(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    vaults = {name: {"path": str(tmp_path / name), "ts": time} for time, name in enumerate(["old", "new", "gone"])}
    graph = f".logseq/graphs/logseq_local_{str(tmp_path / 'graph').replace('/', '++')}.transit"
    settings = {".config/obsidian/obsidian.json": json.dumps({"vaults": vaults}), graph: ""}
    write(tmp_path, settings | {"old/a.md": "", "new/a.md": "", "graph/a.md": ""})
    assert known_folders() == [
        ("Obsidian", str(tmp_path / "new")),
        ("Obsidian", str(tmp_path / "old")),
        ("Logseq", str(tmp_path / "graph")),
    ]
