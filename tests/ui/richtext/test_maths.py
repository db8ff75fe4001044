import pytest

from notes_app.ui.richtext.lines import Room
from notes_app.ui.richtext.markdown import render


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"$E = mc^2$", "E = mc²"),
        (r"\(\frac{a+b}{2} \leq \sqrt{x_1}\)", "(a+b)/2 ≤ √(x₁)"),
        (r"$$\sum_{i=1}^{n} \alpha_i \times \Delta$$", "∑ᵢ₌₁ⁿ αᵢ × Δ"),
        (r"$\unknown{x}$", r"\unknown{x}"),
        ("It costs $5 or $10, and a_b is $7.", "It costs $5 or $10, and a_b is $7."),
        ("`$x^2$`", "$x^2$"),
    ],
)
def test_simple_maths_is_readable_and_prices_are_left_alone(written, shown):
    (line,) = render(written, Room(600, 11, len))
    assert "".join(run.text for run in line.runs) == shown
