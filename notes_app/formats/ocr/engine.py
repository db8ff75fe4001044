"""OCR of one page: finds the lines, which way up they are, what they say, and their order. It runs in a child."""

import math
import re
from dataclasses import replace
from functools import cache
from statistics import fmean

from PIL import Image

from notes_app.core.errors import NotesError
from notes_app.formats.child import PageRequest
from notes_app.formats.ocr.detection import Detector, LineBox
from notes_app.formats.ocr.layout import in_reading_order
from notes_app.formats.ocr.model_files import model_folder
from notes_app.formats.ocr.recognition import LineReader, TextLine, is_much_left_out, legible, may_be_a_word
from notes_app.formats.pdf_page import drawn_page
from notes_app.formats.pdf_text import HYPHEN_MARK, with_words_rejoined
from notes_app.formats.pixels import ENOUGH_PIXELS_ACROSS, decoded, opened
from notes_app.formats.slow_text import PageText
from notes_app.formats.table import is_pdf

_MOST_TRIED_AT_A_GLANCE = 10
# So many of the longest lines are read both ways up.
_SAMPLED_LINES = 4
# Of each such line, a stretch is read that is so many times as long as it is high.
_SAMPLED_LENGTH = 10
# Most pages are upright, so the other way must read better by this much.
_BETTER_UPSIDE_DOWN = 0.02
# A script that the model does not know reads badly either way up, and says nothing about the page.
_LEAST_UPSIDE_DOWN = 0.8
# A box that is this oblong across the page's text is a line of its own direction, such as a note in the margin.
_CROSSWISE = 2.5
_MOST_PIXELS_OF_A_PDF_PAGE = 40_000_000
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\n(?=[^\W\d_])")
# Indexes hold these words, so they must not change. `why_closed` knows them by their start.
ILLEGIBLE = "a picture or scan with text that is unclear, or in a script that the app does not read"


def ocr_page(request: PageRequest) -> PageText:
    engine = load_models()
    pixels = _pixels(request)
    # Version 1 misread only pages with large print.
    if request.earlier_text and not engine.has_large_print(pixels):
        return PageText(request.earlier_text)
    page = engine.read(pixels)
    [text] = with_words_rejoined([_BROKEN_WORD.sub(HYPHEN_MARK, page.text)])
    return PageText(text, page.problem)


@cache
def load_models() -> "OcrEngine":
    folder = model_folder()
    try:
        return OcrEngine()
    except Exception as error:
        problem = f"Pictures cannot be read, since the models in {folder} did not load. Install the app again."
        raise NotesError(problem) from error


class OcrEngine:
    def __init__(self) -> None:
        self._detector = Detector()
        self._reader = LineReader()

    def read(self, picture: Image.Image) -> PageText:
        found = self._lines_in(picture) if self._may_have_text(picture) else []
        kept = legible(found)
        return PageText(in_reading_order(kept), ILLEGIBLE if is_much_left_out(found, kept) else "")

    def has_large_print(self, picture: Image.Image) -> bool:
        return self._detector.has_large_print(picture)

    def _may_have_text(self, picture: Image.Image) -> bool:
        """Roofs and petals look like words from afar, so the few that a glance finds are tried."""
        boxes = self._detector.glance(picture)
        if boxes is None or len(boxes) > _MOST_TRIED_AT_A_GLANCE:
            return True
        lines = (self._reader.read(picture, way) for box in boxes for way in (box, box.turned(2)))
        return any(map(may_be_a_word, lines))

    def _lines_in(self, picture: Image.Image) -> list[TextLine]:
        """Returns the lines with their boxes as they lie once the page is upright."""
        boxes = sorted(self._detector.find_lines(picture), key=lambda box: -box.length)
        if not boxes:
            return []
        angle = _slant(boxes)
        if self._is_upside_down(picture, boxes[:_SAMPLED_LINES], angle):
            angle += math.pi
        lines = [self._read(picture, box.facing(angle)) for box in boxes]
        return [replace(line, box=line.box.facing(angle).seen_from(angle)) for line in lines]

    def _is_upside_down(self, picture: Image.Image, boxes: list[LineBox], angle: float) -> bool:
        facing = [box.facing(angle) for box in boxes]
        samples = [replace(box, length=min(box.length, _SAMPLED_LENGTH * box.height)) for box in facing]
        # A piece of a headline is among the longest boxes, but has few letters, and so little say.
        weights = [box.length / box.height for box in samples]
        as_it_is = fmean([self._reader.read(picture, box).confidence for box in samples], weights)
        turned = fmean([self._reader.read(picture, box.turned(2)).confidence for box in samples], weights)
        return turned > max(as_it_is + _BETTER_UPSIDE_DOWN, _LEAST_UPSIDE_DOWN)

    def _read(self, picture: Image.Image, box: LineBox) -> TextLine:
        ways = [box.turned(1), box.turned(-1)] if box.height > _CROSSWISE * box.length else [box]
        return max((self._reader.read(picture, way) for way in ways), key=lambda line: line.confidence)


def _slant(boxes: list[LineBox]) -> float:
    """The angle of most of the text: near to level, or near to straight down.

    Chinese and Japanese that is set in columns lies as a page does that is turned to the right, and is read like one.
    """
    weights = [box.length - box.height if box.length > 1.5 * box.height else 0 for box in boxes]
    if not any(weights):
        return 0
    # From -45 to 135 degrees, so that neither of the two usual angles lies at the seam.
    angles = [(box.angle + math.pi / 4) % math.pi - math.pi / 4 for box in boxes]
    remaining = sum(weights) / 2
    for angle, weight in sorted(zip(angles, weights, strict=True)):
        remaining -= weight
        if remaining <= 0:
            return angle
    return 0


def _pixels(request: PageRequest) -> Image.Image:
    """A shorter side of 2,000 pixels is A4 at 240 dots an inch. More makes no line clearer."""
    with request.open() as file:
        if is_pdf(request.name):
            return drawn_page(file, request.page, _scale_of_pdf_page, without_own_text=True).pixels
        pixels = decoded(opened(file), request.page)
        return pixels.reduce(max(min(pixels.size) // ENOUGH_PIXELS_ACROSS, 1))


def _scale_of_pdf_page(width: float, height: float) -> float:
    return min(ENOUGH_PIXELS_ACROSS / min(width, height), math.sqrt(_MOST_PIXELS_OF_A_PDF_PAGE / width / height))
