"""File names as the app shows them, and the way back to the name on disk."""

import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

# Python gives a byte of a name that is not UTF-8 as this code point plus the byte.
_SURROGATE_BASE = 0xDC00
_UNDECODABLE_BYTE = re.compile("[\udc80-\udcff]")
# Notion ends the name of each page, folder and table with its id. A table with every row has "_all" after that.
NOTION_ID = re.compile(r" (?P<id>[0-9a-f]{32})(?:_all)?(?=\.\w+$|/)")
# A TextBundle is a folder that has the note's name, and whose text is always in a file of this name.
BUNDLED_TEXT = re.compile(r"\.textbundle[/\\]text(?=\.\w+$)", re.IGNORECASE)


def path_as_named(path: str) -> str:
    """Drops what an export added to the user's own names. The result is for titles and dates, and leads to no file."""
    return BUNDLED_TEXT.sub("", NOTION_ID.sub("", path))


def stem_of(path: str) -> str:
    """The file's name without its ending."""
    return posixpath.splitext(posixpath.basename(path))[0]


def shown_name(path: str) -> str:
    return path_as_named(path).rpartition("/")[2].removesuffix(".md")


def printable_name(name: str) -> str:
    """Bytes of a name that are not UTF-8 become %XX, which `find_child` turns back."""
    if name.isascii():
        return name
    return _UNDECODABLE_BYTE.sub(_percent_escape, name)


def _percent_escape(found: re.Match[str]) -> str:
    byte = ord(found[0]) - _SURROGATE_BASE
    return f"%{byte:02X}"


def find_child(parent: Path, name: str) -> Path:
    """Finds a name as typed, in its other Unicode form, or with its %XX bytes restored."""
    spellings = [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    restored = unquote(name, errors="surrogateescape")
    if printable_name(restored) == name:
        spellings.append(restored)
    for spelling in spellings:
        if os.path.lexists(parent / spelling):
            return parent / spelling
    return parent / name


class Listings:
    """Finds names in any letter case. Each folder is listed once, until `clear` says that names have changed."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, dict[str, list[str]]] = {}

    def find_child(self, parent: Path, name: str) -> Path:
        """Returns the path with the name as the disk spells it, and prefers a name in the same letter case."""
        if not os.path.isdir(parent):
            return parent / name
        if parent not in self._by_folder:
            listing = defaultdict(list)
            for each in os.listdir(parent):
                listing[(each if each.isascii() else composed(printable_name(each))).lower()].append(each)
            self._by_folder[parent] = listing
        wanted = composed(name)
        alike = self._by_folder[parent].get(wanted.lower(), [])
        return parent / min(alike, key=lambda each: (each != name, composed(each) != wanted, each), default=name)

    def clear(self) -> None:
        self._by_folder.clear()


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def subfolders_above(path: str) -> list[str]:
    """For "a/b/c.md" these are "a/" and "a/b/"."""
    return [path[: slash.end()] for slash in re.finditer("(?<=.)/", path)]
