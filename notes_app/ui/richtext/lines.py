"""Styled text as plain values, so that it can be built, cached and compared without Tk.

A tag is the name of a style in `tags.py`.
"""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from notes_app.ui.toolkit.images import Box, Icon

# Tk slows badly on very long lines.
MAX_LINE_CHARS = 3000
# A longer line is cut after a space, unless the second half of the piece has none.
_PIECE = re.compile(
    rf".{{1,{MAX_LINE_CHARS}}}\Z|.{{{MAX_LINE_CHARS // 2},{MAX_LINE_CHARS - 1}}} |.{{{MAX_LINE_CHARS}}}", re.DOTALL
)
MAX_INDENT = 6
NO_BREAK_SPACE = "\u00a0"
PILL_HEIGHT = 28
# The palette's name for the background of each kind of box. A card's depends on what it lies on.
BOX_COLOURS = {
    "card": "card",
    "bubble": "raised",
    "warning": "mark",
    "listing": "raised",
    "quote": "raised",
    "removed": "removed",
    "chosen": "tint",
    "unchosen": "page",
}
_INDENTING = re.compile(r"(?:indent|item)\d")

# How much wider a bold title is than the body text, which is the font that `Room` measures.
_SMALL_BOLD_RATIO = 1.08

# A numbered mark keeps a citation's place while Markdown is parsed. Markdown ignores these private-use characters.
MARK_START = "\ue010"
MARK_END = "\ue011"
MARK = re.compile(rf" ?{MARK_START}(?P<number>[0-9]{{1,6}}){MARK_END}")
# Markdown also makes the character of an entity, and of its bytes in an address.
_WRITTEN_START = re.compile(rf"{MARK_START}|&#0*{ord(MARK_START)};|&#x0*{ord(MARK_START):x};|{quote(MARK_START)}", re.I)


@dataclass(frozen=True)
class Edge:
    """The rounded top or bottom of a box, or a thin rule, as wide as the text."""

    colour: str
    side: Literal["top", "bottom", "rule"]


@dataclass(frozen=True)
class EmbeddedCanvas:
    """A canvas as wide as the inside of a card. It lives as long as a line with its key is shown."""

    key: Hashable
    # It is given the text widget, the theme, and the function that carries out actions.
    make: Callable[..., Any] = field(compare=False)


# A string is a PNG in base64.
Picture = Icon | Box | Edge | EmbeddedCanvas | str


# These two are named tuples because each redraw hashes and compares thousands of them.
class Run(NamedTuple):
    """A stretch of text in one style."""

    text: str
    tags: tuple[str, ...] = ()
    # An action makes the run a link. It is a hashable value, which the text's owner gets when the link is followed.
    action: Hashable | None = None
    # A picture is shown in place of the text.
    picture: Picture = ""
    # A link's tooltip.
    tip: str = ""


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


def icon(name: str, action: Hashable = None, tip: str = "", colour: str = "muted", size: int = 16) -> Run:
    return Run("", (), action, Icon(name, colour, size), tip)


def pill(label: str, colour: str, action: Hashable = None, radius: int = 7, height: int = PILL_HEIGHT) -> list[Run]:
    """Text between two round ends. They must be the tallest things in a line that has the tag "tight"."""
    left, right = (Box(colour, radius + 3, height, radius, part=side) for side in ("left", "right"))
    text = Run(label.replace(" ", NO_BREAK_SPACE), (f"on_{colour}",), action)
    return [Run("", (), action, left), text, Run("", (), action, right)]


def button(label: str, action: Hashable, *, main: bool = False) -> list[Run]:
    return [Run(" "), *pill(label, "accent" if main else "border", action)]


def boxed(kind: str, lines: Iterable[Line]) -> list[Line]:
    """Puts the lines in a rounded box. Each needs a tag that gives it the background, usually `kind` itself."""
    top, bottom = (line(Run("", picture=Edge(BOX_COLOURS[kind], side)), tags="hair edge") for side in ("top", "bottom"))
    return [top, *lines, bottom]


def as_one_box(kind: str, lines: Iterable[Line]) -> list[Line]:
    """Tk gives a line one background and one margin, so a box inside it gives up its own."""
    return boxed(kind, [_moved_into_box(each, kind) for each in lines if not _is_top_or_bottom(each)])


def _is_top_or_bottom(row: Line) -> bool:
    return any(isinstance(run.picture, Edge) and run.picture.side != "rule" for run in row.runs)


def _moved_into_box(row: Line, kind: str) -> Line:
    tags = []
    for tag in row.tags:
        if _INDENTING.fullmatch(tag):
            tags.append(f"{tag}_in_box")
        elif tag not in BOX_COLOURS:
            tags.append(tag)
    return Line(row.runs, (*tags, kind))


def fold_line(label: str, action: Hashable, *, is_open: bool, tags: str = "small") -> Line:
    mark = icon("chevron-down" if is_open else "chevron-right", action, size=14)
    return line(mark, link(f" {label}", action, tags="muted"), tags=tags)


GAP = line(tags="gap")
HAIR = line(tags="hair")
RULE = line(Run("", picture=Edge("border", "rule")), tags="hair edge")


def spaced(runs: Iterable[Run], separator: str = "   ") -> list[Run]:
    joined: list[Run] = []
    for run in runs:
        if joined:
            joined.append(Run(separator))
        joined.append(run)
    return joined


def cut_to_length(row: str) -> list[str]:
    """One line of text in pieces that Tk can bear. An empty line is one empty piece."""
    return _PIECE.findall(row) or [""]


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
                if row_number or piece_number or length >= MAX_LINE_CHARS:
                    rows.append([])
                    length = 0
                if piece or run.picture:
                    rows[-1].append(run._replace(text=piece))
                    length += len(piece)
    return [Line(tuple(row), tags) for row in rows]


def clipped(text: str, chars: int) -> str:
    """Puts the text on one line, and cuts it to that length."""
    # Only the start of a long text is looked at, with room for white space that will collapse.
    text = " ".join(text[: chars * 4].split())
    if len(text) <= chars:
        return text
    return text[:chars].rstrip() + "…"


def dotted(*facts: str) -> str:
    """Joins the facts that are not empty with dots."""
    return " · ".join(fact for fact in facts if fact)


@dataclass(frozen=True)
class Room:
    """The width in pixels that lines are laid out for, with a way to measure text that needs no widget."""

    width: int
    # The size is part of the key of cached lines, so that they are dropped when the font changes.
    text_size: int
    measure: Callable[[str], int]


def shortened(title: str, room: Room, width: int) -> str:
    """Cuts the title, with an ellipsis, so that it fits the width in bold."""
    title = " ".join(title[:200].split())
    needs = room.measure(title) * _SMALL_BOLD_RATIO
    return title if needs <= width else title[: max(int(len(title) * width / needs) - 1, 1)].rstrip() + "…"


@dataclass(frozen=True)
class CopyCode:
    code: str


@dataclass(frozen=True)
class OpenUrl:
    url: str


@dataclass(frozen=True)
class OpenLinked:
    """A link to a note, by a name or a path. It may end in #heading."""

    target: str


@dataclass(frozen=True)
class ToggleTask:
    # The number of the task's line in its note.
    line: int


def mark(number: int) -> str:
    return f" {MARK_START}{number}{MARK_END}"


def without_marks(text: str) -> str:
    """Defuses marks in text from the model or a note, which must not be able to forge a citation."""
    return _WRITTEN_START.sub("\ufffd", text)
