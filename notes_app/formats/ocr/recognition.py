"""Reads the characters of one line, and tells lines that were read from lines that were guessed at.

Given a script that it does not know, the model leaves most letters out and takes the rest for ones that look alike.
It does the same with leaves and bricks. Clean print in a script that it knows has a confidence above 0.97.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from notes_app.formats.ocr.detection import LineBox, open_session
from notes_app.formats.ocr.model_files import LINE_READER

# The model takes a line at this size, in pixels.
_HEIGHT = 48
_LEAST_WIDTH = 160
# A longer line is squeezed, which bounds the memory.
_GREATEST_WIDTH = 4800

_SURE = 0.88
# This confidence is enough among lines that are mostly sure, where a doubtful one is more likely smudged than foreign.
_PLAUSIBLE = 0.6
_MOSTLY = 0.7
# Characters for each height of a line's length. Chinese, which is the widest, has more than one.
_LEAST_DENSITY = 0.6
# Any round thing is an O, and any edge a 1. A picture has text only if some line has this many bytes of letters.
_LEAST_WORD_BYTES = 4
# A long line is so many times as long as it is high.
_LONG_LINE = 5
_SHARE_WORTH_SAYING = 0.15


@dataclass(frozen=True)
class TextLine:
    box: LineBox
    text: str
    # The mean of the model's probabilities for its characters, spaces aside.
    confidence: float


class LineReader:
    def __init__(self) -> None:
        self._session = open_session(LINE_READER)
        listed = self._session.get_modelmeta().custom_metadata_map["character"].split("\n")
        # The first class means "no new character".
        self._characters = ["", *listed, " "]

    def read(self, picture: Image.Image, box: LineBox) -> TextLine:
        pixels = np.asarray(_cut_out(picture, box).convert("RGB"))
        planes = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32) / 127.5 - 1
        planes = np.pad(planes, ((0, 0), (0, 0), (0, 0), (0, max(_LEAST_WIDTH - pixels.shape[1], 0))))
        # For each slice of the line from left to right, the probability of each character.
        slices = self._session.run(None, {"x": planes})[0][0]
        best = slices.argmax(axis=1)
        # A character lasts for several slices.
        starts = np.flatnonzero(np.diff(best, prepend=0))
        if not len(starts):
            return TextLine(box, "", 0)
        peaks = np.maximum.reduceat(slices[np.arange(len(best)), best], starts)
        characters = [self._characters[index] for index in best[starts]]
        of_printed = [peak for peak, character in zip(peaks, characters, strict=True) if character.strip()]
        return TextLine(box, " ".join("".join(characters).split()), float(np.mean(of_printed or [0])))


def _cut_out(picture: Image.Image, box: LineBox) -> Image.Image:
    """Returns the line's pixels, level and at the model's height."""
    cos = math.cos(box.angle)
    sin = math.sin(box.angle)
    size = (max(round(box.length), 1), max(round(box.height), 1))
    corner_x = box.x - (size[0] * cos - size[1] * sin) / 2
    corner_y = box.y - (size[0] * sin + size[1] * cos) / 2
    # On whole pixels, so that a level line is copied without blur.
    matrix = (cos, -sin, round(corner_x), sin, cos, round(corner_y))
    # What lies beyond the picture's edge takes the colour of the nearest paper.
    paper = picture.getpixel((min(max(matrix[2], 0), picture.width - 1), min(max(matrix[5], 0), picture.height - 1)))
    level = picture.transform(size, Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC, fillcolor=paper)
    width = min(max(round(_HEIGHT * size[0] / size[1]), 1), _GREATEST_WIDTH)
    return level.resize((width, _HEIGHT), Image.Resampling.BICUBIC)


def legible(lines: Sequence[TextLine]) -> list[TextLine]:
    sure = [line for line in lines if line.confidence >= _SURE and _is_filled(line)]
    if not any(_has_a_word(line) for line in sure):
        return []
    if _length(sure) < _MOSTLY * _length(lines):
        return [line for line in sure if _has_a_word(line)]
    return [line for line in lines if line.confidence >= (_PLAUSIBLE if len(line.text) > 1 else _SURE)]


def is_much_left_out(found: Sequence[TextLine], kept: Sequence[TextLine]) -> bool:
    """Whether there is text that was not read. Leaves and bricks seldom look like several long lines."""
    long_lines = [line for line in found if line.box.length > _LONG_LINE * line.box.height]
    left_out = [line for line in long_lines if line not in kept]
    return len(left_out) > 1 and _length(left_out) > _SHARE_WORTH_SAYING * _length(found)


def may_be_a_word(line: TextLine) -> bool:
    return line.confidence >= _PLAUSIBLE and _has_a_word(line)


def _is_filled(line: TextLine) -> bool:
    return len(line.text) >= _LEAST_DENSITY * line.box.length / line.box.height


def _has_a_word(line: TextLine) -> bool:
    """Counts bytes, so that two Chinese characters make a word. One character repeated is only a pattern."""
    letters = "".join(filter(str.isalnum, line.text))
    return len(set(letters)) > 1 and len(letters.encode()) >= _LEAST_WORD_BYTES


def _length(lines: Sequence[TextLine]) -> float:
    return sum(line.box.length for line in lines if line.box.length > 2 * line.box.height)
