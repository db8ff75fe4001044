"""Markdown, with Obsidian's and Logseq's extensions, and the mark of a reply that was saved as a note."""

import re
from functools import cache
from itertools import islice, pairwise
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from notes_app.formats.dates import find_day
from notes_app.formats.markup import (
    BLOCK_ID,
    BLOCK_REFERENCE,
    INLINE_CODE,
    inline_tags,
    local_link,
    template_blocks,
    without_drawing_data,
    without_wrapped_base64,
)
from notes_app.formats.note import MAX_TITLE_CHARS, Heading, Note
from notes_app.formats.properties import FrontMatter, inline_properties, parse_front_matter
from notes_app.formats.tasks import find_tasks

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_AUTHOR = "Notes Assistant"
# With a web address as its source, this tag marks a clipping. Obsidian's Web Clipper writes the same.
CLIPPING_TAG = "clippings"

# The first release saved replies without an author. Each has a title, and ends with its sources or with this remark.
_CUT_SHORT = "\n\n(This reply was cut short.)"
_BEFORE_SOURCES = "\n\nSources:\n\n"
_SOURCE = re.compile(r"- \[(?P<shown>[^\[\]]+)\]\((?P<target>[^()\s]+)\), (?:line \d+|lines \d+–\d+|page \d+)")

# A top-level heading is the title if at most this many lines stand between it and the front matter.
_LINES_BEFORE_TITLE = 3
_LINES_SEARCHED_FOR_A_DATE = 4
# A date line, as in the minutes of a meeting: "**Date:** 7 October 2026".
_DATE_LINE = re.compile(r"[-*_ ]{0,4}(?:date|datum|fecha|дата|created)[*_ ]{0,2}:(?P<date>.{1,60})", re.IGNORECASE)

# The patterns' repeats are bounded, so that a line of unclosed brackets takes no longer than any other.
# [[name]], [[name#part]] or [[name|shown text]]
_WIKILINK = re.compile(r"\[\[(?P<name>[^\[\]|#\n]{1,300})[^\[\]\n]{0,300}\]\]")
_LINK = re.compile(
    r"""
    \]\(
    (?: < (?P<bracketed>[^>\n\#]{1,300}) [^>\n]{0,300} >    # [text](<a path#part>)
      | (?P<bare>(?:[^()\s\#]|\([^()\s]{0,100}\)){1,1000}+) [^()\n]{0,300} )  # [text](path(1)#part "title")
    \)
    """,
    re.VERBOSE,
)
# Markdown has no way to size a picture, so people write this.
_IMG_TAG = re.compile(r"""<img\s[^<>]{0,300}?(?<![\w-])src=["'](?P<path>[^"'<>\n]{1,300})["']""", re.IGNORECASE)

# The block rules are enough to tell headings and code from prose. Outliners indent freely, so indentation is not code.
_UNUSED_RULES = ("inline", "text_join", "code")


class _Body(NamedTuple):
    headings: list[Heading]
    # The text without its code, in which # and [[ mean nothing.
    prose: str
    # The lines of the prose by number, as the file has them.
    lines: dict[int, str]
    # The blocks of HTML, which are not part of the prose.
    html: str


def read_markdown(text: str) -> Note:
    text = without_wrapped_base64(without_drawing_data(text))
    front = parse_front_matter(text)
    front_text = text[: front.length]
    first_line = front_text.count("\n") + 1
    body = _parse_body(text[front.length :], first_line)
    tasks = find_tasks(_outside_comments(_outside_templates(body.lines, text)))
    # Between single quotes, YAML writes an apostrophe twice.
    wikilinks = _wikilinks(front_text.replace("''", "'") + body.prose)
    return Note(
        text,
        title=front.title or _opening_title(body.headings, first_line),
        headings=body.headings,
        aliases=front.aliases,
        tags=front.tags + inline_tags(body.prose),
        link_ids=[f"id:{each}" for each in BLOCK_ID.findall(text)] if "id:: " in text else [],
        links=wikilinks
        + [f"id:{each}" for each in BLOCK_REFERENCE.findall(body.prose)]
        + _local_links(_LINK, body.prose)
        + _local_links(_IMG_TAG, body.prose + body.html),
        day=front.day or _day_under_the_title(body.lines),
        tasks=tasks,
        properties=front.properties + inline_properties(body.lines, tasks),
        preamble=front.length,
        is_saved_reply=front.author == _AUTHOR or _was_saved_by_first_release(text),
        is_clipping=_is_clipping(front),
    )


