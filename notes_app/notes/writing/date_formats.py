"""Writes a date in a format such as "YYYY/MM-MMMM/[Day] D", as note apps have them from Moment.js."""

import re
from datetime import date, datetime, timedelta

from notes_app.notes.date_words import MONTHS, WEEKDAYS

_TOKEN = re.compile(r"\[([^\]]*)\]|YYYY|YY|gggg|GGGG|M{1,4}|Do|DDDD|DD?|d{3,4}|ww?|WW?|Q|HH?|hh?|mm|ss|A|a")
_ORDINALS = {1: "st", 2: "nd", 3: "rd", 21: "st", 22: "nd", 23: "rd", 31: "st"}


def formatted(pattern: str, moment: datetime) -> str:
    """Months and weekdays have their English names."""
    values = _values(moment)
    return _TOKEN.sub(lambda token: values[token[0]] if token[1] is None else token[1], pattern)


def _values(moment: datetime) -> dict[str, str]:
    month = MONTHS[moment.month - 1].capitalize()
    weekday = WEEKDAYS[moment.weekday()].capitalize()
    iso = moment.isocalendar()
    # In English a week starts on Sunday, and belongs to the year of its Saturday.
    saturday = moment.date() + timedelta((5 - moment.weekday()) % 7)
    week = (saturday - date(saturday.year, 1, 1)).days // 7 + 1
    numbers = {
        "M": moment.month,
        "D": moment.day,
        "w": week,
        "W": iso.week,
        "H": moment.hour,
        "h": moment.hour % 12 or 12,
        "m": moment.minute,
        "s": moment.second,
    }
    half_of_day = "am" if moment.hour < 12 else "pm"
    return {
        **{letter: str(number) for letter, number in numbers.items()},
        **{letter * 2: f"{number:02}" for letter, number in numbers.items()},
        "YYYY": str(moment.year),
        "YY": f"{moment:%y}",
        "gggg": str(saturday.year),
        "GGGG": str(iso.year),
        "Q": str((moment.month + 2) // 3),
        "MMMM": month,
        "MMM": month[:3],
        "Do": f"{moment.day}{_ORDINALS.get(moment.day, 'th')}",
        "DDDD": f"{moment:%j}",
        "dddd": weekday,
        "ddd": weekday[:3],
        "a": half_of_day,
        "A": half_of_day.upper(),
    }
