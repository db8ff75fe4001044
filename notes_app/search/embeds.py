"""Follows a link to its note, and gathers what a text embeds, as its own app would show it."""

import posixpath
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.formats.note import Note
from notes_app.formats.table import is_document
from notes_app.indexing.files import known_file
from notes_app.indexing.links import LinksAmong
from notes_app.notes.folders import read_from
from notes_app.notes.sections import BLOCK, embeds_in, lines_meant
from notes_app.search.engine import SearchEngine

MAX_EMBEDS = 100


class Embed(NamedTuple):
    written_in: Source
    target: str
    source: Source
    # A picture or a document has no parsed note: it is slow to parse, and the index has its text.
    note: Note | None = None
    # The embedded lines of the note, counted from 1.
    lines: range = range(0)

    @property
    def text(self) -> str:
        return "\n".join(self.note.text.split("\n")[self.lines.start - 1 : self.lines.stop - 1]) if self.note else ""


def note_linked(engine: SearchEngine, name: str, written_in: Source | None) -> Source | None:
    """Returns None if the note is missing or excluded. `written_in` is None for a link in a reply."""
    if written_in is None or not written_in.is_note:
        return engine.catalog().note_named(name)
    if not name:
        return written_in
    folder = engine.folders.holding(written_in)
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(written_in.key), name)).lstrip("/")
    for path in (beside, f"{beside}.md"):
        with suppress(NotesError):
            return folder.source(folder.resolve(path)[0])
    return engine.catalog().note_named(folder.source("").label + name.lstrip("./"), written_in)


def embeds_of(
    engine: SearchEngine, texts: Iterable[tuple[Source, str]], wants: Callable[[Source], bool] = lambda _: True
) -> Iterator[Embed]:
    """Yields what the texts embed, and then what that embeds in turn. Each text comes with the note that it is from."""
    pending = deque((note, target) for note, text in texts if note.is_note for target in embeds_in(text))
    parsed = cache(lambda source: read_from(engine.folders.holding(source), source.key)[1])
    every_file = cache(lambda folder: LinksAmong(engine.folders.holding(Source.note(folder, "")).all_paths()))

    def means_an_excluded_note(written_in: Source, target: str) -> bool:
        """The index lacks excluded notes, so it would resolve a link to one to another note of the same name."""
        folder = engine.folders.holding(written_in)
        name = target.partition("#")[0]
        if not name or name.startswith(BLOCK) or not folder.exclusions.patterns:
            return False
        meant = every_file(written_in.folder).target_of(written_in.key, name)
        return meant is not None and not folder.allows(meant)

    seen: set[tuple[Source, str]] = set()
    while pending and len(seen) < MAX_EMBEDS:
        written_in, target = link = pending.popleft()
        if link in seen:
            continue
        seen.add(link)
        with suppress(NotesError):
            source = note_linked(engine, target.partition("#")[0], written_in)
            # A file that no scan has met may be an excluded note under a new name.
            if source is None or not wants(source) or not known_file(engine.index, source.label):
                continue
            if is_document(source.key):
                yield Embed(written_in, target, source)
            elif not means_an_excluded_note(written_in, target) and (lines := lines_meant(parsed(source), target)):
                # An app shows an embedded note without its front matter.
                note = parsed(source)
                first = max(lines.start, note.text.count("\n", 0, note.preamble) + 1)
                embed = Embed(written_in, target, source, note, range(first, lines.stop))
                pending += ((source, inner) for inner in embeds_in(embed.text))
                yield embed
