"""Spells a new cell's number, duration or date as the other cells of its column do."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from itertools import islice, product

from notes_app.core.errors import NotesError
from notes_app.formats.cells import Spelling, Typed, Value, cell_text, kind_of, parse_number, spelling_of, typed_column
from notes_app.formats.date_formats import formatted, languages
from notes_app.formats.dates import LANGUAGE_CODES
from notes_app.formats.note import Column

_FIGURE = re.compile(r"\d(?:[\d.,'’\s]*\d)?")
_EITHER_ORDER = re.compile(r"\d\d?([/-])\d\d?\1\d\d(?:\d\d)?\b")
_ISO = re.compile(r"\d{4}-\d\d(?:-\d\d(?P<time>[T ]\d\d:\d\d(?::\d\d)?(?:\.\d+)?(?P<zone>Z|[-+]\d\d:\d\d)?)?)?")
_TIME = re.compile(r"(T|,? (?:at )?)(\d\d?):\d\d(:\d\d)?(\.\d+)?( ?[AaPp][Mm])?(Z|[-+]\d\d:?\d\d)?")
_DATE_PART = re.compile(r"\d+(?:st|nd|rd|th|er)?|[^\W\d_]+\.?|.")
_TOKENS = ("YYYY", "YY", "MM", "M", "DD", "D", "Do", "YYYYMMDD", "MMMM", "MMM", "ddd", "dddd", "dd")
_SECONDS_IN = {"hours": 3600, "minutes": 60}
_MOST_DATES_COMPARED = 40
_MOST_FORMATS_OF_A_DATE = 200


@dataclass
class Speller:
    column: Column
    # Some of the column's cells as they are written, each with its value. The last rows come first.
    cells: dict[str, Value]
    spelling: Spelling
    # The cells of all columns of numbers, for what this one does not show.
    all_numbers: list[str]

    def takes_as_date(self, given: object) -> bool:
        return self.column.type == "date" and bool(_ISO.fullmatch(str(given)))

    def spelt(self, given: str | float) -> tuple[str, Value]:
        """Returns the cell's text, and for a number or a date the value that it must read back as."""
        is_text = isinstance(given, str | bool)
        text = str(given).strip() if is_text else f"{Decimal(str(given)):f}"
        either_order = [cell for cell in self.cells if _EITHER_ORDER.match(cell_text(cell))]
        if len(either_order) * 2 > len(self.cells) and (self.column.type == "text" or self.spelling.order == "unknown"):
            if _EITHER_ORDER.match(text):
                return text, None
            raise NotesError(
                f"The dates in “{self.column.name}”, such as {either_order[0]}, could have the day or the month first. "
                "Unless you know which, ask the user. Then give the date as the file would spell it"
            )
        if self.column.type == "date":
            return self._date(text)
        if self.column.type == "text":
            return text if is_text else text.replace(".", self.spelling.decimal_mark or "."), None
        if self.column.unit in _SECONDS_IN and any(re.search(r"\d\D*[:hms]\D*\d", cell) for cell in self.cells):
            return self._duration(text)
        return self._number(text, is_text)

    def _read(self, text: str) -> Typed:
        return typed_column(self.column.name, [*map(cell_text, self.cells), cell_text(text)], self.spelling)

    def _unfit(self, text: str, wanted: str) -> NotesError:
        return NotesError(f"“{text[:60]}” does not fit the column “{self.column.name}”. Give {wanted}, or leave it out")

    def _number(self, text: str, is_text: bool) -> tuple[str, Value]:
        mark = spelling_of(map(cell_text, self.cells)).decimal_mark or self.spelling.decimal_mark or "."
        known = {cell: each for cell in self.cells if (each := parse_number(cell_text(cell))) and abs(each.factor) == 1}
        units = {each.unit for each in known.values()} - {""} or {self.column.unit}
        number = parse_number(text)
        value = number.value(".") if number else None
        if number is None or value is None or (is_text and number.value(mark) != value):
            raise self._unfit(text, "a plain number, such as 1234.5")
        if number.unit not in units and (number.unit or len(units) > 1):
            wanted = "a number with its unit" if len(units) > 1 else "a plain number"
            raise self._unfit(text, f"{wanted} ({' or '.join(sorted(units)) or 'it has no unit'})")
        if not is_text and Decimal(text) != Decimal(str(value)) and "." not in text:
            raise self._unfit(text, "at most 15 digits")
        alike = [cell for cell, each in known.items() if number.unit in ("", each.unit)]
        same_sign = [cell for cell in alike if (known[cell].factor < 0) == (value < 0)]
        shapes = Counter(cell.replace(known[cell].figure, "\0", 1) for cell in same_sign or alike)
        unit = self.column.unit
        shape = max(shapes, key=shapes.__getitem__, default=f"{unit}\0" if unit in "$£" else f"\0 {unit}")
        if not same_sign:
            shape = "-" * (value < 0) + re.sub(r"[-+−–()]| ?[CD]R\b", "", shape).strip()

        whole, _, decimals = f"{Decimal(str(abs(value))).normalize():f}".partition(".")
        # A column that drops the decimals of whole numbers may still give all others two.
        places = sorted(len(known[cell].figure.partition(mark)[2]) for cell in alike)
        places = [count for count in places if count or not decimals] or [0]
        decimals = decimals.ljust(places[len(places) // 4], "0")
        wholes = [
            [start for cell in cells if (found := _FIGURE.search(cell)) and len(start := found[0].split(mark)[0]) > 3]
            for cells in (alike, self.all_numbers)
        ]
        if grouped := re.search(r"(\D)(\d\d\1)?\d{3}$", max(wholes[0] or wholes[1], key=len, default="")):
            whole = re.sub(r"\B(?=(\d\d)*\d{3}$)" if grouped[2] else r"\B(?=(\d{3})+$)", grouped[1], whole)
        # The dash in "12,-" stands for the decimals.
        shape = re.sub(r"\0[.,][-–]+", "\0", shape) if decimals else shape
        return shape.replace("\0", whole + mark * bool(decimals) + decimals), value

    def _duration(self, text: str) -> tuple[str, Value]:
        is_plain = re.fullmatch(r"\d{1,9}(\.\d+)?", text)
        # The text may change the unit in which the column is read, as 1:02:03 does below 1:30.
        read = Typed("number", [float(text)], self.column.unit) if is_plain else self._read(text)
        value = read.values[-1]
        if not isinstance(value, float) or value < 0:
            raise self._unfit(text, f"a number of {self.column.unit}")
        size = _SECONDS_IN[self.column.unit]
        seconds = round(value * _SECONDS_IN[read.unit])
        counts = {"h": seconds // 3600, "m": seconds // 60 % 60, "s": seconds % 60}
        cells = [cell_text(cell) for cell, known in self.cells.items() if known is not None]
        if ":" not in cells[0]:
            words = {word.strip()[0].lower(): word for word in re.findall(r"(?<=\d) ?[A-Za-z]+", "\n".join(cells))}
            gap = " " if re.search(r"[a-z] \d", "\n".join(cells)) else ""
            parts = [f"{count}{words.get(unit, unit)}" for unit, count in counts.items() if count]
            return gap.join(parts) or "0m", seconds / size
        width = 1 + any(re.match(r"0\d", cell) for cell in cells)
        if re.fullmatch(r"[\d:]+:\d\d\.\d+", text):
            return text, value
        if all(cell.count(":") == 2 for cell in cells) or (counts["h"] and any(cell.count(":") == 2 for cell in cells)):
            return f"{counts['h']:0{width}}:{counts['m']:02}:{counts['s']:02}", seconds / size
        if size == 3600 and counts["s"]:
            raise self._unfit(text, "whole minutes, as h:mm")
        return f"{seconds // size:0{width}}:{seconds * 60 // size % 60:02}", seconds / size

    def _date(self, text: str) -> tuple[str, Value]:
        found, moment = _ISO.fullmatch(text), None
        with suppress(ValueError):
            moment = datetime.fromisoformat(text + "-01" * (self.column.unit == "month" and text.count("-") == 1))
        if not found or not moment or (self.column.unit == "month" and moment.day > 1):
            raise self._unfit(text, "a month as YYYY-MM" if self.column.unit == "month" else "a date as YYYY-MM-DD")
        day = moment.date().isoformat()
        dated = {cell: str(value) for cell, value in self.cells.items() if value and kind_of(cell_text(cell)) != "text"}
        times = list(filter(None, map(_TIME.search, dated)))
        # A time is never made up, but a column that has only midnights gets another.
        has_time = found["time"] or (times and not any(re.search("[1-9]", time[0]) for time in times))
        time = _time(moment, times, found["zone"]) if has_time else ""
        votes: Counter[tuple[str, tuple[str, ...]]] = Counter()
        for cell, value in list(dated.items())[:: len(dated) // _MOST_DATES_COMPARED + 1]:
            votes.update(_formats_of(_TIME.sub("\0", cell), value))
        for language, format_ in sorted(votes, key=lambda each: (-votes[each], _oddness(each[1]))):
            spelt = "".join(_date_parts(day, language).get(part, part[1:]) for part in format_)
            spelt = spelt.replace("\0", time) if "\0" in spelt else spelt + time
            if self._read(spelt).values[-1] == day:
                return spelt, day
        return day + time, day


@lru_cache(maxsize=64)
def _date_parts(day: str, language: str) -> dict[str, str]:
    """Maps Moment's tokens and their variants to what they give. A name ends in the number of its letter case."""
    moment = datetime.fromisoformat(day)
    parts = {token: formatted(token, moment, language).rstrip(".") for token in _TOKENS}
    parts |= {"MMM cut": parts["MMMM"][:3], "MMMM declined": formatted("D MMMM", moment, language).split()[1]}
    for short in ("MMM", "ddd", "dd"):
        parts[f"{short} dotted"] = parts[short] + "." * (parts[short] != parts[short[0] * 4])
    cases = {token: (part, part.upper(), part.lower(), part.title()) for token, part in parts.items()}
    return {f"{token} {at}": cases[token][at] for at in range(4) for token in parts}


def _formats_of(cell: str, day: str) -> list[tuple[str, tuple[str, ...]]]:
    """Returns each language and row of tokens that spells the day so. A part that stands for itself starts with "="."""
    formats = []
    for language in filter(languages().__contains__, LANGUAGE_CODES):
        parts = _date_parts(day, language)
        options = [
            [token for token, part in parts.items() if part == piece and (piece[0].isalpha() or token[-1] == "0")]
            or [f"={piece}"]
            for piece in _DATE_PART.findall(cell)
        ]
        formats += [(language, format_) for format_ in islice(product(*options), _MOST_FORMATS_OF_A_DATE)]
    return formats


def _oddness(format_: tuple[str, ...]) -> tuple[int, bool]:
    """Where 12/25 or 25 May leaves the padding open, the day is padded like the month, and not among words."""
    is_padded = "MM 0" in format_ or ("M 0" not in format_ and "= " not in format_)
    return sum(part[0] == "=" for part in format_), is_padded != ("DD 0" in format_)


def _time(moment: datetime, others: list[re.Match[str]], zone: str | None) -> str:
    gap, _, seconds, fraction, half, usual_zone = others[0].groups("") if others else (" ", "", "", "", "", "")
    is_padded = any(other[2][0] == "0" for other in others) if half else all(len(other[2]) == 2 for other in others)
    hour = ("h" if half else "H") * (1 + is_padded)
    time = formatted(f"{hour}:mm" + ":ss" * bool(seconds or moment.second), moment)
    fraction = f".{moment.microsecond:06}"[: len(fraction)]
    half = half[:-2] + formatted("A" if half.isupper() else "a", moment) if half else ""
    return gap + time + fraction + half + (zone or usual_zone)
