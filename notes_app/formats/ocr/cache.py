"""The text that has been recognised, kept by the content of its file so that no page is recognised twice.

It lies beside the index, a file for each picture or scan, so that a note can be opened with no database.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path

from notes_app.core.text import letters
from notes_app.formats.note import Note, Unreadable, note_of_pages
from notes_app.storage.files import write_private

# MERGED problems: Why a picture or a scan that is whole may have no text. Indexes hold these words, so they must not change.

NOT_RECOGNISED = "a picture or scan whose text has not been recognised"
NO_TEXT = "a picture or scan with no text in it"
ILLEGIBLE = "a picture or scan with text that is unclear, or in a script that the app does not read"


def why_closed(problem: str) -> str:
    """Follows the name of any file that the index has no text of."""
    if problem in (NOT_RECOGNISED, NO_TEXT, ILLEGIBLE):
        return f"{problem}; it can be looked at"
    return f"cannot be read: {problem}"


# MERGED kept_text: The text that has been recognised, kept by the content of its file so that no page is recognised twice.
#
# It lies beside the index, a file for each picture or scan, so that a note can be opened with no database.

# Version 1 lost small print on pages that also had large print, and failed on most TIFFs.
_VERSION = 2


@dataclass
class OcrPage:
    text: str = ""
    # Why some or all of it could not be recognised.
    problem: str = ""
    # Whether another try may go better, as after a time limit.
    may_pass: bool = False
    # Of the recognition that read it.
    version: int = _VERSION

    @property
    def is_outdated(self) -> bool:
        """A photo in which nothing was found is not looked at again."""
        return self.version < _VERSION and bool(self.text or self.problem)


@dataclass
class Recognised:
    """By page, counted from 1. A long scan has only its first pages while it is under way."""

    pages: dict[int, OcrPage] = field(default_factory=dict)

    def missing(self, wanted: Iterable[int]) -> list[int]:
        return [number for number in wanted if number not in self.pages]

    def due(self, wanted: Iterable[int]) -> list[int]:
        """With the outdated pages, whose text serves until it is replaced."""
        return [number for number in wanted if number not in self.pages or self.pages[number].is_outdated]

    @property
    def is_worth_retrying(self) -> bool:
        return any(page.may_pass for page in self.pages.values())

    def for_retrying(self) -> "Recognised":
        return Recognised({number: page for number, page in self.pages.items() if not page.may_pass})


def content_key(data: bytes) -> str:
    return f"{len(data)}-{hashlib.blake2b(data, digest_size=16).hexdigest()}"


class OcrCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def afresh(self) -> "OcrCache":
        return OcrCache(self._folder)

    def may_hold(self, size: int) -> bool:
        """False spares the reading of a new photo. It speaks of the moment when this object was first asked."""
        return str(size) in self._sizes

    @cached_property
    def _sizes(self) -> set[str]:
        return {key.partition("-")[0] for key in self.keys()}

    def keys(self) -> set[str]:
        """With any scratch file that a kill has left, so that it is erased like the rest."""
        try:
            return set(os.listdir(self._folder))
        except FileNotFoundError:
            return set()

    def get(self, key: str) -> Recognised:
        """What is lost or damaged is recognised again."""
        try:
            pages = json.loads((self._folder / key).read_bytes())
            return Recognised({int(number): OcrPage(**{"version": 1} | page) for number, page in pages.items()})
        except (OSError, ValueError, TypeError, AttributeError):
            return Recognised()

    def put(self, key: str, recognised: Recognised) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(self._folder / key, json.dumps(asdict(recognised)["pages"], ensure_ascii=False))

    def erase(self, keys: Iterable[str]) -> None:
        for key in keys:
            (self._folder / key).unlink(missing_ok=True)


# MERGED merging: Puts recognised text into a note. The index, the tools and the reader all get it from here, so they agree.

# It stands in the text, so that no reader takes the rest for the whole page.
LEFT_OUT = "[Text on this page could not be recognised.]"
# A shorter line, such as "Total", may be part of a sentence of the page's own text by chance.
_LEAST_LETTERS_OF_A_REPEAT = 12


def with_recognised_text(note: Note, recognised: Recognised) -> Note:
    """A new note. It gains nothing until every page is there, or its lines would shift with each."""
    if not note.scanned_pages:
        return note
    if recognised.missing(note.scanned_pages):
        if note.text.strip():
            return note
        raise Unreadable(NOT_RECOGNISED)
    pages = _pages_of(note)
    for number in note.scanned_pages:
        pages[number - 1] = _beside(pages[number - 1], recognised.pages[number].text)
    if not any(pages):
        problems = (recognised.pages[number].problem for number in note.scanned_pages)
        raise Unreadable(next(filter(None, problems), NO_TEXT))
    for number in note.scanned_pages:
        if recognised.pages[number].problem:
            pages[number - 1] = f"{pages[number - 1]}\n{LEFT_OUT}".strip()
    whole = note_of_pages(pages)
    return replace(note, text=whole.text, page_starts=whole.page_starts if note.page_starts else [])


def pages_left_out(note: Note, recognised: Recognised) -> str:
    """Says which pages could not be recognised whole, and why. Nothing if all could."""
    failed = [(number, problem) for number in note.scanned_pages if (problem := recognised.pages[number].problem)]
    if not failed:
        return ""
    number, problem = failed[0]
    more = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
    return f"indexed without some text of page {number}{more}: {problem}"


def _pages_of(note: Note) -> list[str]:
    lines = note.text.split("\n")
    starts = note.page_starts or [1]
    ends = [*starts[1:], len(lines) + 1]
    return ["\n".join(lines[start - 1 : end - 1]).strip() for start, end in zip(starts, ends, strict=True)]


def _beside(own: str, recognised: str) -> str:
    """A line can be both the page's own text and part of its picture, and must not stand twice."""
    own_lines = set(map(letters, own.split("\n"))) - {""}
    own_letters = letters(own)

    def is_repeated(line: str) -> bool:
        bare = letters(line)
        return bare in (own_letters if len(bare) >= _LEAST_LETTERS_OF_A_REPEAT else own_lines)

    new = "\n".join(line for line in recognised.split("\n") if not is_repeated(line))
    return f"{own}\n\n{new.strip()}".strip()
