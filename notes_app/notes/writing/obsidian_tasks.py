"""Ticks a checkbox as Obsidian's Tasks plug-in does, with its done date and its next occurrence."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.core.period import shifted
from notes_app.formats.date_formats import ISO, formatted, parsed
from notes_app.formats.dates import MONTHS, WEEKDAYS
from notes_app.formats.tasks import due_in, with_mark

# Tasks writes each field either after a sign or as Dataview does, such as [due:: 2026-03-04].
_SIGNS = {
    "due": "📅📆🗓",
    "scheduled": "⏳⌛",
    "start": "🛫",
    "reminder": "⏰",
    "created": "➕",
    "completion": "✅",
    "cancelled": "❌",
    "repeat": "🔁",
    "onCompletion": "🏁",
    "id": "🆔",
    "dependsOn": "⛔",
}
_DAY = r"\d{4}-\d\d-\d\d"
_VALUES = {
    "repeat": r"[Ee]very [a-zA-Z0-9, ]*[a-zA-Z0-9]",
    "onCompletion": r"\w+",
    "id": r"[\w-]+",
    "dependsOn": r"[\w-]+(?: *, *[\w-]+)*",
}
_FIELDS = {
    name: re.compile(
        rf" {{0,2}}(?:[{signs}]\ufe0f? *|(?P<bracket>[\[(]){name}:: *)"
        rf"(?:\[\[)?(?P<value>{_VALUES.get(name, _DAY)})(?:\]\](?![^\s\])]))?(?(bracket) *[\])])"
    )
    for name, signs in _SIGNS.items()
}
# Reminder's (@date) and Kanban's @{date} move with the other dates, or the next occurrence would start overdue.
_OTHER_DAY = re.compile(r"(?:\(@(?:\[\[)?|@\{|@\[\[)(?P<value>[^{}\[\]()]{1,40})")
# A task's rule counts from the first of these dates that it has.
_MOVING = (*(_FIELDS[name] for name in ("due", "scheduled", "start", "reminder")), _OTHER_DAY)
_BLOCK_MARK = re.compile(r"(?: \^[a-zA-Z0-9-]+)?\s*$")

_RULE = re.compile(
    r"every (?:(?P<interval>[1-9]\d{0,2}|other) )?(?:(?P<unit>day|week|month|year)s?\b)?"
    r"(?P<details>.*?)(?P<when_done> when done)?"
)
_NTH = re.compile(r"(?P<number>\d\d?)(?:st|nd|rd|th)?")
_NUMBER_WORDS = {"first": "1", "second": "2", "third": "3"}
_MOST_WEEKS_IN_A_MONTH = 5
_FILLERS = ("on", "the", "and", "in")


def ticked(line: str, plugin: dict[str, Any] | None, date_formats: Sequence[str], today: date) -> list[str]:
    """Returns the lines that replace an open task's line. `plugin` is the settings of Tasks, if the vault has it."""
    done = with_mark(line, "x")
    fields = [found for pattern in _FIELDS.values() if (found := pattern.search(line))]
    settings = plugin or {}
    repeat = _FIELDS["repeat"].search(line)
    is_the_plugins = (fields or plugin is not None) and str(settings.get("globalFilter", "")) in line
    if not (repeat or is_the_plugins):
        return [done]
    is_dataview = any(found["bracket"] for found in fields) if fields else settings.get("taskFormat") == "dataview"

    def field(name: str) -> str:
        return f"  [{name}:: {today}]" if is_dataview else f" {_SIGNS[name]} {today}"

    if settings.get("setDoneDate", True):
        done = _without(done, "completion")
        end = len(_BLOCK_MARK.sub("", done))
        done = done[:end] + field("completion") + done[end:]
    on_completion = _FIELDS["onCompletion"].search(line)
    lines = [] if on_completion and on_completion["value"].lower() == "delete" else [done]
    if repeat:
        following = _moved_on(_reopened(line, settings), repeat["value"], date_formats, today)
        if settings.get("setCreatedDate"):
            starts = (found.start() for pattern in _MOVING[:3] if (found := pattern.search(following)))
            end = min(starts, default=len(following))
            following = following[:end] + field("created") + following[end:]
        lines.insert(len(lines) if settings.get("recurrenceOnNextLine") else 0, following)
    return lines


def _reopened(line: str, settings: dict[str, Any]) -> str:
    """Returns an open copy of the task, without the fields that belong to this occurrence alone."""
    dropped = ["created", "completion", "cancelled", "id", "dependsOn"]
    if settings.get("removeScheduledDateOnRecurrence") and any(_FIELDS[name].search(line) for name in ("due", "start")):
        dropped.append("scheduled")
    return _without(with_mark(_BLOCK_MARK.sub("", line), " "), *dropped)


