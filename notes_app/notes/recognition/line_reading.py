"""Reads the characters of one line."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from notes_app.notes.recognition.boxes import Box
from notes_app.notes.recognition.model_files import LINE_READER
from notes_app.notes.recognition.sessions import open_session

# In pixels, as the model takes a line.
_HEIGHT = 48
_LEAST_WIDTH = 160
# A longer line is squeezed, which bounds the memory.
_GREATEST_WIDTH = 4800


@dataclass(frozen=True)
class Line:
    box: Box
    text: str
    # The mean of the model's probabilities for its characters, spaces aside.
    confidence: float


class LineReader:
    def __init__(self) -> None:
        self._session = open_session(LINE_READER)
        listed = self._session.get_modelmeta().custom_metadata_map["character"].split("\n")
        # The first class means "no new character".
        self._characters = ["", *listed, " "]

    def read(self, picture: Image.Image, box: Box) -> Line:
        pixels = np.asarray(_cut_out(picture, box).convert("RGB"))
        planes = pixels.transpose(2, 0, 1)[None, ::-1].astype(np.float32) / 127.5 - 1
        planes = np.pad(planes, ((0, 0), (0, 0), (0, 0), (0, max(_LEAST_WIDTH - pixels.shape[1], 0))))
        # For each slice of the line from left to right, the probability of each character.
        slices = self._session.run(None, {"x": planes})[0][0]
        best = slices.argmax(axis=1)
        # A character lasts for several slices.
        starts = np.flatnonzero(np.diff(best, prepend=0))
        if not len(starts):
            return Line(box, "", 0)
        peaks = np.maximum.reduceat(slices[np.arange(len(best)), best], starts)
        characters = [self._characters[index] for index in best[starts]]
        of_printed = [peak for peak, character in zip(peaks, characters, strict=True) if character.strip()]
        return Line(box, " ".join("".join(characters).split()), float(np.mean(of_printed or [0])))


def _cut_out(picture: Image.Image, box: Box) -> Image.Image:
    """Level, and at the model's height."""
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
