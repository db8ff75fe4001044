"""Checks an installation, for the `doctor` command."""

import importlib
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from notes_app.assistant.parts import Parts
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.core.installation import FROZEN, VERSION
from notes_app.core.log import report
from notes_app.core.onnx_runtime import load_runtime
from notes_app.core.progress import ignore
from notes_app.formats.ocr.model_files import model_folder
from notes_app.services.asking import AskingService
from notes_app.services.indexing import IndexingService
from notes_app.storage.paths import Paths

_LIBRARIES = (
    "tkinter",
    "anthropic",
    "socksio",
    "chromadb",
    "tokenizers",
    "pypdfium2",
    "PIL.Image",
    "anydoc",
    "python_calamine",
    "xlfmt",
    "xlrd",
    "webencodings",
    "lxml.etree",
    "Stemmer",
    "watchfiles",
    "mcp",
    "keyring",
)
_SETTINGS_OF_THE_LIVE_CHECK = {"model", "workspace", "local_url", "local_model", "local_context", "monthly_cap"}


@dataclass(frozen=True)
class Check:
    name: str
    state: Literal["ok", "note", "failed"]
    detail: str


class NotSetUp(NotesError):
    """The check found something that is worth knowing, and is no fault."""


def _run(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", check())
    except NotSetUp as error:
        return Check(name, "note", str(error))
    except Exception as error:
        return Check(name, "failed", report(error))


class Doctor:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def run_checks(self, *, live: bool) -> list[Check]:
        checks = {
            "libraries": self._libraries,
            "data": self._data,
            "settings": self._settings,
            "folder": self._folder,
            "model": self._model,
            "pictures": self._pictures,
            "store": self._store,
            "key": self._key,
        }
        if live:
            checks["live"] = self._live
        return [_run(name, check) for name, check in checks.items()]

    def _libraries(self) -> str:
        # ONNX Runtime is first, so that no other library can load it with its telemetry on.
        loaders: dict[str, Callable[[], object]] = {"onnxruntime": load_runtime}
        loaders.update({name: partial(importlib.import_module, name) for name in _LIBRARIES})
        for name, load in loaders.items():
            try:
                load()
            except ImportError as error:
                advice = "Install Tk (on Debian: python3-tk)" if name == "tkinter" else "Install the app again"
                raise NotesError(f"{name} does not load ({error}). {advice}.") from error
        version = f"Notes Assistant {VERSION}"
        return f"{version}, bundled" if FROZEN else version

    def _data(self) -> str:
        paths = self._parts.paths
        self._parts.database.check()
        self._parts.engine.index.check()
        with tempfile.TemporaryFile(dir=paths.data):
            return f"{paths.data} is writable and its databases are whole; the log is {paths.log_file}"

    def _settings(self) -> str:
        file = self._parts.paths.settings
        if self._parts.settings.is_damaged:
            raise NotesError(f"Not all of {file} can be used. Mend it, or check the settings and save them.")
        self._parts.settings.require_exclusions()
        return str(file)

    def _folder(self) -> str:
        folders = self._parts.engine.folders.all()
        if not folders:
            raise NotSetUp("No notes folder is chosen yet.")
        for folder in folders:
            folder.require()
        return ", ".join(str(folder.root) for folder in folders)

    def _model(self) -> str:
        models = self._parts.engine.models
        name = self._parts.engine.embedder.wanted_model()
        fingerprint = models.fingerprint(name)
        encoder = models.load(name, fingerprint) if fingerprint else None
        if encoder is None:
            raise NotSetUp(f"{name} is not prepared yet. Indexing does that; until then search uses keywords.")
        return f"{name} ({encoder.manifest.form}, {len(encoder.query('a test'))} dimensions)"

    def _pictures(self) -> str:
        if not self._parts.settings.current.read_pictures:
            raise NotSetUp("Reading the text in pictures and scans is switched off.")
        return f"Their text is read with the models in {model_folder()}"

    def _store(self) -> str:
        store = IndexingService(self._parts).status().store
        if store.server_is_down:
            raise NotesError(f"The server {store.server} cannot be used.")
        return f"{store.name} holds {store.vectors:,} vectors"

    def _key(self) -> str:
        if url := self._parts.settings.current.local_url:
            return f"None is needed for the local model at {url}."
        if not self._parts.key.get():
            raise NotSetUp("No key is set. Search works without one.")
        return self._parts.key.state().description

    def _live(self) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            turn = self._ask_about_a_made_up_note(Path(scratch))
        if not turn.is_done:
            raise NotesError(turn.problem)
        if not turn.tool_uses:
            raise NotesError("The model answered, but used no tool.")
        if not turn.citations:
            raise NotesError("The model answered, but cited nothing.")
        return "The model used a tool and cited the note."

    def _ask_about_a_made_up_note(self, scratch: Path) -> Turn:
        """Uses a new data folder, so that nothing of the user's is sent. Only the key and the bill are theirs."""
        notes = scratch / "notes"
        notes.mkdir()
        (notes / "lighthouse.md").write_text("The lighthouse keeper's cat is called Biscuit.\n", "utf-8")
        paths = Paths.find(scratch / "home")
        paths.create()
        with closing(Parts.open(paths, ignore, may_own_chroma=False)) as opened:
            trial = replace(opened, key=self._parts.key, spending=self._parts.spending)
            chosen = self._parts.settings.current.values(only=_SETTINGS_OF_THE_LIVE_CHECK)
            trial.settings.update(folder=str(notes.resolve()), **chosen)
            question = "Use read_note on lighthouse.md, then tell me what the cat is called, citing the note."
            return AskingService(trial).ask(question, None, ignore)
