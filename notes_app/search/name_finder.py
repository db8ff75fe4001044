"""Finds notes by name, title and alias as they are typed. It works in memory, so that it keeps up with the keys."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import islice, product
from typing import NamedTuple

from notes_app.core.file_names import shown_name
from notes_app.core.sources import IN_FOLDER, Source
from notes_app.core.text import fold
from notes_app.indexing.files import CLOSED
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet

MAX_TYPED_CHARS = 100
# From these lengths on, a word may have one typing error, and two.
ONE_ERROR_FROM = 3
TWO_ERRORS_FROM = 8
MAX_CORRECTIONS = 8
_BETWEEN_WORDS = re.compile(r"[\s_.,/-]+")


class NamedNote(NamedTuple):
    source: Source
    title: str
    modified: float
    aliases: tuple[str, ...]

    @property
    def name(self) -> str:
        return shown_name(self.source.key)


class NameFinder:
    """A finder never changes once it is made, and touches no file."""

    def __init__(self, notes: list[NamedNote]) -> None:
        """The notes come in the order in which equal matches are to be given."""
        # rapidfuzz is imported here, on a worker's thread, and not at the first typing error.
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        self._extract = process.extract
        self._distance = OSA.distance
        self.notes = notes
        # Each name has a line of its own, and each word a space in front.
        self._names = [
            "".join(f"\n {_plain(name)}" for name in (note.name, note.title, *note.aliases)) + "\n" for note in notes
        ]
        self._with_paths = [
            f"{names} {_plain(note.source.label)}" for names, note in zip(self._names, notes, strict=True)
        ]
        self._words = {word for names in self._names for word in names.split()}

    def find(self, typed: str, limit: int, among: Collection[Source] | None = None) -> list[NamedNote]:
        found: dict[int, None] = {}
        for at in self._matches(_plain(typed[:MAX_TYPED_CHARS])):
            if among is None or self.notes[at].source in among:
                found[at] = None
                if len(found) == limit:
                    break
        return [self.notes[at] for at in found]

    def _matches(self, typed: str) -> Iterator[int]:
        """Yields matches, best first: the whole name, its start, a word's start, anywhere, in any order, with typos."""
        has_found = False
        for wanted in (f"\n {typed}\n", f"\n {typed}", f" {typed}", typed) if typed else ("",):
            for at in [at for at, names in enumerate(self._names) if wanted in names]:
                has_found = True
                yield at
        for at in self._with_all(typed.split(), self._with_paths):
            has_found = True
            yield at
        if not has_found:
            for words in islice(product(*map(self._corrections, typed.split())), MAX_CORRECTIONS):
                yield from self._with_all(words, self._names)

    def _with_all(self, words: Collection[str], texts: list[str]) -> list[int]:
        places = list(range(len(texts)))
        for word in words:
            start = f" {word}"
            places = [at for at in places if start in texts[at]]
        return places

    def _corrections(self, word: str) -> list[str]:
        """The starts of the known words for which `word` may be a typo, the nearest first."""
        if len(word) < ONE_ERROR_FROM:
            return [word]
        # People seldom miss both of the first two letters, and this leaves few words to compare.
        alike = [each for each in self._words if each[0] in word[:2] or each[1:2] == word[1]]
        starts = sorted({each[:length] for each in alike for length in (len(word) + 1, len(word), len(word) - 1)})
        errors = 2 if len(word) >= TWO_ERRORS_FROM else 1
        near = self._extract(word, starts, scorer=self._distance, score_cutoff=errors, limit=None)
        ranked = sorted(near, key=lambda each: (each[1], -len(each[0])))
        return [start for start, _, _ in ranked if len(start) >= ONE_ERROR_FROM]


def _plain(name: str) -> str:
    return _BETWEEN_WORDS.sub(" ", fold(name)).strip()


def named_notes(space: Space, folders: FolderSet) -> list[NamedNote]:
    """The last modified note comes first. Files without text, such as photos, come after all notes."""
    index = space.index
    with index.consistent():
        sql = "SELECT id, key, title, time FROM documents WHERE space IN (?, ?) ORDER BY space = ?, time DESC"
        rows = index.rows(sql, space.name, CLOSED, CLOSED)
        names = defaultdict(list)
        for note, name in index.rows("SELECT document, name FROM names"):
            names[note].append(name.rpartition(IN_FOLDER)[2])
    notes = []
    for note, label, title, time in rows:
        if folders.allows(label):
            path = fold(label)
            aliases = tuple(name for name in names[note] if name not in path and not name.startswith("id:"))
            notes.append(NamedNote(Source.labelled(label), title or "", time or 0, aliases))
    return notes
