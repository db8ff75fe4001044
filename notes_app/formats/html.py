"""HTML, as a file of its own and inside a mail or an Evernote note.

The parser makes blocks of text: paragraphs, list items and rows. A file's blocks are laid out on the lines that they
have in the file, so that cited lines are the file's own. Elsewhere each block is a line.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from html.parser import HTMLParser
from itertools import chain, groupby

from notes_app.formats.builder import WINGDINGS, checkbox, render_markers, span_count, table_lines, with_markers
from notes_app.formats.dates import find_day
from notes_app.formats.decoding import tidy
from notes_app.formats.markup import fenced, local_link
from notes_app.formats.note import MAX_TITLE_CHARS, Heading, Note


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


_HEADING_LEVELS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
_INVISIBLE = _tags("script style template svg")
# These tags may stand inside a word. Every other tag separates words.
_INLINE = _tags("a abbr acronym b code del em font i ins mark s small span strike strong sub sup u wbr")
_ROW_GROUPS = _tags("thead tbody tfoot")
_TABLE_PARTS = _ROW_GROUPS | _tags("table tr td th caption")
_BLOCKS = _TABLE_PARTS.union(
    _HEADING_LEVELS, _tags("p div br hr li ul ol dt dd pre blockquote center section article header footer summary")
)
_VOID = _tags("area base br col embed en-media en-todo hr img input link meta source track wbr")
# Where an end tag may be left out: the open elements that a start tag ends, unless one of the second set is nearer.
_IMPLIED_ENDS = {
    **dict.fromkeys(_BLOCKS - {"br"}, (("p",), ("table",))),
    **dict.fromkeys(("td", "th"), (("td", "th", "caption"), ("table",))),
    **dict.fromkeys(("dt", "dd"), (("dt", "dd", "p"), ("dl", "table"))),
    **dict.fromkeys(_ROW_GROUPS, (("td", "th", "tr", "caption", *_ROW_GROUPS), ("table",))),
    "tr": (("td", "th", "tr", "caption"), ("table",)),
    "li": (("li", "p"), ("ul", "ol", "table")),
}
# The flags of an element's text effects.
_STRUCK, _RAISED, _HIDDEN, _IN_WINGDINGS = 1, 2, 4, 8
_TAG_EFFECTS = {"s": _STRUCK, "del": _STRUCK, "strike": _STRUCK, "sup": _RAISED}
_CSS_EFFECTS = {
    _STRUCK: re.compile(r"text-decoration(?:-line)?\s*:[^;:]*line-through", re.IGNORECASE),
    _RAISED: re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    _HIDDEN: re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE),
    _IN_WINGDINGS: re.compile(r"""font-family\s*:\s*["']?wingdings["']?\s*(?:[;,]|$)""", re.IGNORECASE),
}
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_CLASS_SELECTOR = re.compile(r"(?:[a-z][a-z\d]*)?\.[\w-]+")
# Notion strikes out a task that is done, which its box says already.
_STRUCK_TASK = re.compile(r"(?<=^- \[x\] )~~([^~]*)~~$")
_EVERNOTE_BOX = re.compile(r"--en-checked: ?(true|false)")
_DATE_META_NAMES = {"date", "created", "dc.date"}
_TROUBLESOME = re.compile(
    r"""
      &\#(?:0*10|x0*a); | &NewLine;     # a line feed written as an entity would shift the lines
    | \[(?<=<!\[)(?!CDATA)              # Word's <![endif]> stops the parser, and is a comment without its bracket
    """,
    re.IGNORECASE | re.VERBOSE,
)
_TAG = re.compile(r"<[^<>\n]*>")
# Several paragraphs that are longer than this may be a column of a page, and not a cell of data.
_LONGEST_CELL_CHARS = 500
# Each table hands its text to the one around it, so the cost grows with their depth.
_DEEPEST_TABLE = 40
_ALL_ROWS = 10**9
# Stands before an item of a list, once for each level, where spaces would be collapsed.
INDENT = "\ue020"


def read_html(text: str) -> Note:
    parser = _parsed(text)
    lines = _lay_out(parser.blocks, parser.note.headings)
    lines += [""] * (text.count("\n") + 1 - len(lines))
    parser.note.text = tidy("\n".join(lines))
    return parser.note


