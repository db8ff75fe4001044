"""Dates as people write them in front matter and file names."""

import re
from datetime import date

MONTHS = [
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
]
_SHORT_MONTHS = [name[:3] for name in MONTHS]
# A month's name, whole or as its first three letters.
_MONTH_NAME = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_ORDINAL_ENDING = "(?:st|nd|rd|th)?"

# 2026-03-04, 2026_3_4, 2026年3月4日
_YEAR_FIRST = re.compile(rf"(?<!\d){_YEAR}[-_./ 年](?P<month>\d\d?)[-_./ 月](?P<day>\d\d?)(?!\d)")
# 20260304, or with a time after it as in 202603041530
_DIGITS_ONLY = re.compile(rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=\D|$|\d{{4}})")
# 4.3.2026: those who write dots put the day first.
_DOTTED = re.compile(rf"(?<!\d)(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}(?!\d)")
# 12/15/2026 or 15-12-2026: either number may be the day.
_EITHER_ORDER = re.compile(rf"(?<!\d)(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-]{_YEAR}(?!\d)")
# 4th March 2026
_DAY_THEN_NAME = re.compile(rf"\b(?P<day>\d\d?){_ORDINAL_ENDING}\.? (?P<month>{_MONTH_NAME}),? {_YEAR}", re.IGNORECASE)
# Mar 4th, 2026
_NAME_THEN_DAY = re.compile(rf"\b(?P<month>{_MONTH_NAME})\.? (?P<day>\d\d?){_ORDINAL_ENDING},? {_YEAR}", re.IGNORECASE)
_DATE_PATTERNS = (_YEAR_FIRST, _DIGITS_ONLY, _DOTTED, _EITHER_ORDER, _DAY_THEN_NAME, _NAME_THEN_DAY)


def month_number(name: str) -> int:
    return _SHORT_MONTHS.index(name[:3].lower()) + 1


def find_day(text: str) -> str:
    """The first unambiguous date as YYYY-MM-DD, or nothing. 01/02/2024 is ambiguous, and is not guessed."""
    # The patterns are slow, and most names have no year.
    if "19" not in text and "20" not in text:
        return ""
    matches = [found for pattern in _DATE_PATTERNS for found in pattern.finditer(text)]
    end_of_ambiguous = 0
    for found in sorted(matches, key=re.Match.start):
        # In "01-02-2024 10-15", the year and the time would make a second date.
        if found.start() < end_of_ambiguous:
            continue
        try:
            day = _date_of(found)
        except ValueError:
            # No such day exists, as with 2026-13-40.
            continue
        if day is not None:
            return day.isoformat()
        end_of_ambiguous = found.end()
    return ""


def _date_of(found: re.Match[str]) -> date | None:
    """None if day and month cannot be told apart."""
    year = int(found["year"])
    if found.re is _EITHER_ORDER:
        month, day = sorted([int(found["first"]), int(found["second"])])
        if day <= len(MONTHS) and day != month:
            return None
        return date(year, month, day)
    written_month = found["month"]
    month = int(written_month) if written_month.isdigit() else month_number(written_month)
    return date(year, month, int(found["day"]))


def day_in_path(path: str) -> str:
    file_name = path.rpartition("/")[2]
    return find_day(file_name) or find_day(path)


def note_day(stated: str, path: str, modified: float) -> str:
    """From the front matter, else the file's name (or year/month/day folders), else its mtime."""
    if day := stated or day_in_path(path):
        return day
    try:
        return date.fromtimestamp(modified).isoformat()
    except (OverflowError, OSError, ValueError):
        return "1970-01-01"
