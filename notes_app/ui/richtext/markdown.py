"""Markdown to styled lines. HTML other than <br> stays text, and images are never fetched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from notes_app.core.log import report
from notes_app.core.markdown_bounds import bounded
from notes_app.core.text import well_formed
from notes_app.ui.richtext.highlighting import highlighted
from notes_app.ui.richtext.lines import (
    GAP,
    MAX_INDENT,
    RULE,
    Line,
    Run,
    as_one_box,
    boxed,
    icon,
    line,
    link,
    plain,
    split_into_lines,
    styled,
)
from notes_app.ui.richtext.link_actions import CopyCode
from notes_app.ui.richtext.markdown_inline import inline_runs
from notes_app.ui.richtext.markdown_rules import with_note_syntax
from notes_app.ui.richtext.markdown_tables import table_lines
from notes_app.ui.richtext.marks import MARK
from notes_app.ui.richtext.room import Room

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
    """Block by block, so that while a reply streams only its last block is parsed again."""
    blocks = _split_into_blocks(well_formed(text))
    if unfinished:
        blocks[-1] = _with_emphasis_closed(blocks[-1])
    lines = list(render_block(blocks[0], room))
    for block in blocks[1:]:
        lines += [GAP, *render_block(block, room)]
    return lines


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
def render_block(text: str, room: Room, marked: range = range(0)) -> tuple[Line, ...]:
    """A block that cannot be styled is shown as it was written."""
    if len(text) > MAX_PARSED_CHARS:
        return tuple(plain(text))
    try:
        tokens = _PARSER.parse(text)
        if len(tokens) > _MAX_TOKENS or _depth(tokens) >= _MAX_NESTING:
            return tuple(plain(text))
        return tuple(_nodes(SyntaxTreeNode(tokens).children, _Place(room, marked)))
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
    # How many steps it is indented, by lists and by quotations inside quotations.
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
                yield from table_lines(node, place.room, place.is_marked)
            case "hr":
                yield RULE


def _paragraph(node: SyntaxTreeNode, place: _Place, tags: tuple[str, ...] = ()) -> list[Line]:
    if place.is_marked(node):
        tags = (*tags, "marked")
    if place.depth > 0:
        tags = (f"indent{min(place.depth, MAX_INDENT)}", *tags)
    return split_into_lines(inline_runs(node.children[0]), tags)


def _quotation(node: SyntaxTreeNode, place: _Place) -> list[Line]:
    """One that opens with [!note] is Obsidian's callout. One inside another is indented."""
    narrower = replace(place.room, width=place.room.width - place.room.measure("MM"))
    depth = place.depth + 1 if place.is_quoted else place.depth
    lines = list(_nodes(node.children, replace(place, room=narrower, depth=depth, is_quoted=True)))
    opening = node.children[0] if node.children else None
    callout = _CALLOUT.match(opening.children[0].content) if opening and opening.type == "paragraph" else None
    if not callout:
        return as_one_box("quote", lines)
    # Red, since yellow is for what was cited.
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
            yield _with_bullet(first, bullet, item_tag)
        else:
            # Code fills its lines from edge to edge, so it starts below the bullet.
            yield Line((bullet,), (item_tag,))
            yield from [first] if item.children else []
        yield from rest


def _with_bullet(first: Line, bullet: Run, item_tag: str) -> Line:
    """A task has its box in place of the bullet."""
    runs = list(first.runs)
    if runs and (box := _TASK_BOXES.get(runs[0].text[:_TASK_BOX_CHARS].lower())):
        bullet = icon(box)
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
    yield from split_into_lines(highlighted(code, language), tuple(tags))
    if marks := "".join(found[0] for found in MARK.finditer(node.content)):
        yield line(marks, tags="listing")
