"""Tags and link targets, which several formats write in the same way."""

import re
from urllib.parse import unquote

# As in Obsidian, a tag is anything but spaces and punctuation, so emoji and vowel marks too. It may be #nested/word.
_TAG = re.compile(
    r"""
    \# (?<![^\s(,]\#)                               # at the start, or after a space, bracket or comma
    (?: \[\[ (?P<phrase>[^\[\]\n]{1,80}) \]\]       # Logseq's #[[two words]]
      | (?P<word>[^\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f\u3000-\u3003\u3008-\u3011，：；！？（）«»।،؟]{1,80}) )
    """,
    re.VERBOSE,
)
# The start of an address elsewhere: https:, mailto: or //host.
_OUTSIDE_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|//")


def inline_tags(text: str) -> list[str]:
    """A number such as #12 is not a tag."""
    names = [found["phrase"] or found["word"] for found in _TAG.finditer(text)]
    return [name for name in names if not name.isdigit()]


def local_link(target: str) -> str:
    """A link's target in the form of `Note.links`, or nothing if it leads out of the notes."""
    if not target or _OUTSIDE_ADDRESS.match(target):
        return ""
    if target.startswith("/"):
        return unquote(target[1:])
    return unquote("./" + target)
