"""Markdown to styled lines. HTML other than <br> stays text, and images are never fetched."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, zip_longest
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from pygments.token import Comment, Keyword, Name, Number, String

from notes_app.core.log import report
from notes_app.core.markdown_bounds import bounded
from notes_app.core.text import well_formed
from notes_app.ui.richtext.lines import (
    GAP,
    HAIR,
    MARK,
    MARK_START,
    MAX_INDENT,
    RULE,
    CopyCode,
    Line,
    OpenLinked,
    OpenUrl,
    Room,
    Run,
    ToggleTask,
    as_one_box,
    boxed,
    icon,
    line,
    link,
    plain,
    split_into_lines,
    styled,
)
from notes_app.ui.richtext.markdown_rules import with_note_syntax
from notes_app.ui.richtext.tags import tab_stops_tag
from notes_app.ui.toolkit.platform import is_web_link

MAX_HIGHLIGHTED_CHARS = 8000
_COLOURS = {
    Comment: "muted",
    Keyword: "violet",
    String: "green",
    Number: "amber",
    Name.Function: "accent",
    Name.Builtin: "accent",
    Name.Tag: "accent",
}

# Punctuation at the end of a bare URL belongs to the sentence.
_BARE_URL = re.compile(rf"https?://[^\s<>{MARK_START}]*[^\s<>.,;:!?)\]'\"{MARK_START}]")
_HAS_A_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
MAX_TIP_CHARS = 200
_EMPHASIS_TAGS = {"strong": "bold", "em": "italic", "s": "struck"}

# Columns widen by this many pixels at a time, so that a table that is streaming in does not shift at every word.
_WIDTH_STEP = 8
# A mark becomes a citation's chip later. This is about as wide.
_TYPICAL_CHIP = "  00 "
_GUTTER = "M "
_NARROWEST_WRAPPED = "a word or two"
# How much wider bold text is than the body text, which is the font that `Room` measures.
_BOLD_RATIO = 1.18
_WORD = re.compile(r"\s*\S+|\s+")

MAX_PARSED_CHARS = 30_000
_SMALLEST_HEADING = 3
# The parser drops what lies deeper in lists and quotations, and emphasis that is far deeper exhausts the stack.
_MAX_NESTING = 40
# Short rows of a wide table are filled up, so a small text can make more cells than Tk can draw in good time.
_MAX_TOKENS = 20_000
_PARSER = bounded(MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_NESTING}))
with_note_syntax(_PARSER).enable(["table", "strikethrough"])
# An empty line that is followed by something not indented, which therefore belongs to no list item.
_BLOCK_BREAK = re.compile(r"\n\n(?=\S)")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_TASK_BOXES = {"[ ] ": "square", "[x] ": "square-check"}
_TASK_BOX_CHARS = 4
_CALLOUT = re.compile(r"^\[!(?P<kind>[\w-]{1,30})\][-+]? *")
_WARNINGS = ("warning", "caution", "attention", "danger", "error", "failure", "bug")


def render(text: str, room: Room, *, unfinished: bool = False) -> list[Line]:
    """Renders block by block, so that while a reply streams only its last block is parsed again."""
    blocks = _split_into_blocks(well_formed(text))
    if unfinished:
        blocks[-1] = _with_emphasis_closed(blocks[-1])
    lines = list(render_block(blocks[0], room))
    for block in blocks[1:]:
        lines += [GAP, *render_block(block, room)]
    return lines


def as_html(text: str) -> str:
    """For pasting into a mail. A picture becomes a link, since showing it would fetch it."""
    parser = bounded(MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": _MAX_NESTING}))
    html: str = parser.enable(["table", "strikethrough"]).disable("image").render(well_formed(text))
    return html.encode("ascii", "xmlcharrefreplace").decode()


def _split_into_blocks(text: str) -> list[str]:
    blocks: list[str] = []
    in_code = False
    for part in _BLOCK_BREAK.split(text.strip("\n")):
        if in_code:
            blocks[-1] += "\n\n" + part
        else:
            blocks.append(part)
        if _has_unpaired_fence(part):
            in_code = not in_code
    return blocks


def _has_unpaired_fence(text: str) -> bool:
    return len(_FENCE.findall(text)) % 2 == 1


def _with_emphasis_closed(block: str) -> str:
    """Closing what is still open keeps its asterisks or backtick from showing for a moment."""
    if _has_unpaired_fence(block) or block.endswith("```"):
        return block
    block = block.rstrip("*` ")
    last_line = block.rpartition("\n")[2]
    for delimiter in ("`", "**"):
        if last_line.count(delimiter) % 2 == 1:
            block += delimiter
    return block


@lru_cache(maxsize=512)
def render_block(text: str, room: Room, marked: range = range(0), first_line: int | None = None) -> tuple[Line, ...]:
    """Given the number of its first line, its tasks can be ticked. A block that cannot be styled stays as it is."""
    if len(text) > MAX_PARSED_CHARS:
        return tuple(plain(text))
    try:
        tokens = _PARSER.parse(text)
        if len(tokens) > _MAX_TOKENS or _depth(tokens) >= _MAX_NESTING:
            return tuple(plain(text))
        return tuple(_nodes(SyntaxTreeNode(tokens).children, _Place(room, marked, first_line)))
    except Exception as error:
        # A reply is stored, so a fault in the parser or a lexer would break its conversation each time it is opened.
        report(error)
        return tuple(plain(text))


def _depth(tokens: Sequence[Token]) -> int:
    deepest = 0
    depth = 0
    for token in tokens:
        depth += token.nesting
        deepest = max(deepest, depth, _depth(token.children or ()))
    return deepest


@dataclass(frozen=True)
class _Place:
    """Where in its block a node stands."""

    room: Room
    # The block's lines that are to be marked, counted from 0.
    marked: range
    first_line: int | None
    # How many steps the node is indented, by lists and by quotations inside quotations.
    depth: int = 0
    is_quoted: bool = False

    def is_marked(self, node: SyntaxTreeNode) -> bool:
        return bool(self.marked and node.map and node.map[0] < self.marked.stop and self.marked.start < node.map[1])


def _nodes(nodes: Sequence[SyntaxTreeNode], place: _Place) -> Iterator[Line]:
    for number, node in enumerate(nodes):
        if number > 0 and place.depth == 0:
            yield GAP
        match node.type:
            case "paragraph":
                yield from _paragraph(node, place)
            case "heading":
                level = min(int(node.tag.removeprefix("h")), _SMALLEST_HEADING)
                yield from _paragraph(node, place, (f"h{level}",))
            case "bullet_list" | "ordered_list":
                yield from _list(node, replace(place, depth=place.depth + 1))
            case "blockquote":
                yield from _quotation(node, place)
            case "fence" | "code_block":
                yield from boxed("listing", _listing(node, place))
            case "table":
                yield from _table_lines(node, place.room, place.is_marked)
            case "hr":
                yield RULE


def _paragraph(node: SyntaxTreeNode, place: _Place, tags: tuple[str, ...] = ()) -> list[Line]:
    if place.is_marked(node):
        tags = (*tags, "marked")
    if place.depth > 0:
        tags = (f"indent{min(place.depth, MAX_INDENT)}", *tags)
    return split_into_lines(_inline_runs(node.children[0]), tags)


def _quotation(node: SyntaxTreeNode, place: _Place) -> list[Line]:
    """A quotation that opens with [!note] is an Obsidian callout. A nested quotation is indented."""
    narrower = replace(place.room, width=place.room.width - place.room.measure("MM"))
    depth = place.depth + 1 if place.is_quoted else place.depth
    lines = list(_nodes(node.children, replace(place, room=narrower, depth=depth, is_quoted=True)))
    opening = node.children[0] if node.children else None
    callout = _CALLOUT.match(opening.children[0].content) if opening and opening.type == "paragraph" else None
    if not callout:
        return as_one_box("quote", lines)
    # A warning is red, since yellow marks what was cited.
    box = "removed" if callout["kind"].lower() in _WARNINGS else "chosen"
    first, *rest = lines
    title = _CALLOUT.sub("", "".join(run.text for run in first.runs)) or callout["kind"].capitalize()
    return as_one_box(box, [Line((styled(title, "bold accent" if box == "chosen" else "bold"),), first.tags), *rest])


def _list(node: SyntaxTreeNode, place: _Place) -> Iterator[Line]:
    item_tag = f"item{min(place.depth, MAX_INDENT)}"
    for number, item in enumerate(node.children, start=int(node.attrs.get("start", 1))):
        bullet = styled(f"{number}." if node.type == "ordered_list" else "•", "muted")
        first, *rest = list(_nodes(item.children, place)) or [Line()]
        if item.children and item.children[0].type in ("paragraph", "heading"):
            tick = ToggleTask(place.first_line + item.map[0]) if place.first_line is not None and item.map else None
            yield _with_bullet(first, bullet, item_tag, tick)
        else:
            # Code fills its lines from edge to edge, so it starts below the bullet.
            yield Line((bullet,), (item_tag,))
            yield from [first] if item.children else []
        yield from rest


def _with_bullet(first: Line, bullet: Run, item_tag: str, tick: ToggleTask | None) -> Line:
    """A task has its box in place of the bullet."""
    runs = list(first.runs)
    if runs and (box := _TASK_BOXES.get(runs[0].text[:_TASK_BOX_CHARS].lower())):
        bullet = icon(box, tick)
        runs[0] = runs[0]._replace(text=runs[0].text[_TASK_BOX_CHARS:])
    return Line((bullet, Run("\t"), *runs), (item_tag, *first.tags[1:]))


def _listing(node: SyntaxTreeNode, place: _Place) -> Iterator[Line]:
    """Marks move to a line below the code, so that they are neither coloured nor copied."""
    language = node.info.partition(" ")[0]
    code = MARK.sub("", node.content).removesuffix("\n")
    tags = ["listing", "code"]
    if place.depth:
        tags.append(f"inset{min(place.depth, MAX_INDENT)}")
    if place.is_marked(node):
        tags.append("marked")
    yield line(styled(f"{language}   ", "muted"), link("Copy", CopyCode(code)), tags="listing small right tight")
    yield from split_into_lines(_highlighted(code, language), tuple(tags))
    if marks := "".join(found[0] for found in MARK.finditer(node.content)):
        yield line(marks, tags="listing")


def _highlighted(code: str, language: str) -> list[Run]:
    lexer = _lexer_for(language.lower())
    if lexer is None or len(code) > MAX_HIGHLIGHTED_CHARS:
        return [Run(code)]
    runs = [Run(text, _tags_for(kind)) for kind, text in lexer.get_tokens(code)]
    # Some lexers drop a last line that has no line feed.
    if "".join(run.text for run in runs) != code:
        return [Run(code)]
    return runs


@lru_cache(maxsize=32)
def _lexer_for(language: str) -> Any:
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asked for a name that it does not know, Pygments reads every installed package's files to look for plug-ins.
    if not any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False)):
        return None
    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ImportError:
        return None


def _tags_for(kind: Any) -> tuple[str, ...]:
    for family, colour in _COLOURS.items():
        if kind in family:
            return (colour,)
    return ()


def _inline_runs(node: SyntaxTreeNode, tags: tuple[str, ...] = ()) -> Iterator[Run]:
    for child in node.children:
        match child.type:
            case "text":
                yield from _with_bare_urls(child.content, tags)
            case "code_inline":
                yield Run(child.content, (*tags, "code_span"))
            case "softbreak" | "hardbreak":
                yield Run("\n")
            case "strong" | "em" | "s":
                yield from _inline_runs(child, _emphasised(tags, _EMPHASIS_TAGS[child.type]))
            case "link":
                yield from _link(child, tags)
            case "image":
                yield _image(child, tags)
            case "wikilink":
                yield Run(child.content, (*tags, "link"), OpenLinked(child.meta["target"]))
            case "embed":
                yield Run(child.content, (*tags, "link", "embed"), OpenLinked(child.meta["target"]))
            case "maths":
                yield Run(child.content, _emphasised(tags, "italic"))
            case "highlight":
                yield Run(child.content, (*tags, "highlight"))
            case "footnote":
                yield Run(f"[{child.content}]", (*tags, "footnote"))
            case "comment":
                yield Run(child.content, (*tags, "muted"))
            case _:
                yield from _inline_runs(child, tags)


def _with_bare_urls(text: str, tags: tuple[str, ...]) -> Iterator[Run]:
    position = 0
    for found in _BARE_URL.finditer(text):
        yield Run(text[position : found.start()], tags)
        yield Run(found[0], (*tags, "url"), OpenUrl(found[0]))
        position = found.end()
    yield Run(text[position:], tags)


def _emphasised(tags: tuple[str, ...], emphasis: str) -> tuple[str, ...]:
    tags = (*tags, emphasis)
    # A tag sets the whole font, so two do not add up.
    if "bold" in tags and "italic" in tags:
        return (*tags, "bold_italic")
    return tags


def _link(node: SyntaxTreeNode, tags: tuple[str, ...]) -> Iterator[Run]:
    """A link's text can hide where it leads, so its tip says. A link to neither the web nor a note stays text."""
    url = str(node.attrs["href"])
    for run in _inline_runs(node, tags):
        if is_web_link(url):
            yield Run(run.text, (*run.tags, "url"), OpenUrl(url), tip=url[:MAX_TIP_CHARS])
        elif _is_local(url):
            yield Run(run.text, (*run.tags, "link"), OpenLinked(unquote(url)))
        else:
            yield run


