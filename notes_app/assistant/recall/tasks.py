"""Recall for a question about tasks."""

from collections import Counter
from datetime import date, timedelta

from notes_app.assistant.context import TurnContext
from notes_app.assistant.recall.passages import Selection
from notes_app.assistant.request.budget import within_budget
from notes_app.conversations.steps import Aside
from notes_app.core.hits import NO_FILTERS, Filters
from notes_app.core.period import Period
from notes_app.core.text import counted
from notes_app.core.words import content_words
from notes_app.search.catalog import Catalog
from notes_app.search.listing import ListedTask, joined
from notes_app.search.questions.understanding import Understood

# Words that share this many first letters count as one word.
_STEM_CHARS = 5
MANY_DAYS = 4


def about_tasks(context: TurnContext, catalog: Catalog, asked: Understood, filters: Filters) -> Selection:
    tasks = [task for task in _of_that_time(catalog, asked, filters) if not context.is_withheld(task.hit.source)]
    which = _described(asked)
    # Words that no task holds, as in "which tasks are most urgent", leave the choice to the model.
    if on_the_subject := _holding_words(tasks, asked.subject):
        others = len(tasks) - len(on_the_subject)
        which += f" with a word of “{asked.subject}” ({others} more have none)"
        tasks = on_the_subject
    shown = _without_repeats(tasks)
    sent = within_budget((task.hit for task in shown), context.budget.tasks)
    rest = "All are sent." if len(sent) == len(tasks) else f"Only {len(sent)} are sent: list_tasks gives all."
    if len(sent) == len(shown) < len(tasks):
        rest = f"{len(tasks) - len(shown)} repeat another word for word. All others are sent."
    count = counted(len(tasks), "done task" if asked.tasks == "done" else "open task") + which
    said = f"The notes hold {count}. {rest if tasks else ''}".strip()
    return Selection(joined(sent), [Aside("tasks", said, shown=count.partition(" with a word")[0])])


def tasks_meant(catalog: Catalog, asked: Understood, filters: Filters) -> list[ListedTask]:
    """All the tasks that `about_tasks` would send if it had the room."""
    tasks = _of_that_time(catalog, asked, filters)
    return _holding_words(tasks, asked.subject) or tasks


def _of_that_time(catalog: Catalog, asked: Understood, filters: Filters) -> list[ListedTask]:
    tasks = catalog.tasks(filters, "done" if asked.tasks == "done" else "open")
    return [task for task in tasks if _is_meant(task, asked, date.today())]


def due_in_period(context: TurnContext, catalog: Catalog, asked: Understood, filters: Filters) -> Selection:
    """Sends the tasks that are due, for "what is on next week", which no dated note can answer yet."""
    period = asked.period
    if period is None or period.last < date.today() or asked.about_edits:
        return Selection()
    if asked.subject and period.first <= date.today():
        return Selection()
    due = [task.hit for task in catalog.tasks(filters, "open") if task.is_planned_in(period)]
    return Selection(joined(within_budget(context.wanted(due), context.budget.tasks)))


def count_of_due(context: TurnContext, catalog: Catalog) -> list[Aside]:
    """One line a day, from which the model can tell whether "what's on my plate?" calls for list_tasks."""
    today = date.today()
    opening = f"Open tasks on {today}:"
    if not context.budget.is_roomy or any(aside.text.startswith(opening) for aside in context.held.asides):
        return []
    tasks = [task for task in catalog.tasks(NO_FILTERS, "open") if context.wants(task.hit.source)]
    overdue = sum("" < task.due < today.isoformat() for task in tasks)
    now, soon = (
        sum(task.is_planned_in(Period(today + timedelta(first), today + timedelta(last))) for task in tasks)
        for first, last in ((0, 0), (1, 7))
    )
    said = f"{opening} {overdue} overdue, {now} due today, {soon} due in the next 7 days, {len(tasks)} in all."
    return [Aside("due", said, (context.engine.withholding().overview,))] if tasks else []


def _without_repeats(tasks: list[ListedTask]) -> list[ListedTask]:
    """A daily template leaves the same box unticked on every day. The newest stands for them all."""
    days = Counter((task.text, task.due) for task in tasks if task.hit.time)
    first_of_each = {(task.text, task.due): task for task in reversed(tasks)}
    return [
        task for task in tasks if days[task.text, task.due] < MANY_DAYS or first_of_each[task.text, task.due] is task
    ]


def _is_meant(task: ListedTask, asked: Understood, today: date) -> bool:
    period = asked.period
    if asked.tasks == "overdue":
        return "" < task.due <= (today - timedelta(1)).isoformat()
    if period is None:
        return asked.tasks != "due" or bool(task.due)
    # What is overdue is still to be done this week.
    is_due = task.is_planned_in(period) or (period.holds(today.isoformat()) and "" < task.due < today.isoformat())
    if asked.tasks == "done":
        return period.holds(task.hit.time)
    return is_due or (asked.tasks == "open" and period.holds(task.hit.time))


def _described(asked: Understood) -> str:
    """Returns the words that follow a count of tasks, such as " past due"."""
    if asked.tasks == "overdue":
        return " past due"
    if asked.period is None:
        return " with a due date" if asked.tasks == "due" else ""
    how_dated = {"done": "finished or written", "due": "due"}.get(asked.tasks or "", "written or due")
    overdue = ", or overdue" if asked.tasks != "done" and asked.period.holds(date.today().isoformat()) else ""
    return f" {how_dated} {asked.period}{overdue}"


def _holding_words(tasks: list[ListedTask], subject: str) -> list[ListedTask]:
    wanted = _stems(subject)
    if not wanted:
        return []
    return [
        task for task in tasks if wanted & _stems(f"{task.text} {task.hit.label} {task.hit.title} {task.hit.heading}")
    ]


def _stems(text: str) -> set[str]:
    return {word[:_STEM_CHARS] for word in content_words(text)}
