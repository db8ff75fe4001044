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
    parts: tuple[str | int, ...]
    if found := _NUMERIC.search(text):
        parts = (found[1], found[2] or found[4], found[3] or found[5])
    elif found := _DOTTED.search(text):
        parts = (found[3], found[2], found[1])
    elif (found := _SLASHED.search(text)) and (max(int(found[1]), int(found[2])) > 12 or found[1] == found[2]):
        parts = (found[3], *sorted((int(found[1]), int(found[2]))))
    elif found := _SPELLED.search(text):
        parts = (found[5], month_number(found[2] or found[3]), found[1] or found[4])
    else:
        return ""
    try:
        return date(*map(int, parts)).isoformat()
    except ValueError:
        return ""


def note_day(stated: str, path: str, modified: float) -> str:
    """From the front matter, else the file's name (or year/month/day folders), else its mtime."""
    named = stated or find_day(path.rpartition("/")[2]) or find_day(path)
    try:
        return named or date.fromtimestamp(modified).isoformat()
    except (OverflowError, OSError, ValueError):
        return "1970-01-01"