def html_lines(html: str) -> list[str]:
    """Returns a line for each paragraph, list item and row that has text."""
    blocks = _parsed(tidy(html)).blocks
    lines = (block.lines() if block.is_preformatted else [block.text()] for block in blocks)
    return list(filter(None, chain.from_iterable(lines)))


def html_markdown(html: str) -> str:
    """Lays out a page whose text has Markdown's signs in it already: see web_page.py. Each paragraph is one line."""
    blocks = [block for block in _parsed(tidy(html)).blocks if block.text()]
    paragraphs = []
    for (is_row, is_item), group in groupby(blocks, lambda block: (block.is_row, block.text().startswith(INDENT))):
        if is_row:
            for _, rows in groupby(group, lambda block: block.table):
                paragraphs.append(_markdown_table([block.text().replace(INDENT, "") for block in rows]))
        elif is_item:
            paragraphs.append("\n".join(block.text()[1:].replace(INDENT, "    ") for block in group))
        else:
            paragraphs += map(_markdown_block, group)
    return "\n\n".join(paragraphs).replace(INDENT, "")


def _markdown_table(rows: list[str]) -> str:
    cells = [row.removeprefix("|").removesuffix("|").split(" | ") for row in rows]
    width = max(map(len, cells))
    first, *others = ("| " + " | ".join(map(str.strip, row + [""] * (width - len(row)))) + " |" for row in cells)
    return "\n".join([first, "|---" * width + "|", *others])


def _markdown_block(block: "_Block") -> str:
    if block.is_preformatted:
        return fenced(render_markers("".join(block.parts)))
    return f"{'#' * block.heading[0]} {block.text()}" if block.heading else block.text()


@dataclass(slots=True)
class _Block:
    first_line: int
    last_line: int
    # The pieces of the block's text, with the line ends that they have in the file.
    parts: list[str]
    is_preformatted: bool = False
    is_task: bool = False
    is_row: bool = False
    heading: tuple[int, str] | None = None
    # Tells the rows of one table from those of the next.
    table: object = None

    @property
    def needs_a_line(self) -> bool:
        return self.is_row or self.is_task

    def text(self) -> str:
        if self.is_row:
            return self.parts[0]
        text = render_markers(_collapsed("".join(self.parts)))
        return _STRUCK_TASK.sub(r"\1", f"- {text}") if self.is_task else text

    def lines(self) -> list[str]:
        if self.needs_a_line:
            return [self.text()]
        return [_collapsed(line) for line in render_markers("".join(self.parts)).split("\n")]


def _lay_out(blocks: list[_Block], headings: list[Heading]) -> list[str]:
    """A row or a task needs its own line. If the file gives it none, what follows moves down until there is room."""
    # Below the last line of text there is room for every block. Notion writes a whole page on that line.
    last_line = max((block.last_line for block in blocks), default=0)
    is_parted = any(block.needs_a_line and block.first_line == last_line for block in blocks)
    lines: list[list[str]] = []
    # The line of the file whose text may still join the last of `lines`.
    open_line = 0
    for block in blocks:
        heading = block.heading
        for source, text in enumerate(block.lines(), block.first_line):
            if not text:
                continue
            if source != open_line or block.needs_a_line or (is_parted and source == last_line):
                lines += [[] for _ in range(max(source - len(lines), 1))]
            lines[-1].append(text)
            open_line = 0 if block.needs_a_line else source
            if heading:
                headings.append(Heading(len(lines), *heading))
                heading = None
    return [" ".join(texts) for texts in lines]


class _Content(IntEnum):
    """What a cell holds. The higher the value, the more evidence it takes that the cell is data and not layout."""

    PLAIN = 0
    LONG = 1
    # A table, or a heading with its paragraph.
    NESTED = 2
    # Sections, a checklist, lines of code or their numbers, which one line would garble.
    PAGE = 3


