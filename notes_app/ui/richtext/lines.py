"""Styled text as plain values, so that it can be built, cached and compared without Tk."""

from collections.abc import Iterable
from typing import Any, NamedTuple

# A name and its arguments. The owner of the text decides what it does.
Action = tuple[Any, ...]
# Tk slows badly on very long lines.
MAX_LINE_CHARS = 3000
MAX_INDENT = 6


class Run(NamedTuple):
    text: str
    tags: tuple[str, ...] = ()
    action: Action | None = None


class Line(NamedTuple):
    runs: tuple[Run, ...] = ()
    tags: tuple[str, ...] = ()


GAP = Line((), ("gap",))


def line(*parts: Run | str, tags: str = "") -> Line:
    return Line(tuple(Run(part) if isinstance(part, str) else part for part in parts), tuple(tags.split()))


def link(text: str, *action: Any, tags: str = "link") -> Run:
    return Run(text, tuple(tags.split()), action)


def spaced(runs: Iterable[Run], separator: str = "   ") -> list[Run]:
    return [part for run in runs for part in (Run(separator), run)][1:]


def pieces(text: str) -> list[str]:
    """The text's lines, with very long ones cut."""
    return [row[at : at + MAX_LINE_CHARS] for row in text.split("\n") for at in range(0, len(row) or 1, MAX_LINE_CHARS)]


def plain(text: str, tags: str = "") -> list[Line]:
    return [line(piece, tags=tags) for piece in pieces(text)]


def clipped(text: str, chars: int) -> str:
    text = " ".join(text[: chars * 4].split())
    return text if len(text) <= chars else text[:chars].rstrip() + "…"
