"""Formats and parses dates by a pattern such as "YYYY/MM-MMMM/[Day] D", which note apps have from Moment.js."""

import json
import re
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache, lru_cache
from typing import NamedTuple

from notes_app.core.installation import PACKAGE
from notes_app.core.text import fold

ISO = "YYYY-MM-DD"
ENGLISH = "en"

_LITERAL = r"\[(?P<literal>[^\[\]]*)\]|\\(?P<escaped>.)"
_TOKEN = re.compile(
    rf"{_LITERAL}|YYYY|YY|gggg|gg|GGGG|GG|M{{1,4}}|Do|D{{1,4}}|d{{1,4}}|ww?|WW?|HH?|hh?|mm?|ss?|[EeQAaXxZ]"
)
# Tokens such as LL stand for a whole format, which depends on the language.
_LOCAL_FORMAT = re.compile(rf"{_LITERAL}|LTS?|L{{1,4}}|l{{1,4}}")
# Slavic languages and Greek decline a month's name after a day.
_DAY_THEN_MONTH = re.compile(r"D[oD]?(?:\[[^\[\]]*\]|\s)+MMM")
_JAVA_TOKEN = re.compile(r"'([^']*)'|y+|do?d?|E+")

_WORD = r"[^/]{1,20}?"
# What each token matches. Any other stands for a number that does not settle the day.
_PATTERNS = {
    "YYYY": r"(?:19|20)\d\d",
    "YY": r"\d\d",
    "MMMM": _WORD,
    "MMM": _WORD,
    "MM": r"\d\d",
    "M": r"\d\d?",
    "DDDD": r"\d{3}",
    "DDD": r"\d{1,3}",
    "DD": r"\d\d",
    "Do": r"\d\d?[^\d\s/,]{0,3}?",
    "D": r"\d\d?",
    **dict.fromkeys(("dddd", "ddd", "dd", "A", "a"), r"[^\d/][^/]{0,19}?"),
}
# Each run of letters multiplies the ways in which a name can fail to match.
_MAX_TOKENS_PARSED = 16
# Moment takes a two-digit year above this for one of the last century.
_LAST_SHORT_YEAR = 68


class MomentLocale(NamedTuple):
    """One entry of data/moment.json, which packaging/moment_languages.js writes."""

    # The names of months, weekdays and the like, by token. Weekdays start with Monday.
    names: dict[str, list[str]]
    formats: dict[str, str]
    first_weekday: int
    # The day of January that always lies in week 1.
    day_in_first_week: int


@cache
def languages() -> dict[str, MomentLocale]:
    """Returns the locales by language code, with English first."""
    stored = json.loads((PACKAGE / "data" / "moment.json").read_bytes())
    return {code: MomentLocale(**values) for code, values in stored.items()}


def literal(text: str) -> str:
    """Escapes text for use in a format, so that none of its letters is taken for a token."""
    return re.sub(r"[^\[\]]+|[\[\]]", lambda run: f"\\{run[0]}" if run[0] in "[]" else f"[{run[0]}]", text)


def from_java(format_: str) -> str:
    """Converts a Java format such as "EEE, do MMM yyyy", which Logseq uses, to Moment's."""

    def token(found: re.Match[str]) -> str:
        if found[1] is not None:
            return literal(found[1])
        if found[0][0] == "E":
            return "dddd" if len(found[0]) > len("EEE") else "ddd"
        return found[0].replace("y", "Y").replace("d", "D")

    return _JAVA_TOKEN.sub(token, format_)


def formatted(format_: str, moment: datetime, language: str = ENGLISH) -> str:
    format_ = _spelt_out(format_, language)
    values = _values(moment, languages()[language], after_a_day=bool(_DAY_THEN_MONTH.search(format_)))
    return _TOKEN.sub(lambda token: token[token.lastgroup] if token.lastgroup else values[token[0]], format_)


def start_of_week(day: datetime, language: str) -> datetime:
    return day - timedelta((day.weekday() - languages()[language].first_weekday) % 7)


def parsed(format_: str, text: str, *, whole: bool = True) -> date | None:
    """Returns the day that the text spells in this format, in any language. Unless `whole`, words may follow it."""
    pattern, tokens = _pattern_for(format_, whole)
    if found := pattern.match(text):
        with suppress(ValueError, KeyError):
            return _date_from(dict(zip(tokens, found.groups(), strict=False)))
    return None


