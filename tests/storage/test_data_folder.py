import json
import os
import subprocess

from notes_app.app import NotesApp
from tests.support.apps import remember, remembered
from tests.support.claude_server import KEY
from tests.support.commands import COMMAND, run
from tests.support.files import files_holding, write
from tests.support.system import linux_only, posix_only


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
