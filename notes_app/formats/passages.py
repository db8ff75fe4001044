"""Cuts text into passages: at headings first, then paragraphs, lines, sentences and words."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from notes_app.formats.note import Entry, Heading, Note, Table

TARGET_CHARS = 700
# A paragraph or a short note this long is kept whole rather than cut.
LONGEST_CHARS = 1000
SHORTEST_CHARS = 160
# A heading with less than this under it stays with what follows.
_SHORTEST_SECTION_CHARS = SHORTEST_CHARS // 4
# Front matter up to this long joins the first passage without counting towards its length.
_FREE_PREAMBLE_CHARS = SHORTEST_CHARS * 3
_LONGEST_HEADING_CHARS = 200
# Org's headings nest without limit, and each passage repeats those above it.
_LONGEST_TRAIL = 10
_CITABLE_CHARS = TARGET_CHARS // 2

_SHORTEST_BLOB_CHARS = 400
# A long run of base64, such as an embedded image: nobody searches it, and it would make thousands of passages.
BLOB = re.compile(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_SHORTEST_BLOB_CHARS},}}={{0,2}}")
# Kana, Chinese characters and Hangul.
_DENSE_CHARACTER = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_DENSITY_SAMPLE_CHARS = 5000
# Where text may be cut, the best place first.
_BREAKS = (
    re.compile(r"\n[ \t]*\n"),  # between paragraphs
    re.compile(r"\n"),  # between lines
    re.compile(r"[.!?]\s+|[。！？]"),  # between sentences
    re.compile(r"\s+"),  # between words
)


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    first_line: int
    last_line: int
    heading: str = ""
    page: int | None = None
    # Characters of front matter at the start of the text.
    preamble: int = 0
    # The date of the entry that the passage stands in, if the entry has its own date.
    day: str = ""


class _Span(NamedTuple):
    """Offsets in a note's text. The end is not included."""

    start: int
    end: int


class _Section(NamedTuple):
    """A span that no passage crosses, with the trail of headings above it."""

    span: _Span
    heading: str


class _Lengths(NamedTuple):
    shortest: int
    target: int
    longest: int


def split_note(note: Note) -> list[Passage]:
    line_starts = [0, *accumulate(len(line) + 1 for line in note.text.split("\n"))]
    passages = []
    for section in _sections(note, line_starts):
        for span in _cut_section(note, section.span):
            if passage := _passage(note, span, section.heading, line_starts):
                passages.append(_with_column_names(passage, note.tables) if note.tables else passage)
    return passages


def _with_column_names(passage: Passage, tables: Sequence[Table]) -> Passage:
    """A row far down a table makes sense only with the names of its columns."""
    place = bisect_right(tables, passage.first_line - 1, key=lambda table: table.first_line)
    table = tables[place - 1]
    if not place or not table.header_line or passage.first_line > table.last_line:
        return passage
    # The app's own columns, and those that the header leaves unnamed, would say nothing.
    named = (each for each in table.columns if each.position is not None and each.name != f"column_{each.position + 1}")
    names = ", ".join(column.name for column in named)
    return replace(passage, heading=": ".join(filter(None, (passage.heading, names[:_LONGEST_HEADING_CHARS]))))


def _passage(note: Note, span: _Span, heading: str, line_starts: list[int]) -> Passage | None:
    """Returns the span without the blank lines around it, or None if it is all blank."""
    whole = note.text[span.start : span.end]
    if not whole.strip():
        return None
    # The first line's indentation stays.
    leading_space = len(whole) - len(whole.lstrip())
    blank_lines_end = whole.rfind("\n", 0, leading_space) + 1
    text = whole[blank_lines_end:].rstrip()
    start = span.start + blank_lines_end
    first_line = bisect_right(line_starts, start)
    preamble_left = max(note.preamble - start, 0)
    return Passage(
        text,
        first_line,
        last_line=first_line + text.count("\n"),
        heading=heading,
        page=bisect_right(note.page_starts, first_line) or None,
        preamble=min(preamble_left, len(text)),
        day=day_at(note.entries, first_line + text.count("\n")),
    )


def day_at(entries: Sequence[Entry], line: int) -> str:
    """Returns the date of the entry that a line stands in, or ""."""
    place = bisect_right(entries, line, key=lambda entry: entry.line)
    return entries[place - 1].day if place else ""


def _sections(note: Note, line_starts: list[int]) -> Iterator[_Section]:
    """Yields the text between headings, entries, page breaks and blobs. The blobs themselves are left out."""
    trails = _heading_trails(note, line_starts)
    heading_starts = sorted(trails)
    blobs = _blobs(note.text)
    blob_starts = {blob.start for blob in blobs}

    cuts = {0, len(note.text)}
    cuts.update(_cuts_at_headings(heading_starts, note.preamble))
    cuts.update(line_starts[line - 1] for line in note.page_starts)
    cuts.update(_cuts_at_entries(note, line_starts))
    cuts.update(blob_starts)
    cuts.update(blob.end for blob in blobs)

    for start, end in pairwise(sorted(cuts)):
        if start in blob_starts:
            continue
        # A section may open with several headings. Looking a little way in finds the last of them.
        inside = min(max(start, note.preamble) + _SHORTEST_SECTION_CHARS, end) - 1
        place = bisect_right(heading_starts, inside) - 1
        # A template leaves empty headings, which must not name the text before them.
        is_later = heading_starts[place] > start
        if is_later and not note.text[heading_starts[place] : end].partition("\n")[2].strip(" -\n"):
            place -= 1
        yield _Section(_Span(start, end), trails[heading_starts[place]])


