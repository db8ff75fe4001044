import io
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from PIL import Image

from notes_app.core.query_result import QueryResult
from notes_app.ui.results.plot import as_png, as_svg, can_be_png, lay_out, shapes_drawn
from notes_app.ui.toolkit.palette import LIGHT


def result_of(chart, *rows):
    return QueryResult("", tuple("abc"[: len(rows[0])]), rows, title="Café", chart=chart)


def plot_of(chart, *rows):
    plot = lay_out(result_of(chart, *rows), (600, 200), LIGHT, 13, lambda text: 7 * len(text))
    shapes_drawn(plot, LIGHT.page)
    return plot


def words_of(plot):
    return [label.text for label in plot.labels]


def test_bars_start_at_zero_and_a_negative_one_goes_down():
    high, higher, low = (point.mark.xy for point in plot_of("bar", ("a", 100), ("b", 110), ("c", -50)).points)
    assert high[3] == higher[3] == low[1]
    assert (higher[3] - higher[1], low[3] - low[1]) == pytest.approx([(high[3] - high[1]) * by for by in (1.1, 0.5)])


@pytest.mark.parametrize(
    "labels",
    [
        ("2025-01-11", "2025-01-01", "2025-01-02"),
        (10, 0, 1),
        ("2010", "2000", "2001"),
        ("2020-01", "2010-01", "2011-01"),
    ],
)
def test_a_line_is_in_order_and_to_scale(labels):
    first, second, last = plot_of("line", *((label, 1) for label in labels)).points
    assert (first.row, second.row, last.row) == (1, 2, 0)
    assert (second.x - first.x) / (last.x - first.x) == pytest.approx(0.1, abs=0.001)


def test_a_null_is_a_gap_and_a_cut_axis_says_so():
    plot = plot_of("line", (1, 70), (2, 71), (3, None), (4, 72), (5, 71), (None, 70))
    assert [len(shape.xy) for shape in plot.shapes if shape.kind == "line"] == [4, 4]
    assert "The axis does not start at zero · Not drawn: 1 row with no label" in words_of(plot)


def test_several_series_have_a_legend():
    plot = plot_of("bar", ("x", 1, 2))
    assert words_of(plot)[:2] == ["b", "c"] and len({point.mark.colour for point in plot.points}) == 2


@pytest.mark.parametrize("chart", ["bar", "line"])
@pytest.mark.parametrize("count", [1, 10_000])
def test_any_number_of_points_is_drawn_with_labels_that_do_not_touch(chart, count):
    plot = plot_of(chart, *((f"item {at}", at % 7) for at in range(count)))
    below = [label for label in plot.labels if label.left == 0.5]
    assert len(plot.points) == count and below
    assert all(right.x - left.x > 7 * len(right.text) for left, right in pairwise(below))


def test_a_png_has_the_letters_of_its_title():
    def title_drawn(title):
        picture = Image.open(io.BytesIO(as_png(replace(result_of("bar", ("a", 1)), title=title))))
        return picture.crop((0, 0, 1600, 75)).convert("L").point(lambda shade: shade < 128).getbbox()

    assert title_drawn("") is None
    assert title_drawn("Café €")[2] < title_drawn("Café € Café €")[2] < title_drawn("Café € Café € Café €")[2]


def test_other_scripts_go_into_an_svg():
    result = result_of("line", ("<Москва>", 1), ("東京", 2))
    assert not can_be_png(result)
    assert {"<Москва>", "Café"} <= set(ElementTree.fromstring(as_svg(result)).itertext())