def _spelt_out(format_: str, language: str) -> str:
    if "l" not in format_.lower():
        return format_
    return _LOCAL_FORMAT.sub(lambda token: languages()[language].formats.get(token[0], token[0]), format_)


def _values(moment: datetime, language: MomentLocale, *, after_a_day: bool) -> dict[str, str]:
    iso = moment.isocalendar()
    days_into_week = (moment.weekday() - language.first_weekday) % 7
    # A week belongs to the year in which this day falls, as an ISO week belongs to its Thursday's year.
    deciding_day = moment + timedelta(7 - language.day_in_first_week - days_into_week)
    numbers = {
        "M": moment.month,
        "D": moment.day,
        "w": (deciding_day.timetuple().tm_yday - 1) // 7 + 1,
        "W": iso.week,
        "H": moment.hour,
        "h": moment.hour % 12 or 12,
        "m": moment.minute,
        "s": moment.second,
    }
    years = {"Y": moment.year, "g": deciding_day.year, "G": iso.year}
    names = language.names
    half_of_day = names["A"][moment.hour >= 12]
    offset = f"{moment.astimezone():%z}"
    return {
        **{letter: str(number) for letter, number in numbers.items()},
        **{letter * 2: f"{number:02}" for letter, number in numbers.items()},
        **{letter * count: str(year)[-count:] for letter, year in years.items() for count in (2, 4)},
        **{token: names[f"D {token}" if after_a_day else token][moment.month - 1] for token in ("MMMM", "MMM")},
        **{token: names[token][moment.weekday()] for token in ("dddd", "ddd", "dd")},
        "Q": str((moment.month + 2) // 3),
        "Do": names["Do"][moment.day - 1],
        "DDDD": f"{moment:%j}",
        "DDD": str(moment.timetuple().tm_yday),
        "d": str(iso.weekday % 7),
        "E": str(iso.weekday),
        "e": str(days_into_week),
        "A": half_of_day,
        "a": half_of_day.lower(),
        "X": str(int(moment.timestamp())),
        "x": str(int(moment.timestamp() * 1000)),
        "Z": f"{offset[:3]}:{offset[3:5]}",
    }


@lru_cache(maxsize=64)
def _pattern_for(format_: str, whole: bool) -> tuple[re.Pattern[str], list[str]]:
    """Returns the regular expression for a format, and the token that each of its groups stands for."""
    format_ = _spelt_out(format_, ENGLISH)
    parts = []
    tokens = []
    end = 0
    for token in _TOKEN.finditer(format_):
        parts.append(re.escape(format_[end : token.start()]))
        end = token.end()
        if token.lastgroup:
            parts.append(re.escape(token[token.lastgroup]))
        else:
            tokens.append(token[0])
            parts.append("(" + _PATTERNS.get(token[0], r"\d{1,4}") + ")")
    if len(tokens) > _MAX_TOKENS_PARSED:
        return re.compile(""), []
    ending = r"\Z" if whole else r"(?![^\W_])"
    return re.compile("".join([*parts, re.escape(format_[end:]), ending]), re.IGNORECASE), tokens


def _date_from(parts: dict[str, str]) -> date:
    """Raises KeyError unless the parts settle the day. A week alone gives its Monday."""

    def number(*tokens: str) -> int:
        return next((int(re.sub(r"\D", "", parts[token])) for token in tokens if token in parts), 0)

    if not number("DD", "D", "Do", "DDDD", "DDD") and (week := number("WW", "W", "ww", "w")):
        return date.fromisocalendar(number("GGGG", "gggg", "YYYY"), week, 1)
    year = number("YYYY") or int(parts["YY"]) + (1900 if number("YY") > _LAST_SHORT_YEAR else 2000)
    if not number("DD", "D", "Do") and number("DDDD", "DDD"):
        return date(year, 1, 1) + timedelta(number("DDDD", "DDD") - 1)
    month = number("MM", "M") or _months_by_name()[fold(parts.get("MMMM") or parts["MMM"])]
    return date(year, month, number("DD", "D", "Do"))


@cache
def _months_by_name() -> dict[str, int]:
    return {
        fold(name): month
        for language in reversed(languages().values())
        for token, names in language.names.items()
        if "MMM" in token
        for month, name in enumerate(names, 1)
    }
