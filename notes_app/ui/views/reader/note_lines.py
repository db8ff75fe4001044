"""A note as styled lines: its head, its blocks, and its neighbours.

The blocks can be drawn one by one, so that a huge note costs no more to open than a small one.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from textwrap import dedent
from typing import NamedTuple

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.core.words import plain_prose
from notes_app.formats.tasks import CHECKBOX
from notes_app.notes.cited_passage import Located
from notes_app.notes.sections import ALONE, BLOCK, with_wikilink_embeds
from notes_app.services.notes import Neighbours
from notes_app.ui.labels import excerpt, note_name, title_of, trail_to
from notes_app.ui.richtext.lines import (
    GAP,
    HAIR,
    RULE,
    Line,
    OpenLinked,
    Room,
    Run,
    ToggleTask,
    as_one_box,
    clipped,
    cut_to_length,
    fold_line,
    line,
    link,
    pill,
    shortened,
    spaced,
    styled,
    without_marks,
)
from notes_app.ui.richtext.markdown import render_block

MOST_LINES = 60
_FENCE = re.compile(r"[ \t]*(?:- )?(```+|~~~+)[^`]*$")
_UNDER_A_TABLES_HEAD = re.compile(r"\|?[-:| ]*\|[-:| ]*")

MAX_PIECES_PER_LINE = 4
MAX_FACTS = 24
MAX_FACT_CHARS = 36
MAX_BACKLINK_CHARS = 160
FACT_HEIGHT = 21
MAX_EMBED_CHARS = 5000
_TASK_SIGNS = {
    "📅": "due",
    "📆": "due",
    "🗓": "due",
    "⏳": "scheduled",
    "🛫": "starts",
    "➕": "added",
    "✅": "done",
    "❌": "cancelled",
    "🔁": "repeats",
    "🔺": "highest",
    "⏫": "high",
    "🔼": "medium",
    "🔽": "low",
    "⏬": "lowest",
}
# Windows draws two boxes for a character beyond U+FFFF, and one for any other.
_NO_SUCH_CHARACTERS = "\U0001fff0\ufdd0"
_ORG_STATE = re.compile(r"\*+ +(\w[\w-]*)(?: |$)")
_BLOCK_ID = re.compile(r"\n[ \t]*id:: .*")


class Block(NamedTuple):
    # The block's first and last line, counted from 1.
    first: int
    last: int
    # The lines that the block needs in front to be parsed alone: a code fence, or a table's header.
    lead: tuple[str, ...] = ()


def even_blocks(note: Located) -> list[Block]:
    count = len(note.lines)
    return [Block(first, min(first + MOST_LINES - 1, count)) for first in range(1, count + 1, MOST_LINES)]


def markdown_blocks(note: Located) -> list[Block]:
    """A block ends at a blank line that nothing indented follows. A long list, table or listing is cut too."""
    lines = note.lines
    blocks = []
    first = note.front_lines + 1
    lead: tuple[str, ...] = ()
    fence = ""
    table_head: tuple[str, ...] = ()
    for number in range(first, len(lines) + 1):
        line = lines[number - 1]
        is_flush = bool(line) and not line[0].isspace()
        follows_a_blank = number > first and not lines[number - 2].strip()
        length = number - first
        is_long = length >= MOST_LINES and (is_flush or bool(fence) or length >= 4 * MOST_LINES)
        if is_long or (is_flush and follows_a_blank and not fence):
            blocks.append(Block(first, number - 1, lead))
            first = number
            lead = (fence,) if fence else table_head
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip().strip(fence[0]) else fence
        elif opening := _FENCE.match(line[:200]):
            fence = opening[1]
        elif "|" not in line:
            table_head = ()
        elif "-" in line and _UNDER_A_TABLES_HEAD.fullmatch(line[:500]):
            table_head = (lines[number - 2], line)
    return [*blocks, Block(first, len(lines), lead)] if first <= len(lines) else blocks


@dataclass(frozen=True)
class OpenNote:
    note: Source
    line: int = 1


@dataclass(frozen=True)
class ShowWhatWasCited:
    pass


@dataclass(frozen=True)
class ToggleBacklinks:
    pass


@dataclass(frozen=True)
class MakeNote:
    """A link that leads nowhere."""

    target: str


def head_lines(hit: Hit, note: Located, room: Room, *, is_source: bool) -> list[Line]:
    """A note that opens with its own title does not get a second."""
    place = trail_to(hit)
    lines = [line(place, tags="small muted")]
    if is_source:
        return [*lines, GAP]
    lines.append(line(note.title or title_of(hit), tags="h1"))
    rows: list[list[Run]] = []
    used = room.width
    for written in note.facts[:MAX_FACTS]:
        prose = plain_prose(written) if "[[" in written else written
        fact = shortened(clipped(prose, MAX_FACT_CHARS), room, room.width - room.measure("MM"))
        width = room.measure(f"{fact}    ")
        if used + width > room.width:
            rows.append([])
            used = 0
        rows[-1] += [*pill(fact, "raised", height=FACT_HEIGHT), Run(" ")]
        used += width
    for row in rows:
        lines += [line(*row, tags="small tight"), HAIR]
    return [*lines, GAP]


def problem_lines(hit: Hit, note: Located) -> list[Line]:
    saw = [Run("  "), link("What Claude saw", ShowWhatWasCited())] if hit.text and not note.marked else []
    return [line(styled(note.problem, "amber"), *saw, tags="small padded")]


def rendered_lines(note: Located, block: Block, marked: range, room: Room) -> list[Line]:
    if not note.is_markdown:
        return _as_written(note, block, marked, numbered=False)
    text = [_with_signs_spelt(each, room) for each in note.lines[block.first - 1 : block.last]]
    title = note.headings[0] if note.headings and note.headings[0].text == note.title else None
    if title and block.first <= title.line <= block.last and text[title.line - block.first].startswith("#"):
        text[title.line - block.first] = ""
    offset = block.first - len(block.lead)
    is_touched = marked.start <= block.last and block.first < marked.stop
    inside = range(marked.start - offset, marked.stop - offset) if is_touched else range(0)
    lines = _with_embeds("\n".join([*block.lead, *text]), note.embeds, room, inside, set(), offset)
    return [*lines, GAP] if lines else []


def _with_signs_spelt(text: str, room: Room) -> str:
    """A sign that no font has is drawn as the same box as a character that does not exist."""
    if not text.isascii() and CHECKBOX.match(text):
        for sign, word in _TASK_SIGNS.items():
            if sign in text and room.measure(sign) in map(room.measure, _NO_SUCH_CHARACTERS):
                text = re.sub(f"{sign}\ufe0f?", f"· {word}", text)
    return text


def _with_embeds(
    markdown: str, embeds: Mapping[str, str], room: Room, marked: range, drawn: set[str], first_line: int | None = None
) -> list[Line]:
    """An embedded note stands in a box under its link. A reference to a block reads as that block's words.

    `drawn` gains each target that gets a box. No target gets two, so notes that embed each other come to an end.
    """

    def shown(run: Run) -> Run:
        target = embedded_by(run)
        if not target.startswith(BLOCK):
            return run
        words = plain_prose(embeds.get(target, "").partition("\n")[0].lstrip("\t -*#"))
        return run._replace(text=words or "a block that is not there")

    narrower = replace(room, width=room.width - room.measure("MM")) if embeds and not drawn else room
    lines = []
    for each in render_block(without_marks(with_wikilink_embeds(markdown)), room, marked, first_line):
        lines.append(each._replace(runs=tuple(map(shown, each.runs))))
        for target in map(embedded_by, each.runs):
            if target in embeds and target not in drawn and not target.endswith(ALONE):
                drawn.add(target)
                inner = _with_embeds(_opening(embeds[target]), embeds, narrower, range(0), drawn)
                lines += as_one_box("quote", inner) if inner else []
    return lines


def _opening(text: str) -> str:
    """The start of an embedded note. If the note is long, its link leads to the rest."""
    text = dedent(_BLOCK_ID.sub("", text))
    return text if len(text) <= MAX_EMBED_CHARS else text[:MAX_EMBED_CHARS].rsplit("\n", 1)[0] + "\n\n…"


def source_lines(note: Located, block: Block, marked: range) -> list[Line]:
    return _as_written(note, block, marked, numbered=True)


def with_pictures(lines: Sequence[Line], pictures: Mapping[str, str]) -> list[Line]:
    """Replaces each embed whose target is a key of `pictures` by that picture."""

    def shown(run: Run) -> Run:
        picture = pictures.get(embedded_by(run), "")
        return Run("", action=run.action, picture=picture) if picture else run

    return [each._replace(runs=tuple(map(shown, each.runs))) for each in lines] if pictures else list(lines)


def embedded_by(run: Run) -> str:
    return run.action.target if "embed" in run.tags and isinstance(run.action, OpenLinked) else ""


def with_words_found(lines: Sequence[Line], wanted: str) -> list[Line]:
    pattern = re.compile(f"({re.escape(wanted)})", re.IGNORECASE)

    def split(run: Run) -> list[Run]:
        parts = enumerate(pattern.split(run.text))
        return [run._replace(text=part, tags=(*run.tags, "found") if at % 2 else run.tags) for at, part in parts]

    return [each._replace(runs=tuple(part for run in each.runs for part in split(run))) for each in lines]


def with_broken_links(lines: Sequence[Line], broken: Collection[str]) -> list[Line]:
    def shown(run: Run) -> Run:
        if isinstance(run.action, OpenLinked) and run.action.target in broken:
            return run._replace(tags=(*run.tags, "broken"), action=MakeNote(run.action.target), tip="No such note yet")
        return run

    return [each._replace(runs=tuple(map(shown, each.runs))) for each in lines] if broken else list(lines)


def neighbour_lines(neighbours: Neighbours, *, is_unfolded: bool) -> list[Line]:
    lines = []
    if neighbours.linking:
        title = f"Linked from {counted(neighbours.linking, 'note')}"
        lines += [GAP, fold_line(title, ToggleBacklinks(), is_open=is_unfolded, tags="small_bold padded")]
    for hit in neighbours.backlinks if is_unfolded else ():
        name = note_name(hit.source).removesuffix(".md")
        day = styled(f"  {hit.time}" * (hit.time not in name), "small muted")
        lines.append(line(link(name, OpenNote(hit.source, hit.lines[0])), day, tags="ui indent1"))
        lines += (
            [line(excerpt(hit, MAX_BACKLINK_CHARS).removeprefix("- "), tags="small muted indent1")] if hit.text else []
        )
    if is_unfolded and (more := neighbours.linking - len({hit.source for hit in neighbours.backlinks})):
        lines.append(line(f"and {more:,} older", tags="small muted indent1"))
    if links := [link(note_name(note).removesuffix(".md"), OpenNote(note)) for note in neighbours.related]:
        lines += [GAP, line("Related", tags="small_bold muted padded"), line(*spaced(links, " · "), tags="ui")]
    return [GAP, RULE, *lines] if lines else []


def _as_written(note: Located, block: Block, marked: range, *, numbered: bool) -> list[Line]:
    headings = {each.line: each for each in note.headings if block.first <= each.line <= block.last}
    lines = []
    for number in range(block.first, block.last + 1):
        page = bisect_right(note.page_starts, number)
        if page and note.page_starts[page - 1] == number:
            name = note.page_names[page - 1].name if note.page_names else f"page {page}"
            lines.append(line(name[0].upper() + name[1:], tags="small_bold muted padded"))
        pieces = cut_to_length(note.lines[number - 1])
        if len(pieces) > MAX_PIECES_PER_LINE:
            pieces = [*pieces[: MAX_PIECES_PER_LINE - 1], pieces[MAX_PIECES_PER_LINE - 1] + " …"]
        tags = "marked " if number in marked else ""
        if numbered:
            margins = [str(number), *[""] * len(pieces)]
            rows = zip(margins, pieces, strict=False)
            lines += [line(styled(f"{margin:>4}  ", "muted"), piece, tags=f"{tags}source") for margin, piece in rows]
        elif heading := headings.get(number):
            # Org's parser leaves a heading's state, such as TODO, out of its text.
            state = _ORG_STATE.match(pieces[0])
            words = f"{state[1]} {heading.text}" if state and not heading.text.startswith(state[1]) else heading.text
            lines.append(line(words, tags=f"{tags}h{min(heading.level + 1, 3)}"))
        elif len(pieces) == 1 and (box := CHECKBOX.match(pieces[0])):
            start, end = box.start("mark") - 1, box.end("mark") + 1
            tick = link(pieces[0][start:end], ToggleTask(number))
            lines.append(line(pieces[0][:start], tick, pieces[0][end:], tags=tags))
        else:
            lines += [line(piece, tags=tags) for piece in pieces]
    return lines
