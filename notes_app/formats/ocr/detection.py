"""Finds the lines of text in a picture. The model marks the core of each line, which is then grown to its outline."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from notes_app.core.onnx_runtime import load_runtime
from notes_app.formats.ocr.model_files import DETECTOR, model_folder

Indices = NDArray[np.intp]

# The models are too small to keep more threads busy.
_MOST_THREADS = 4
# The model takes sides that are a multiple of this.
_STEP = 32
# A picture is scaled until its shorter side is within these. At the greater, 7-point print on A4 is 14 pixels high.
_LEAST_SIDE = 480
_GREATEST_SIDE = 1216
_GREATEST_ENLARGEMENT = 2
# Most photos have no text. A look at a small copy tells, if that is much smaller.
_SIDE_OF_A_GLANCE = 576
_WORTH_A_GLANCE = 0.7
_SHARE_OF_PAPER = 0.8
_SHORTEST_WORD = 1.5
# The model misses a lone line on a large empty ground, and its memory grows with its input. So it is given tiles.
# Their edges overlap, and are thrown away.
_TILE = 640
_OVERLAP = 48
# A line that is so many pixels high in the scaled picture counts as large print.
_LARGE_PRINT = 96
_SHRUNK_FOR_LARGE_PRINT = 3
# A line of large print comes apart into pieces that have more than this share of its height, dots and accents aside.
_LEAST_HEIGHT_OF_A_PIECE = 0.5
# A line of small print is so many times as long as it is high. The stroke of a huge letter may be as low, but shorter.
_SHORTEST_LINE = 5
# A tile whose colours differ by less than this, out of 255, is blank.
_FAINTEST_INK = 24
# The model also does worse on a ground that is perfectly even than on one with a grain.
_GRAIN = 0.03
# These three are the values that the model is published with.
_LEAST_FOR_A_PIXEL = 0.3
_LEAST_FOR_A_LINE = 0.5
_GROWTH = 1.6
_THINNEST_CORE = 2
_SHORTEST_CORE = 5
# A patch that is less oblong than this, such as a single digit, does not show its angle.
_OBLONG = 2.5


@dataclass(frozen=True)
class LineBox:
    """The rectangle around a line of text, at any angle."""

    # Its centre, in pixels from the top left.
    x: float
    y: float
    # Its size along the text, and across it.
    length: float
    height: float
    # The text's direction, in radians clockwise from "to the right".
    angle: float

    def turned(self, quarters: int) -> "LineBox":
        """The same rectangle, with its text taken to run another way."""
        angle = self.angle + quarters * math.pi / 2
        if quarters % 2:
            return replace(self, length=self.height, height=self.length, angle=angle)
        return replace(self, angle=angle)

    def facing(self, angle: float) -> "LineBox":
        """The same rectangle, with its text running as nearly as may be at this angle."""
        return self.turned(round((angle - self.angle) / (math.pi / 2)))

    def seen_from(self, angle: float) -> "LineBox":
        """Where it lies once the page is turned so that text at this angle is level."""
        cos = math.cos(angle)
        sin = math.sin(angle)
        return replace(self, x=self.x * cos + self.y * sin, y=self.y * cos - self.x * sin, angle=self.angle - angle)

    def holds(self, x: float, y: float) -> bool:
        offset = replace(self, x=x - self.x, y=y - self.y).seen_from(self.angle)
        return abs(offset.x) <= self.length / 2 and abs(offset.y) <= self.height / 2

    @property
    def left(self) -> float:
        return self.x - self.length / 2

    @property
    def right(self) -> float:
        return self.x + self.length / 2


class _Span(NamedTuple):
    """A tile's extent in one direction."""

    kept: slice
    seen: slice
    kept_of_seen: slice


