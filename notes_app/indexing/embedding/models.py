"""The prepared embedding models: finding, preparing and loading them."""

import hashlib
import json
import re
import shutil
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from notes_app.core.child_processes import lines_from, start_child, stop_child
from notes_app.core.errors import NotesError
from notes_app.core.installation import FROZEN, PACKAGE
from notes_app.core.progress import Progress
from notes_app.indexing.embedding.manifest import FINGERPRINT_JOINER, MANIFEST, NAME_JOINER, ORIGINAL, Manifest
from notes_app.storage.files import file_lock

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Encoder

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "ibm-granite/granite-embedding-97m-multilingual-r2"
BOTH = NAME_JOINER.join((ENGLISH, MULTILINGUAL))
BUNDLED = PACKAGE.parent / "models"
# Anything but letters, digits, dots and hyphens, such as the slash after a model's maker.
_UNFIT_FOR_A_FOLDER = re.compile(r"[^\w.-]+")
# Ends the name of each model's folder. Raise it to have every model converted again: the fingerprints stay the same,
# so nothing is embedded again.
_LAYOUT = "@2"


def _folder_name(name: str) -> str:
    """A local model's folder name includes the state of its files, so that a retrained one is converted again."""
    if not Path(name).is_dir():
        return _UNFIT_FOR_A_FOLDER.sub("--", name).strip(".") + _LAYOUT
    files = sorted(file for file in Path(name).rglob("*") if file.is_file())
    state = repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])
    return "local-" + hashlib.sha256(state.encode()).hexdigest()[:16] + _LAYOUT


class Models:
    """The cache of converted models, and the one encoder in memory. `_lock` keeps threads from loading it twice.

    Other processes share the cache, so a model's folder there is written only under that folder's file lock.
    """

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._loaded: Encoder | None = None

    def location(self, name: str) -> Path | None:
        """The folder of a single model, if it is prepared."""
        roots = [BUNDLED, self._cache] if FROZEN else [self._cache]
        folders = (root / _folder_name(name) for root in roots)
        return next((folder for folder in folders if (folder / MANIFEST).exists()), None)

    def fingerprint(self, name: str) -> str | None:
        """Returns None until the model is prepared. Only manifests are read, so the call is cheap."""
        fingerprints = []
        try:
            for part in name.split(NAME_JOINER):
                folder = self.location(part)
                if folder is None:
                    return None
                fingerprints.append(Manifest.read(folder).fingerprint)
        except (OSError, ValueError, TypeError):
            return None
        return FINGERPRINT_JOINER.join(fingerprints)

    def prepare(self, name: str) -> Iterator[Progress]:
        """Downloads and converts each model in the name that is not prepared yet."""
        for part in name.split(NAME_JOINER):
            if not self.fingerprint(part):
                yield from self._prepare_one(part)

    def _prepare_one(self, name: str) -> Iterator[Progress]:
        if FROZEN:
            raise NotesError(
                f"This app cannot convert the model {name}. Choose it once in a copy installed from source, "
                f"which puts it in {self._cache}, or go back to the automatic model."
            )
        self._cache.mkdir(parents=True, exist_ok=True)
        target = self._cache / _folder_name(name)
        yield Progress("model", detail=f"Preparing the search model {name}")
        with file_lock(target):
            # Another process may have converted it while this one waited for the lock.
            if not self.fingerprint(name):
                yield from self._convert(name, target)

    def _convert(self, name: str, target: Path) -> Iterator[Progress]:
        """The folder is built beside its place and renamed, so that an interruption never leaves half a model."""
        import tempfile

        scratch_prefix = f"{target.name}.part-"
        for leftover in self._cache.glob(f"{scratch_prefix}*"):
            shutil.rmtree(leftover, ignore_errors=True)
        scratch = Path(tempfile.mkdtemp(prefix=scratch_prefix, dir=self._cache))
        try:
            yield from _convert_in_child(name, scratch)
            shutil.rmtree(target, ignore_errors=True)
            scratch.rename(target)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def load(self, name: str, fingerprint: str) -> "Encoder | None":
        """Returns the model's encoder, or None if the model is not prepared or has another fingerprint."""
        with self._lock:
            if self._loaded and self._loaded.manifest.fingerprint == fingerprint:
                return self._loaded
            if self.fingerprint(name) != fingerprint:
                return None
            from notes_app.indexing.embedding.encoder import CombinedEncoder

            parts = [self._load_one(part) for part in name.split(NAME_JOINER)]
            self._loaded = parts[0] if len(parts) == 1 else CombinedEncoder(parts)
            return self._loaded

    def _load_one(self, name: str) -> "Encoder":
        from notes_app.indexing.embedding.encoder import OnnxEncoder

        folder = self.location(name) or self._cache
        manifest = Manifest.read(folder)
        if manifest.form == ORIGINAL:
            return _load_unconverted(name, manifest)
        try:
            return OnnxEncoder(folder, manifest)
        except Exception as error:
            files_are_to_blame = not isinstance(error, ImportError | MemoryError)
            if files_are_to_blame and folder.parent == self._cache:
                # Without its manifest the model counts as not prepared.
                (folder / MANIFEST).unlink(missing_ok=True)
            raise NotesError(f"The search model in {folder} does not load. Re-index to prepare it again.") from error


def _convert_in_child(name: str, folder: Path) -> Iterator[Progress]:
    """Runs conversion/child.py, and turns its JSON lines into progress."""
    short_name = name.rpartition("/")[2]
    problem = "the converter stopped early"
    child = start_child("convert", name, str(folder))
    try:
        for line in lines_from(child):
            # A library's native code may print to the same pipe.
            if not line.startswith('{"'):
                continue
            match json.loads(line):
                case {"step": step}:
                    yield Progress("model", detail=f"Search model {short_name}: {step.lower()}")
                case {"problem": reported}:
                    problem = reported
    finally:
        stop_child(child)
    if not (folder / MANIFEST).exists():
        raise NotesError(
            f"The search model {name} could not be prepared ({problem}). Check its name and the network; "
            "keyword search works meanwhile."
        )


def _load_unconverted(name: str, manifest: Manifest) -> "Encoder":
    if FROZEN:
        raise NotesError(f"The model {name} needs PyTorch, so it runs only in a copy installed from source.")
    from notes_app.indexing.embedding.conversion.original import OriginalEncoder, load_original

    return OriginalEncoder(load_original(name), manifest)