def _image(node: SyntaxTreeNode, tags: tuple[str, ...]) -> Run:
    """The reader puts a picture from the notes folder in its place. None is ever fetched."""
    source = str(node.attrs["src"])
    if _is_local(source):
        return Run(f"[image: {node.content or unquote(source)}]", (*tags, "link", "embed"), OpenLinked(unquote(source)))
    return Run(f"[image: {node.content}]", (*tags, "muted"))


def _is_local(url: str) -> bool:
    return bool(url) and not _HAS_A_SCHEME.match(url)


Cell = list[Run]
Row = list[Cell]


def _table_lines(table: SyntaxTreeNode, room: Room, is_marked: Callable[[SyntaxTreeNode], bool]) -> Iterator[Line]:
    nodes = [row for head_or_body in table.children for row in head_or_body.children]
    rows: list[Row] = [[list(_inline_runs(cell.children[0])) for cell in row.children] for row in nodes]
    rows[0] = [[run._replace(tags=(*run.tags, "bold")) for run in cell] for cell in rows[0]]
    widths = _column_widths(rows, room)
    for number, row in enumerate(rows):
        tags = ("marked",) if is_marked(nodes[number]) else ()
        if widths:
            yield from _as_columns(row, widths, room, tags)
        elif number or len(rows) == 1:
            yield from _as_card(rows[0], row, tags)
        yield from (HAIR, RULE, HAIR)


