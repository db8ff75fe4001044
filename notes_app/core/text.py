"""Small operations on text that every layer needs."""

import re
import unicodedata

_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})


def fold(text: str) -> str:
    """Without case, accents or width."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def well_formed(text: str) -> str:
    """Text that SQLite, Tk and the API all accept: no lone surrogate and no NUL."""
    return text.encode("utf-8", "replace").decode("utf-8").replace("\0", "")


def estimate_tokens(text: str) -> int:
    """Errs high: three and a half bytes of English make a token, and other scripts fewer."""
    bytes_beyond_ascii = len(text.encode("utf-8", "replace")) - len(text)
    return int(len(text) / 3.5) + int(bytes_beyond_ascii / 2.5) + 1


def counted(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    plural = plural or f"{noun}s"
    return f"{number:,} {plural}"
