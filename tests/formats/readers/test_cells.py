from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notes_app.formats.cells import Spelling, cell_text, typed_column


def typed(cells, name="a", **spelling):
    return typed_column(name, [cell_text(cell) for cell in cells.split("|")], Spelling(**spelling))


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        ("1,200.50|1,200|-3|", [1200.5, 1200, -3, None], ""),
        ("1.200,50|1.200|0,5", [1200.5, 1200, 0.5], ""),
        ("1 200,50 €|3,- €|EUR 2|−4 €", [1200.5, 3, 2, -4], "€"),
        ("CHF 1'200.50|7.–", [1200.5, 7], "CHF"),
        ("₹1,23,456|₹500", [123456, 500], "₹"),
        ("$1,200|($45.10)|$(2)|-$3|$-4|-", [1200, -45.1, -2, -3, -4, None], "$"),
        ("12.50-|3.00 CR|4.00 DR", [-12.5, 3, -4], ""),
        ("3.200 €|1.849 €|950 €", [3200, 1849, 950], "€"),
        ("4.75%|10 %", [4.75, 10], "%"),
        ("72.5 kg|71kg|70", [72.5, 71, 70], "kg"),
        ("$1.2k|$3M|$500", [1200, 3_000_000, 500], "$"),
        ("1.5e3|2E-2", [1500, 0.02], ""),
        ("**12**|~~900~~ 950|`3`|300 (merged)", [12, 950, 3, None], ""),
        ("0:30:00|1:15:00", [0.5, 1.25], "hours"),
        ("1h 30m|45 min|2h|1h15", [1.5, 0.75, 2, 1.25], "hours"),
        (r"\7,000|\500", [7000, 500], "\\"),
        (r"\$1,200.50|$5", [1200.5, 5], "$"),
        ("€3,000|€500", [3000, 500], "€"),
        ("1.200 €|15.000 €", [1200, 15000], "€"),
        ("R$ 25|R$ 4.380", [25, 4380], "R$"),
        ("6,718|776|2,061|1,771|7,969|4,156", [6718, 776, 2061, 1771, 7969, 4156], ""),
        ("１２５０．５０|－１８", [1250.5, -18], ""),
        ("58:30|1:02:00", [58.5, 62], "minutes"),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, values, unit):
    column = typed(cells)
    assert (column.type, column.values, column.unit, column.warnings) == ("number", values, unit, [])


@pytest.mark.parametrize(
    "cells",
    [
        "02139|10001",
        "4111111111111111|4222222222222222",
        "+44 20 7946 0958|555 0100",
        "1.2.3|10.0.0.1",
        "1st|2nd",
        "1A|1B|2A",
        "12|12a|14",
        "3 Nov|5 Dec",
        "9.5.|10.5.",
    ],
)
def test_codes_stay_text(cells):
    assert typed(cells).values == cells.split("|")


def test_round_sums_of_money_outweigh_the_rest_of_the_table():
    assert typed("R$ 288.000|R$ 5.000", decimal_mark=".").values == [288_000, 5000]


def test_a_spreadsheets_day_numbers_get_a_warning():
    assert "day numbers" in typed("45989|45992", "Date").warnings[0]


def test_dates_without_a_year_get_a_warning():
    assert "could not be read as a date with a year" in typed("3 Nov|5 Dec", "Date").warnings[0]


@pytest.mark.parametrize(
    ("name", "cells", "values", "unit", "is_doubtful"),
    [
        ("Start", "9:00|17:30", ["9:00", "17:30"], "", False),
        ("Time", "00:30:00|09:15:00|14:00:00", ["00:30:00", "09:15:00", "14:00:00"], "", False),
        ("Time", "00:30:00|01:15:00|07:00:00", [0.5, 1.25, 7], "hours", False),
        ("Hours", "37:30|1:15", [37.5, 1.25], "hours", False),
        ("Pace", "5:30|6:15", [5.5, 6.25], "minutes", False),
        ("Time", "25:30|52:15", [25.5, 52.25], "minutes", True),
        ("Duration", "1:30|0:45", [1.5, 0.75], "hours", True),
    ],
)
def test_a_time_is_of_the_day_or_a_duration_and_says_if_its_unit_is_a_guess(name, cells, values, unit, is_doubtful):
    column = typed(cells, name)
    assert (column.values, column.unit, bool(column.warnings)) == (values, unit, is_doubtful)


