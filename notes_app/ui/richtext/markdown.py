"""Markdown to styled lines. HTML stays text, and images are never fetched."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from notes_app.ui.richtext.highlighting import highlighted
from notes_app.ui.richtext.lines import GAP, MAX_INDENT, MAX_LINE_CHARS, Line, Run, line, link, plain
from notes_app.ui.toolkit.platform import is_web_link

# A citation stands in the text as its number between these two private-use characters.
CHIP_START, CHIP_END = "\ue010", "\ue011"
CHIP = re.compile(f" ?{CHIP_START}(\\d+){CHIP_END}")
MAX_PARSED_CHARS = 30_000
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_BARE_URL = re.compile(r"(https?://[^\s<>\ue010]*[^\s<>.,;:!?)\]'\"\ue010])")
_FENCE = re.compile(r"^\s*(?:```|~~~)", re.MULTILINE)
_TASK_BOXES = {"[ ] ": "☐", "[x] ": "☑"}
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "struck"}


@dataclass(frozen=True)
class Page:
    """The room there is for a table. `size` is here so that cached lines go when the font changes."""

    width: int
    size: int
    measure: Callable[[str], int]


def render(text: str, page: Page, *, unfinished: bool = False) -> list[Line]:
    """Block by block, so that while a reply streams only its last block is parsed again."""
    blocks: list[str] = []
    fences = 0
    for part in re.split(r"\n\n(?=\S)", text.strip("\n")):
        if fences % 2:
            blocks[-1] += "\n\n" + part
        else:
            blocks.append(part)
        fences += len(_FENCE.findall(part))
    if unfinished and not fences % 2 and not blocks[-1].endswith("```"):
        # Closing what is still open keeps the marks from showing for a moment.
        last = blocks[-1].rstrip("*` ")
        tail = last.rpartition("\n")[2]
        blocks[-1] = last + "`" * (tail.count("`") % 2) + "**" * (tail.count("**") % 2)
    return [row for block in blocks for row in (GAP, *_render_block(block, page))][1:]


@lru_cache(maxsize=512)
def _render_block(text: str, page: Page) -> tuple[Line, ...]:
    if len(text) > MAX_PARSED_CHARS:
        return tuple(plain(text))
    return tuple(_blocks(SyntaxTreeNode(_PARSER.parse(text)).children, page, 0, ()))


def _blocks(nodes: Sequence[SyntaxTreeNode], page: Page, depth: int, tags: tuple[str, ...]) -> Iterator[Line]:
    indent = (f"indent{min(depth, MAX_INDENT)}",) if depth else ()
    for number, node in enumerate(nodes):
        if number and not depth:
            yield GAP
        if node.type in ("paragraph", "heading"):
            style = (f"h{min(int(node.tag[1]), 3)}",) if node.type == "heading" else ()
            yield from (Line(runs, (*indent, *tags, *style)) for runs in _broken(_inline(node.children[0], ())))
        elif node.type in ("bullet_list", "ordered_list"):
            for count, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                first, *rest = list(_blocks(item.children, page, depth + 1, tags)) or [Line()]
                marker = Run(f"{count}.\t" if node.type == "ordered_list" else "•\t", ("muted",))
                if first.runs and (box := _TASK_BOXES.get(first.runs[0].text[:4].lower())):
                    marker = marker._replace(text=f"{box}\t")
                    first = first._replace(runs=(first.runs[0]._replace(text=first.runs[0].text[4:]), *first.runs[1:]))
                head = Line((marker,), (f"item{min(depth + 1, MAX_INDENT)}", *tags))
                yield from (head, first) if "listing" in first.tags else (head._replace(runs=(marker, *first.runs)),)
                yield from rest
        elif node.type == "blockquote":
            yield from _blocks(node.children, page, depth, (*tags, "quote"))
        elif node.type in ("fence", "code_block"):
            yield from _listing(node.content, node.info.partition(" ")[0])
        elif node.type == "table":
            yield from _table(node, page)
        elif node.type == "hr":
            yield Line((), ("hair", "rule"))


def _listing(source: str, language: str) -> Iterator[Line]:
    code = CHIP.sub("", source).removesuffix("\n")
    yield line(Run(f"{language}   ", ("muted",)), link("Copy", "copy code", code), tags="listing small right padded")
    yield from (Line(runs, ("listing", "code")) for runs in _broken(highlighted(code, language)))
    if chips := [found[0] for found in CHIP.finditer(source)]:
        yield line("".join(chips), tags="listing")
    yield Line((), ("listing", "gap"))


def _inline(node: SyntaxTreeNode, tags: tuple[str, ...]) -> Iterator[Run]:
    for child in node.children:
        if child.type == "text":
            for number, part in enumerate(_BARE_URL.split(child.content)):
                yield Run(part, (*tags, "url"), ("url", part)) if number % 2 else Run(part, tags)
        elif child.type == "code_inline":
            yield Run(child.content, (*tags, "code_span"))
        elif child.type in ("softbreak", "hardbreak"):
            yield Run("\n")
        elif child.type in _EMPHASIS:
            style = (*tags, _EMPHASIS[child.type])
            yield from _inline(child, (*style, "bold_italic") if {"bold", "italic"} <= set(style) else style)
        elif child.type == "link" and is_web_link(url := str(child.attrs["href"])):
            yield from (Run(run.text, (*run.tags, "url"), ("url", url)) for run in _inline(child, tags))
        elif child.type == "image":
            yield Run(f"[image: {child.content}]", (*tags, "muted"))
        else:
            yield from _inline(child, tags)


def _broken(runs: Iterator[Run]) -> Iterator[tuple[Run, ...]]:
    """Splits runs into lines, at line feeds and where a line would get too long for Tk."""
    current: list[Run] = []
    length = 0
    for run in runs:
        for number, part in enumerate(run.text.split("\n")):
            for at in range(0, len(part) or 1, MAX_LINE_CHARS):
                if (number and not at) or length >= MAX_LINE_CHARS:
                    yield tuple(current)
                    current, length = [], 0
                if piece := part[at : at + MAX_LINE_CHARS]:
                    current.append(run._replace(text=piece))
                    length += len(piece)
    yield tuple(current)


def _table(node: SyntaxTreeNode, page: Page) -> Iterator[Line]:
    rows = [
        [list(_inline(cell.children[0], ())) for cell in row.children]
        for part in node.children
        for row in part.children
    ]
    gutter = page.measure("MM")
    columns = zip(*rows, strict=False)
    widths = [
        max(page.measure(CHIP.sub(" 0 a note's name ", "".join(run.text for run in cell))) for cell in column) + gutter
        for column in columns
    ]
    if sum(widths) <= page.width or len(rows) == 1:
        # Rounded up, so that a table that is streaming in does not shift at every word.
        stops = "tabs:" + ":".join(map(str, accumulate(-(-width // 8) * 8 for width in widths)))
        for number, row in enumerate(rows):
            runs = tuple(run for cell in row for run in (Run("\t"), *cell))[1:]
            yield Line(runs, ("table" if number else "table_head", "padded", stops))
        return
    # Tk cannot wrap inside a column, so a table that is too wide becomes a card for each row.
    for row in rows[1:]:
        yield Line((), ("table", "gap"))
        for heading, cell in zip(rows[0], row, strict=False):
            yield Line((Run("".join(run.text for run in heading) + "  ", ("small_bold", "muted")), *cell), ("table",))
        yield from (Line((), ("table", "gap")), Line((), ("hair",)))