@dataclass(slots=True)
class _TableCell:
    is_header: bool
    blocks: list[_Block]
    columns: int = 1
    rows: int = 1

    def content(self) -> _Content:
        blocks = self.blocks
        if any(block.is_preformatted and "\n" in "".join(block.parts).strip() for block in blocks):
            return _Content.PAGE
        has_heading = any(block.heading for block in blocks)
        is_gutter = all(block.parts[0].strip() == str(number) for number, block in enumerate(blocks, 1))
        if (len(blocks) > 2 and (has_heading or is_gutter)) or sum(block.is_task for block in blocks) > 1:
            return _Content.PAGE
        if (has_heading and len(blocks) > 1) or any(block.is_row for block in blocks):
            return _Content.NESTED
        length = sum(len(part) for block in blocks for part in block.parts if not part.isspace())
        return _Content.LONG if len(blocks) > 1 and length > _LONGEST_CELL_CHARS else _Content.PLAIN

    def text(self) -> str:
        if len(self.blocks) == 1 and not self.blocks[0].is_task:
            return self.blocks[0].text()
        separator = "; " if any(block.is_row for block in self.blocks) else " "
        return separator.join(block.text().removeprefix("- " * block.is_task) for block in self.blocks)


_Row = list[_TableCell]


def _content_of(row: _Row) -> _Content:
    # Nearly every cell is one plain block, and asking each would slow a large table.
    unusual = [
        cell.content()
        for cell in row
        if cell.blocks and (len(cell.blocks) > 1 or cell.blocks[0].is_row or cell.blocks[0].is_preformatted)
    ]
    return max(unusual) if unusual else _Content.PLAIN


