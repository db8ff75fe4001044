"""A note's text as the model gets it: its lines as hits, its outline, its size, and the files that it embeds."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from notes_app.assistant.already_sent import AlreadySent
from notes_app.assistant.request.budget import cost_of
from notes_app.core.hits import EMBEDDED, Filters, Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted, estimate_tokens
from notes_app.formats.dates import day_in_path
from notes_app.formats.note import Note
from notes_app.formats.passages import BLOB, day_at
from notes_app.search.embeds import Embed, embeds_of
from notes_app.search.engine import SearchEngine

_OUTLINE_LINE_CHARS = 70
_MAX_PAGES_NAMED = 30
MAX_NAMED = 20


def numbered_lines(note: Note) -> dict[int, str]:
    return dict(enumerate(BLOB.sub("[embedded data]", note.text).removesuffix("\n").split("\n"), 1))


def hits_by_page(source: Source, lines: Mapping[int, str], note: Note, *, why: str) -> list[Hit]:
    """Returns one hit for each page, since a hit is cited by its page. A note without pages gives one hit."""
    hits = []
    for page, group in groupby(lines, lambda number: bisect_right(note.page_starts, number)):
        numbers = list(group)
        text = "\n".join(lines[number] for number in numbers)
        if text.strip():
            page_name, first_row_line = note.page_names[page - 1] if page and note.page_names else ("", 0)
            hit = replace(
                Hit.top_of(source),
                text=text,
                why=(why,),
                relevance=1,
                title=note.title,
                time=_day_of_page(note, page) or note.day or day_in_path(source.key),
                lines=(numbers[0], numbers[-1]),
                page=page or None,
                page_name=page_name,
                first_row_line=first_row_line,
                author=note.author,
            )
            hits.append(hit)
    return hits


def _day_of_page(note: Note, page: int) -> str:
    """Each of the notes in an export is a page, with a date of its own."""
    return day_at(note.entries, note.page_starts[page - 1]) if page else ""


def lines_that_fit(
    lines: Mapping[int, str], numbers: range, start_char: int, tokens: int
) -> tuple[dict[int, str], str]:
    """Returns the lines that fit, by number, and a sentence that tells the model how to ask for the rest."""
    taken: dict[int, str] = {}
    for number in numbers:
        line = lines[number] if taken else lines[number][start_char:]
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


def pages_with_text(note: Note) -> set[int]:
    """A note without pages counts as one page."""
    return {
        bisect_right(note.page_starts, number) or 1 for number, line in numbered_lines(note).items() if line.strip()
    }


def about_pages(note: Note) -> str:
    """Tells the model which pages are blank and which come from OCR. A note without pages needs no remark."""
    if not note.page_starts:
        return ""
    with_text = pages_with_text(note)
    blank = sorted(set(range(1, len(note.page_starts) + 1)) - with_text)
    scanned = sorted(with_text.intersection(note.scanned_pages))
    remarks = []
    if blank:
        remarks.append(f"Pages with no text here, which read_note shows one at a time: {_named(blank)}.")
    if scanned:
        remarks.append(f"Pages with text from OCR, which may have slips: {_named(scanned)}.")
    return " ".join(remarks)


def _named(pages: list[int]) -> str:
    return ", ".join(map(str, pages[:_MAX_PAGES_NAMED])) + (" and more" if len(pages) > _MAX_PAGES_NAMED else "")


def size_of(note: Note) -> str:
    lines = numbered_lines(note)
    pages = f"{counted(len(note.page_starts), 'page')}, " if note.page_starts else ""
    tokens = max(round(estimate_tokens("\n".join(lines.values())), -2), 100)
    return f"{pages}{counted(len(lines), 'line')}, about {tokens:,} tokens"


def outline_of(note: Note, tokens: int) -> str:
    """Lists the headings, or else the first line of each page. If they do not fit, deeper levels are dropped first."""
    rows = _outline_rows(note)
    while _size(rows) > tokens and len({level for level, _ in rows}) > 2:
        deepest = max(level for level, _ in rows)
        rows = [row for row in rows if row[0] < deepest]
    stride = _size(rows) // max(tokens, 1) + 1
    title = "Its outline:" if stride == 1 else f"One in {stride} lines of its outline:"
    return "\n".join([title, *(text for _, text in rows[::stride])]) if rows else ""


def _outline_rows(note: Note) -> list[tuple[int, str]]:
    """Returns the level and the text of each row."""
    if note.headings:
        return [
            (level, f"line {line}: {'#' * level} {text[:_OUTLINE_LINE_CHARS]}") for line, level, text in note.headings
        ]
    lines = numbered_lines(note)
    return [
        (1, f"page {page}, line {start}: {lines.get(start, '')[:_OUTLINE_LINE_CHARS]}")
        for page, start in enumerate(note.page_starts, 1)
    ]


def _size(rows: list[tuple[int, str]]) -> int:
    return estimate_tokens("\n".join(text for _, text in rows))


class Embedded(NamedTuple):
    hits: list[Hit]
    # The files that did not fit, which `remark` names for the model.
    left_out: tuple[Source, ...]
    remark: str


def embedded_in(engine: SearchEngine, hits: Sequence[Hit], room: float, wants: Callable[[Source], bool]) -> Embedded:
    """Whoever reads "Receipt: ![[4417.png]]" sees the receipt, so the model gets it too: whole, or not at all."""
    sent = AlreadySent()
    sent.add(hits)
    taken: list[Hit] = []
    too_long = []
    for embed in embeds_of(engine, ((hit.source, hit.text) for hit in hits), wants):
        new = [hit for hit in _hits_of(engine, embed) if hit not in sent]
        cost = sum(map(cost_of, new))
        if cost <= room:
            room -= cost
            sent.add(new)
            taken += (replace(hit, linked_from=embed.written_in.key) for hit in new)
        else:
            too_long.append(embed.source)
    left_out = tuple(dict.fromkeys(too_long))
    named = left_out[:MAX_NAMED]
    more = f", and {len(left_out) - len(named)} more" if len(left_out) > len(named) else ""
    said = (
        f"Embedded in these passages, and not sent for lack of room: {', '.join(each.label for each in named)}{more}."
    )
    return Embedded(taken, named, said if named else "")


def _hits_of(engine: SearchEngine, embed: Embed) -> list[Hit]:
    if embed.note:
        lines = numbered_lines(embed.note)
        last = max((number for number in embed.lines if lines[number].strip()), default=0)
        shown = {number: lines[number] for number in range(embed.lines.start, last + 1)}
        return hits_by_page(embed.source, shown, embed.note, why=EMBEDDED)
    page = embed.target.partition("#page=")[2].partition("&")[0]
    passages = engine.catalog().passages(Filters.only(embed.source), EMBEDDED)
    return [hit for hit in passages if not page or str(hit.page) == page]
