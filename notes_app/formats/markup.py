"""Markup that several text formats share: tags, link targets, embedded data, and the blocks of an outline."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from notes_app.core.text import indent_of, without_terminal_codes

INLINE_CODE = re.compile(r"`[^`\n]{1,500}`")
# As in Obsidian, a tag is anything but spaces and punctuation, so emoji and vowel marks too. It may be #nested/word.
_IN_A_TAG = r"[^\s\x00-,.:-@\[-^`{-\x7f\u2000-\u200c\u200e-\u206f\u3000-\u3003\u3008-\u3011，：；！？（）«»।،؟]"
_YEAR = r"(?:19|20)\d\d"
# Bear's #two words#, without the opening #. The closing # ends a word, and that word is not C# or F#.
CLOSED_TAG = (
    rf"(?P<closed>{_IN_A_TAG}(?=[^\#\n]{{2,80}}\#)(?:{_IN_A_TAG}|[ '’&.]){{2,80}}+)"
    rf"(?<![ .])(?<![ /][A-GJQa-gjq])\#(?!{_IN_A_TAG}|\#)"
)
_TAG = re.compile(
    rf"""
    \# (?<![^\s(,]\#)                               # at the start, or after a space, bracket or comma
    (?: \[\[ (?P<phrase>[^\[\]\n]{{1,80}}) \]\]     # Logseq's #[[two words]]
      | (?=(?P<word>{_IN_A_TAG}{{1,80}})) (?:{CLOSED_TAG} (?P<number>[ ]\d)? )? )
    """,
    re.VERBOSE,
)
# In "item #5 and flat# 3" and "#door code is 4711#" the signs belong to the numbers.
_NOT_CLOSED = re.compile(rf"(?!{_YEAR} )\d+\W.*|.+ .+ (?!{_YEAR}$)\d{{3,}}")
# Any other closed tag may as well be an ordinary tag and a sentence, as in "#todo ask for the PO#".
_SURELY_CLOSED = re.compile(rf"[^ .]+ (?:{_YEAR}|(?!\d+$)[^ ]+)")
# The start of an address elsewhere: https:, mailto: or //host.
_OUTSIDE_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|//")

PLACEHOLDER = "[embedded data]"
# Six or more lines that are nothing but base64, and a shorter one after them. Blank lines may stand between.
_WRAPPED_BASE64 = re.compile(
    r"^(?:[ \t]{0,8}[A-Za-z0-9+/]{60,}\n\n?){6,}(?:[ \t]{0,8}[A-Za-z0-9+/]+={0,2}$)?", re.MULTILINE
)
_EXCALIDRAW_MARK = re.compile(r"\A---\n(?:.*\n){0,50}?excalidraw-plugin:")
_DRAWING = re.compile(r"^#{1,2} Drawing\n```(?:compressed-)?json\n.*?(?:^```$|\Z)", re.MULTILINE | re.DOTALL)
_EXCALIDRAW_FRAME = re.compile(
    r"^(?:%%|#{1,2} (?:Excalidraw Data|Text Elements|Element Links|Embedded [Ff]iles)|==⚠.*EXCALIDRAW VIEW.*)$"
    r"| \^[\w-]{8}$"  # the id of a text
    r"|^(?:[0-9a-f]{40}|[\w-]{8}): (?=\[\[|https?:|\$\$)",  # the id of a link or of an embedded file
    re.MULTILINE,
)

# Logseq writes its outline with stars in Org files. A "State" line in a task's log only looks like an item.
_BULLET = re.compile(r'(?P<indent>[ \t]*)(?:[-*+]|\d{1,9}[.)]|(?P<stars>\*+))(?: +(?! |State ")|$)')
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
BLOCK_ID = re.compile(rf"\bid:: ({_UUID})")
BLOCK_REFERENCE = re.compile(rf"\(\(({_UUID})\)\)")
_TEMPLATE = re.compile(r"[ \t]*(?:- )?template:: +(?P<name>.*\S)\s*")
_TEMPLATE_PROPERTY = re.compile(r"[ \t]*(?:template|template-including-parent|id|collapsed):: ")


def inline_tags(text: str) -> list[str]:
    """A number such as #12 is not a tag."""
    names = (name for found in _TAG.finditer(without_terminal_codes(text)) for name in _names(found))
    return [" ".join(name.split()) for name in names if not name.strip().isdigit()]


