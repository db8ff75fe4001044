"""Changes the words of a text file, while every byte outside the change stays as it was."""

import codecs
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from notes_app.core.errors import NotesError
from notes_app.formats.decoding import encoding_of, holds_utf8, tidy
from notes_app.notes.writing.merge import differences

# Python's plain utf-16 would write this machine's byte order, whatever the file's is. UTF-32's marks start alike.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
_LINE = re.compile(rf"[^\r\n]*(?:{_LINE_END.pattern})|[^\r\n]+")
_WORD = re.compile(rf"{_LINE_END.pattern}|[ \t]|[^ \t\r\n]+")
# A byte that the encoding has no letter for is carried along as a lone surrogate.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
# Hangul's vowels and final consonants, which join the letter before them.
_HANGUL_PARTS = range(0x1160, 0x1200)
# With fewer bytes beyond ASCII, a file fits many code pages, and may as well be damaged UTF-8.
_BYTES_THAT_SHOW_A_CODE_PAGE = 5


@dataclass(frozen=True)
class TextFile:
    byte_order_mark: bytes
    encoding: str
    # The decoded text, with the file's own line ends and Unicode form.
    as_written: str

    # One save reads the same few versions many times over.
    @classmethod
    @lru_cache(maxsize=6)
    def of(cls, data: bytes, like: bytes | None = None) -> "TextFile":
        """`like` is another version of the file. An old code page is a guess, which a small edit could tip."""
        mark = next((mark for mark in _BYTE_ORDER_MARKS if data.startswith(mark)), b"")
        encoding = _BYTE_ORDER_MARKS.get(mark) or _encoding_of(data)
        if like and not mark and not encoding.startswith("utf-") and not _encoding_of(like).startswith("utf-"):
            encoding = _encoding_of(like)
        body = data.removeprefix(mark)
        try:
            as_written = body.decode(encoding, "surrogateescape")
            if as_written.encode(encoding, "surrogateescape") == body:
                return cls(mark, encoding, as_written)
        except UnicodeError:
            pass
        raise NotesError(f"It is not plain {encoding} throughout, so writing it would alter other parts")

    @cached_property
    def text(self) -> str:
        """The text as the rest of the app sees it, after `tidy`."""
        return _as_read(self.as_written)

    def with_text(self, text: str) -> bytes:
        written = self._keeping(self.as_written, text, (_LINE.findall, _WORD.findall, _letters))
        if _as_read(written) != tidy(text):
            raise NotesError("Its mixed line ends would run together at that place")
        # A letter that the file has already is written as it is there, which is right whatever the encoding.
        if self._is_encoding_in_doubt and not (new := max(set(written) - set(self.as_written), default="")).isascii():
            raise NotesError(f"Its encoding is in doubt, so “{new}” cannot be written. Save it as UTF-8 first")
        try:
            return self.byte_order_mark + written.encode(self.encoding, "surrogateescape")
        except UnicodeEncodeError as error:
            letter = written[error.start]
            raise NotesError(f"Its encoding, {self.encoding}, has no “{letter}”. Save it as UTF-8 first") from None

    def _keeping(self, written: str, wanted: str, splitters: Sequence[Callable[[str], list[str]]]) -> str:
        """Returns `wanted`, reusing the file's own spelling of unchanged lines, then of words, then of letters."""
        if not written or not wanted or not splitters:
            return self._in_its_own_style(wanted)
        split, *finer = splitters
        old = split(written)
        new = split(wanted)
        parts = []
        kept_from = 0
        for start, end, new_start, new_end in differences(list(map(_as_read, old)), list(map(_as_read, new))):
            parts += old[kept_from:start]
            parts.append(self._keeping("".join(old[start:end]), "".join(new[new_start:new_end]), finer))
            kept_from = end
        return "".join(parts + old[kept_from:])

    def _in_its_own_style(self, text: str) -> str:
        if self._is_decomposed:
            text = unicodedata.normalize("NFD", text)
        return text.replace("\n", self._line_end)

    @property
    def _is_encoding_in_doubt(self) -> bool:
        """Returns whether too few bytes show the code page, or Western text has UTF-8 mixed in."""
        if self.encoding.startswith(("utf-", "iso2022")):
            return False
        data = self.as_written.encode(self.encoding, "surrogateescape")
        beyond_ascii = len(data) - len(data.decode("ascii", "ignore"))
        is_western = self.encoding in ("cp1252", "iso8859-1", "iso8859-15")
        return beyond_ascii < _BYTES_THAT_SHOW_A_CODE_PAGE or (is_western and holds_utf8(data))

    @cached_property
    def _line_end(self) -> str:
        ends = Counter(_LINE_END.findall(self.as_written))
        return max(ends, key=ends.__getitem__, default="\n")

    @cached_property
    def _is_decomposed(self) -> bool:
        is_composed = unicodedata.is_normalized("NFC", self.as_written)
        return (
            self.encoding.startswith("utf-") and not is_composed and unicodedata.is_normalized("NFD", self.as_written)
        )


def _encoding_of(data: bytes) -> str:
    encoding = encoding_of(data)
    if encoding is None:
        raise NotesError("It is a binary file, not text")
    name = codecs.lookup(encoding).name
    # Plain ASCII is UTF-8 too, which can take whatever is added.
    return "utf-8" if data.isascii() and data.decode(name, "replace") == data.decode() else name


def _as_read(written: str) -> str:
    return tidy(_STRAY_BYTE.sub("\ufffd", written))


def _letters(text: str) -> list[str]:
    """Splits text into letters, each with its accents. A line end counts as one letter."""
    letters: list[list[str]] = []
    for sign in re.findall(rf"{_LINE_END.pattern}|.", text):
        if letters and (unicodedata.category(sign[0]).startswith("M") or ord(sign[0]) in _HANGUL_PARTS):
            letters[-1].append(sign)
        else:
            letters.append([sign])
    return ["".join(letter) for letter in letters]
