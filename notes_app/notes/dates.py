"""Dates as people write them in front matter and file names."""

import re
from contextlib import suppress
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
_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS)
_NUMERIC = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-_./ 年](\d\d?)[-_./ 月](\d\d?)(?!\d)|(\d\d)(\d\d)(?=\D|$|\d{4}))")
_DOTTED = re.compile(r"(?<!\d)(\d\d?)\.(\d\d?)\.((?:19|20)\d\d)(?!\d)")
_SLASHED = re.compile(r"(?<!\d)(\d\d?)[/-](\d\d?)[/-]((?:19|20)\d\d)(?!\d)")
_SPELLED = re.compile(
    rf"(?:\b(\d\d?)(?:st|nd|rd|th)?\.? ({_MONTH})|\b({_MONTH})\.? (\d\d?)(?:st|nd|rd|th)?),? ((?:19|20)\d\d)",
    re.IGNORECASE,
)


def month_number(name: str) -> int:
    return [month[:3] for month in MONTHS].index(name[:3].lower()) + 1


def find_day(text: str) -> str:
    """The first unambiguous date as YYYY-MM-DD, or nothing. 01/02/2024 is ambiguous, and is not guessed."""
    matches = (found for pattern in (_NUMERIC, _DOTTED, _SLASHED, _SPELLED) for found in pattern.finditer(text))
    end = 0
    for found in sorted(matches, key=re.Match.start):
        # In "4.3.2026 10.15", the year and the time would make a second date.
        if found.start() >= end:
            with suppress(ValueError):
                if parts := _parts(found):
                    return date(*map(int, parts)).isoformat()
                end = found.end()
    return ""


def _parts(found: re.Match[str]) -> tuple[str | int, ...]:
    """Year, month and day, or nothing if they are ambiguous."""
    if found.re is _NUMERIC:
        return found[1], found[2] or found[4], found[3] or found[5]
    if found.re is _DOTTED:
        return found[3], found[2], found[1]
    if found.re is _SPELLED:
        return found[5], month_number(found[2] or found[3]), found[1] or found[4]
    month, day = sorted((int(found[1]), int(found[2])))
    return (found[3], month, day) if day > 12 or day == month else ()


def note_day(stated: str, path: str, modified: float) -> str:
    """From the front matter, else the file's name (or year/month/day folders), else its mtime."""
    named = stated or find_day(path.rpartition("/")[2]) or find_day(path)
    try:
        return named or date.fromtimestamp(modified).isoformat()
    except (OverflowError, OSError, ValueError):
        return "1970-01-01"
