from datetime import UTC, datetime

import pytest

from notes_app.importers.chats import moment


@pytest.mark.parametrize(
    ("clock", "hour", "minute"),
    [
        ("1:56 pm", 13, 56),
        ("1:56PM", 13, 56),
        ("01:56:07 PM", 13, 56),
        ("1:56 am", 1, 56),
        ("12:05 am", 0, 5),
        ("12:05 pm", 12, 5),
        ("13:56", 13, 56),
        ("", 0, 0),
    ],
)
def test_a_clock_time_is_local(clock, hour, minute):
    assert moment(f"May 8, 2026 {clock}") == datetime(2026, 5, 8, hour, minute).timestamp()


def test_a_stated_zone_is_kept():
    assert moment("2026-05-08T13:56:00+02:00") == datetime(2026, 5, 8, 11, 56, tzinfo=UTC).timestamp()


@pytest.mark.parametrize("value", [1_700_000_000.5, "1700000000.5", 1_700_000_000_500, "1700000000500"])
def test_a_number_is_seconds_or_milliseconds(value):
    assert moment(value) == 1_700_000_000.5


@pytest.mark.parametrize("written", ["20260508", "08.05.2026"])
def test_a_date_of_digits_is_not_a_number(written):
    assert moment(written) == datetime(2026, 5, 8).timestamp()


@pytest.mark.parametrize("clock", ["", " 1:56 pm"])
def test_an_ambiguous_date_is_refused(clock):
    assert moment(f"13/02/2026{clock}") is not None
    assert moment(f"01/02/2026{clock}") is None


@pytest.mark.parametrize("value", [None, "", "soon", "1:56 pm", "8.5.2026 25:00", "8.5.2026 13:56 am", 0, -1, [], 1e30])
def test_what_is_no_time_is_refused(value):
    assert moment(value) is None
