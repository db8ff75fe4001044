"""The tools that give complete lists: list_notes, list_tasks and describe_notes."""

from datetime import date
from typing import Literal

from pydantic import Field

from notes_app.assistant.overview import describe_notes
from notes_app.assistant.request.budget import cost_of
from notes_app.assistant.request.prompt import SAVED_REPLY
from notes_app.assistant.tools.filters import Filtered, paging
from notes_app.assistant.tools.tool import Arguments, Effect, Found, Tool, ToolContext
from notes_app.core.hits import Hit, checked_day
from notes_app.core.text import counted, estimate_tokens
from notes_app.search.index.listing import Listed, title_beside
from notes_app.search.index.stored_hits import joined
from notes_app.search.questions.understanding import period_named

MAX_TAGS_LISTED = 8
MAX_PROPERTIES_CHARS = 300
# A note's line says these in other ways.
_SAID_ANYWAY = ("title", "date", "tags", "tag")


class ListNotes(Filtered):
    """List every file that passes the filters, readable or not, newest first, with properties and the count."""

    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=1)


def list_notes(context: ToolContext, given: ListNotes) -> Found:
    files = context.engine.catalog().files(given.filters())
    files = [file for file in files if context.wants(file.source)]
    lines: list[str] = []
    named = []
    room = context.tokens
    for file in files[given.offset : given.offset + given.limit]:
        line = _line_for(file)
        room -= estimate_tokens(line)
        if room < 0 and lines:
            break
        lines.append(line)
        named.append(file.source)
    unread = sum(1 for file in files if file.problem)
    count = counted(len(files) - unread, "note")
    if unread:
        count += f" and {counted(unread, 'file')} without text here"
    head = f"{count} in all.{paging(given.offset, len(lines), len(files))}"
    if not files:
        head = given.with_reason(head, context)
    return Found(f"Listed {count}{given.filters().described()}", remark="\n".join([head, *lines]), named=tuple(named))


LIST_NOTES = Tool("list_notes", ListNotes, Effect.READS, list_notes)


def _line_for(file: Listed) -> str:
    is_named_by_date = bool(file.day) and file.day in file.path
    title = "" if is_named_by_date or file.is_saved_reply else title_beside(file.path, file.title)
    parts = ["" if is_named_by_date else file.day, file.label, title and f"“{title}”"]
    parts += [f"#{tag}" for tag in file.tags[:MAX_TAGS_LISTED]]
    stated = [
        f"{name}: {', '.join(values)}"
        for name, values in file.properties.items()
        if name.lower() not in _SAID_ANYWAY and values != [file.day]
    ]
    remarks = ["; ".join(stated)[:MAX_PROPERTIES_CHARS]]
    if len(set(file.entries)) > 1:
        remarks.append(f"entries from {file.entries[0]} to {file.entries[-1]}")
    if not file.day and file.modified:
        remarks.append(f"file modified {file.modified}")
    if file.is_saved_reply:
        remarks = [SAVED_REPLY]
    if file.problem:
        remarks.append(file.why_closed)
    if said := "; ".join(filter(None, remarks)):
        parts.append(f"({said})")
    return " ".join(filter(None, parts))


class ListTasks(Filtered):
    """List every checkbox and TODO that passes the filters, with the count. The soonest due come first."""

    period: str = Field("", description='due, finished or written then, such as "next week"')
    status: Literal["open", "done", "all"] = Field("open", description="open by default")
    due_before: str = Field("", description="YYYY-MM-DD, inclusive")
    offset: int = Field(0, ge=0)


def list_tasks(context: ToolContext, given: ListTasks) -> Found:
    due_before = checked_day("due_before", given.due_before) if given.due_before else ""
    period = period_named(given.period, date.today()) if given.period else None
    filters = given.model_copy(update={"period": ""}).filters()
    tasks = context.engine.catalog().tasks(filters, given.status, due_before, period)
    tasks = [task for task in tasks if context.wants(task.hit.source)]
    page: list[Hit] = []
    room = context.tokens
    for task in tasks[given.offset :]:
        room -= cost_of(task.hit)
        if room < 0 and page:
            break
        page.append(task.hit)
    count = counted(len(tasks), "task" if given.status == "all" else f"{given.status} task")
    remark = f"{count} in {counted(len({task.hit.source for task in tasks}), 'note')}."
    if overdue := sum(task.status == "open" and "" < task.due < date.today().isoformat() for task in tasks):
        remark += f" Overdue: {overdue}."
    remark = remark + paging(given.offset, len(page), len(tasks)) if tasks else given.with_reason(remark, context)
    return Found(f"Listed {count}{given.filters().described()}", tuple(joined(page)), remark)


LIST_TASKS = Tool("list_tasks", ListTasks, Effect.READS, list_tasks)


class DescribeNotes(Arguments):
    """Give an overview of the notes: folders, languages, common tags and properties, and what could not be read."""

    folder: str = Field("", description="one of several notes folders, by name")


def describe(context: ToolContext, given: DescribeNotes) -> Found:
    return Found("Described the notes", remark=describe_notes(context.engine.catalog().overview(given.folder)))


DESCRIBE_NOTES = Tool("describe_notes", DescribeNotes, Effect.READS, describe)
