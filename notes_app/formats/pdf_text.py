"""Repairs the text that PDFium extracts: gibberish from unmapped fonts, hyphenated words, and reversed ligatures."""

import ctypes
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

from pypdfium2 import raw

if TYPE_CHECKING:
    from spellchecker import SpellChecker

_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"
_MEANINGLESS = rf"[{_CONTROLS}\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]"
_MEANINGLESS_CHAR = re.compile(_MEANINGLESS)
# PDFium itself marks a hyphen at a line's end with \x02.
_CONTROL_CHAR = re.compile(rf"[{_CONTROLS}](?<!\x02)")
# Bullets, icons and the signs of a formula have no meaning either, but they stand alone or repeat one glyph.
_SHORTEST_WORD = 4
_LEAST_GLYPHS_IN_A_WORD = 3
_MEANINGLESS_WORD = re.compile(_MEANINGLESS * _SHORTEST_WORD)
_LEAST_GIBBERISH = 10
_NEARLY_ALL = 0.9
# Asking PDFium about each character would double the time of parsing a page.
_SAMPLED_CHARS = 16
_SMALL_LETTER_OR_DIGIT = re.compile("[a-z0-9]")
_LEAST_SHARE_OF_LETTERS = 0.7
# Japanese uses three scripts and Latin. The codes of Chinese glyphs, taken for characters, are spread over dozens.
_MOST_SCRIPTS = 5
# The share of a font's distinct glyphs that may be unmapped. A sound font may lack a few, such as its ligatures.
_MOST_GLYPHS_IN_DOUBT = 0.2

# How PDFium marks a hyphen at a line break.
HYPHEN_MARK = "\x02"
_OTHER_MARK = "\ufffe"
_LONGEST_WORD = 40
_WORD = re.compile(r"[^\W_]+")
_HYPHENATED_PAIR = re.compile(r"(?<![^\W_])(?=([^\W_]+-[^\W_]+))")
_WORD_AT_END = re.compile(r"(?<![^\W_])[^\W_]+$")
# A document counts as English if the dictionary has this share of its first words.
_ENGLISH_SHARE = 0.7
_CHARS_SAMPLED_FOR_LANGUAGE = 12_000
# The dictionary has these as words, but after a break they are nearly always the end of a longer one.
_ENDINGS = frozenset({"able", "ability", "age", "ally", "ate", "ion", "ions", "ism", "less", "ness", "ship", "ting"})
# The dictionary also has most pairs of letters, so a shorter half counts only if it is a particle, as in built-in.
_SHORTEST_HALF = 3
_PARTICLES = frozenset({"by", "in", "of", "on", "to", "up"})

# Hebrew and Arabic.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff\u0750-\u077f\u08a0-\u08ff]")
_PRESENTATION_FORMS = range(0xFB1D, 0xFEFD)


def has_gibberish(text_page: Any, text: str) -> bool:
    """Returns whether the page uses a font that does not say which letters its glyphs are.

    PDFium then returns the font's own codes, which come out as control characters or as shifted letters. Other fonts
    map their glyphs to private-use or replacement characters.
    """
    if not _may_have_gibberish(text_page, text):
        return False
    characters = _characters(text_page)
    words = "".join(character if is_doubtful else " " for character, is_doubtful in characters).split(" ")
    doubtful = "".join(words)
    if len(doubtful) < _LEAST_GIBBERISH or _looks_like_text(doubtful):
        return False
    varied = [word for word in words if len(word) >= _SHORTEST_WORD and len(set(word)) >= _LEAST_GLYPHS_IN_A_WORD]
    is_whole_page = len(doubtful) > _NEARLY_ALL * len("".join(text.split()))
    return is_whole_page or sum(map(len, varied)) >= _LEAST_GIBBERISH


def without_gibberish(text_page: Any) -> str:
    """Drops doubtful characters, and whole fonts with many: PDFium takes codes from 32 on for ASCII, without error."""
    characters = _characters(text_page)
    fonts = [_font_at(text_page, at) for at in range(len(characters))]
    glyphs: defaultdict[int | None, set[tuple[str, bool]]] = defaultdict(set)
    for font, character in zip(fonts, characters, strict=True):
        glyphs[font].add(character)
    garbled = {
        font
        for font, used in glyphs.items()
        if font and sum(is_doubtful for _, is_doubtful in used) > _MOST_GLYPHS_IN_DOUBT * len(used)
    }
    text = "".join(
        " " if is_doubtful or font in garbled else character
        for font, (character, is_doubtful) in zip(fonts, characters, strict=True)
    )
    lines = [" ".join(line.split()) for line in text.splitlines()]
    # PDFium gives a character beyond U+FFFF as two surrogates.
    return "\n".join(filter(None, lines)).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _font_at(text_page: Any, at: int) -> int | None:
    """Returns the address of a character's font, since two fonts may share a name. A line end has no font."""
    return ctypes.cast(raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(text_page, at)), ctypes.c_void_p).value


def _may_have_gibberish(text_page: Any, text: str) -> bool:
    if _MEANINGLESS_WORD.search(text):
        return True
    count = text_page.count_chars()
    # Among shifted letters, the spaces and the full stops are control characters.
    step = _SHORTEST_WORD if _CONTROL_CHAR.search(text) else count // _SAMPLED_CHARS + 1
    is_unmapped = raw.FPDFText_HasUnicodeMapError
    sampled = range(0, count - 1, step)
    unmapped = sum(is_unmapped(text_page, at) and is_unmapped(text_page, at + 1) for at in sampled)
    # A page that is mostly in such fonts can be judged by its text as a whole.
    return unmapped > 0 and not (2 * unmapped > len(sampled) and _looks_like_text("".join(text.split())))


