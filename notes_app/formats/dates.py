"""Finds dates as people write them in front matter, headings and file names.

The names of months and weekdays, and phrases such as "last week", come from the dateparser library's data.
"""

import re
from datetime import date, datetime
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any, Literal

from notes_app.core.text import fold
from notes_app.core.times import day_of

LANGUAGE_CODES = ("en", "de", "fr", "es", "ru", "ja", "zh")
# dateparser's data lists each language's words under these keys.
MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Which of the first two numbers in 01/02/2024 is the day.
Order = Literal["day first", "month first", "unknown"]

_YEAR = r"(?P<year>(?:19|20)\d\d)"
# Matches any word. `month_number` tells whether it names a month.
MONTH_WORD = r"(?P<month>[^\W\d_]{3,10})"
# 4, 4th, 1er or 4.
DAY_NUMBER = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"

# 2026-03-04, 2026_3_4, 2026年3月4日
_YEAR_FIRST = re.compile(rf"(?<!\d){_YEAR}[-_./ 年](?P<month>\d\d?)[-_./ 月](?P<day>\d\d?)(?!\d)[日号]?")
# 20260304, or with a time after it as in 202603041530
_DIGITS_ONLY = re.compile(rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=\D|$|\d{{4}})")
# 4.3.2026: those who write dots put the day first.
_DOTTED = re.compile(rf"(?<!\d)(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}(?!\d)")
# 12/15/2026 or 15-12-2026: either number may be the day.
_EITHER_ORDER = re.compile(rf"(?<!\d)(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-]{_YEAR}(?!\d)")
# 4th March 2026, 4 de marzo de 2026, 04-Mar-2026
_DAY_THEN_NAME = re.compile(rf"\b{DAY_NUMBER}[ -](?:de |of )?{MONTH_WORD}[.,]?[ -](?:de )?{_YEAR}", re.IGNORECASE)
# Mar 4th, 2026
_NAME_THEN_DAY = re.compile(rf"\b{MONTH_WORD}\.? {DAY_NUMBER},? {_YEAR}", re.IGNORECASE)
# Folders, as in 2026/March/04.md or 2026/03 March/04.md
_NAMED_FOLDERS = re.compile(rf"(?<!\d){_YEAR}/(?:\d\d[ _-])?{MONTH_WORD}/(?P<day>\d\d?)(?!\d)")
_DATE_PATTERNS = (_YEAR_FIRST, _DIGITS_ONLY, _DOTTED, _EITHER_ORDER, _DAY_THEN_NAME, _NAME_THEN_DAY, _NAMED_FOLDERS)

# 2026-03, 2026/03, 2026年3月, March 2026, 2026/March, or Org's "2026-03 March"
_MONTH_PATTERNS = (
    re.compile(rf"{_YEAR}[-_./年](?P<month>\d\d?)月?(?: [^\W\d]+)?"),
    re.compile(rf"{MONTH_WORD},? (?:de )?{_YEAR}"),
    re.compile(rf"{_YEAR}[-_ /](?:\d\d[ _-])?{MONTH_WORD}"),
)
_WEEK = re.compile(rf"(?<!\d){_YEAR}[-_ /]?W(?P<week>\d\d?)(?!\d)", re.IGNORECASE)


def data_file(language: str) -> Path:
    library = find_spec("dateparser")
    assert library and library.submodule_search_locations
    return Path(library.submodule_search_locations[0], "data", "date_translation_data", f"{language}.py")


@cache
def library_words(language: str) -> dict[str, Any]:
    """Loads dateparser's data file by itself. Importing the library would delay the first result by a fifth."""
    spec = spec_from_file_location(f"date_words_{language}", data_file(language))
    assert spec and spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    words: dict[str, Any] = module.info
    return words


def month_named(word: str) -> int | None:
    """Returns 1 to 12 for a month's name in any of the languages."""
    place = _places(MONTHS).get(fold(word))
    return None if place is None else place + 1


def weekday_named(word: str) -> int | None:
    """Returns 0 for Monday, and so on, for a weekday's name in any of the languages."""
    return _places(WEEKDAYS).get(fold(word))


