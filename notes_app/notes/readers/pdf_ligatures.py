"""PDFium turns a right-to-left line round letter by letter, and so also the letters within one glyph, such as لا."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Any

# Hebrew and Arabic.
_RIGHT_TO_LEFT = re.compile("[\u0590-\u06ff\u0750-\u077f\u08a0-\u08ff]")
_PRESENTATION_FORMS = range(0xFB1D, 0xFEFD)


def with_ligatures_in_order(text: str, text_page: Any) -> str:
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
    """The page's characters. Right-to-left letters that share one box come together."""
    from pypdfium2 import raw

    characters = [chr(raw.FPDFText_GetUnicode(text_page, index)) for index in range(text_page.count_chars())]

    def place(index: int) -> object:
        return text_page.get_charbox(index) if _RIGHT_TO_LEFT.match(characters[index]) else index

    for _, indexes in groupby(range(len(characters)), place):
        yield "".join(characters[index] for index in indexes)


@cache
def _known_ligatures() -> set[str]:
    return {unicodedata.normalize("NFKC", chr(code)) for code in _PRESENTATION_FORMS}
