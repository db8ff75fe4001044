"""Checks an installation."""

import importlib
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from notes_app import __version__
from notes_app.app import NotesApp
from notes_app.core.errors import NotesError
from notes_app.core.installation import FROZEN
from notes_app.core.log import report

_LIBRARIES = (
    "tkinter",
    "anthropic",
    "chromadb",
    "onnxruntime",
    "tokenizers",
    "pypdfium2",
    "docx",
    "watchfiles",
    "mcp",
    "keyring",
)


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "note", "failed"]
    detail: str


class NotSetUp(NotesError):
    """Worth knowing, and no fault."""


def run_checks(app: NotesApp, *, live: bool) -> Iterator[Check]:
    checks: dict[str, Callable[[NotesApp], str]] = {
        "libraries": _libraries,
        "data": _data,
        "folder": _folder,
        "model": _model,
        "store": _store,
        "key": _key,
    }
    for name, check in (checks | ({"live": _live} if live else {})).items():
        try:
            yield Check(name, "ok", check(app))
        except NotSetUp as error:
            yield Check(name, "note", str(error))
        except Exception as error:
            yield Check(name, "failed", report(error))


def _libraries(_: NotesApp) -> str:
    for name in _LIBRARIES:
        try:
            importlib.import_module(name)
        except ImportError as error:
            advice = "Install Tk (on Debian: python3-tk)" if name == "tkinter" else "Install the app again"
            raise NotesError(f"{name} does not load ({error}). {advice}.") from error
    return f"Notes Assistant {__version__}{', bundled' * FROZEN}"


def _data(app: NotesApp) -> str:
    app.database.check()
    app.library.index.check()
    with tempfile.TemporaryFile(dir=app.paths.data):
        return f"{app.paths.data} is writable and its databases are whole; the log is {app.paths.log_file}"


def _folder(app: NotesApp) -> str:
    if not (folder := app.library.folder()):
        raise NotSetUp("No notes folder is chosen yet.")
    folder.require()
    return str(folder.root)


def _model(app: NotesApp) -> str:
    name = app.library.embedder.wanted_model()
    encoder = app.library.models.load(name, app.library.models.fingerprint(name) or "none")
    if encoder is None:
        raise NotSetUp(f"{name} is not prepared yet. Indexing does that; until then search uses keywords.")
    return f"{name} ({encoder.manifest.form}, {len(encoder.query('a test'))} dimensions)"


def _store(app: NotesApp) -> str:
    store = app.status()["store"]
    if store["server"] and store["name"] == "exact":
        raise NotesError(f"The server {store['server']} cannot be used.")
    return f"{store['name']} holds {store['vectors']:,} vectors"


def _key(app: NotesApp) -> str:
    if url := app.settings.current.local_url:
        return f"None is needed for the local model at {url}."
    if not app.key.get():
        raise NotSetUp("No key is set. Search works without one.")
    return app.key.describe()


def _live(app: NotesApp) -> str:
    """Asks about a made-up note in a scratch home, so that none of the user's own is sent."""
    with tempfile.TemporaryDirectory() as scratch, NotesApp(Path(scratch, "home")) as trial:
        Path(scratch, "notes").mkdir()
        Path(scratch, "notes", "lighthouse.md").write_text("The lighthouse keeper's cat is called Biscuit.\n", "utf-8")
        trial.key, trial.spending = app.key, app.spending
        chosen = app.settings.current.model_dump(
            include={"model", "local_url", "local_model", "local_context", "monthly_cap"}
        )
        trial.settings.update(**chosen)
        trial.index(Path(scratch, "notes"), keywords_only=True)
        turn = trial.ask("Use read_note on lighthouse.md, then tell me what the cat is called, citing the note.")
    if turn.state != "done":
        raise NotesError(turn.problem)
    if not turn.steps or not turn.citations:
        raise NotesError(f"The model answered, but {'cited nothing' if turn.steps else 'used no tool'}.")
    return "The model used a tool and cited the note."
