"""Numbered marks that pass through Markdown as text, and so keep the place of a citation."""

import re
from urllib.parse import quote

# Private-use characters, which Markdown gives no meaning.
MARK_START = "\ue010"
MARK_END = "\ue011"
MARK = re.compile(rf" ?{MARK_START}(?P<number>[0-9]{{1,6}}){MARK_END}")
# Markdown also makes the character of an entity, and of its bytes in an address.
_WRITTEN_START = re.compile(rf"{MARK_START}|&#0*{ord(MARK_START)};|&#x0*{ord(MARK_START):x};|{quote(MARK_START)}", re.I)


def mark(number: int) -> str:
    return f" {MARK_START}{number}{MARK_END}"


def without_marks(text: str) -> str:
    """For what the model wrote, which must not be able to make a mark of its own."""
    return _WRITTEN_START.sub("\ufffd", text)
