"""Finds a day's note and fills in its template, in the language of the folder's other daily notes."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

from notes_app.core.file_names import composed, stem_of
from notes_app.core.period import shifted
from notes_app.core.text import fold
from notes_app.formats.date_formats import ISO, formatted, languages, parsed, start_of_week
from notes_app.formats.dates import DAYS_FROM_TODAY
from notes_app.notes.vault import DailySettings

# {{title}}, {{date}}, {{date:dddd}} or {{date+1d:dddd}}
_VARIABLE = re.compile(
    r"\{\{\s*(?P<name>title|date|time|yesterday|tomorrow)\s*(?P<offset>[+-]\d{1,3}[yqmwdh])?\s*(?::(?P<format>[^}]+))?\}\}",
    re.IGNORECASE,
)
# With a dash, a command takes one line end with it. With an underscore, it takes all white space.
_COMMAND = re.compile(r"(?:\n?<%-|(?<!\s)\s*<%_|<%)(?P<code>[^%\n]{1,400}?)(?:-%>\n?|_%>\s*|%>)")
_ARGUMENT = r"""\s*("[^"]*"|'[^']*'|[+-]?\d{1,4}|tp\.file\.title)\s*"""
_CALL = re.compile(rf"(?P<name>[\w.]+)\((?P<arguments>(?:{_ARGUMENT}(?:,|(?=\))))*)\)")
# An ISO 8601 duration such as P-1M, or Moment's amount and unit.
_OFFSET = re.compile(r"(?P<amount>[+-]?\d+) ?(?P<unit>[a-z]*)", re.IGNORECASE)
_UNITS = {"": "day", "d": "day", "w": "week", "m": "month", "q": "quarter", "y": "year"}

# People change how they file their days, so only the latest notes say how they do it now.
LATEST_NOTES = 30


@dataclass(frozen=True)
class DailyNotes:
    settings: DailySettings
    # The existing daily notes, the latest first.
    existing: list[tuple[date, str]]

    @classmethod
    def among(cls, paths: Iterable[str], settings: DailySettings) -> "DailyNotes":
        days = ((parsed(settings.format, composed(path)), composed(path)) for path in paths)
        return cls(settings, sorted(((day, path) for day, path in days if day), reverse=True))

    def path_for(self, day: date) -> str:
        """An existing note for the day is preferred, whatever the language of its name."""
        there = [path for each, path in self.existing if each == day]
        if len(there) == 1:
            return there[0]
        spelt = formatted(self.settings.format, _this_time_on(day), self._likeliest_languages[0])
        return there[0] if there and spelt not in there else spelt

    def filled_in(self, template: str, day: date, earlier: Mapping[date, str]) -> str:
        """`earlier` are the texts of a few other days. They show the language where the names do not."""

        def filled(language: str, on: date) -> str:
            return _TemplateFiller(self.settings, language, _this_time_on(on)).fill(template)

        lines = {on: set(text.split("\n")) for on, text in earlier.items()}

        def likeness(language: str) -> int:
            return sum(len(lines[on].intersection(filled(language, on).split("\n"))) for on in lines)

        return filled(max(self._likeliest_languages, key=likeness), day)

    def names_spelt_in(self, language: str) -> int:
        """Counts the latest notes that have exactly the name that the format gives in this language."""
        latest = self.existing[:LATEST_NOTES]
        return sum(
            fold(formatted(self.settings.format, _this_time_on(day), language)) == fold(path) for day, path in latest
        )

    @cached_property
    def _likeliest_languages(self) -> list[str]:
        """Obsidian keeps its language outside the vault, so only the notes can tell it."""
        counts = {language: self.names_spelt_in(language) for language in languages()}
        return [language for language, count in counts.items() if count == max(counts.values())]


def _this_time_on(day: date) -> datetime:
    return datetime.combine(day, datetime.now().time())