def _is_clipping(front: FrontMatter) -> bool:
    sources = (each.value for each in front.properties if each.name.lower() in ("source", "url"))
    return CLIPPING_TAG in map(str.lower, front.tags) and any(source.startswith("http") for source in sources)


@cache
def markdown_parser(*disabled_rules: str) -> "MarkdownIt":
    from markdown_it import MarkdownIt

    from notes_app.core.markdown_bounds import bounded

    return bounded(MarkdownIt("commonmark", {"maxNesting": 40})).disable(disabled_rules)


def lines_of_code(text: str) -> set[int]:
    """Returns the numbers, from 1, of the lines in fenced code blocks."""
    tokens = markdown_parser(*_UNUSED_RULES).parse(text)
    fences = (token.map for token in tokens if token.type == "fence" and token.map)
    return {at + 1 for first, end in fences for at in range(first, end)}


def marked_as_reply(markdown: str) -> str:
    """Marks a saved reply, so that it is not taken for the user's words. In the file, the mark outlasts any move."""
    return f"---\nauthor: {_AUTHOR}\n---\n{markdown}"


def _was_saved_by_first_release(text: str) -> bool:
    if not text.startswith("# "):
        return False
    text = text.rstrip("\n")
    if text.endswith(_CUT_SHORT):
        return True
    _, has_sources, sources = text.rpartition(_BEFORE_SOURCES)
    return bool(has_sources) and all(map(_is_source, sources.split("\n")))


def _is_source(line: str) -> bool:
    """In a saved list of sources, a link's text is its own target, without the brackets that would end it."""
    found = _SOURCE.fullmatch(line)
    return found is not None and found["shown"] == unquote(found["target"]).replace("[", "").replace("]", "")


def _parse_body(text: str, first_line: int) -> _Body:
    headings = []
    blocks = []
    every_line = text.split("\n")
    lines = {}
    tokens = markdown_parser(*_UNUSED_RULES).parse(text)
    for opening, token in pairwise(tokens):
        if token.type != "inline":
            continue
        blocks.append(token.content)
        for at in range(*token.map or [0]):
            lines[first_line + at] = every_line[at]
        if opening.type == "heading_open" and opening.map:
            line = first_line + opening.map[0]
            level = int(opening.tag.removeprefix("h"))
            words = token.content[:MAX_TITLE_CHARS].split()
            headings.append(Heading(line, level, " ".join(words)))
    html = "".join(token.content for token in tokens if token.type == "html_block")
    return _Body(headings, prose=INLINE_CODE.sub("", "\n".join(blocks)), lines=lines, html=html)


def _outside_templates(lines: dict[int, str], text: str) -> dict[int, str]:
    if "template:: " not in text:
        return lines
    inside = {at + 1 for _name, block in template_blocks(text.split("\n")) for at in block}
    return {number: line for number, line in lines.items() if number not in inside}


def _outside_comments(lines: dict[int, str]) -> dict[int, str]:
    """Obsidian hides what stands between %% and %%."""
    shown = {}
    in_comment = False
    for number, line in lines.items():
        if not in_comment:
            shown[number] = line
        if line.count("%%") % 2:
            in_comment = not in_comment
    return lines if in_comment else shown


def _day_under_the_title(lines: dict[int, str]) -> str:
    stated = (_DATE_LINE.match(line) for line in islice(lines.values(), _LINES_SEARCHED_FOR_A_DATE))
    return next((find_day(found["date"]) for found in stated if found), "")


def _opening_title(headings: list[Heading], first_line: int) -> str:
    has_title = headings and headings[0].level == 1 and headings[0].line <= first_line + _LINES_BEFORE_TITLE
    return headings[0].text if has_title else ""


def _wikilinks(text: str) -> list[str]:
    # In a table the bar is escaped, which leaves a backslash after the name.
    return [found["name"].rstrip("\\").strip() for found in _WIKILINK.finditer(text)]


def _local_links(pattern: re.Pattern[str], text: str) -> list[str]:
    return [link for found in pattern.finditer(text) if (link := local_link(found[found.lastgroup or 0]))]
