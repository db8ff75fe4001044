"""The prepared embedding models: finding, preparing and loading them."""

import hashlib
import json
import re
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from notes_app.core.child_processes import start_child, stop_child
from notes_app.core.errors import NotesError
from notes_app.core.installation import FROZEN, PACKAGE
from notes_app.core.progress import Progress
from notes_app.storage.files import file_lock

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Encoder

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-97m-multilingual-r2"
BOTH = f"{ENGLISH} + {MULTILINGUAL}"
BUNDLED = PACKAGE.parent / "models"


def folder_name(name: str) -> str:
    """A local model's name includes the state of its files, so that a retrained one is converted again."""
    if not Path(name).is_dir():
        return re.sub(r"[^\w.-]+", "--", name).strip(".")
    files = sorted(file for file in Path(name).rglob("*") if file.is_file())
    state = repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    return "local-" + hashlib.sha256(state.encode()).hexdigest()[:16]


class Models:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._loaded: tuple[str, Encoder] | None = None
        self._lock = threading.Lock()

    def location(self, name: str) -> Path | None:
        folders = [root / folder_name(name) for root in ([BUNDLED] if FROZEN else []) + [self._cache]]
        return next((folder for folder in folders if (folder / "manifest.json").exists()), None)

    def fingerprint(self, name: str) -> str | None:
        """None until the model is prepared. Nothing heavy is loaded."""
        try:
            folders = [self.location(part) for part in name.split(" + ")]
            found = [json.loads((folder / "manifest.json").read_bytes())["fingerprint"] for folder in folders if folder]
        except (OSError, ValueError, KeyError):
            return None
        return "+".join(found) if all(folders) else None

    def prepare(self, name: str) -> Iterator[Progress]:
        for part in name.split(" + "):
            if self.fingerprint(part):
                continue
            if FROZEN:
                raise NotesError(
                    f"This app cannot convert the model {part}. Choose it once in a copy installed from source, "
                    f"which puts it in {self._cache}, or go back to the automatic model."
                )
            self._cache.mkdir(parents=True, exist_ok=True)
            target = self._cache / folder_name(part)
            yield Progress("model", detail=f"Preparing the search model {part}")
            with file_lock(target):
                if not self.fingerprint(part):
                    yield from self._convert(part, target)

    def _convert(self, name: str, target: Path) -> Iterator[Progress]:
        """Built beside its place and renamed, so that an interruption never leaves half a model."""
        import tempfile

        for leftover in self._cache.glob(f"{target.name}.part-*"):
            shutil.rmtree(leftover, ignore_errors=True)
        scratch = Path(tempfile.mkdtemp(prefix=f"{target.name}.part-", dir=self._cache))
        child = start_child("convert", name, str(scratch))
        problem = "the converter stopped early"
        try:
            for line in child.stdout or ():
                message = json.loads(line) if line.startswith('{"') else {}
                problem = message.get("problem", problem)
                if "step" in message:
                    yield Progress("model", detail=f"Search model {name.rpartition('/')[2]}: {message['step'].lower()}")
            if not (scratch / "manifest.json").exists():
                raise NotesError(
                    f"The search model {name} could not be prepared ({problem}). Check its name and the network; "
                    "keyword search works meanwhile."
                )
            shutil.rmtree(target, ignore_errors=True)
            scratch.rename(target)
        finally:
            stop_child(child)
            shutil.rmtree(scratch, ignore_errors=True)

    def load(self, name: str, fingerprint: str) -> "Encoder | None":
        """That very model, or None if it is not at hand."""
        with self._lock:
            if self._loaded and self._loaded[0] == fingerprint:
                return self._loaded[1]
            if self.fingerprint(name) != fingerprint:
                return None
            from notes_app.search.embedding.encoder import CombinedEncoder

            parts = [self._load_one(part) for part in name.split(" + ")]
            self._loaded = (fingerprint, parts[0] if len(parts) == 1 else CombinedEncoder(parts))
            return self._loaded[1]

    def _load_one(self, name: str) -> "Encoder":
        from notes_app.search.embedding.encoder import Manifest, OnnxEncoder

        folder = self.location(name) or self._cache
        manifest = Manifest.read(folder)
        if manifest.form == "original":
            if FROZEN:
                raise NotesError(f"The model {name} needs PyTorch, so it runs only in a copy installed from source.")
            from notes_app.search.embedding.conversion import OriginalEncoder, load_original

            return OriginalEncoder(load_original(name), manifest)
        try:
            return OnnxEncoder(folder, manifest)
        except Exception as error:
            if folder.parent == self._cache and not isinstance(error, ImportError | MemoryError):
                (folder / "manifest.json").unlink(missing_ok=True)
            raise NotesError(f"The search model in {folder} does not load. Re-index to prepare it again.") from error
