"""Finds the entries of a diary or a log that is kept in one file, each with its own date.

An entry starts at a heading with a date, or at a line that starts with one. "16 December" or "Tuesday" takes what it
lacks from the headings above it, and from the note's own date or name.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from notes_app.formats.dates import (
    DAY_NUMBER,
    MONTH_WORD,
    Order,
    day_in_path,
    find_day,
    locate_day,
    monday_of_week,
    month_named,
    month_number,
    order_in,
    weekday_named,
    whole_month,
)
from notes_app.formats.note import Entry, Heading, Note

# One line that starts with a date is a remark, and one heading "Mars" a planet. Several are a log.
_FEWEST_GUESSED = 2
_DATE_CHARS = 50
# What may stand before a line's date: a bullet, emphasis, a link's bracket or a table's bar.
_LINE_OPENING = re.compile(r"(?P<item>[-*+] |\|)?[ *_\[<]{0,4}")
_LINE_WITH_A_YEAR = re.compile(r"^(?![ \t#]).{0,36}(?:19|20)\d\d", re.MULTILINE)
_FENCE = ("```", "~~~")
_FIRST_WORD = re.compile(r"(?P<word>[^\W\d_]+)[.,]*\s*")
_YEAR = re.compile(r"(?<![\d-])(?:19|20)\d\d(?![\d-])")
_WITHOUT_YEAR = (
    # "1. Set up" is no day in September, so no word may follow an abbreviation.
    re.compile(rf"{DAY_NUMBER} (?:de |of )?(?!\w{{3}} [^\W\d]){MONTH_WORD}\b", re.IGNORECASE),
    re.compile(rf"{MONTH_WORD}\.? {DAY_NUMBER}(?![\w:])", re.IGNORECASE),
    re.compile(r"(?P<month>\d\d?)月(?P<day>\d\d?)日"),
    re.compile(r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?!\d)"),
)
_DAY_ALONE = re.compile(rf"{DAY_NUMBER}日?(?: (?P<weekday>[^\W\d_]+))?", re.IGNORECASE)


@dataclass(frozen=True)
class _Context:
    """What is known of the date at some place in a note."""

    # YYYY-MM-DD or YYYY-MM. It is empty where the note's own date applies.
    day: str = ""
    year: int = 0
    month: int = 0
    # The start of the week that a weekly note covers.
    monday: str = ""

    def on(self, day: str) -> "_Context":
        """`day` may be YYYY-MM. Only under such a month is a bare number a day, and not the number of a section."""
        year, month, *rest = day.split("-")
        return replace(self, day=day, year=int(year), month=0 if rest else int(month))


def dated_entries(note: Note, path: str) -> list[Entry]:
    """Each entry lasts until the next. `note.entries` holds the dates that the format's reader found for headings."""
    order = order_in(note.text) if "/" in note.text or "-" in note.text else "unknown"
    under_headings = dict(_heading_days(note, path, order, complete=False))
    completed = dict(_heading_days(note, path, order, complete=True))
    if len({*completed.values()} - {*under_headings.values(), ""}) >= _FEWEST_GUESSED:
        under_headings = completed
    starts = under_headings | dict(_line_days(note, order, under_headings))
    entries = [Entry(0, "")]
    for line in sorted(starts):
        if starts[line] != entries[-1].day:
            entries.append(Entry(line, starts[line]))
    return entries[1:]


def _heading_days(note: Note, path: str, order: Order, *, complete: bool) -> Iterator[tuple[int, str]]:
    """With `complete`, headings that name no year count too."""
    stamped = dict(note.entries)
    above: list[tuple[Heading, _Context]] = []
    of_the_note = _context_of(note, path)
    for heading in note.headings:
        while above and above[-1][0].level >= heading.level:
            above.pop()
        outer = above[-1][1] if above else of_the_note
        if heading.line in stamped:
            context = outer.on(stamped[heading.line])
        else:
            context = _under(heading.text, outer, order, complete=complete)
        above.append((heading, context))
        yield heading.line, context.day