def _characters(text_page: Any) -> list[tuple[str, bool]]:
    """Returns each character of the page, with whether it is unmapped or meaningless."""
    characters = []
    for at in range(text_page.count_chars()):
        character = chr(min(raw.FPDFText_GetUnicode(text_page, at), 0x10FFFF))
        is_unmapped = raw.FPDFText_HasUnicodeMapError(text_page, at)
        is_meaningless = _MEANINGLESS_CHAR.match(character) and not raw.FPDFText_IsHyphen(text_page, at)
        characters.append((character, bool(is_unmapped or is_meaningless)))
    return characters


def _looks_like_text(codes: str) -> bool:
    """A font's own codes may happen to be right, as in the bitmap fonts of TeX, whose ligatures alone are not."""
    if 2 * len(_SMALL_LETTER_OR_DIGIT.findall(codes)) >= len(codes):
        return True
    letters = [code for code in codes if unicodedata.category(code)[0] in "LMN"]
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in set(letters) if letter.isalpha()}
    is_mostly_letters = len(letters) >= _LEAST_SHARE_OF_LETTERS * len(codes)
    return is_mostly_letters and len(scripts) <= _MOST_SCRIPTS and not _MEANINGLESS_CHAR.search(codes)


def with_words_rejoined(pages: list[str]) -> list[str]:
    """Removes a hyphen that a line break put into a word (bear-ing), and keeps one that belongs (load-bearing)."""
    pages = [page.replace(_OTHER_MARK, HYPHEN_MARK) for page in pages]
    spelling = _Spelling("\n".join(pages))
    return [_rejoined(page, spelling).strip() for page in pages]


def _rejoined(page: str, spelling: "_Spelling") -> str:
    pieces = page.split(HYPHEN_MARK)
    joined = [pieces[0]]
    for before, after in pairwise(pieces):
        left = _WORD_AT_END.search(before[-_LONGEST_WORD:])
        right = _WORD.match(after[:_LONGEST_WORD])
        if left and right and spelling.has_hyphen(left[0], right[0]):
            joined.append("-")
        joined.append(after)
    return "".join(joined)


class _Spelling:
    """How one document writes its words. Nothing is worked out until a broken word asks for it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def has_hyphen(self, left: str, right: str) -> bool:
        whole = (left + right).lower()
        if f"{left}-{right}".lower() in self._hyphenated_pairs:
            return True
        if whole in self._words:
            return False
        # No typesetter breaks a word next to a digit, before a capital, after an acronym or after one letter.
        if left[-1].isdigit() or right[0].isdigit() or (len(left) == 1 and left.isascii()):
            return True
        if (left[-1].islower() and right[0].isupper()) or (left.isupper() and right.islower()):
            return True
        if not self._is_english or whole in _english_words() or right.lower() in _ENDINGS:
            return False
        return _can_stand_alone(left.lower()) and _can_stand_alone(right.lower())

    @cached_property
    def _hyphenated_pairs(self) -> set[str]:
        return set(_HYPHENATED_PAIR.findall(self._text.lower()))

    @cached_property
    def _words(self) -> set[str]:
        return set(_WORD.findall(self._text.lower()))

    @cached_property
    def _is_english(self) -> bool:
        opening = self._text[:_CHARS_SAMPLED_FOR_LANGUAGE].replace(HYPHEN_MARK, "").lower()
        words = [word for word in _WORD.findall(opening) if word.isalpha()]
        return sum(word in _english_words() for word in words) >= _ENGLISH_SHARE * len(words)


def _can_stand_alone(half: str) -> bool:
    return half in _PARTICLES or (len(half) >= _SHORTEST_HALF and half in _english_words())


@cache
def _english_words() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker(language="en")


def with_ligatures_in_order(text: str, text_page: Any) -> str:
    """PDFium reverses a right-to-left line letter by letter, and so also the letters within one glyph, such as لا."""
    if not _RIGHT_TO_LEFT.search(text):
        return text
    glyphs = list(_glyphs(text_page))
    ligatures = [glyph for glyph in glyphs if len(glyph) > 1]
    # A font that names its ligatures by their own code points has them come out right.
    in_order = sum(ligature in _known_ligatures() for ligature in ligatures)
    backwards = sum(ligature[::-1] in _known_ligatures() for ligature in ligatures)
    if not ligatures or in_order > backwards:
        return text
    return "".join(glyph[::-1] for glyph in glyphs)


def _glyphs(text_page: Any) -> Iterator[str]:
    """Yields the page's characters. Right-to-left letters that share one box come as one string."""
    characters = [chr(raw.FPDFText_GetUnicode(text_page, index)) for index in range(text_page.count_chars())]

    def place(index: int) -> object:
        return text_page.get_charbox(index) if _RIGHT_TO_LEFT.match(characters[index]) else index

    for _, indexes in groupby(range(len(characters)), place):
        yield "".join(characters[index] for index in indexes)


@cache
def _known_ligatures() -> set[str]:
    return {unicodedata.normalize("NFKC", chr(code)) for code in _PRESENTATION_FORMS}
