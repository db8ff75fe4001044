"""Cuts text into passages: at headings first, then paragraphs, lines, sentences and words."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from notes_app.notes.note import Note

TARGET_CHARS = 700
# A paragraph or a short note this long is kept whole rather than cut.
LONGEST_CHARS = 1000
SHORTEST_CHARS = 160
# Embedded images and the like: nobody searches them, and they would make thousands of passages.
BLOB = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{400,}={0,2}")
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_BREAKS = [re.compile(pattern) for pattern in (r"\n[ \t]*\n", r"\n", r"[.!?]\s+|[。！？]", r"\s+")]


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    first_line: int
    last_line: int
    heading: str = ""
    page: int | None = None
    # Characters of front matter at the start of the text.
    preamble: int = 0


def split_note(note: Note) -> list[Passage]:
    text = note.text
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    blobs = [blob.span() for blob in BLOB.finditer(text)] if _may_hold_blob(text) else []
    passages = []
    for start, end, heading in _sections(note, line_starts, blobs):
        body = note.preamble if start < note.preamble <= min(end, SHORTEST_CHARS * 3) else start
        for first, last in _pack(text, body, end, _room(text[body:end])) or [(start, end)]:
            first = start if first == body else first
            piece = text[first:last]
            if not piece.strip():
                continue
            # Blank lines go; the first line's indentation stays.
            first += piece.rfind("\n", 0, len(piece) - len(piece.lstrip())) + 1
            piece = text[first:last].rstrip()
            line = bisect_right(line_starts, first)
            page = bisect_right(note.page_starts, line) or None
            preamble = min(max(note.preamble - first, 0), len(piece))
            passages.append(Passage(piece, line, line + piece.count("\n"), heading, page, preamble))
    return passages


def _may_hold_blob(text: str) -> bool:
    return len(text) > 400 and any(" " not in text[at : at + 200] for at in range(0, len(text) - 200, 200))


def _sections(note: Note, line_starts: list[int], blobs: list[tuple[int, int]]) -> Iterator[tuple[int, int, str]]:
    """Spans that no passage crosses, each with the trail of headings above it."""
    trail: list[tuple[int, str]] = []
    heading_at = {0: ""}
    for line, level, title in note.headings:
        trail = [*(above for above in trail if above[0] < level), (level, title[:200])]
        heading_at[line_starts[line - 1]] = " › ".join(name for _, name in trail if name != note.title)
    offsets = sorted(heading_at)
    cuts = {
        0,
        len(note.text),
        *(line_starts[line - 1] for line in note.page_starts),
        *(at for span in blobs for at in span),
    }
    previous = note.preamble
    for offset in offsets:
        # A heading with next to nothing under it stays with what follows.
        if offset - previous >= SHORTEST_CHARS // 4:
            cuts.add(offset)
            previous = offset
    skipped = {start for start, _ in blobs}
    for start, end in pairwise(sorted(cuts)):
        if start not in skipped:
            within = min(max(start, note.preamble) + SHORTEST_CHARS // 4, end) - 1
            yield start, end, heading_at[offsets[bisect_right(offsets, within) - 1]]


def _room(text: str) -> float:
    """Chinese and Japanese say in one character what takes English two or three, so their passages are shorter."""
    if text.isascii():
        return 1
    return 1 - 0.6 * min(1.5 * len(_DENSE.findall(text[:5000])) / len(text[:5000]), 1)


def _pack(text: str, start: int, end: int, room: float) -> list[tuple[int, int]]:
    shortest, target, longest = (round(chars * room) for chars in (SHORTEST_CHARS, TARGET_CHARS, LONGEST_CHARS))
    if end - start <= longest:
        return [(start, end)] if end > start else []
    spans: list[tuple[int, int]] = []
    for first, last in _units(text, start, end, longest, 0):
        if spans:
            opened = spans[-1][0]
            stub = first - opened < shortest or end - first < shortest
            if last - opened <= (longest + shortest if stub else target):
                spans[-1] = (opened, last)
                continue
        spans.append((first, last))
    return spans


def _units(text: str, start: int, end: int, longest: int, depth: int) -> Iterator[tuple[int, int]]:
    if end - start <= longest:
        yield start, end
    elif depth == len(_BREAKS):
        yield from pairwise([*range(start, end, longest), end])
    else:
        edges = [start, *(found.end() for found in _BREAKS[depth].finditer(text, start, end)), end]
        for first, last in pairwise(edges):
            if last > first:
                yield from _units(text, first, last, longest, depth + 1)


def paragraphs(text: str, first_line: int = 1) -> list[Passage]:
    """The citable parts of a passage. A long list or table is cited a few lines at a time."""
    parts: list[Passage] = []
    lines: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], first_line):
        if lines and (not line.strip() or sum(map(len, lines)) > TARGET_CHARS // 2):
            parts.append(Passage("\n".join(lines), number - len(lines), number - 1))
            lines = []
        if line.strip():
            lines.append(line)
    return parts
