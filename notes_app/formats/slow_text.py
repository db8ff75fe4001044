"""Text that a format's slow reader makes, such as by OCR: how it is made, cached and put into a note.

The index, the tools and the reader pane all get such text from here, so they agree.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from notes_app.core.text import counted, letters, well_formed
from notes_app.formats.child import ChildStopped, PageRequest, Supervisor
from notes_app.formats.note import Note, Unreadable, note_of_pages
from notes_app.formats.table import SlowReader, slow_reader_of
from notes_app.storage.files import write_private

# This stands in the text, so that nobody takes the rest for the whole page.
_LEFT_OUT = "[Text on this page could not be recognised.]"
# A shorter line, such as "Total", may be part of a sentence of the page's own text by chance.
_LEAST_LETTERS_OF_A_REPEAT = 12
# After so many pages of one file have hung or crashed the child, the rest are not tried.
_MOST_STOPS = 3


@dataclass
class PageText:
    """What a slow reader made of one page. The reader itself gives only the first two fields."""

    text: str = ""
    # Why some or all of the page's text is missing.
    problem: str = ""
    # Whether another try may go better, as after a time limit.
    may_pass: bool = False
    # The version of the slow reader.
    version: int = 1


# By page, counted from 1. A long file has only its first pages while it is under way.
Pages = dict[int, PageText]


def content_key(data: bytes) -> str:
    return f"{len(data)}-{hashlib.blake2b(data, digest_size=16).hexdigest()}"


class TextCache:
    """Keeps slow text by the content of its file, so that a moved or copied file costs nothing.

    It is a folder beside the index, with a file for each key, so that a note can be opened with no database.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keys(self) -> set[str]:
        """Includes any scratch file that a kill has left, so that it is erased like the rest."""
        try:
            return set(os.listdir(self._folder))
        except FileNotFoundError:
            return set()

    def sizes(self) -> set[int]:
        """A file of any other size is not in the cache, and need not be loaded to find that out."""
        return {int(size) for key in self.keys() if (size := key.partition("-")[0]).isdecimal()}

    def get(self, key: str) -> Pages:
        """A lost or damaged entry has no pages, so they are made again."""
        try:
            pages = json.loads((self._folder / key).read_bytes())
            return {int(number): PageText(**page) for number, page in pages.items()}
        except (OSError, ValueError, TypeError, AttributeError):
            return {}

    def put(self, key: str, pages: Pages) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        stored = {number: asdict(page) for number, page in pages.items()}
        write_private(self._folder / key, json.dumps(stored, ensure_ascii=False))

    def erase(self, keys: Iterable[str]) -> None:
        for key in keys:
            (self._folder / key).unlink(missing_ok=True)


class PageSupervisor(Supervisor):
    """Has a slow reader make the text of a file's pages in a child, one page after another."""

    def __init__(self, reader: SlowReader) -> None:
        super().__init__(reader.work)
        self._reader = reader

    def make_pages(
        self, name: str, content: Path | bytes, wanted: Sequence[int], cached: Pages
    ) -> Iterator[tuple[int, PageText]]:
        """Yields each wanted page that is due. A page that fails carries its problem."""
        stops: list[PageText] = []
        for number in due_pages(self._reader, wanted, cached):
            earlier = cached.get(number, PageText())
            request = PageRequest.of(name, content, number)
            request = request._replace(earlier_text="" if earlier.problem else earlier.text)
            page = stops[-1] if len(stops) >= _MOST_STOPS else self._make_page(request)
            if page.may_pass:
                stops.append(page)
            yield number, replace(page, version=self._reader.version)

    def _make_page(self, request: PageRequest) -> PageText:
        try:
            made = self.read(request)
        except Unreadable as error:
            return PageText(problem=str(error), may_pass=isinstance(error, ChildStopped))
        return PageText(well_formed(made["text"]), made["problem"])


def due_pages(reader: SlowReader, wanted: Iterable[int], pages: Pages) -> list[int]:
    """Returns the wanted pages that are missing or outdated. An outdated page serves until it is replaced."""

    def is_due(page: PageText | None) -> bool:
        # A photo in which an earlier version found nothing is not looked at again.
        return page is None or (page.version < reader.version and bool(page.text or page.problem))

    return [number for number in wanted if is_due(pages.get(number))]


def without_passing_failures(pages: Pages) -> Pages:
    return {number: page for number, page in pages.items() if not page.may_pass}


def with_slow_text(note: Note, reader: SlowReader, pages: Pages) -> Note:
    """Returns a new note. It gains nothing until every page is there, or its lines would shift with each."""
    if not pages.keys() >= set(note.scanned_pages):
        if note.text.strip():
            return note
        raise Unreadable(reader.not_read_yet)
    texts = _texts_of_pages(note)
    for number in note.scanned_pages:
        texts[number - 1] = _joined(texts[number - 1], pages[number].text)
    if not any(texts):
        problems = (pages[number].problem for number in note.scanned_pages)
        raise Unreadable(next(filter(None, problems), reader.no_text))
    for number in note.scanned_pages:
        if pages[number].problem:
            texts[number - 1] = f"{texts[number - 1]}\n{_LEFT_OUT}".strip()
    whole = note_of_pages(texts)
    return replace(note, text=whole.text, page_starts=whole.page_starts if note.page_starts else [])


def pages_left_out(note: Note, pages: Pages) -> str:
    """Says which pages lack some of their text, and why. Returns nothing if all are whole."""
    failed = [(number, problem) for number in note.scanned_pages if (problem := pages[number].problem)]
    if not failed:
        return ""
    number, problem = failed[0]
    more = f" and {len(failed) - 1:,} more" if len(failed) > 1 else ""
    return f"indexed without some text of page {number}{more}: {problem}"


def counted_by_kind(paths: Iterable[str]) -> str:
    """Counts files that have a slow reader, as in "3 pictures and scans"."""
    counts = Counter(filter(None, map(slow_reader_of, paths)))
    return " and ".join(counted(count, reader.one, reader.many) for reader, count in counts.items())


def _texts_of_pages(note: Note) -> list[str]:
    lines = note.text.split("\n")
    starts = note.page_starts or [1]
    ends = [*starts[1:], len(lines) + 1]
    return ["\n".join(lines[start - 1 : end - 1]).strip() for start, end in zip(starts, ends, strict=True)]


def _joined(own: str, made: str) -> str:
    """A line can be both the page's own text and part of its picture, and must not stand twice."""
    own_lines = set(map(letters, own.split("\n"))) - {""}
    own_letters = letters(own)

    def is_repeated(line: str) -> bool:
        bare = letters(line)
        return bare in (own_letters if len(bare) >= _LEAST_LETTERS_OF_A_REPEAT else own_lines)

    new = "\n".join(line for line in made.split("\n") if not is_repeated(line))
    return f"{own}\n\n{new.strip()}".strip()
