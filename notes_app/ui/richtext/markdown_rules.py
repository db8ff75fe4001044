"""What notes and replies add to Markdown: wikilinks, maths, highlights, comments and the names of blocks."""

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


def with_note_syntax(parser: MarkdownIt) -> MarkdownIt:
    parser.inline.ruler.before("escape", "maths", _maths)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("link", "obsidians", _obsidians)
    return parser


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