def _table_blocks(groups: list[list[_Row]]) -> Iterator[_Block]:
    """Yields a block for each row of data. Mail and old pages use tables for layout, whose cells stay plain blocks."""
    rows = list(chain.from_iterable(groups))
    table = object()
    has_columns = any(sum(bool(cell.blocks) for cell in row) > 1 for row in rows)
    contents = {id(row): _content_of(row) for row in rows}
    plain_rows = [row for row in rows if len(row) > 1 and not contents[id(row)]]
    has_header = any(all(cell.is_header for cell in row) for row in plain_rows)
    # Two columns may as well be a menu beside an article.
    widths = {len(row) for row in plain_rows if len(row) > 2 and row[0].blocks and row[-1].blocks}

    def is_data(row: _Row) -> bool:
        allowed = _Content.NESTED if has_header else _Content.LONG if len(row) in widths else _Content.PLAIN
        return has_columns and contents[id(row)] <= allowed

    for group in groups:
        cells = ([(cell.text(), cell.columns, cell.rows) for cell in row] if is_data(row) else [] for row in group)
        for row, line in zip(group, table_lines(cells), strict=True):
            blocks = [block for cell in row for block in cell.blocks]
            if line:
                heading = next((block.heading for block in blocks if block.heading), None)
                yield _Block(
                    blocks[0].first_line, blocks[0].first_line, [line], is_row=True, heading=heading, table=table
                )
            else:
                yield from blocks


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.note = Note("")
        self.blocks: list[_Block] = []
        # The block that the next text joins, if any.
        self._block: _Block | None = None
        # The open elements: each one's tag, its effects, and the list that takes the blocks in it.
        self._open: list[tuple[str, int, list[_Block]]] = [("", 0, self.blocks)]
        # The indexes in `_open` of the open elements, by tag.
        self._depths: dict[str, list[int]] = defaultdict(list)
        # Each open table as its groups of rows.
        self._tables: list[list[list[_Row]]] = []
        # The open element whose text is not part of the page: the title or an invisible one.
        self._inside = ""
        # The effects that style sheets give, by a selector such as ".old" or "span.old".
        self._class_effects: dict[str, int] = {}
        # The blocks of the open heading.
        self._heading: list[_Block] | None = None
        # A checkbox that waits for its text, which may be in a paragraph of its own, and the depth of its element.
        self._box = ""
        self._box_depth = 0

    def finish(self) -> None:
        """What follows a tag or comment that never closes is kept as text.

        Left to `close`, it would be searched to its end once for each "<", or in newer Pythons be dropped.
        """
        if self.rawdata.startswith("<"):
            self.rawdata = _TAG.sub(" ", self.rawdata).replace("<", "&lt;")
        self.close()
        self._add_text("")
        self._close_from(1)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._inside in _INVISIBLE:
            return
        if tag in _INVISIBLE or tag == "title":
            self._inside = tag
            return
        if tag in _IMPLIED_ENDS:
            self._close_implied(*_IMPLIED_ENDS[tag])
        self._separate_at(tag)
        attributes = {name: value or "" for name, value in attrs} if attrs else {}
        if tag not in _VOID:
            _, effects, blocks = self._open[-1]
            if tag in _TABLE_PARTS:
                tag, blocks = self._open_table_part(tag, attributes, blocks)
            self._depths[tag].append(len(self._open))
            effects &= ~_HIDDEN
            effects |= _TAG_EFFECTS.get(tag, 0) | (self._styled_effects(tag, attributes) if attributes else 0)
            self._open.append((tag, effects, blocks))
            # Hidden text is kept, since it may be a collapsed section, but it must not join a word that shows.
            if self._block and effects & _HIDDEN:
                self._block.parts.append(" ")
            # Notion sets the values of a multi-select side by side.
            elif self._block and "selected-value" in attributes.get("class", "").split():
                self._block.parts.append(", ")
        if tag in _HEADING_LEVELS:
            self._heading = []
        elif tag in ("a", "img"):
            address = attributes.get("href" if tag == "a" else "src", "")
            if link := local_link(address.partition("#")[0]):
                self.note.links.append(link)
        elif tag == "meta" and attributes.get("name", "").lower() in _DATE_META_NAMES:
            self.note.day = find_day(attributes.get("content", ""))
        if (attributes or tag == "en-todo") and (is_ticked := _checkbox_state(tag, attributes)) is not None:
            self._add_box(tag, is_ticked)

    def handle_endtag(self, tag: str) -> None:
        if self._inside:
            self._inside = "" if tag == self._inside else self._inside
            return
        if tag in _HEADING_LEVELS and self._heading:
            self._heading[0].heading = (_HEADING_LEVELS[tag], " ".join(block.text() for block in self._heading))
            self._heading = None
        if self._open[-1][0] == tag:
            self._close_from(len(self._open) - 1)
        # A stray end tag within a table does not end what is around the table.
        elif (depth := self._depth(tag)) and depth >= self._depth("table"):
            self._close_from(depth)
        self._separate_at(tag)

    def handle_data(self, data: str) -> None:
        if not self._inside:
            if self._block or not data.isspace():
                self._add_text(data)
        elif self._inside == "title":
            self.note.title = _collapsed(data)[:MAX_TITLE_CHARS]
        elif self._inside == "style":
            self._class_effects.update(_effects_of_classes(data))

    def _add_text(self, text: str) -> None:
        """With no text, only a checkbox that still waits is added."""
        if not (text or self._box):
            return
        line, _column = self.getpos()
        _, effects, blocks = self._open[-1]
        # A Wingdings symbol stands alone in its run. Words are in another font, whatever the element around them says.
        if effects & _IN_WINGDINGS and len(text.strip()) == 1:
            text = text.translate(WINGDINGS)
        block = self._block
        if block is None:
            line += text.count("\n", 0, len(text) - len(text.lstrip()))
            text = text.lstrip()
            block = self._block = _Block(line, line, [], is_preformatted=bool(self._depths["pre"]))
            blocks.append(block)
            if self._heading is not None:
                self._heading.append(block)
            if self._box:
                block.parts.append(f"{self._box} ")
                block.is_task, self._box = not block.is_preformatted, ""
        elif line > block.last_line:
            # A tag or a comment had line ends in it.
            block.parts.append("\n" * (line - block.last_line))
        if effects:
            text = with_markers(text, is_struck=bool(effects & _STRUCK), is_raised=bool(effects & _RAISED))
        block.parts.append(text)
        block.last_line = line + text.count("\n")

    def _add_box(self, tag: str, is_ticked: bool) -> None:
        box = checkbox(is_ticked)
        if self._block and tag != "en-todo":
            self._block.parts.append(f" {box} ")
            return
        self._add_text("")
        self._block = None
        # Notion's box is an empty element beside the text.
        self._box, self._box_depth = box, len(self._open) - 1 - (tag == "div")

    def _separate_at(self, tag: str) -> None:
        if tag in _BLOCKS:
            self._block = None
        elif self._block and tag not in _INLINE:
            self._block.parts.append(" ")

    def _styled_effects(self, tag: str, attributes: dict[str, str]) -> int:
        effects = _effects_in_css(attributes.get("style", "")) | _HIDDEN * ("hidden" in attributes)
        if self._class_effects:
            for name in attributes.get("class", "").split():
                effects |= self._class_effects.get(f".{name}", 0) | self._class_effects.get(f"{tag}.{name}", 0)
        return effects

    def _open_table_part(self, tag: str, attributes: dict[str, str], blocks: list[_Block]) -> tuple[str, list[_Block]]:
        """Returns the tag that the element counts as, and the list that takes its blocks."""
        if tag == "table":
            if len(self._tables) == _DEEPEST_TABLE:
                return "div", blocks
            self._tables.append([[]])
        elif not self._tables or tag == "caption":
            pass
        elif tag in _ROW_GROUPS:
            self._tables[-1].append([])
        elif tag == "tr":
            self._tables[-1][-1].append([])
        else:
            rows = self._tables[-1][-1]
            if not rows:
                rows.append([])
            blocks = []
            cell = _TableCell(tag == "th", blocks)
            rows[-1].append(cell)
            if attributes:
                cell.columns = span_count(attributes.get("colspan"))
                # A height of 0 reaches to the end of the group of rows.
                cell.rows = _ALL_ROWS if attributes.get("rowspan") == "0" else span_count(attributes.get("rowspan"))
        return tag, blocks

    def _depth(self, tag: str) -> int:
        """Returns the depth of the innermost open element with this tag, or 0."""
        depths = self._depths.get(tag)
        return depths[-1] if depths else 0

    def _close_implied(self, tags: tuple[str, ...], bounds: tuple[str, ...]) -> None:
        for tag in tags:
            if (depths := self._depths.get(tag)) and depths[-1] > max(map(self._depth, bounds)):
                self._close_from(depths[-1])

    def _close_from(self, depth: int) -> None:
        while len(self._open) > depth:
            tag = self._open[-1][0]
            if self._box and tag in _BLOCKS and len(self._open) - 1 <= self._box_depth:
                self._add_text("")
            _, effects, blocks = self._open.pop()
            if self._block and effects & _HIDDEN:
                self._block.parts.append(" ")
            self._depths[tag].pop()
            if tag == "table":
                blocks += _table_blocks(self._tables.pop())
            if tag in _TABLE_PARTS:
                self._block = None


