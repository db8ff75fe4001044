"""Checks an installation, for the `doctor` command."""

import importlib
import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from notes_app.assistant.api.models import Usage
from notes_app.assistant.api.spending import Spending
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
from notes_app.storage.database import Database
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
_MADE_UP_NOTE = "The lighthouse keeper's cat is called Biscuit. She is ginger.\n"
# A hit on the tools' definitions alone stays below this share of the earlier request.
_SHARE_CACHED = 0.95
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
        done = [_run(name, check) for name, check in checks.items()]
        return done + self._live_checks() if live else done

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

    def _live_checks(self) -> list[Check]:
        """Uses a new data folder, so that nothing of the user's is sent. Only the key and the bill are theirs."""
        with tempfile.TemporaryDirectory() as scratch:
            notes = Path(scratch, "notes").resolve()
            notes.mkdir()
            (notes / "lighthouse.md").write_text(_MADE_UP_NOTE, "utf-8")
            paths = Paths.find(Path(scratch, "home"))
            paths.create()
            with closing(Parts.open(paths, ignore, may_own_chroma=False)) as opened:
                ledger = _TrialLedger(self._parts.database, self._parts.memories.profile)
                parts = replace(opened, key=self._parts.key, spending=ledger)
                chosen = self._parts.settings.current.values(only=_SETTINGS_OF_THE_LIVE_CHECK)
                parts.settings.update(folder=str(notes), **chosen)
                trial = _Trial(parts, ledger)
                answer = _run("live", trial.answer)
                if answer.state != "ok":
                    return [answer]
                others = {"live tool": trial.tool_round, "live citation": trial.citation, "live cache": trial.cache}
                return [answer, *(_run(name, check) for name, check in others.items())]


class _TrialLedger(Spending):
    """Counts the trial towards the month, but for no turn: its turns have the same numbers as the user's own."""

    def __init__(self, database: Database, profile: str) -> None:
        super().__init__(database, profile)
        self.calls: list[Usage] = []

    def record(self, model: str, usage: Usage, turn: int | None) -> None:
        self.calls.append(usage)
        super().record(model, usage, None)


class _Trial:
    """A question and a follow-up about a made-up note. `answer` comes first."""

    def __init__(self, parts: Parts, ledger: _TrialLedger) -> None:
        self._parts = parts
        self._calls = ledger.calls

    def _ask(self, question: str, conversation: str | None) -> Turn:
        turn = AskingService(self._parts).ask(question, conversation, ignore)
        if not turn.is_done:
            raise NotesError(turn.problem)
        return turn

    def answer(self) -> str:
        self._turn = self._ask("Use read_note on lighthouse.md, then tell me the cat's name, citing the note.", None)
        return f"{self._turn.replies[-1].model} answered a question about a made-up note."

    def tool_round(self) -> str:
        if all(use.failed for use in self._turn.tool_uses):
            raise NotesError("The model answered without a tool call that worked.")
        return "It called a tool, and went on from the result."

    def citation(self) -> str:
        if not self._turn.citations:
            raise NotesError("The model answered, but cited nothing.")
        return "It cited the note, and the quote was found there."

    def cache(self) -> str:
        if self._parts.settings.current.local_url:
            raise NotSetUp("A local model has no cache to pay less by.")
        calls_before = len(self._calls)
        sent_before = self._calls[-1].prompt_tokens
        self._ask("And what colour is it?", self._turn.conversation)
        cached = self._calls[calls_before].cache_read
        said = f"A follow-up found {cached:,} tokens in the cache, of the {sent_before:,} that were sent before it."
        if cached < sent_before * _SHARE_CACHED:
            raise NotesError(f"{said} Follow-ups will cost more than they should.")
        return said