def _names(found: re.Match[str]) -> list[str]:
    """Returns the tags that a match stands for. Where a closed tag is in doubt, its first word is a tag too."""
    word, closed = found["word"], found["closed"]
    if not closed or closed == word or _NOT_CLOSED.fullmatch(closed):
        return [found["phrase"] or word]
    return [closed] if _SURELY_CLOSED.fullmatch(closed) and not found["number"] else [word, closed]


def as_written(tag: str) -> str:
    """Closes a tag that has spaces with a second #, so that people see where it ends."""
    return f"#{tag}#" if " " in tag else f"#{tag}"


def local_link(target: str) -> str:
    """Returns a link's target in the form of `Note.links`, or "" if it leads out of the notes."""
    if not target or _OUTSIDE_ADDRESS.match(target):
        return ""
    if target.startswith("/"):
        return unquote(target[1:])
    return unquote("./" + target)


def without_wrapped_base64(text: str) -> str:
    """Puts a placeholder where base64 is wrapped over many lines. The other lines keep their numbers."""
    return _WRAPPED_BASE64.sub(_as_placeholder, text)


def _as_placeholder(found: re.Match[str]) -> str:
    data = found[0]
    # A list of checksums, or a gene, has letters of one case only, and may well be searched for.
    if data.islower() or data.isupper() or data.upper() == data.lower():
        return data
    return PLACEHOLDER + "\n" * data.count("\n")


def without_drawing_data(markdown: str) -> str:
    """Leaves only the words of an Excalidraw drawing, which the plug-in lists above its data, on the same lines."""
    if not _EXCALIDRAW_MARK.match(markdown):
        return markdown
    return _EXCALIDRAW_FRAME.sub("", _DRAWING.sub(lambda found: "\n" * found[0].count("\n"), markdown))


def depth_of(line: str) -> int | None:
    """Returns how far a list item is indented, or None for any other line."""
    bullet = _BULLET.match(line)
    return None if bullet is None else len(bullet["indent"].expandtabs(4)) + len(bullet["stars"] or "*") - 1


def block_around(lines: Sequence[str], at: int, *, children: bool = True) -> range:
    """Returns the lines, from 0, of the list item (Logseq's "block") or else the paragraph that holds line `at`."""
    first = at
    while first and depth_of(lines[first]) is None and lines[first - 1].strip():
        # A heading is a block of its own, with the properties under it.
        if lines[first].startswith("#") or (lines[first - 1].startswith("#") and "::" not in lines[first]):
            break
        first -= 1
    depth = depth_of(lines[first])
    end = at + 1
    for following in range(at + 1, len(lines)):
        line = lines[following]
        if not line.strip():
            if depth is None:
                break
            continue
        inner = depth_of(line)
        if inner is not None and (depth is None or not children or inner <= depth):
            break
        if inner is None and not line[0].isspace() and (following > end or line[0] == "#"):
            break
        end = following + 1
    return range(first, end)


def template_blocks(lines: Sequence[str]) -> Iterator[tuple[str, range]]:
    """Yields the name and lines of each Logseq template. Templates are blocks in a page, and not files."""
    for at, line in enumerate(lines):
        if (found := _TEMPLATE.fullmatch(line)) and (at or depth_of(line) is not None):
            block = block_around(lines, at)
            if depth_of(lines[block.start]) is not None:
                yield found["name"], block


def template_block(text: str, name: str) -> str:
    """Returns the lines that Logseq inserts for the template of this name, or "" if the text has none."""
    lines = text.split("\n")
    block = next((block for each, block in template_blocks(lines) if each == name), None)
    if block is None:
        return ""
    own = block_around(lines, block.start, children=False)
    without_parent = any(lines[at].strip() == "template-including-parent:: false" for at in own)
    kept = [lines[at] for at in block[len(own) if without_parent else 0 :] if not _TEMPLATE_PROPERTY.match(lines[at])]
    indent = indent_of(kept[0]) if kept else ""
    return "".join(f"{line.removeprefix(indent)}\n" for line in kept)


def fenced(code: str) -> str:
    """Makes a block of code in Markdown, whose fence is longer than any within."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return "\n".join([fence, code.rstrip().lstrip("\n"), fence])