def _parsed(html: str) -> _Parser:
    parser = _Parser()
    parser.feed(_TROUBLESOME.sub(" ", html))
    parser.finish()
    return parser


def _checkbox_state(tag: str, attributes: dict[str, str]) -> bool | None:
    """Returns whether a checkbox is ticked, or None if the element is not a checkbox."""
    if tag == "input":
        return "checked" in attributes if attributes.get("type", "").lower() == "checkbox" else None
    if tag == "en-todo":
        return attributes.get("checked") == "true"
    if tag == "li" and (evernote := _EVERNOTE_BOX.search(attributes.get("style", ""))):
        return evernote[1] == "true"
    # OneNote also has "to-do-priority-1" and the like, and lists several tags with commas.
    if "to-do" in (one_note := attributes.get("data-tag", "")):
        return ":completed" in one_note
    if tag == "div" and (notion := attributes.get("class")) in ("checkbox checkbox-on", "checkbox checkbox-off"):
        return notion.endswith("-on")
    return None


@lru_cache(maxsize=256)
def _effects_in_css(declarations: str) -> int:
    return sum(effect for effect, pattern in _CSS_EFFECTS.items() if pattern.search(declarations))


def raised_classes(style_sheet: str) -> Iterator[str]:
    """Yields the names of the classes that make a superscript."""
    return (name.partition(".")[2] for name, effects in _effects_of_classes(style_sheet) if effects & _RAISED)


def _effects_of_classes(style_sheet: str) -> Iterator[tuple[str, int]]:
    """Yields selectors with their effects. Only a single class, with or without a tag, is understood."""
    for rule in _CSS_COMMENT.sub("", style_sheet).split("}"):
        selectors, _, declarations = rule.rpartition("{")
        if effects := _effects_in_css(declarations):
            names = map(str.strip, re.split("[{;]", selectors)[-1].split(","))
            yield from ((name, effects) for name in names if _CLASS_SELECTOR.fullmatch(name))


def _collapsed(text: str) -> str:
    return " ".join(text.split())
