"""What notes and replies add to Markdown: wikilinks, maths, footnotes, highlights, comments, and names of blocks."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from notes_app.ui.richtext.marks import MARK_START
from notes_app.ui.richtext.maths import MATHS, as_unicode

_WIKILINK = re.compile(
    r"(?P<embeds>!?)\[\[(?P<target>[^\s\[\]|][^\[\]|\n]{0,300}?)(?:\\?\|(?P<shown>[^\[\]\n]{0,300}))?\]\]"
)
_OBSIDIANS = re.compile(
    r"==(?P<highlight>[^\s=](?:[^=\n]{0,1000}[^\s=])?)==(?!\w)|%%(?P<comment>[^%]{1,2000})%%|(?<= )\^[\w-]{1,60}$",
    re.MULTILINE,
)
_FOOTNOTE = re.compile(r"\[\^(?P<name>[^\s\[\]]{1,60})\]:?")
# The only way to break a line in a table's cell.
_LINE_BREAK = re.compile(r"<br ?/?>\n?", re.IGNORECASE)


def with_note_syntax(parser: MarkdownIt) -> MarkdownIt:
    # Each block is parsed alone, so a link's definition would be hidden and yet serve no link. It stays as text.
    parser.disable("reference")
    parser.inline.ruler.before("escape", "maths", _maths)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("link", "obsidians", _obsidians)
    parser.inline.ruler.before("link", "footnote", _footnote)
    parser.inline.ruler.before("link", "line_break", _line_break)
    return parser


def _footnote(state: StateInline, silent: bool) -> bool:
    """Its sign in the text, or the same sign where its own text begins, which takes the colon with it."""
    found = _FOOTNOTE.match(state.src, state.pos, state.posMax)
    if not found or MARK_START in found[0]:
        return False
    if not silent:
        state.push("footnote", "", 0).content = found["name"]
    starts_a_line = state.pos == 0 or state.src[state.pos - 1] == "\n"
    state.pos = found.end() if starts_a_line else found.end("name") + 1
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    found = _LINE_BREAK.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = found.end()
    return True


def _obsidians(state: StateInline, silent: bool) -> bool:
    """The name of a block, such as ^a1b2, is only for links, and is not shown."""
    found = _OBSIDIANS.match(state.src, state.pos, state.posMax)
    if not found or MARK_START in found[0]:
        return False
    if not silent and found.lastgroup:
        state.push(found.lastgroup, "", 0).content = found[found.lastgroup]
    state.pos = found.end()
    return True


def _maths(state: StateInline, silent: bool) -> bool:
    found = MATHS.match(state.src, state.pos, state.posMax)
    # Markdown's own \[escaped brackets\] look the same, but hold no formula.
    if not found or MARK_START in found[0] or (found["brackets"] and not re.search(r"[\\^_=]", found["brackets"])):
        return False
    if not silent:
        state.push("maths", "", 0).content = as_unicode(found[found.lastgroup or 0])
    state.pos = found.end()
    return True


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if not found or MARK_START in found[0]:
        return False
    if not silent:
        token = state.push("embed" if found["embeds"] else "wikilink", "", 0)
        # After an embed's bar comes its size.
        shown = "" if found["embeds"] else found["shown"]
        token.content = shown or found["target"].removeprefix("#").replace("#", " › ")
        token.meta["target"] = found["target"].strip()
    state.pos = found.end()
    return True
