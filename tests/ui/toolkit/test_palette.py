from itertools import product

import pytest

from notes_app.ui.toolkit.palette import DARK, LIGHT

INKS = ("text", "muted", "accent", "danger", "green", "amber", "violet")
GROUNDS = ("page", "panel", "raised", "tint", "mark")
GROUNDS_OF_TEXT = ("border", "added", "added_word", "removed", "removed_word")


def luminance(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return sum(weight * value for weight, value in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("palette", [LIGHT, DARK])
def test_text_contrast_meets_wcag_aa(palette):
    for pair in [("on_accent", "accent"), *product(INKS, GROUNDS), *product(["text"], GROUNDS_OF_TEXT)]:
        darker, lighter = sorted(luminance(getattr(palette, name)) + 0.05 for name in pair)
        assert lighter / darker >= 4.5, pair
