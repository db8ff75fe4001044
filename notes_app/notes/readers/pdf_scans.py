"""Tells which pages of a PDF show text that they do not hold as text."""

from typing import Any

# A scan may carry a page number, a stamp or the scanner's name. A page with more letters than this is not one.
_MOST_LETTERS_IN_A_STAMP = 200
# Of the page, for pictures that stand beside such a stamp. A logo is smaller.
_LEAST_SHARE_OF_PICTURES = 0.15
# Some programs print each letter as a shape. Rules and frames are fewer.
_LEAST_SHAPES = 50
_DEEPEST_FORMS = 4


def looks_scanned(page: Any, text: str) -> bool:
    from pypdfium2 import raw

    letters = sum(map(str.isalnum, text))
    if letters > _MOST_LETTERS_IN_A_STAMP:
        return False
    width, height = page.get_size()
    covered = 0.0
    shapes = 0
    for drawn in page.get_objects(max_depth=_DEEPEST_FORMS):
        if drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            covered += _area(drawn)
        elif drawn.type == raw.FPDF_PAGEOBJ_PATH:
            shapes += 1
        if shapes >= _LEAST_SHAPES or covered > _LEAST_SHARE_OF_PICTURES * width * height:
            return True
    return not letters and bool(covered or shapes)


def _area(drawn: Any) -> float:
    """On the page. A form scales what is in it."""
    area = 1.0
    while drawn is not None:
        matrix = drawn.get_matrix()
        area *= abs(matrix.a * matrix.d - matrix.b * matrix.c)
        drawn = drawn.container
    return area
