"""Markdown to styled lines. HTML stays text, and images are never fetched."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from notes_app.core.log import report
from notes_app.core.markdown_bounds import bounded
from notes_app.core.text import well_formed
from notes_app.ui.richtext.highlighting import highlighted
from notes_app.ui.richtext.lines import GAP, MAX_INDENT, RULE, Line, Run, line, link, plain, split_into_lines, styled
from notes_app.ui.richtext.markdown_inline import inline_runs
from notes_app.ui.richtext.markdown_tables import Room, table_lines
from notes_app.ui.richtext.marks import MARK

MAX_PARSED_CHARS = 30_000
_SMALLEST_HEADING = 3
# The parser drops what lies deeper in lists and quotations, and emphasis that is far deeper exhausts the stack.
_MAX_NESTING = 40
# Short rows of a wide table are filled up, so a small text can make more cells than Tk can draw in good time.
_MAX_TOKENS = 20_000
_PARSER = bounded(MarkdownIt("commonmark", {"html": False, "maxNesting": _MAX_NESTING}))
_PARSER.enable(["table", "strikethrough"])
# An empty line that is followed by something not indented, which therefore belongs to no list item.
_BLOCK_BREAK = re.compile(r"\n\n(?=\S)")
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
_TASK_BOXES = {"[ ] ": "☐", "[x] ": "☑"}
_TASK_BOX_CHARS = 4


@dataclass(frozen=True)
class CopyCode:
    code: str


def render(text: str, room: Room, *, unfinished: bool = False) -> list[Line]:
    """Block by block, so that while a reply streams only its last block is parsed again."""
    blocks = _split_into_blocks(well_formed(text))
    if unfinished:
        blocks[-1] = _with_emphasis_closed(blocks[-1])
    lines = list(_render_block(blocks[0], room))
    for block in blocks[1:]:
        lines += [GAP, *_render_block(block, room)]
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
def _render_block(text: str, room: Room) -> tuple[Line, ...]:
    """A block that cannot be styled is shown as it was written."""
    if len(text) > MAX_PARSED_CHARS:
        return tuple(plain(text))
    try:
        tokens = _PARSER.parse(text)
        if len(tokens) > _MAX_TOKENS or _depth(tokens) >= _MAX_NESTING:
            return tuple(plain(text))
        return tuple(_nodes(SyntaxTreeNode(tokens).children, room, depth=0, tags=()))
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


def _nodes(nodes: Sequence[SyntaxTreeNode], room: Room, depth: int, tags: tuple[str, ...]) -> Iterator[Line]:
    """`depth` counts the lists that the nodes are in."""
    for number, node in enumerate(nodes):
        if number > 0 and depth == 0:
            yield GAP
        match node.type:
            case "paragraph":
                yield from _paragraph(node, depth, tags)
            case "heading":
                level = min(int(node.tag.removeprefix("h")), _SMALLEST_HEADING)
                yield from _paragraph(node, depth, (*tags, f"h{level}"))
            case "bullet_list" | "ordered_list":
                yield from _list(node, room, depth + 1, tags)
            case "blockquote":
                yield from _nodes(node.children, room, depth, (*tags, "quote"))
            case "fence" | "code_block":
                yield from _listing(node.content, language=node.info.partition(" ")[0])
            case "table":
                yield from table_lines(node, room)
            case "hr":
                yield RULE


def _paragraph(node: SyntaxTreeNode, depth: int, tags: tuple[str, ...]) -> list[Line]:
    if depth > 0:
        tags = (f"indent{min(depth, MAX_INDENT)}", *tags)
    return split_into_lines(inline_runs(node.children[0]), tags)


def _list(node: SyntaxTreeNode, room: Room, depth: int, tags: tuple[str, ...]) -> Iterator[Line]:
    item_tags = (f"item{min(depth, MAX_INDENT)}", *tags)
    for number, item in enumerate(node.children, start=int(node.attrs.get("start", 1))):
        bullet = f"{number}." if node.type == "ordered_list" else "•"
        lines = list(_nodes(item.children, room, depth, tags)) or [Line()]
        yield from _with_bullet(lines[0], bullet, item_tags)
        yield from lines[1:]


def _with_bullet(first: Line, bullet: str, tags: tuple[str, ...]) -> list[Line]:
    """The first line of a list item. A task has its box in place of the bullet."""
    runs = list(first.runs)
    if runs and (box := _TASK_BOXES.get(runs[0].text[:_TASK_BOX_CHARS].lower())):
        bullet = box
        runs[0] = Run(runs[0].text[_TASK_BOX_CHARS:], runs[0].tags, runs[0].action)
    marker = styled(f"{bullet}\t", "muted")
    if "listing" in first.tags:
        # Code fills its lines from edge to edge, so it starts below the bullet.
        return [Line((marker,), tags), Line(tuple(runs), first.tags)]
    return [Line((marker, *runs), tags)]


def _listing(source: str, language: str) -> Iterator[Line]:
    """Marks move to a line below the code, so that they are neither coloured nor copied."""
    code = MARK.sub("", source).removesuffix("\n")
    yield line(styled(f"{language}   ", "muted"), link("Copy", CopyCode(code)), tags="listing small right padded")
    yield from split_into_lines(highlighted(code, language), ("listing", "code"))
    if marks := "".join(found[0] for found in MARK.finditer(source)):
        yield line(marks, tags="listing")
    yield line(tags="listing gap")