def _text_of(cell: Cell) -> str:
    return "".join(run.text for run in cell)


def _between_breaks(cell: Cell) -> list[Cell]:
    return [list(line.runs) for line in split_into_lines(cell, ())]


def _width_of(run: Run, room: Room) -> int:
    is_wider = not {"bold", "code_span"}.isdisjoint(run.tags)
    return round(room.measure(MARK.sub(_TYPICAL_CHIP, run.text)) * (_BOLD_RATIO if is_wider else 1))


def _column_widths(rows: list[Row], room: Room) -> list[int]:
    """Narrow columns get what they need, and the others share the rest. Empty if that leaves them too little."""
    gutter = room.measure(_GUTTER)
    needed = []
    for column in zip(*rows, strict=False):
        widest = max(sum(_width_of(run, room) for run in part) for cell in column for part in _between_breaks(cell))
        needed.append(math.ceil((widest + gutter) / _WIDTH_STEP) * _WIDTH_STEP)
    widths = list(needed)
    left = room.width
    for done, column_number in enumerate(sorted(range(len(needed)), key=needed.__getitem__)):
        widths[column_number] = min(needed[column_number], left // (len(needed) - done))
        left -= widths[column_number]
    narrowest = room.measure(_NARROWEST_WRAPPED)
    return widths if all(width >= min(need, narrowest) for width, need in zip(widths, needed, strict=True)) else []


def _as_columns(row: Row, widths: list[int], room: Room, tags: tuple[str, ...]) -> Iterator[Line]:
    """Tk cannot wrap inside a column, so a row is as many lines as its longest cell."""
    stops = tab_stops_tag(accumulate(widths))
    gutter = room.measure(_GUTTER)
    cells = [
        [line for part in _between_breaks(cell) for line in _wrapped(part, width - gutter, room)]
        for cell, width in zip(row, widths, strict=False)
    ]
    for parts in zip_longest(*cells, fillvalue=[]):
        runs = list(parts[0])
        for part in parts[1:]:
            runs += [Run("\t"), *part]
        yield Line(tuple(runs), (*tags, stops))


def _wrapped(cell: Cell, width: int, room: Room) -> list[Cell]:
    if sum(_width_of(run, room) for run in cell) <= width:
        return [cell]
    lines: list[Cell] = [[]]
    used = 0
    for run in cell:
        for word in _WORD.findall(run.text):
            is_too_long = _width_of(run._replace(text=word), room) > width and not MARK.search(word)
            for piece in word if is_too_long else [word]:
                needs = _width_of(run._replace(text=piece), room)
                if used and used + needs > width:
                    lines.append([])
                    used = 0
                lines[-1].append(run._replace(text=piece if used else piece.lstrip()))
                used += needs
    return lines


def _as_card(headings: Row, row: Row, tags: tuple[str, ...]) -> Iterator[Line]:
    for heading, cell in zip(headings, row, strict=False):
        yield from split_into_lines([styled(_text_of(heading) + "  ", "small_bold muted"), *cell], tags)
