"""Bytes to text, whatever the encoding, line end and Unicode form."""

import re
import unicodedata
from collections.abc import Sequence

from notes_app.notes.note import Unreadable

_BYTE_ORDER_MARK = "\ufeff"
_TERMINAL_CODE = b"\x1b["
_PLAIN_LINES = re.compile(rb"[\t\r\n -~]{8000,}\n")
# Normalising sorts the accents on a letter in quadratic time. No script stacks more than Unicode's own bound of 30.
_MAX_STACKED_ACCENTS = 30
# A pattern cannot ask for accents, so this finds all that may be: neither ASCII, letters nor digits.
_MANY_SIGNS = re.compile(rf"[^\x00-\x7f\w]{{{_MAX_STACKED_ACCENTS + 1},}}")


def decode(data: bytes) -> str:
    encoding = encoding_of(data)
    if encoding is None:
        raise Unreadable("a binary file, not text")
    return tidy(data.decode(encoding, "replace"))


def encoding_of(data: bytes, among: Sequence[str] | None = None) -> str | None:
    """The name of the codec that reads these bytes, or None if they are not text."""
    import chardet

    # chardet takes two kinds of note for binary files: one with a terminal's colour codes pasted in, and one that
    # opens with letters such as "BMW", "MZ" or "ID3".
    data = data.replace(_TERMINAL_CODE, b"  ")
    if data[:2].isalpha():
        data = b"  " + data
    # It judges a code page by the first 16 kB, so it is spared a long start of plain ASCII.
    if (plain := _PLAIN_LINES.match(data)) and plain.end() < len(data):
        data = b"  " + data[plain.end() :]
    detected = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        # It refuses a limit of 0.
        max_bytes=max(len(data), 1),
        include_encodings=among,
        no_match_encoding=among[0] if among else "cp1252",
    )
    return detected["encoding"]


def tidy(text: str) -> str:
    """One kind of line end, composed accents, and no NUL or byte order mark."""
    if "\r" in text:
        # The first is a Windows line end that was converted twice.
        for line_end in ("\r\r\n", "\r\n", "\r"):
            text = text.replace(line_end, "\n")
    text = text.replace("\0", "").lstrip(_BYTE_ORDER_MARK)
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _MANY_SIGNS.sub(_without_surplus_accents, text))


def _without_surplus_accents(signs: re.Match[str]) -> str:
    rest = signs[0][_MAX_STACKED_ACCENTS:]
    return signs[0][:_MAX_STACKED_ACCENTS] + "".join(sign for sign in rest if not unicodedata.combining(sign))
