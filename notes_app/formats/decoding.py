"""Turns bytes into text, whatever the encoding, line ends and Unicode form. chardet detects the encoding."""

import re
import unicodedata
from collections.abc import Sequence

from notes_app.core.text import well_formed
from notes_app.formats.note import Unreadable

# Terminals write "ESC ( B" too, but only ISO-2022 has this escape sequence.
_ISO_2022_SHIFT = b"\x1b$"
_PLAIN_LINES = re.compile(rb"[\t\r\n -~]{8000,}\n")
# A Latin letter in a word of ASCII, or a sign or an emoji next to ASCII. A code page hardly ever spells one by chance,
# though GBK often spells a letter that stands alone or among other bytes.
_SURELY_UTF8 = re.compile(
    r"(?<=[A-Za-z0-9])[\xa0-\u017f]+(?![^\0-\x7f])|(?<![^\0-\x7f])[\xa0-\u017f]+(?=[A-Za-z0-9])"
    r"|[\u2010-\u20ac\U0001f300-\U0001faff](?:(?=[ -~])|(?<=[ -~].))"
)
_LATIN_LETTER = re.compile("[\xa3-\xb0\xc0-\u017f]")
# A code page does spell other UTF-8 characters by chance, so this many are needed for each byte that is not UTF-8.
_CHARACTERS_FOR_A_STRAY_BYTE = 3
# Normalising sorts the accents on a letter in quadratic time. No script stacks more than Unicode's own bound of 30.
_MAX_STACKED_ACCENTS = 30
# `re` has no class for accents, so this matches whatever may be one: anything but ASCII, letters and digits.
# Its first sign stands apart, since only then does `re` skip quickly to where a match may start.
_MANY_SIGNS = re.compile(rf"[^\x00-\x7f](?<!\w)[^\x00-\x7f\w]{{{_MAX_STACKED_ACCENTS},}}")


def decode(data: bytes) -> str:
    encoding = encoding_of(data)
    if encoding is None:
        raise Unreadable("a binary file, not text")
    return tidy(data.decode(encoding, "replace"))


def encoding_of(data: bytes, among: Sequence[str] | None = None) -> str | None:
    """Returns the name of the codec for these bytes, or None if they are not text. `among` limits the candidates."""
    import chardet

    data = _without_stray_bytes(data)
    # chardet takes two kinds of note for binary files: one with a terminal's colour codes pasted in, and one that
    # opens with letters such as "BMW", "MZ" or "ID3".
    if _ISO_2022_SHIFT not in data:
        data = data.replace(b"\x1b", b" ")
    if data[:2].isalpha():
        data = b"  " + data
    # chardet judges a code page by the first 16 kB, so a long start of plain ASCII is skipped.
    if (plain := _PLAIN_LINES.match(data)) and plain.end() < len(data):
        data = b"  " + data[plain.end() :]
    detected = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        # By default chardet stops after 200 kB. It refuses a limit of 0.
        max_bytes=max(len(data), 1),
        include_encodings=among,
        no_match_encoding=among[0] if among else "cp1252",
    )
    return detected["encoding"]


def _without_stray_bytes(data: bytes) -> bytes:
    """Drops the stray bytes from slightly damaged UTF-8, since chardet rules UTF-8 out for a single one."""
    text = data.decode("utf-8", "ignore")
    sound = text.encode()
    strays = len(data) - len(sound)
    if not strays or "\0" in text:
        return data
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if beyond_ascii >= _CHARACTERS_FOR_A_STRAY_BYTE * strays or (strays == 1 and _LATIN_LETTER.search(text)):
        return sound
    # Damage to one byte of a Latin letter makes strays of both.
    sure = "".join(_SURELY_UTF8.findall(data.decode("utf-8", "replace")))
    return sound if 2 * len(sure) >= strays else data


def holds_utf8(data: bytes) -> bool:
    """Returns whether some of the bytes are surely UTF-8, whatever the rest are."""
    return _SURELY_UTF8.search(data.decode("utf-8", "replace")) is not None


def tidy(text: str) -> str:
    """Makes every line end a line feed, composes accents, and removes NULs and the byte order mark."""
    if "\r" in text:
        # CR CR LF is a Windows line end that was converted twice.
        for line_end in ("\r\r\n", "\r\n", "\r"):
            text = text.replace(line_end, "\n")
    text = text.replace("\0", "").lstrip("\ufeff")
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _MANY_SIGNS.sub(_without_surplus_accents, text))


def clean(text: str) -> str:
    """As `tidy`, for text that a user or a model wrote, which may hold half of a surrogate pair."""
    return tidy(well_formed(text))


def _without_surplus_accents(signs: re.Match[str]) -> str:
    rest = signs[0][_MAX_STACKED_ACCENTS:]
    return signs[0][:_MAX_STACKED_ACCENTS] + "".join(sign for sign in rest if not unicodedata.combining(sign))
