"""Finds the part of a note that a link means, such as Roof#Costs or Roof#^a1b2, and the links that embed one."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from notes_app.core.text import fold, letters
from notes_app.formats.markup import BLOCK_REFERENCE, INLINE_CODE, block_around, depth_of, local_link
from notes_app.formats.note import Heading, Note

# A link to a Logseq block is this prefix and the block's id, which names both the note and the place in it.
BLOCK = "id:"
# This suffix on a link to a block leaves out what is indented under the block.
ALONE = "#alone"

_EMBED = re.compile(
    r"""
      !\[\[ (?P<name>[^\[\]|\n]{1,300}?) \\? (?:\|[^\[\]\n]{0,300})? \]\]
    | !\[[^\[\]\n]{0,300}\]\( (?: <(?P<bracketed>[^<>\n]{1,300})> | (?P<bare>[^()\s]{1,300}) ) [^()\n]{0,300} \)
    | <img\s[^<>]{0,300}?src=["'] (?P<attribute>[^"'<>\n]{1,300})
    """,
    re.VERBOSE,
)
_LOGSEQ_EMBED = re.compile(r"\{\{embed +(?:\[\[(?P<page>[^\[\]\n]{1,300})\]\]|\(\((?P<block>[\w-]{36})\)\)) *\}\}")
# Org's count of the tasks under a heading, which is no part of its name.
COOKIE = re.compile(r"\[(?:\d*/\d*|\d*%)\]")
_COMMENT = re.compile(r"%%.*?%%", re.DOTALL)
_SIGNS = ("![", "<img", "((", "{{embed")


def with_wikilink_embeds(text: str) -> str:
    """Rewrites Logseq's embeds and block references as Obsidian's embeds."""
    text = _LOGSEQ_EMBED.sub(lambda found: f"![[{found['page'] or BLOCK + found['block']}]]", text)
    return BLOCK_REFERENCE.sub(rf"![[{BLOCK}\1{ALONE}]]", text)


def embeds_in(text: str) -> list[str]:
    """Returns each embed's target once, in order. Embeds in code, in comments or of web addresses are left out."""
    return list(dict.fromkeys(_embeds_in(text))) if any(sign in text for sign in _SIGNS) else []


def _embeds_in(text: str) -> Iterator[str]:
    # The Markdown reader is imported late, so that a search does not wait for it.
    from notes_app.formats.markdown import lines_of_code

    code = lines_of_code(text) if "```" in text or "~~~" in text else set()
    prose = "\n".join(line for number, line in enumerate(text.split("\n"), 1) if number not in code)
    for found in _EMBED.finditer(with_wikilink_embeds(_COMMENT.sub("", INLINE_CODE.sub("", prose)))):
        target = found[found.lastgroup or ""]
        if found["name"]:
            yield target.strip()
        elif local_link(target):
            yield unquote(target)


def lines_meant(note: Note, target: str) -> range | None:
    """Returns the target's lines, from 1: all of them if it names no part, and None if the note lacks that part."""
    name, _, part = target.partition("#")
    lines = note.text.removesuffix("\n").split("\n")
    if name.startswith(BLOCK):
        return _block_with_id(lines, name.removeprefix(BLOCK), children=not target.endswith(ALONE))
    if not part.strip():
        return range(1, len(lines) + 1)
    if part.startswith("^"):
        return _marked_block(lines, part.strip())
    if part.startswith("page=") and part[5:].isdecimal() and 0 < int(part[5:]) <= len(note.page_starts):
        return range(*[*note.page_starts, len(lines) + 1][int(part[5:]) - 1 :][:2])
    headings = headings_meant(note.headings, part)
    return _section(note.headings, headings[-1], len(lines)) if headings else None


def headings_meant(headings: Sequence[Heading], part: str) -> list[Heading]:
    """Returns a heading for each step of "2026#Costs", or [] if one is missing. Links drop or change punctuation."""
    found: list[Heading] = []
    for step in part.split("#"):
        later = [each for each in headings if not found or each.line > found[-1].line]
        exact = (each for each in later if fold(each.text) == fold(step.strip()))
        alike = (each for each in later if heading_key(step) and heading_key(each.text) == heading_key(step))
        heading = next(exact, None) or next(alike, None)
        if heading is None:
            return []
        found.append(heading)
    return found


def heading_key(text: str) -> str:
    return letters(COOKIE.sub("", text))


def _section(headings: Sequence[Heading], heading: Heading, line_count: int) -> range:
    following = (each.line for each in headings if each.line > heading.line and each.level <= heading.level)
    return range(heading.line, next(following, line_count + 1))


def _marked_block(lines: list[str], mark: str) -> range | None:
    at = next((at for at, line in enumerate(lines) if f" {line}".rstrip().lower().endswith(f" {mark.lower()}")), None)
    if at is None:
        return None
    if lines[at].strip().lower() != mark.lower():
        block = block_around(lines, at)
        return range(block.start + 1, block.stop + 1)
    # On a line of its own, a ^mark stands for the whole list, table, quotation or code block above it.
    last = next((each for each in reversed(range(at)) if lines[each].strip()), at)
    if (fence := lines[last].strip()).startswith(("```", "~~~")):
        return range(next((each + 1 for each in reversed(range(last)) if lines[each].startswith(fence)), 1), last + 2)
    first = next((each + 1 for each in reversed(range(last)) if not lines[each].strip() or lines[each][0] == "#"), 0)
    return range(first + 1, last + 2)


def _block_with_id(lines: list[str], id_: str, *, children: bool) -> range | None:
    stated = re.compile(rf"(?:id::|:id:) +{re.escape(id_)}\s*$", re.IGNORECASE)
    at = next((at for at, line in enumerate(lines) if stated.search(line)), None)
    if at is None:
        return None
    block = block_around(lines, at, children=children)
    # An id among the properties at the top is the page's own.
    is_the_pages = depth_of(lines[block.start]) is None and block.start == 0 and not lines[0].startswith("#")
    return range(1, len(lines) + 1) if is_the_pages and children else range(block.start + 1, block.stop + 1)
