from datetime import date, datetime

import pytest

from notes_app.formats.date_formats import formatted, from_java, languages, literal, parsed


# The expected texts are what Moment 2.31 gives.
@pytest.mark.parametrize(
    ("language", "format_", "text"),
    [
        ("en", "gggg-[W]ww GGGG-[W]WW Do [Q]Q", "2027-W01 2026-W53 1st Q1"),
        ("de", "gggg-[W]ww dd E e", "2026-W53 Fr 5 4"),
        ("en", "L | LL | llll", "01/01/2027 | January 1, 2027 | Fri, Jan 1, 2027 3:04 PM"),
        ("de", "LLLL", "Freitag, 1. Januar 2027 15:04"),
        ("fr", "ddd Do MMM", "ven. 1er janv."),
        ("ru", "MMMM", "январь"),
        ("ru", "D MMMM", "1 января"),
        ("ja", "LL dddd", "2027年1月1日 金曜日"),
        ("en", "[Day] DDDD \\Q", "Day 001 Q"),
    ],
)
def test_dates_are_spelt_as_moment_spells_them(language, format_, text):
    assert formatted(format_, datetime(2027, 1, 1, 15, 4), language) == text


@pytest.mark.parametrize("format_", ["DD-MM-YYYY", "YY.DD.MM", "YYYY/MMMM/DD ddd", "dddd, Do MMM YYYY", "YYYY-DDDD"])
def test_what_a_format_writes_is_read_back_in_every_language(format_):
    for language in languages():
        for month in range(1, 13):
            day = datetime(2025, month, 3)
            assert parsed(format_, formatted(format_, day, language)) == day.date(), language


@pytest.mark.parametrize("text", ["31-02-2025", "03-11-20251", "3-11-2025", "Notes"])
def test_other_text_is_no_date(text):
    assert parsed("DD-MM-YYYY", text, whole=False) is None


def test_a_format_that_settles_no_day_gives_none():
    assert parsed("MMMM D", "March 4") is None
    assert parsed("YYYY-MM", "2025-03") is None


def test_logseqs_formats_and_folders_with_brackets():
    assert formatted(from_java("EEEE, do MMM yyyy"), datetime(2025, 11, 3)) == "Monday, 3rd Nov 2025"
    assert parsed(literal("[01] Days/") + "YYYYMMDD", "[01] Days/20251103") == date(2025, 11, 3)
