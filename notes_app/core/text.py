"""Small operations on text that every layer needs."""

import re
import unicodedata
from typing import Any

# What people leave out when they type a word.
_ACCENT = re.compile(
    "[\u0300-\u036f"  # accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"  # Hebrew's points
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06ed"  # Arabic's vowel marks, and its lengthening stroke
    "\u00ad\u200c\u200d\u2060\ufe00-\ufe0f]"  # soft hyphens, joiners and variation selectors
)
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"}
# What sets a terminal's colours or moves its cursor, as in "\x1b[31m". `tput sgr0` writes "\x1b(B" too.
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]{0,60}[ -/]?[@-~]|\(B)")
_HIGH_SURROGATES = range(0xD800, 0xDC00)


def fold(text: str) -> str:
    """Takes away case, accents, vowel marks and width, so that texts compare as people type them."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    folded = unicodedata.normalize("NFC", bare)
    # This loop is many times quicker than str.translate, which looks up every character.
    for letter, plain in _PLAIN_LETTERS.items():
        folded = folded.replace(letter, plain)
    return folded


def without_terminal_codes(text: str) -> str:
    return _TERMINAL_CODE.sub("", text) if "\x1b" in text else text


def letters(text: str) -> str:
    """Keeps only letters and digits, folded, for comparing texts whose signs and spaces may differ."""
    return "".join(filter(str.isalnum, fold(text)))


def indent_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def well_formed(text: str) -> str:
    """Text that SQLite, Tk and the API all accept: no lone surrogate and no NUL."""
    return text.encode("utf-8", "replace").decode("utf-8").replace("\0", "")


def estimate_tokens(text: str) -> int:
    """Errs high for Claude: 2.5 characters of English make a token, a digit is one, and an ideograph one and a half."""
    encoded = text.encode("utf-8", "replace")
    digits = len(encoded) - len(encoded.translate(None, b"0123456789"))
    bytes_beyond_ascii = len(encoded) - len(text)
    return int((len(text) - digits) / 2.5 + digits + bytes_beyond_ascii / 1.8) + 1


def counted(number: int, noun: str, plural: str = "") -> str:
    if number == 1:
        return f"1 {noun}"
    plural = plural or f"{noun}s"
    return f"{number:,} {plural}"


def dollars(cost: float) -> str:
    """A small cost gets a third decimal, and never shows as nothing."""
    if 0 < cost < 0.1:
        return f"${max(cost, 0.001):.3f}"
    return f"${cost:.2f}"


def mended(value: Any) -> Any:
    """Joins surrogate pairs throughout a JSON value, and turns lone surrogates into U+FFFD.

    JSON can carry a lone surrogate, and text that holds one can be neither sent nor printed.
    """
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if isinstance(value, list):
        return [mended(item) for item in value]
    if isinstance(value, dict):
        return {mended(name): mended(item) for name, item in value.items()}
    return value


class StreamMender:
    """Mends text that comes in pieces, which may part in the middle of a surrogate pair."""

    def __init__(self) -> None:
        self._held_back = ""

    def next_piece(self, piece: str) -> str:
        text = self._held_back + piece
        self._held_back = ""
        if text and ord(text[-1]) in _HIGH_SURROGATES:
            self._held_back = text[-1]
            text = text[:-1]
        return str(mended(text))