class Detector:
    def __init__(self) -> None:
        self._session = open_session(DETECTOR)

    def find_lines(self, picture: Image.Image) -> list[LineBox]:
        """Each box has its length along its longer side. Which way its text runs is not yet known."""
        return self._boxes_of_any_size(picture, _scale_for(picture))

    def glance(self, picture: Image.Image) -> list[LineBox] | None:
        """Returns what looks like words in a small copy of a photo, or None if a small copy would not tell."""
        scale = _SIDE_OF_A_GLANCE / min(picture.size)
        if scale > _WORTH_A_GLANCE * _scale_for(picture) or _is_mostly_paper(picture):
            return None
        return [box for box in self._boxes(picture, scale) if box.length > _SHORTEST_WORD * box.height]

    def has_large_print(self, picture: Image.Image) -> bool:
        """Looks only at a smaller copy, which takes a fraction of the time of finding the lines."""
        scale = _scale_for(picture)
        return any(_is_large(box, scale) for box in self._boxes(picture, scale / _SHRUNK_FOR_LARGE_PRINT))

    def _boxes_of_any_size(self, picture: Image.Image, scale: float) -> list[LineBox]:
        """Large print, as on a sign, comes apart into pieces of words. In a smaller copy its lines are whole."""
        boxes = self._boxes(picture, scale)
        if all(box.height * scale < _LARGE_PRINT for box in boxes):
            return boxes
        in_smaller = self._boxes_of_any_size(picture, scale / _SHRUNK_FOR_LARGE_PRINT)
        # There a paragraph of small print can blur into one box too, but it has no large pieces.
        large = [line for line in in_smaller if _is_large(line, scale) and _is_made_of_pieces(line, boxes)]
        return large + [box for box in boxes if not any(_is_part_of(box, line) for line in large)]

    def _boxes(self, picture: Image.Image, scale: float) -> list[LineBox]:
        likelihood = self._likelihood(picture, scale)
        boxes = []
        for rows, columns in _patches(likelihood > _LEAST_FOR_A_PIXEL):
            core = _box_around(rows, columns)
            is_a_speck = core.height <= _THINNEST_CORE or core.length <= _SHORTEST_CORE
            if not is_a_speck and likelihood[rows, columns].mean() >= _LEAST_FOR_A_LINE:
                boxes.append(_grown(core, scale))
        return boxes

    def _likelihood(self, picture: Image.Image, scale: float) -> NDArray[np.float32]:
        """Returns how likely each pixel of the scaled picture is to lie in the core of a line."""
        size = (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1))
        pixels = np.asarray(picture.resize(size, Image.Resampling.BILINEAR).convert("RGB"))
        likelihood = np.zeros(pixels.shape[:2], np.float32)
        for rows, columns in product(_spans(pixels.shape[0]), _spans(pixels.shape[1])):
            tile = pixels[rows.seen, columns.seen]
            if np.ptp(tile, axis=(0, 1)).max() > _FAINTEST_INK:
                likelihood[rows.kept, columns.kept] = self._run(tile)[rows.kept_of_seen, columns.kept_of_seen]
        return likelihood

    def _run(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        height, width, _ = pixels.shape
        padded = np.pad(pixels, ((0, -height % _STEP), (0, -width % _STEP), (0, 0)), "edge")
        # The models take blue first, and values from -1 to 1.
        planes = padded.transpose(2, 0, 1)[None, ::-1].astype(np.float32) / 127.5 - 1
        planes += _GRAIN * np.random.default_rng(0).standard_normal(planes.shape[2:], np.float32)
        marked: NDArray[np.float32] = self._session.run(None, {"x": planes})[0]
        return marked[0, 0, :height, :width]


def open_session(file_name: str) -> Any:
    runtime = load_runtime()
    options = runtime.SessionOptions()
    # A core stays free for the window and for questions.
    options.intra_op_num_threads = min(max((os.cpu_count() or 1) - 1, 1), _MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # No two inputs have the same shape, so a plan of the memory for one is of no use to the next.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    # As bytes, since ONNX Runtime cannot open every path that Python can.
    return runtime.InferenceSession((model_folder() / file_name).read_bytes(), options, ["CPUExecutionProvider"])


def _is_large(box: LineBox, scale: float) -> bool:
    return box.height * scale > 0.7 * _LARGE_PRINT


def _is_made_of_pieces(line: LineBox, boxes: list[LineBox]) -> bool:
    """This is also true if nothing was found in the line's place, as happens with the very largest print."""
    held = [box for box in boxes if line.holds(box.x, box.y)]
    pieces = [box for box in held if box.height > _LEAST_HEIGHT_OF_A_PIECE * line.height]
    return 2 * _area(pieces) >= _area(held)


def _is_part_of(box: LineBox, line: LineBox) -> bool:
    """The margin of a headline's box may reach over a line of small print."""
    is_small_print = box.height < _LEAST_HEIGHT_OF_A_PIECE * line.height and box.length > _SHORTEST_LINE * box.height
    return line.holds(box.x, box.y) and not is_small_print


def _area(boxes: list[LineBox]) -> float:
    return sum(box.length * box.height for box in boxes)


def _spans(length: int) -> list[_Span]:
    edges = np.linspace(0, length, math.ceil(length / _TILE) + 1, dtype=int).tolist()
    spans = []
    for start, end in pairwise(edges):
        first = max(start - _OVERLAP, 0)
        spans.append(_Span(slice(start, end), slice(first, end + _OVERLAP), slice(start - first, end - first)))
    return spans


def _is_mostly_paper(picture: Image.Image) -> bool:
    """A page or a screenshot, whose print may be too small for a glance, and whose blank tiles cost nothing."""
    counts = picture.reduce(4).convert("L").histogram()
    return bool(np.convolve(counts, np.ones(_FAINTEST_INK)).max() > _SHARE_OF_PAPER * sum(counts))


def _scale_for(picture: Image.Image) -> float:
    shorter = min(picture.size)
    return min(min(max(shorter, _LEAST_SIDE), _GREATEST_SIDE) / shorter, _GREATEST_ENLARGEMENT)


def _box_around(rows: Indices, columns: Indices) -> LineBox:
    x = columns - columns.mean()
    y = rows - rows.mean()
    # The direction in which the pixels spread most.
    box = _box_at(rows, columns, math.atan2(2 * (x * y).mean(), (x * x).mean() - (y * y).mean()) / 2)
    if box.length >= _OBLONG * box.height:
        return box
    level = _box_at(rows, columns, 0)
    return level if level.length >= level.height else level.turned(1)


def _box_at(rows: Indices, columns: Indices, angle: float) -> LineBox:
    cos = math.cos(angle)
    sin = math.sin(angle)
    along = (columns + 0.5) * cos + (rows + 0.5) * sin
    across = (rows + 0.5) * cos - (columns + 0.5) * sin
    middle_along = float(along.min() + along.max()) / 2
    middle_across = float(across.min() + across.max()) / 2
    x = middle_along * cos - middle_across * sin
    y = middle_along * sin + middle_across * cos
    return LineBox(x, y, float(np.ptp(along)) + 1, float(np.ptp(across)) + 1, angle)


def _grown(core: LineBox, scale: float) -> LineBox:
    """Returns the outline in the picture's own pixels. The model learnt outlines shrunk by area over perimeter."""
    added = _GROWTH * core.length * core.height / (core.length + core.height)
    return LineBox(
        core.x / scale, core.y / scale, (core.length + added) / scale, (core.height + added) / scale, core.angle
    )


def _patches(mask: NDArray[np.bool_]) -> Iterator[tuple[Indices, Indices]]:
    """Yields the rows and columns of each connected patch's pixels. It works on runs, which are far fewer."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    rows = rows[::2]
    starts = columns[::2]
    ends = columns[1::2]
    for runs in _touching_runs(rows, starts, ends, mask.shape[1] + 2):
        lengths = ends[runs] - starts[runs]
        before = np.cumsum(lengths) - lengths
        yield np.repeat(rows[runs], lengths), np.repeat(starts[runs] - before, lengths) + np.arange(lengths.sum())


def _touching_runs(rows: Indices, starts: Indices, ends: Indices, stride: int) -> list[list[int]]:
    # With the rows laid end to end the runs are sorted, so bisection finds those that a run touches in the row above.
    firsts_above = np.searchsorted(rows * stride + ends, (rows - 1) * stride + starts, "left")
    ends_above = np.searchsorted(rows * stride + starts, (rows - 1) * stride + ends, "right")
    leaders = list(range(len(rows)))

    def leader_of(run: int) -> int:
        while leaders[run] != run:
            leaders[run] = leaders[leaders[run]]
            run = leaders[run]
        return run

    for run, (first, end) in enumerate(zip(firsts_above.tolist(), ends_above.tolist(), strict=True)):
        for above in range(first, end):
            leaders[leader_of(run)] = leader_of(above)
    groups = defaultdict(list)
    for run in range(len(rows)):
        groups[leader_of(run)].append(run)
    return list(groups.values())
