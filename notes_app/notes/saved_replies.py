"""Tells a reply that was saved as a note from what the user wrote, so that it is not taken for evidence."""

import re
from urllib.parse import unquote

_AUTHOR = "Notes Assistant"

# The first release wrote no author. What it saved has a title, and ends with its sources or with this remark.
_CUT_SHORT = "\n\n(This reply was cut short.)"
_BEFORE_SOURCES = "\n\nSources:\n\n"
_SOURCE = re.compile(r"- \[(?P<shown>[^\[\]]+)\]\((?P<target>[^()\s]+)\), (?:line \d+|lines \d+–\d+|page \d+)")


def marked_as_reply(markdown: str) -> str:
    """The mark is in the file, so that it outlasts a move, an edit and the index."""
    return f"---\nauthor: {_AUTHOR}\n---\n{markdown}"


def is_saved_reply(text: str, stated_author: str) -> bool:
    return stated_author == _AUTHOR or _was_saved_by_first_release(text)


def _was_saved_by_first_release(text: str) -> bool:
    if not text.startswith("# "):
        return False
    text = text.rstrip("\n")
    if text.endswith(_CUT_SHORT):
        return True
    _, has_sources, sources = text.rpartition(_BEFORE_SOURCES)
    return bool(has_sources) and all(map(_is_source, sources.split("\n")))


def _is_source(line: str) -> bool:
    """The link's text is its own target, without the brackets that would end it."""
    found = _SOURCE.fullmatch(line)
    return found is not None and found["shown"] == unquote(found["target"]).replace("[", "").replace("]", "")
