"""Numbered marks that pass through Markdown as text, and so keep the place of a citation."""

import re

# Private-use characters, which Markdown gives no meaning.
MARK_START = "\ue010"
MARK_END = "\ue011"
MARK = re.compile(rf" ?{MARK_START}(?P<number>\d+){MARK_END}")


def mark(number: int) -> str:
    return f" {MARK_START}{number}{MARK_END}"
