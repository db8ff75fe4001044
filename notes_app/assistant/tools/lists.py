"""The tools that give complete lists: list_notes, list_tasks and describe_notes."""

from datetime import date
from typing import Literal

from pydantic import Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.overview import describe_notes
from notes_app.assistant.request.budget import cost_of
from notes_app.assistant.request.prompt import OTHERS_WORDS, SAVED_REPLY
from notes_app.assistant.tables import tables_for
from notes_app.assistant.tools.filters import UNDATED, Filtered, left_out, not_indexed, outside_users_filters, paging
from notes_app.assistant.tools.tool import Arguments, Effect, Tool, ToolOutput
from notes_app.core.hits import TEMPLATE, Hit, checked_day
from notes_app.core.text import counted, estimate_tokens
from notes_app.formats.markup import as_written
from notes_app.search.listing import Listed, ListedTask, joined, title_beside
from notes_app.search.questions.understanding import period_named

MAX_TAGS_LISTED = 8
MAX_PROPERTIES_CHARS = 300
# A note's line already shows these properties in other ways.
_SAID_ANYWAY = ("title", "date", "tags", "tag")


class ListNotes(Filtered):
    """List every file that passes the filters, readable or not, newest first, with properties and the count."""

    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=1)


def list_notes(context: TurnContext, given: ListNotes) -> ToolOutput:
    catalog = context.engine.catalog()
    passing = catalog.files(given.filters())
    files = [file for file in passing if context.wants(file.source)]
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
    head += left_out(context, (file.source for file in catalog.undated(given.filters())), "file", UNDATED)
    head += outside_users_filters(context, (file.source for file in passing), "file") + not_indexed(context)
    return ToolOutput(
        f"Listed {count}{given.filters().described()}", remark="\n".join([head, *lines]), named=tuple(named)
    )


LIST_NOTES = Tool("list_notes", ListNotes, Effect.READS, list_notes, "Listing notes")


def _line_for(file: Listed) -> str:
    is_named_by_date = bool(file.day) and file.day in file.path
    title = "" if is_named_by_date or file.is_saved_reply else title_beside(file.path, file.title)
    parts = ["" if is_named_by_date else file.day, file.label, title and f"“{title}”"]
    parts += map(as_written, file.tags[:MAX_TAGS_LISTED])
    if len(file.tags) > MAX_TAGS_LISTED:
        parts.append(f"and {counted(len(file.tags) - MAX_TAGS_LISTED, 'more tag')}")
    stated = [
        f"{name}: {', '.join(values)}"
        for name, values in file.properties.items()
        if name.lower() not in _SAID_ANYWAY and values != [file.day]
    ]
    properties = "; ".join(stated)
    if len(properties) > MAX_PROPERTIES_CHARS:
        properties = f"{properties[:MAX_PROPERTIES_CHARS]}… (cut short)"
    remarks = [properties]
    if len(set(file.entries)) > 1:
        remarks.append(f"entries from {file.entries[0]} to {file.entries[-1]}")
    if not file.day and file.modified:
        remarks.append(f"file modified {file.modified}")
    if file.is_saved_reply:
        remarks = [SAVED_REPLY]
    if file.is_clipping:
        remarks.append(OTHERS_WORDS)
    if file.is_template:
        remarks.append(TEMPLATE)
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


def list_tasks(context: TurnContext, given: ListTasks) -> ToolOutput:
    due_before = checked_day("due_before", given.due_before) if given.due_before else ""
    period = period_named(given.period, date.today()) if given.period else None
    filters = given.model_copy(update={"period": ""}).filters()
    catalog = context.engine.catalog()
    passing = catalog.tasks(filters, given.status, due_before, period)
    tasks = [task for task in passing if context.wants(task.hit.source)]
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
    if filters.has_dates or period or due_before:
        at_any_time = catalog.tasks(filters.without_dates(), given.status)
        undated = [task.hit.source for task in at_any_time if _lacks_the_date(task, given)]
        remark += left_out(context, undated, "task", "for lacking the date that you filter by")
    in_templates = catalog.tasks(filters, given.status, due_before, period, templates=True)
    remark += left_out(context, (task.hit.source for task in in_templates), "task", "for standing in a template")
    remark += outside_users_filters(context, (task.hit.source for task in passing), "task") + not_indexed(context)
    return ToolOutput(f"Listed {count}{given.filters().described()}", tuple(joined(page)), remark)


LIST_TASKS = Tool("list_tasks", ListTasks, Effect.READS, list_tasks, "Listing tasks")


def _lacks_the_date(task: ListedTask, given: ListTasks) -> bool:
    """`due_before` goes by the due date, `after` and `before` by the task's own, and `period` by either."""
    if given.due_before and not task.due:
        return True
    return not task.hit.time and bool(given.after or given.before or (given.period and not task.due))


class DescribeNotes(Arguments):
    """Give an overview of the notes: folders, languages, common tags and properties, and what could not be read."""

    folder: str = Field("", description="one of several notes folders, by name")


def describe(context: TurnContext, given: DescribeNotes) -> ToolOutput:
    return ToolOutput(
        "Described the notes",
        remark=describe_notes(context.engine.catalog().overview(given.folder), tables_for(context)),
    )


DESCRIBE_NOTES = Tool("describe_notes", DescribeNotes, Effect.READS, describe, "Looking over your notes")
