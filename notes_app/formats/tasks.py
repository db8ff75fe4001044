"""Tasks as Markdown, Obsidian's Tasks and Dataview, Org and Logseq write them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from notes_app.formats.date_formats import parsed
from notes_app.formats.dates import find_day
from notes_app.formats.note import Task, TaskStatus

MAX_TASK_CHARS = 1000
KEYWORDS: Mapping[str, TaskStatus] = {
    **dict.fromkeys(("TODO", "DOING", "NOW", "LATER", "NEXT", "STARTED", "WAIT", "WAITING", "IN-PROGRESS"), "open"),
    "DONE": "done",
    "CANCELED": "cancelled",
    "CANCELLED": "cancelled",
}
# Any other mark, such as / for work in progress, leaves a task open.
MARKS: Mapping[str, TaskStatus] = {"x": "done", "X": "done", "-": "cancelled"}
# In Org a dash means partly done, so it leaves the task open.
ORG_MARKS: Mapping[str, TaskStatus] = {"x": "done", "X": "done"}

# A list item, which may be numbered or stand in a quote, and a box.
CHECKBOX = re.compile(r"[ \t>]*(?:[-*+]|\d{1,9}[.)])\s+\[(?P<mark>[^\]\d])\]\s+(?P<text>\S.*)")
# Logseq's list item, or Org's heading.
KEYWORD = re.compile(r"(?:[ \t]*[-*+]|\*+)\s+(?:#+ )?(?P<keyword>[^\sa-z]{2,30})\s+(?P<text>\S.*)")
# Lines under a task that still belong to it: its planning, Logseq's properties, and its own text where it wraps.
_ATTACHED = re.compile(r"[ \t]*(?:(?:DEADLINE|SCHEDULED|CLOSED): |[\w-]{1,40}:: )|[ \t]+(?![-*+] |\d+[.)] )[^\s:]")
_MAX_ATTACHED_LINES = 20
# The day on which a task is to be worked on.
_SCHEDULED = re.compile(r"(?:[⏳⌛]\ufe0f?|\bSCHEDULED:|\bscheduled::)(?P<date>.{1,40})")
# In each tuple of markers, the first that gives a date wins.
_DUE = (
    re.compile(r"(?:[📅📆🗓]\ufe0f?|@due\(|@[{\[]|\b(?:due|deadline)(?: date)?::?)(?P<date>.{1,40})", re.IGNORECASE),
    _SCHEDULED,
    # Obsidian's Reminder.
    re.compile(r"(?:⏰\ufe0f?|\(@)(?P<date>.{1,40})"),
    # With no colon, only the plainest date counts.
    re.compile(r"\bdue(?P<date> \d{4}-\d\d-\d\d)\b", re.IGNORECASE),
)
_PLANNING = re.compile(
    r"[📅📆🗓⏳⌛⏰🛫➕✅]\ufe0f? ?[\d./-]+|🔁[\w ,]*|@due\([^()]*\)|@\{[^{}]*\}|\(@[^()]*\)"
    r"|[\[(]\w+:: ?[^\[\]()]*[\])]|\b(?i:due|deadline)::? ?[\d./-]+|\b(?i:due) \d{4}-\d\d-\d\d\b"
)
_FINISHED = (re.compile(r"(?:✅|@done\(|\bcompletion::|\bCLOSED:)(?P<date>.{1,40})"),)
# A date ends where another field starts, whose date must not be taken for this field's.
_OWN_DATE = re.compile(r"[ \[<]*(?P<date>[\w ,./-]+)")


def find_tasks(
    lines: Mapping[int, str], keywords: Mapping[str, TaskStatus] = KEYWORDS, marks: Mapping[str, TaskStatus] = MARKS
) -> list[Task]:
    """`lines` maps line numbers to the lines outside code."""
    tasks = []
    for number, line in lines.items():
        if found := _task_in(line[:MAX_TASK_CHARS], keywords, marks):
            status, text = found
            written = [line[:MAX_TASK_CHARS], *_attached_lines(lines, number)]
            due = due_in(written)
            finished = _date_after(_FINISHED, written)
            tasks.append(Task(number, text.strip(), status, due, finished, "\n".join(written)))
    return tasks


def with_dates_in(formats: Sequence[str], task: Task) -> Task:
    """Parses a task's dates again by the formats in a vault's settings, so that 03-11-2025 is not ambiguous."""
    lines = task.written.split("\n")
    return task._replace(due=due_in(lines, formats), finished=_date_after(_FINISHED, lines, formats))


def with_mark(line: str, mark: str) -> str:
    """Returns a checkbox's line with this mark in its box."""
    box = CHECKBOX.match(line)
    assert box
    return line[: box.start("mark")] + mark + line[box.end("mark") :]


def due_in(lines: list[str], formats: Sequence[str] = ()) -> str:
    return _date_after(_DUE, lines, formats)


def scheduled_in(written: str) -> str:
    """Returns the day on which a task's lines say that it is scheduled, as YYYY-MM-DD, or ""."""
    return _date_after([_SCHEDULED], written.split("\n"))


def without_planning(text: str) -> str:
    """A task's words, without its dates and its rule for repeating."""
    return " ".join(_PLANNING.sub(" ", text).split()) or text


def planned_dates_in(line: str, formats: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Yields the start, the end and the day of each date on which a line says that its task is due or scheduled."""
    for marker in _DUE:
        at = 0
        while found := marker.search(line, at):
            at = found.start("date")
            own = _OWN_DATE.match(found["date"])
            if own and (day := _day_in(own["date"], formats)):
                # The date is the shortest run of whole words that gives this day.
                ends = (word.end() for word in re.finditer(r"\w+", own["date"]))
                length = next(end for end in (*ends, len(own["date"])) if _day_in(own["date"][:end], formats) == day)
                yield at + own.start("date"), at + own.start("date") + length, day


def _task_in(
    line: str, keywords: Mapping[str, TaskStatus], marks: Mapping[str, TaskStatus]
) -> tuple[TaskStatus, str] | None:
    if box := CHECKBOX.match(line):
        return marks.get(box["mark"], "open"), box["text"]
    item = KEYWORD.match(line)
    if item and item["keyword"] in keywords:
        return keywords[item["keyword"]], item["text"]
    return None


def _attached_lines(lines: Mapping[int, str], task_line: int) -> Iterator[str]:
    for number in range(task_line + 1, task_line + 1 + _MAX_ATTACHED_LINES):
        line = lines.get(number, "")[:MAX_TASK_CHARS]
        if not _ATTACHED.match(line):
            return
        yield line


def _date_after(markers: Iterable[re.Pattern[str]], lines: list[str], formats: Sequence[str] = ()) -> str:
    for marker in markers:
        for line in lines:
            for found in marker.finditer(line):
                own = _OWN_DATE.match(found["date"])
                if own and (day := _day_in(own["date"], formats)):
                    return day
    return ""


def _day_in(text: str, formats: Sequence[str]) -> str:
    stated = (parsed(format_, text, whole=False) for format_ in formats)
    return next((day.isoformat() for day in stated if day), "") or find_day(text)
