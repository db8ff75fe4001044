"""Styled text as plain values, so that it can be built, cached and compared without Tk.

A tag is the name of a style in `tags.py`.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

# Tk slows badly on very long lines.
MAX_LINE_CHARS = 3000
MAX_INDENT = 6


# These two are named tuples because each redraw hashes and compares thousands of them.
class Run(NamedTuple):
    """A stretch of text in one style."""

    text: str
    tags: tuple[str, ...] = ()
    # This makes it a link: a frozen dataclass, which the text's owner is given when the link is followed.
    action: Hashable | None = None
    # A PNG in base64, which is shown in place of text.
    picture: str = ""


class Line(NamedTuple):
    runs: tuple[Run, ...] = ()
    tags: tuple[str, ...] = ()


def line(*parts: Run | str, tags: str = "") -> Line:
    runs = tuple(Run(part) if isinstance(part, str) else part for part in parts)
    return Line(runs, tuple(tags.split()))


def styled(text: str, tags: str) -> Run:
    return Run(text, tuple(tags.split()))


def link(text: str, action: Hashable, tags: str = "link") -> Run:
    return Run(text, tuple(tags.split()), action)


def button(label: str, action: Hashable, *, main: bool = False) -> Run:
    """Its spaces do not break, so that it stays in one piece."""
    return Run(f"   {label}   ".replace(" ", "\xa0"), ("main_button" if main else "button",), action)


GAP = line(tags="gap")
RULE = line(tags="hair rule")


def spaced(runs: Iterable[Run], separator: str = "   ") -> list[Run]:
    joined: list[Run] = []
    for run in runs:
        if joined:
            joined.append(Run(separator))
        joined.append(run)
    return joined


def cut_to_length(row: str) -> list[str]:
    """One line of text in pieces that Tk can bear. An empty line is one empty piece."""
    if not row:
        return [""]
    return [row[start : start + MAX_LINE_CHARS] for start in range(0, len(row), MAX_LINE_CHARS)]


def pieces(text: str) -> list[str]:
    """The text's lines, with very long ones cut."""
    return [piece for row in text.split("\n") for piece in cut_to_length(row)]


def plain(text: str, tags: str = "") -> list[Line]:
    return [line(piece, tags=tags) for piece in pieces(text)]


def split_into_lines(runs: Iterable[Run], tags: tuple[str, ...]) -> list[Line]:
    """Breaks at line feeds, and where a line would get too long for Tk."""
    rows: list[list[Run]] = [[]]
    length = 0
    for run in runs:
        for row_number, row in enumerate(run.text.split("\n")):
            for piece_number, piece in enumerate(cut_to_length(row)):
                follows_line_feed = row_number > 0 and piece_number == 0
                if follows_line_feed or length >= MAX_LINE_CHARS:
                    rows.append([])
                    length = 0
                if piece:
                    rows[-1].append(Run(piece, run.tags, run.action))
                    length += len(piece)
    return [Line(tuple(row), tags) for row in rows]


def clipped(text: str, chars: int) -> str:
    """On one line, and cut to a length."""
    # Only the start of a long text is looked at, with room for white space that will collapse.
    text = " ".join(text[: chars * 4].split())
    if len(text) <= chars:
        return text
    return text[:chars].rstrip() + "…"


def dotted(*facts: str) -> str:
    """The facts that are not empty, in a row."""
    return " · ".join(fact for fact in facts if fact)