@dataclass(frozen=True)
class _TemplateFiller:
    """Fills in a daily note's template as Obsidian, Templater and Logseq would, without running any code.

    Whatever it does not understand stays as it is.
    """

    settings: DailySettings
    language: str
    # The note's day, at the present time.
    moment: datetime

    def fill(self, template: str) -> str:
        return _COMMAND.sub(self._command, _VARIABLE.sub(self._variable, template))

    def _spelt(self, format_: str, moment: datetime) -> str:
        return formatted(format_, moment, self.language)

    def _title(self, days_later: int = 0) -> str:
        return stem_of(self._spelt(self.settings.format, self.moment + timedelta(days_later)))

    def _variable(self, found: re.Match[str]) -> str:
        name = found["name"].lower()
        days_later = DAYS_FROM_TODAY.get(name, 0)
        usual = {"date": self.settings.date_format, "time": self.settings.time_format}.get(name)
        if format_ := (found["format"] or "").strip() or usual:
            return self._spelt(format_, _moved(self.moment + timedelta(days_later), found["offset"] or ""))
        return self._title(days_later)

    def _command(self, found: re.Match[str]) -> str:
        with suppress(ValueError, KeyError, TypeError, OverflowError):
            return self._value_of(found["code"].strip().removesuffix(";"))
        return found[0]

    def _value_of(self, code: str) -> str:
        """Raises for a command that only JavaScript could evaluate."""
        if code == "tp.file.title":
            return self._title()
        # Logseq's variables give a link to a day.
        if code in DAYS_FROM_TODAY or code == "current page":
            day = self.moment + timedelta(DAYS_FROM_TODAY.get(code, 0))
            return f"[[{self._spelt(self.settings.date_format, day)}]]"
        if code == "time":
            return self._spelt(self.settings.time_format, self.moment)
        if _CALL.sub("", code):
            raise ValueError(code)
        (name, arguments), *chained = [(call["name"], self._arguments(call)) for call in _CALL.finditer(code)]
        if name == "moment":
            return self._chain(self._reference(*arguments), chained)
        if chained:
            raise ValueError(code)
        return self._call(name, *arguments)

    def _arguments(self, call: re.Match[str]) -> list[str]:
        written = re.findall(_ARGUMENT, call["arguments"])
        return [
            self._title() if each == "tp.file.title" else each[1:-1] if each[0] in "\"'" else each for each in written
        ]

    def _call(self, name: str, format_: str = "", offset: str = "", *reference: str) -> str:
        match name:
            case "tp.date.now":
                return self._spelt(format_ or ISO, _moved(self._reference(*reference), offset))
            case "tp.date.yesterday" | "tp.date.tomorrow":
                return self._spelt(format_ or ISO, self.moment + timedelta(DAYS_FROM_TODAY[name.rpartition(".")[2]]))
            case "tp.date.weekday":
                return self._spelt(format_, _moved(start_of_week(self._reference(*reference), self.language), offset))
            case "tp.file.creation_date" | "tp.file.last_modified_date":
                return self._spelt(format_ or "YYYY-MM-DD HH:mm", self.moment)
            case "tp.file.cursor":
                return ""
        raise ValueError(name)

    def _chain(self, moment: datetime, calls: list[tuple[str, list[str]]]) -> str:
        """Evaluates a chain such as moment(tp.file.title, "YYYY-MM-DD").subtract(1, "day").format("dddd")."""
        *steps, (last, (format_,)) = calls
        if last != ".format":
            raise ValueError(last)
        for name, (amount, unit) in steps:
            sign = {".add": 1, ".subtract": -1}[name]
            moment = _moved(moment, f"{sign * int(amount)}{unit}")
        return self._spelt(format_, moment)

    def _reference(self, text: str = "", format_: str = ISO) -> datetime:
        if not text or text == self._title():
            return self.moment
        if day := parsed(format_, text, whole=False):
            return datetime.combine(day, self.moment.time())
        raise ValueError(text)


def _moved(moment: datetime, offset: str) -> datetime:
    """Moves by a number of days, or by an offset such as "+2w", "1month" or "P-1Y". To Moment, "m" is a minute."""
    if "T" in offset:
        raise ValueError(offset)
    for amount, unit in _OFFSET.findall(offset):
        count = int(amount) * (-1 if offset.startswith("-P") else 1)
        if unit == "m" or unit.startswith(("min", "h")):
            moment += timedelta(minutes=count * (60 if unit[0] == "h" else 1))
        else:
            moment = datetime.combine(shifted(moment.date(), _UNITS[unit[:1].lower()], count), moment.time())
    return moment