def _without(line: str, *names: str) -> str:
    for name in names:
        line = _FIELDS[name].sub("", line)
    return line


def _moved_on(line: str, rule: str, date_formats: Sequence[str], today: date) -> str:
    """Moves the task's dates on. Each keeps its format, and its distance from the date that the rule counts from."""
    unclear = NotesError("One of the task's dates does not exist or has no known format, so its next one is not known")
    stated = []
    for found in (found for pattern in _MOVING for found in pattern.finditer(line)):
        attempts = ((parsed(each, found["value"], whole=False), each) for each in (ISO, *date_formats))
        day, format_ = next(((day, each) for day, each in attempts if day), (None, ""))
        if day is None or not found["value"].startswith(_spelt(day, format_)):
            raise unclear
        stated.append((found.start("value"), day, format_))
    reference = stated[0][1] if stated else today
    step = next_occurrence(rule, reference, today) - reference
    moved = line
    for start, day, format_ in sorted(stated, reverse=True):
        moved = moved[:start] + _spelt(day + step, format_) + moved[start + len(_spelt(day, format_)) :]
    if step and (due := due_in([line], date_formats)) and due == due_in([moved], date_formats):
        raise unclear
    return moved


def _spelt(day: date, format_: str) -> str:
    return formatted(format_, datetime.combine(day, time()))


def next_occurrence(rule: str, reference: date, today: date) -> date:
    """Follows a rule such as "every 2 weeks on Friday" or "every month on the last when done"."""
    from dateutil import rrule

    unknown = NotesError(f"The rule “{rule}” is not one that the Tasks plug-in has, and ticking would end the series")
    found = _RULE.fullmatch(" ".join(rule.lower().split()))
    if found is None or not (found["unit"] or found["details"]):
        raise unknown
    interval = 2 if found["interval"] == "other" else int(found["interval"] or 1)
    start = today if found["when_done"] else reference
    if not found["details"]:
        # From the 31st, this gives a shorter month's last day, where a rule would skip that month.
        return shifted(start, found["unit"], interval)
    try:
        months, days, weekdays = _details(found["details"])
    except ValueError:
        raise unknown from None
    unit = found["unit"] or ("year" if months else "month" if days or any(nth for _, nth in weekdays) else "week")
    if (days and unit in ("day", "week")) or any(abs(nth) > _MOST_WEEKS_IN_A_MONTH for _, nth in weekdays):
        raise unknown
    frequency = {"day": rrule.DAILY, "week": rrule.WEEKLY, "month": rrule.MONTHLY, "year": rrule.YEARLY}[unit]
    first = datetime.combine(start, time())
    series = rrule.rrule(
        frequency,
        first,
        interval,
        wkst=rrule.MO,
        bymonth=months or None,
        bymonthday=days or None,
        byweekday=[rrule.weekday(day, nth or None) for day, nth in weekdays] or None,
    )
    following: datetime | None = series.after(first + timedelta(hours=1))
    if following is None:
        raise unknown
    return following.date()


def _details(text: str) -> tuple[list[int], list[int], list[tuple[int, int]]]:
    """Returns a rule's months, days of the month, and weekdays with their ordinal. "Last" is -1."""
    months, days, weekdays = [], [], []
    # An ordinal, such as "2nd", that no weekday has followed yet.
    nth = 0
    previous = ""
    for word in re.findall(r"[a-z0-9]+|,", text):
        number = _NTH.fullmatch(_NUMBER_WORDS.get(word, word))
        weekday = next((at for at, name in enumerate(WEEKDAYS) if len(word) > 1 and f"{name}s".startswith(word)), None)
        month = next((at for at, name in enumerate(MONTHS, 1) if len(word) > 2 and name.startswith(word)), None)
        if word == "last" and nth and _NTH.fullmatch(_NUMBER_WORDS.get(previous, previous)):
            nth = -nth
        elif weekday is not None:
            weekdays.append((weekday, nth))
            nth = 0
        else:
            days += [nth] if nth else []
            nth = -1 if word == "last" else int(number["number"]) if number else 0
            if word in ("weekday", "weekdays"):
                weekdays += [(each, 0) for each in range(5)]
            elif month:
                months.append(month)
            elif not nth and word not in (*_FILLERS, ",", "day" * (previous == "last")):
                raise ValueError(word)
        previous = word
    return months, days + ([nth] if nth else []), weekdays
