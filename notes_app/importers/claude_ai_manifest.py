"""Claude.ai's manifest: a list of the zips that make up an export. Only the user's browser can fetch them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from notes_app.importers.chats import NotDownloaded

MANIFEST_KEY = "data_files"
# As downloaded, downloaded a second time, or unpacked.
_DOWNLOADED_NAME = re.compile(r"(?P<stem>.*?)(?: ?\(\d+\))?(?:\.zip)?", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Manifest:
    # Only those that hold conversations. The others hold projects, memories and the account's details.
    zips: tuple[str, ...]

    def listed_among(self, names: Iterable[str]) -> list[str]:
        listed = set(map(_stem, self.zips))
        return [name for name in names if _stem(name) in listed]

    def missing_from(self, names: Iterable[str]) -> list[NotDownloaded]:
        present = set(map(_stem, names))
        reason = "the manifest lists it; download it by its link there, into the same folder, and import again"
        return [NotDownloaded(name, reason) for name in self.zips if _stem(name) not in present]


def read_manifest(files: Iterable[Any]) -> Manifest:
    zips: list[str] = []
    for file in files:
        if not isinstance(file, dict):
            continue
        name = _base_name(str(file.get("filename") or ""))
        if file.get("category") in (None, "conversations") or name.startswith("conversations"):
            zips.append(name or f"part {len(zips) + 1} of the conversations")
    return Manifest(tuple(zips))


def _base_name(path: str) -> str:
    # Windows's rules, since they know both slashes.
    return PureWindowsPath(path).name


def _stem(path: str) -> str:
    found = _DOWNLOADED_NAME.fullmatch(_base_name(path))
    assert found
    return found["stem"].casefold()