def _heading_trails(note: Note, line_starts: list[int]) -> dict[int, str]:
    """Maps each heading's offset to its text after that of the headings above it: "Kitchen › Worktop"."""
    trails = {0: ""}
    trail: list[Heading] = []
    for heading in note.headings:
        while trail and trail[-1].level >= heading.level:
            trail.pop()
        trail.append(heading)
        names = [step.text[:_LONGEST_HEADING_CHARS] for step in trail[-_LONGEST_TRAIL:]]
        trails[line_starts[heading.line - 1]] = " › ".join(name for name in names if name != note.title)
    return trails


def _cuts_at_headings(heading_starts: list[int], preamble: int) -> Iterator[int]:
    previous = preamble
    for start in heading_starts:
        if start - previous >= _SHORTEST_SECTION_CHARS:
            yield start
            previous = start


def _cuts_at_entries(note: Note, line_starts: list[int]) -> Iterator[int]:
    """However short an entry is, no passage has two dates. Front matter stays with what follows it."""
    for entry in note.entries:
        start = line_starts[entry.line - 1]
        if entry is not note.entries[0] or note.text[note.preamble : start].strip():
            yield start


def _blobs(text: str) -> list[_Span]:
    # Any blob fills a whole window of half its length. Looking for one without a space is far faster than the pattern.
    window = _SHORTEST_BLOB_CHARS // 2
    starts = range(0, len(text) - window, window)
    if len(text) <= _SHORTEST_BLOB_CHARS or all(" " in text[start : start + window] for start in starts):
        return []
    return [_Span(*found.span()) for found in BLOB.finditer(text)]


def _cut_section(note: Note, section: _Span) -> list[_Span]:
    body = section
    if section.start < note.preamble <= min(section.end, _FREE_PREAMBLE_CHARS):
        body = _Span(note.preamble, section.end)
    spans = _pack(note.text, body)
    spans[0] = _Span(section.start, spans[0].end)
    return spans


def _pack(text: str, body: _Span) -> list[_Span]:
    """Joins neighbouring pieces into at least one span, each of about the target length."""
    lengths = _lengths_for(text[body.start : body.end])
    pieces = _pieces(text, body, lengths.longest, _BREAKS)
    spans = [next(pieces)]
    for piece in pieces:
        opened = spans[-1].start
        little_before = piece.start - opened < lengths.shortest
        little_left = body.end - piece.start < lengths.shortest
        limit = lengths.target
        if little_before or little_left:
            # A long passage is better than a stub.
            limit = lengths.longest + lengths.shortest
        if piece.end - opened <= limit:
            spans[-1] = _Span(opened, piece.end)
        else:
            spans.append(piece)
    return spans


def _lengths_for(text: str) -> _Lengths:
    """Chinese and Japanese say in one character what takes English two or three, so their passages are shorter."""
    scale = 1.0
    if not text.isascii():
        sample = text[:_DENSITY_SAMPLE_CHARS]
        # Such text has punctuation and digits too, so two thirds count as all of it.
        density = min(1.5 * len(_DENSE_CHARACTER.findall(sample)) / len(sample), 1)
        scale = 1 - 0.6 * density
    return _Lengths(round(SHORTEST_CHARS * scale), round(TARGET_CHARS * scale), round(LONGEST_CHARS * scale))


def _pieces(text: str, span: _Span, longest: int, breaks: tuple[re.Pattern[str], ...]) -> Iterator[_Span]:
    """Cuts a span at the first kind of break, and what is still too long at the next kind."""
    if span.end - span.start <= longest:
        yield span
        return
    if not breaks:
        for start in range(span.start, span.end, longest):
            yield _Span(start, min(start + longest, span.end))
        return
    cuts = (found.end() for found in breaks[0].finditer(text, span.start, span.end))
    for start, end in pairwise(chain([span.start], cuts, [span.end])):
        if end > start:
            yield from _pieces(text, _Span(start, end), longest, breaks[1:])


def paragraphs(text: str, first_line: int = 1) -> list[Passage]:
    """Splits a passage into the parts that can be cited. A long list or table is cited a few lines at a time."""
    parts: list[Passage] = []
    gathered: list[str] = []
    # The blank line at the end closes the last part.
    for number, line in enumerate([*text.split("\n"), ""], first_line):
        is_blank = not line.strip()
        is_full = sum(map(len, gathered)) > _CITABLE_CHARS
        if gathered and (is_blank or is_full):
            parts.append(Passage("\n".join(gathered), first_line=number - len(gathered), last_line=number - 1))
            gathered = []
        if not is_blank:
            gathered.append(line)
    return parts
