"""Comments, headers and footers, which read alike in every format that has them."""

import re
from collections.abc import Iterable

_PAGE_NUMBER = re.compile(r"[-–— ]{0,3}(?:page ?)?\d{0,3}(?: ?(?:of|/) ?\d{0,3})?[-–— ]{0,3}", re.IGNORECASE)


def comment_text(text: str, author: str = "", context: str = "") -> str:
    """Nothing for an empty comment. `context` is the text that it is about."""
    if not text.strip():
        return ""
    by = f" by {author}" if author else ""
    on = f" on “{context}”" if context else ""
    return f"Comment{by}{on}: {text.strip()}"


def header_lines(headers: Iterable[str]) -> list[str]:
    """Each line once, however many sections repeat it, and none that is only a page number."""
    lines = (line.strip() for header in headers for line in header.split("\n"))
    return [line for line in dict.fromkeys(lines) if not _PAGE_NUMBER.fullmatch(line)]
