"""The tool that reads a note: read_note."""

from bisect import bisect_right
from itertools import groupby

from pydantic import Field

from notes_app.assistant.tools.tool import Arguments, Effect, Found, Tool, ToolContext
from notes_app.core.errors import NotesError
from notes_app.core.hits import OWN_ANSWER, Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted, estimate_tokens
from notes_app.notes.folders import read_from
from notes_app.notes.note import Note
from notes_app.notes.passages import BLOB

MAX_LINKS = 40


class ReadNote(Arguments):
    """Read a note, or some of its lines, with its links and backlinks. A long note comes in parts."""

    path: str = Field(description="relative to the notes folder")
    start_line: int = Field(1, ge=1)
    end_line: int = Field(0, ge=0, description="0 for the end")
    page: int = Field(0, ge=0, description="one page of a PDF")
    start_char: int = Field(0, ge=0, description="to go on within a very long line")


def read_note(context: ToolContext, given: ReadNote) -> Found:
    source, note = read_from(context.engine.folders.require_main(), given.path)
    if not context.wants(source):
        raise NotesError("The user asked for an answer without that note.")
    lines = note.text.removesuffix("\n").split("\n")
    asked_for = _line_numbers(given, source, len(lines), note.page_starts)
    taken, how_to_go_on = _lines_that_fit(lines, asked_for, given.start_char, context.tokens)
    hits = _hits_by_page(source, taken, note)
    emptiness = "" if hits else ", all empty"
    remarks = [f"Lines {min(taken)}–{max(taken)} of {len(lines)}{emptiness}.{how_to_go_on}"]
    named = [source]
    for label, linked in _links(context, source).items():
        if linked:
            remarks.append(f"{label}: {', '.join(other.key for other in linked)}")
            named += linked
    return Found(f"Read {source.key}", hits, "\n".join(remarks), tuple(named))


READ_NOTE = Tool("read_note", ReadNote, Effect.READS, read_note)


def _line_numbers(given: ReadNote, source: Source, line_count: int, page_starts: list[int]) -> range:
    first = given.start_line
    last = min(given.end_line or line_count, line_count)
    if given.page and page_starts:
        if given.page > len(page_starts):
            raise NotesError(f"{source.key} has {counted(len(page_starts), 'page')}.")
        starts = [*page_starts, line_count + 1]
        first = max(first, starts[given.page - 1])
        last = starts[given.page] - 1
    if first > last:
        raise NotesError(f"That range is empty: {source.key} has {counted(line_count, 'line')}.")
    return range(first, last + 1)


def _lines_that_fit(lines: list[str], numbers: range, start_char: int, tokens: int) -> tuple[dict[int, str], str]:
    """As many lines as fit, by number, and how to ask for the rest."""
    taken: dict[int, str] = {}
    for number in numbers:
        line = BLOB.sub("[embedded data]", lines[number - 1])
        if not taken:
            line = line[start_char:]
        cost = estimate_tokens(line)
        if cost <= tokens:
            taken[number] = line
            tokens -= cost
        elif taken:
            return taken, f" To go on, use start_line {number}."
        else:
            fits = len(line) * tokens // cost
            onward = f" The line goes on: use start_line {number} and start_char {start_char + fits}."
            return {number: line[:fits]}, onward
    return taken, ""


def _hits_by_page(source: Source, lines: dict[int, str], note: Note) -> tuple[Hit, ...]:
    """A hit has one page, by which it is cited. A note without pages gives one hit."""
    hits = []
    for page, group in groupby(lines, lambda number: bisect_right(note.page_starts, number)):
        numbers = list(group)
        text = "\n".join(lines[number] for number in numbers)
        if text.strip():
            hit = Hit(
                "note",
                text,
                why=("read with a tool",),
                folder=source.folder,
                path=source.key,
                lines=(numbers[0], numbers[-1]),
                page=page or None,
                author=OWN_ANSWER if note.is_saved_reply else "",
            )
            hits.append(hit)
    return tuple(hits)


def _links(context: ToolContext, source: Source) -> dict[str, list[Source]]:
    try:
        links, backlinks = context.engine.catalog().links(source.key)
    except NotesError:
        # A note can be read before the folder is indexed.
        return {}

    def wanted(paths: list[str]) -> list[Source]:
        notes = [Source.note(source.folder, path) for path in paths]
        return list(filter(context.wants, notes))[:MAX_LINKS]

    return {"Links": wanted(links), "Backlinks": wanted(backlinks)}