@pytest.mark.parametrize(
    ("cells", "values", "warning"),
    [
        ("5|n/a|7|TBD|9", [5, None, 7, None, 9], "2 cells (“n/a”, “TBD”) could not be read as a number"),
        ("€5|$7|€2", [5, 7, 2], "currencies are mixed (2 in €, 1 in $)"),
        ("5 kg|7 lb", [5, 7], "units are mixed"),
        ("5k|300", [5, 300], "units are mixed"),
        ("1.200|950", [1.2, 950], "1 number (“1.200”) could be read two ways"),
        ("$1.789|$1.659", [1.789, 1.659], "could be read two ways"),
        ("4 (1 done)|3|2", [4, 3, 2], "only the number before the brackets counts"),
        ("5|0-2|8|0-5|free", ["5", "0-2", "8", "0-5", "free"], "some cells are numbers but most are not"),
        ("1,5|2.25|1,200", [1.5, 2.25, 1200], "1 number (“1,200”) could be read two ways"),
        ("01/02/2024|03/04/2024", ["01/02/2024", "03/04/2024"], "2 dates (such as “01/02/2024”) could have the day"),
        ("2024-01-02|2024-02-30|", ["2024-01-02", None, None], "1 cell (“2024-02-30”) could not be read as a date"),
        ("2024-01-02|", ["2024-01-02", None], "1 row with no date"),
    ],
)
def test_nothing_is_guessed_in_silence(cells, values, warning):
    column = typed(cells)
    assert column.values == values and any(warning in each for each in column.warnings)


def test_the_rest_of_the_table_settles_what_a_column_leaves_open():
    assert typed("1.200|950", decimal_mark=",").values == [1200, 950]
    assert typed("01/02/2024", order="day first").values == ["2024-02-01"]


@pytest.mark.parametrize(
    "cells",
    [
        "25/03/2024|01/02/2024",
        "03/25/2024|2/1/2024",
        "25.03.24|01.02.24",
        "25-Mar-24|1 February 2024",
        "Mon, 25 Mar 2024|Feb 1st, 2024",
        "[[2024-03-25]]|<2024-02-01 Thu>",
        "2024-03-25T10:00:00Z|2024-02-01 9:30 PM",
        "20240325|20240201",
    ],
)
def test_dates_become_iso(cells):
    column = typed(cells, "Date")
    assert (column.values, column.warnings) == (["2024-03-25", "2024-02-01"], [])


@given(
    st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=8),
    st.sampled_from([(",", "."), (".", ","), ("\u202f", ","), ("'", "."), ("", ","), ("", ".")]),
    st.sampled_from(["{}", "€{}", "{} €", "USD {}", "{} kr"]),
    st.sampled_from(["-{}", "({})", "−{}"]),
)
def test_amounts_in_any_one_spelling_come_back_exactly(cents, marks, money, negative):
    def written(amount):
        figure = f"{Decimal(abs(amount)) / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
        return (negative if amount < 0 else "{}").format(money.format(figure))

    column = typed("|".join(map(written, cents)))
    assert (column.values, column.warnings) == ([amount / 100 for amount in cents], [])


def test_a_percentage_that_shows_as_zero_is_still_one():
    assert typed_column("Share", ["5%", "0% (=0.002)"], Spelling(), [0.05, 0.002]).values == [5, 0.2]


def test_an_ordinal_before_a_word_is_no_amount():
    assert typed_column("Term", ["1.Quartal", "2.Quartal"], Spelling()).type == "text"
