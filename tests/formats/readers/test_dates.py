import pytest

from notes_app.formats.dates import find_day


@pytest.mark.parametrize(
    "written",
    ["2026-03-04", "2026_03_04.md", "20260304", "202603041530 x", "4.3.2026", "Mar 4th, 2026", "4 March 2026"],
)
def test_a_date_is_found_as_people_write_it(written):
    assert find_day(written) == "2026-03-04"


def test_an_ambiguous_date_is_not_guessed():
    assert find_day("13/02/2024") == "2024-02-13"
    assert find_day("01/02/2024") == ""


def test_an_impossible_date_is_passed_over():
    assert find_day("2026-12-30") == "2026-12-30"
    assert find_day("2026-13-40") == ""


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("Meeting 4.3.2026 10.15", "2026-03-04"),
        ("12-15-2026 14-30", "2026-12-15"),
        ("Mar 4, 2026 10.15", "2026-03-04"),
        ("01-02-2024 10-15", ""),
        ("2026-13-40 moved to 2026-03-04", "2026-03-04"),
    ],
)
def test_a_time_after_a_date_is_not_taken_for_one(name, day):
    assert find_day(name) == day