def _context_of(note: Note, path: str) -> _Context:
    # Only the file's name and its folder count, since the notes folder itself may lie anywhere.
    name = "/".join(path.replace("\\", "/").split("/")[-2:])
    context = _Context(monday=monday_of_week(name))
    if in_name := day_in_path(name):
        return replace(context.on(in_name), day="")
    if year := _YEAR.search(f"{name.rpartition('/')[2]} {note.title} {note.day[:4]} {name}"):
        return replace(context, year=int(year[0]))
    return context


def _under(heading: str, outer: _Context, order: Order, *, complete: bool) -> _Context:
    heading = heading.strip("*_[] ")
    if day := find_day(heading, order) or whole_month(heading):
        return outer.on(day)
    if monday := monday_of_week(heading):
        return replace(outer.on(monday), monday=monday)
    if _YEAR.fullmatch(heading):
        return _Context(year=int(heading))
    if complete and outer.year and (day := _completed(heading, outer)):
        return outer.on(day)
    return outer


def _completed(heading: str, outer: _Context) -> str:
    """Returns the date of a heading that names no year, completed from the context."""
    if month := month_named(heading):
        return f"{outer.year}-{month:02}"
    weekday, rest = _split_weekday(heading)
    # "Mar 4" starts with what is Tuesday in French.
    for text in (heading, rest):
        for pattern in _WITHOUT_YEAR:
            if (found := pattern.match(text)) and (month := month_number(found["month"])):
                return _day(outer.year, month, found["day"])
    if weekday is not None and outer.monday and not rest.isalpha():
        return (date.fromisoformat(outer.monday) + timedelta(weekday)).isoformat()
    found = _DAY_ALONE.fullmatch(rest)
    if found and outer.month and (not found["weekday"] or weekday_named(found["weekday"]) is not None):
        return _day(outer.year, outer.month, found["day"])
    return ""


def _split_weekday(text: str) -> tuple[int | None, str]:
    found = _FIRST_WORD.match(text)
    weekday = weekday_named(found["word"]) if found else None
    return (weekday, text[found.end() :]) if found and weekday is not None else (None, text)


def _day(year: int, month: int, day: str) -> str:
    try:
        return date(year, month, int(day)).isoformat()
    except ValueError:
        return ""


def _line_days(note: Note, order: Order, under_headings: dict[int, str]) -> list[tuple[int, str]]:
    """A dated paragraph lasts until the next date or heading. A dated list item or row ends with its list."""
    if not _LINE_WITH_A_YEAR.search(note.text, note.preamble):
        return []
    starts = []
    dated_lines = 0
    day_around = ""
    in_item = False
    in_code = False
    first_line = note.text.count("\n", 0, note.preamble) + 1
    lines = note.text[note.preamble :].split("\n")
    for at, line in enumerate(lines):
        number = first_line + at
        if line.startswith(_FENCE):
            in_code = not in_code
        if number in under_headings:
            day_around = under_headings[number]
            in_item = False
        elif in_code or not line or line[0].isspace() or _goes_on_from(lines[at - 1] if at else "", line):
            continue
        elif found := _opening_day(line, order):
            day, in_item = found
            starts.append((number, day))
            dated_lines += 1
            day_around = day_around if in_item else day
        elif in_item:
            starts.append((number, day_around))
            in_item = False
    return starts if dated_lines >= _FEWEST_GUESSED else []


def _goes_on_from(before: str, line: str) -> bool:
    """Returns whether the line is the rest of a sentence that was wrapped."""
    is_prose = line[0].isalnum() and len(line) > _DATE_CHARS and len(before) > _DATE_CHARS
    return is_prose and before[-1].isalpha() and _opening_day(before, "day first") is None


def _opening_day(line: str, order: Order) -> tuple[str, bool] | None:
    """Returns the date with which a line starts, and whether the line is a list item or a row."""
    opening = _LINE_OPENING.match(line)
    assert opening
    text = line[opening.end() : opening.end() + _DATE_CHARS]
    found = locate_day(text, order)
    if found is None:
        return None
    day, offset = found
    before = text[:offset]
    if before and _split_weekday(before)[1]:
        return None
    return day, bool(opening["item"])
