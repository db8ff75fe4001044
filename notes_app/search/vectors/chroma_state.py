"""state.json, beside Chroma's folders: what each held at its last clean close, and how Chroma has behaved."""

import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path

from notes_app.storage.files import write_private

STATE_FILE = "state.json"
_BLOCK_BYTES = 1 << 20


@dataclass
class StoreRecord:
    epoch: str
    # The last change of the index that it has applied.
    seq: int
    folder: str
    # The checksum of each file at a clean close. None while the store is open, and so after a crash.
    files: dict[str, int] | None = None


@dataclass
class ChromaState:
    # By the slug of their space.
    stores: dict[str, StoreRecord] = field(default_factory=dict)
    # Crashes inside Chroma since it was last closed cleanly.
    crashes: int = 0
    # So many more starts of the app leave Chroma alone.
    rest: int = 0

    @classmethod
    def read(cls, root: Path) -> "ChromaState":
        """A missing or damaged file vouches for no store, so all are rebuilt."""
        try:
            stored = json.loads((root / STATE_FILE).read_bytes())
            stores = {slug: StoreRecord(**record) for slug, record in stored["stores"].items()}
            return cls(stores, crashes=stored["crashes"], rest=stored["rest"])
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return cls()

    def write(self, root: Path) -> None:
        write_private(root / STATE_FILE, json.dumps(asdict(self)))


def checksums(folder: Path) -> dict[str, int]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): _checksum(file) for file in files}


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(_BLOCK_BYTES):
            checksum = zlib.crc32(block, checksum)
    return checksum