@cache
def _places(names: tuple[str, ...]) -> dict[str, int]:
    """Maps each word for these names to the name's index. The first language wins a shared abbreviation."""
    places: dict[str, int] = {}
    for language in LANGUAGE_CODES:
        for place, name in enumerate(names):
            for word in library_words(language)[name]:
                places.setdefault(fold(word), place)
    return places


def find_day(text: str, order: Order = "unknown") -> str:
    """Returns the first unambiguous date as YYYY-MM-DD, or "". 01/02/2024 is ambiguous, and is not guessed."""
    found = locate_day(text, order)
    return found[0] if found else ""


def locate_day(text: str, order: Order = "unknown") -> tuple[str, int] | None:
    """Returns the date that `find_day` finds, with its offset in the text."""
    if not may_hold_year(text):
        return None
    matches = [found for pattern in _DATE_PATTERNS for found in pattern.finditer(text)]
    end_of_ambiguous = 0
    for found in sorted(matches, key=re.Match.start):
        # In "01-02-2024 10-15", the year and the time would make a second date.
        if found.start() < end_of_ambiguous:
            continue
        try:
            day = _date_of(found, order)
        except ValueError:
            # No such day exists, as with 2026-13-40.
            continue
        if day is not None:
            return day.isoformat(), found.start()
        end_of_ambiguous = found.end()
    return None


def may_hold_year(text: str) -> bool:
    """A quick check before the date patterns, which are slow. Most file names have no year."""
    return "19" in text or "20" in text


def order_in(text: str) -> Order:
    """One 25/03/2024 shows how its writer means 01/02/2024."""
    pairs = [(int(found["first"]), int(found["second"])) for found in _EITHER_ORDER.finditer(text)]
    day_first = any(first > len(MONTHS) for first, _ in pairs)
    month_first = any(second > len(MONTHS) for _, second in pairs)
    if day_first == month_first:
        return "unknown"
    return "day first" if day_first else "month first"


def _date_of(found: re.Match[str], order: Order) -> date | None:
    """Returns None if day and month cannot be told apart."""
    year = int(found["year"])
    if found.re is not _EITHER_ORDER:
        return date(year, month_number(found["month"]), int(found["day"]))
    first = int(found["first"])
    second = int(found["second"])
    if first > len(MONTHS) or order == "day first":
        return date(year, second, first)
    if second > len(MONTHS) or order == "month first" or first == second:
        return date(year, first, second)
    return None


def month_number(written: str) -> int:
    """Returns 0 for what is neither a number nor the name of a month."""
    return int(written) if written.isdecimal() else month_named(written) or 0


def whole_day(text: str) -> str:
    """Returns YYYY-MM-DD if the text names a day and says nothing else."""
    return find_day(text) if is_whole_date(text) else ""


def is_whole_date(text: str) -> bool:
    """Whether the text has the form of a date and says nothing else, be that date ambiguous or impossible."""
    return may_hold_year(text) and any(pattern.fullmatch(text) for pattern in _DATE_PATTERNS)


def whole_month(text: str) -> str:
    """Returns YYYY-MM if the text names a month and says nothing else."""
    if may_hold_year(text):
        for pattern in _MONTH_PATTERNS:
            found = pattern.fullmatch(text.strip())
            if found and 1 <= (month := month_number(found["month"])) <= len(MONTHS):
                return f"{found['year']}-{month:02}"
    return ""


def monday_of_week(text: str) -> str:
    """Returns the Monday of a week that the text names as in 2026-W09, or ""."""
    found = _WEEK.search(text)
    try:
        return date.fromisocalendar(int(found["year"]), int(found["week"]), 1).isoformat() if found else ""
    except ValueError:
        return ""


def local_day(timestamp: Any) -> str:
    """Returns the day, by this computer's clock, of an ISO timestamp such as 20260304T101500Z, or "" if it is none."""
    try:
        return day_of(datetime.fromisoformat(timestamp).timestamp())
    except (OSError, ValueError, TypeError, OverflowError):
        return ""


def day_in_path(path: str) -> str:
    """A weekly note has the date of its Monday, and a monthly note YYYY-MM."""
    if not may_hold_year(path):
        return ""
    *folders, file_name = path.split("/")
    stem = file_name.rpartition(".")[0]
    with_its_folder = "/".join([*folders[-1:], stem])
    day = find_day(file_name) or find_day(path) or monday_of_week(with_its_folder)
    return day or whole_month(stem) or whole_month(with_its_folder)
