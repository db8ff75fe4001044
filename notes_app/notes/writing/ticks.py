"""Ticks a task as its own app would: Obsidian's Tasks, Org mode or Logseq, or else a plain editor. Also moves one."""

import re
from collections.abc import Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.text import fold, indent_of
from notes_app.formats.date_formats import ISO, formatted, parsed
from notes_app.formats.note import Task
from notes_app.formats.tasks import CHECKBOX, planned_dates_in, with_mark
from notes_app.notes.vault import Vault
from notes_app.notes.writing import org_tasks
from notes_app.notes.writing.edits import CODE, as_note, enclosed_lines
from notes_app.notes.writing.merge import line_differences
from notes_app.notes.writing.obsidian_tasks import ticked
from notes_app.notes.writing.places import format_name

_WEEKDAY_OF_A_TIMESTAMP = re.compile(r"\A [^\W\d]+\.?")
_DONE_DATE = re.compile(r" +(?:✅ ?[\d-]{10}|@done\([^()]{1,30}\)|\[completion:: ?[\d-]{10}\])")


class Completed(NamedTuple):
    text: str
    # The lines of the text that are new, to show what happened.
    lines: str


def completed(path: str, text: str, line: int, vault: Vault, now: datetime) -> Completed:
    tasks = as_note(path, text).tasks
    task = task_at(tasks, line)
    if task is None:
        raise NotesError(f"It has no task at line {line}")
    if task.status != "open":
        raise NotesError(f"The task at line {task.line} is {task.status} already")
    lines = text.split("\n")
    # A timestamp in a block of code is not the task's, so each such line is swapped for its number meanwhile.
    code = {number: lines[number - 1] for number, block in enclosed_lines(path, text).items() if block == CODE}
    code.pop(task.line, None)
    for number, line_of_code in code.items():
        lines[number - 1] = f"{indent_of(line_of_code)}\0{number}"
    try:
        _complete(lines, task, tasks, vault, now, path, vault.date_formats_of_tasks(text))
    except (OverflowError, ValueError):
        raise NotesError("One of the task's dates does not exist, or its next one would not") from None
    lines = [code[int(line.partition("\0")[2])] if "\0" in line else line for line in lines]
    after = "\n".join(lines)
    new = (lines[each.new_start : each.new_end] for each in line_differences(text, after))
    return Completed(after, "\n".join(line for run in new for line in run))


def reopened(text: str, line: int) -> str:
    """Unticks the box on that line, and takes its done date away. Any other line stays as it is."""
    lines = text.split("\n")
    box = CHECKBOX.match(lines[line - 1])
    if box and box["mark"] in "xX":
        lines[line - 1] = _DONE_DATE.sub("", with_mark(lines[line - 1], " "))
    return "\n".join(lines)


def moved_to_day(path: str, text: str, line: int, vault: Vault, day: date, today: date) -> str:
    """Moves the dates of a task that have come, or else its first. A deadline that lies ahead otherwise stays."""
    task = task_at(as_note(path, text).tasks, line)
    formats = vault.date_formats_of_tasks(text)
    lines = text.split("\n")
    rows = range(task.line - 1, task.last_line) if task else ()
    dates = sorted({(row, *found) for row in rows for found in planned_dates_in(lines[row], formats)}, reverse=True)
    if not dates:
        raise NotesError(f"It has no task with a date at line {line}")
    latest_moved = max(today.isoformat(), min(each[-1] for each in dates))
    moment = datetime.combine(day, time())
    for row, start, end, old in dates:
        if old <= latest_moved:
            before, written, after = lines[row][:start], lines[row][start:end], lines[row][end:]
            format_ = next((each for each in formats if parsed(each, written)), ISO)
            if before.endswith("<"):
                after = _WEEKDAY_OF_A_TIMESTAMP.sub(formatted(" ddd", moment), after)
            lines[row] = before + formatted(format_, moment) + after
    return "\n".join(lines)


def _complete(
    lines: list[str], task: Task, tasks: list[Task], vault: Vault, now: datetime, path: str, formats: Sequence[str]
) -> None:
    at = task.line - 1
    if format_name(path) == "Org" and not vault.is_logseq:
        org_tasks.complete_in_org(lines, task, tasks, now)
    elif not CHECKBOX.match(lines[at]):
        org_tasks.complete_in_logseq(lines, task, now)
    elif "@due(" in task.text:
        lines[at] = f"{with_mark(lines[at], 'x').rstrip()} @done({now.date()})"
    else:
        lines[at : at + 1] = ticked(lines[at], vault.tasks_plugin, formats, now.date())


def task_at(tasks: list[Task], line: int) -> Task | None:
    """Returns the task that holds this line, which may be one of its planning lines."""
    return next((task for task in reversed(tasks) if task.line <= line <= task.last_line), None)


def line_in_draft(path: str, on_disk: str, draft: str, line: int, words: str, *, has_seen_draft: bool) -> int:
    """Maps a task's line on disk to its line in the draft, where ticking a repeating task has moved those below it.

    A caller that has seen the draft may mean the draft's numbers. If that is another task, `words` must tell which.
    """

    def open_task_in(text: str) -> Task | None:
        task = task_at(as_note(path, text).tasks, line)
        return task if task and task.status == "open" and fold(words.strip()) in fold(task.written) else None

    listed, drafted = open_task_in(on_disk), open_task_in(draft)
    if listed is None:
        if words.strip() and drafted is None:
            raise NotesError(f"It has no open task with those words at line {line}")
        return line
    moved_to = _where_in_draft(path, on_disk, draft, listed)
    if has_seen_draft and drafted and drafted.line != moved_to:
        both = f"“{listed.text}” in the file, and “{drafted.text}” with your proposals"
        raise NotesError(f"Line {line} is {both}. Give words of the one that you mean as text")
    return moved_to


def _where_in_draft(path: str, on_disk: str, draft: str, listed: Task) -> int:
    # The task's lines, counted from 0.
    own = range(listed.line - 1, listed.last_line)
    shift = 0
    for start, end, new_start, new_end in line_differences(on_disk, draft):
        if start < own.stop and own.start < end:
            nearby = range(min(own.start + shift, new_start) + 1, new_end + 1)
            return _revised(listed, [each for each in as_note(path, draft).tasks if each.line in nearby])
        if end <= own.start:
            shift = new_end - end
    return listed.line + shift


def _revised(listed: Task, candidates: list[Task]) -> int:
    """Returns the new line of a task whose own lines an earlier proposal has changed."""
    alike = [each for each in candidates if each.text.startswith(listed.text[:20])]
    if any(each.status != "open" or (each.due != listed.due and each.text == listed.text) for each in alike):
        raise NotesError("Your earlier proposal ticks that task already, or moves it to another day")
    if len(alike or candidates) != 1:
        raise NotesError("Your earlier proposal changes that line. Read the note, and give the task's text too")
    return (alike or candidates)[0].line
