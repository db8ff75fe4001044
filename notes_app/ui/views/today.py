"""Today, which the window opens on: the capture box, what is due, kept answers, waiting changes and recent notes."""

import re
import time
import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum, auto
from functools import partial
from pathlib import PurePosixPath
from tkinter import ttk
from typing import TYPE_CHECKING

from notes_app.core.errors import NotesError
from notes_app.core.file_names import shown_name
from notes_app.core.hits import Hit
from notes_app.core.period import around, shifted
from notes_app.core.text import counted
from notes_app.core.times import start_of
from notes_app.core.words import plain_prose
from notes_app.formats.tasks import without_planning
from notes_app.ui.actions import Action, AnswerAction, Suggest
from notes_app.ui.capture import CaptureBox
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import ask_line
from notes_app.ui.kept_answers import answer_card, is_narrow
from notes_app.ui.labels import excerpt, icon_of, title_of
from notes_app.ui.messages import OpenSource, ShowView, Suggested, TodayLoaded
from notes_app.ui.richtext.lines import GAP, Line, Room, Run, clipped, icon, line, link, pill, shortened, styled
from notes_app.ui.richtext.view import READABLE_WIDTH, RichText
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.menus import Item, pop_up_at
from notes_app.ui.workbench import Workbench
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

if TYPE_CHECKING:
    from notes_app.search.listing import ListedTask
    from notes_app.services.today import Today

TASKS_AT_FIRST = 8
MOST_TASKS = 300
ANSWERS_AT_FIRST = 6
CHANGES_SHOWN = 4
MARGIN = 28
AFTER_A_CHANGE_MS = 100
AFTER_RESIZE_MS = 50
NOTHING_YET = "Your tasks and recent notes will show here. To make a first note, type a line above."
_BLOCK_ID = re.compile(r" \^[\w-]+$")


def setup(workbench: Workbench) -> None:
    loader = Loader(workbench.context)
    view = workbench.add_home("Today", lambda parent: TodayView(parent, workbench.context, workbench.act))
    workbench.add_command("View", Item("Today", view.show, "Mod-Shift-D"), before="Sidebar")
    workbench.spoken_names[view.widget.page.text] = "Today"
    loader.load_soon()


class Loader:
    """Loads Today for the view and the sidebar, and has the kept answers checked, whenever something has changed."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._state: object = None
        self._is_loading = False
        self._is_wanted_again = False
        self._later = Debounce(context.root, AFTER_A_CHANGE_MS, self._load)
        self._at_midnight = Debounce(context.root, 0, self.load_soon)
        # The index reports after each look over the folder, which also covers waking from sleep on another day.
        for kind in (DataChanged, SettingsChanged, IndexState):
            context.pump.on(kind, context.root, lambda _: self.load_soon())

    def load_soon(self) -> None:
        self._later.soon()

    def _load(self) -> None:
        context = self._context
        self._at_midnight.cancel()
        self._at_midnight.soon(round((start_of(date.today() + timedelta(1)) - time.time() + 1) * 1000))
        if self._is_loading:
            self._is_wanted_again = True
            return
        state_before = self._state
        # While many files are being indexed, a check would be out of date before it ended.
        may_check = context.index_state.progress is None

        def load() -> object:
            state = (context.app.today.state(), may_check)
            if state != state_before:
                context.pump.post(TodayLoaded(context.app.today.read()))
                if may_check and context.app.answers.check():
                    context.pump.post(DataChanged())
            return state

        def loaded(state: object) -> None:
            self._state = state
            self._is_loading = False
            if self._is_wanted_again:
                self._is_wanted_again = False
                self.load_soon()

        self._is_loading = True
        # A failure of the index or the database has been reported by whoever met it first.
        context.pump.call(context.root, load, loaded, lambda _problem: loaded(None), slow=True)


class Fold(Enum):
    MORE_TASKS = auto()
    COMING = auto()
    MORE_ANSWERS = auto()


@dataclass(frozen=True)
class _OnTask:
    position: int


class Tick(_OnTask): ...


class Move(_OnTask): ...


@dataclass(frozen=True)
class OpenNote:
    position: int


@dataclass(frozen=True)
class Untick:
    change: str


class TodayView(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Action], object]) -> None:
        super().__init__(parent)
        self._context = context
        self._act = act
        self._today: Today | None = None
        self._suggestions: tuple[str, ...] = ()
        self._unfolded: set[Fold] = set()
        # What the links stand for, by their positions.
        self._tasks: list[ListedTask] = []
        self._notes: list[Hit] = []
        # A task that was ticked here keeps its row, so that a second click takes it back and ticks no other.
        self._ticked: dict[str, tuple[int, ListedTask]] = {}
        # For each row under Due, what its box does.
        self._first_actions: list[object] = []
        self._top = ttk.Frame(self)
        self._top.pack(fill="x")
        self.heading = ttk.Label(self._top, style="Title.TLabel")
        self.heading.pack(anchor="w", pady=(0, context.theme.px(10)))
        self.capture = CaptureBox(self._top, context)
        self.capture.pack(fill="x")
        self.page = RichText(self, context.theme, self._follow, margin=MARGIN)
        self.page.keep_readable()
        self.page.pack(fill="both", expand=True)

        self._redraw = Debounce(self, AFTER_RESIZE_MS, self._draw)
        self.bind("<Configure>", self._resized)
        self.bind("<Unmap>", lambda _: self._ticked.clear())
        self.bind("<Map>", lambda _: self._draw())
        context.pump.on(TodayLoaded, self, self._loaded)
        context.pump.on(Suggested, self, self._suggested)
        self._draw()

    def _resized(self, event: "tk.Event[ttk.Frame]") -> None:
        theme = self._context.theme
        margin = max((event.width - theme.text_px(READABLE_WIDTH)) // 2, theme.px(MARGIN))
        self._top.configure(padding=(margin, theme.px(20), margin + self.page.scrollbar.winfo_reqwidth(), 0))
        self._redraw()

    def _loaded(self, event: TodayLoaded) -> None:
        self._today = event.today
        self._draw()

    def _suggested(self, event: Suggested) -> None:
        self._suggestions = event.questions
        self._draw()

    def _draw(self) -> None:
        today = self._today
        day = today.day if today else date.today()
        self.heading.configure(text=f"{day:%A}, {day.day} {day:%B}")
        if today is None or not self.winfo_ismapped():
            return
        room = self.page.room()
        self._tasks, self._notes = [], []
        parts = {
            "Due": self._task_lines(today, room),
            "Kept answers": self._answer_lines(today, room),
            "Waiting for you": _change_lines(today),
            "Try asking": [] if today.answers else suggestion_lines(self._suggestions, room, tags="ui tight"),
            "Recent": [self._note_line(hit, changed, room) for hit, changed in today.recent],
        }
        titled = ([GAP, line(title, tags="small_bold muted padded"), *part] for title, part in parts.items() if part)
        self.page.show([each for part in titled for each in part] or [GAP, line(NOTHING_YET, tags="ui muted")])

    def _task_lines(self, today: "Today", room: Room) -> list[Line]:
        most = MOST_TASKS if Fold.MORE_TASKS in self._unfolded else TASKS_AT_FIRST
        ticked = [task for _, task in self._ticked.values()]
        due = [task for task in today.tasks if task not in ticked]
        most = max(most - len(ticked), 0)
        lines = [self._task_line(task, today.day, room) for task in due[:most]]
        if (hidden := len(due) - most) > 0:
            lines.append(_fold_line(f"{hidden:,} more", None if Fold.MORE_TASKS in self._unfolded else Fold.MORE_TASKS))
        coming = [task for task in today.coming if task not in ticked]
        if Fold.COMING in self._unfolded:
            lines += [self._task_line(task, today.day, room) for task in coming[:MOST_TASKS]]
        elif coming:
            lines.append(_fold_line(f"{len(coming):,} in the next seven days", Fold.COMING))
        for change, (row, task) in sorted(self._ticked.items(), key=lambda each: each[1][0]):
            box = icon("square-check", Untick(change), "Undo", "accent")
            words = shortened(_words_of(task), room, room.width - room.measure("MMM"))
            lines.insert(row, line(box, "  ", styled(words, "struck muted"), tags="ui padded"))
        self._first_actions = [each.runs[0].action for each in lines]
        return lines

    def _task_line(self, task: "ListedTask", today: date, room: Room) -> Line:
        position = len(self._tasks)
        self._tasks.append(task)
        when, colour = _when(task, today)
        note = clipped(shown_name(task.hit.path), 18) if not is_narrow(room) else ""
        words = shortened(_words_of(task), room, room.width - room.measure(f"{note}{when}MMMMM"))
        opens = self._link_to(task.hit)
        return line(
            icon("square", Tick(position), "Done", "text"),
            "  ",
            Run(words, (), opens, tip=task.text),
            link(f"   {note}", opens, tags="small muted"),
            "\t",
            link(f"{when}  ", Move(position), tags=f"small {colour}"),
            icon("calendar", Move(position), "Move to another day", size=14) if task.due else "",
            tags="ui ends padded",
        )

    def _answer_lines(self, today: "Today", room: Room) -> list[Line]:
        answers = sorted(today.answers, key=lambda answer: not answer.reasons and not answer.problem)
        shown = answers if Fold.MORE_ANSWERS in self._unfolded else answers[:ANSWERS_AT_FIRST]
        cards = (answer_card(each, room, excerpt(Hit("turn", each.answer), 140)) for each in shown)
        more = [_fold_line(f"{len(answers) - len(shown):,} more", Fold.MORE_ANSWERS)] if shown != answers else []
        return [*(each for card in cards for each in card), *more]

    def _note_line(self, hit: Hit, changed: float, room: Room) -> Line:
        opens = self._link_to(hit)
        folder = clipped(PurePosixPath(hit.path).parent.name, 18)
        title = shortened(title_of(hit), room, room.width - room.measure(f"{folder}MMMMMMMMMM"))
        days = (date.today() - date.fromtimestamp(changed)).days
        when = time.strftime("%H:%M", time.localtime(changed)) if days <= 0 else _days_in_words(-days)
        parts: list[Run | str] = [
            icon(icon_of(hit), opens, colour="text"),
            "  ",
            Run(title, (), opens),
            styled(f"   {folder}", "small muted"),
        ]
        return line(*parts, "\t", styled(when, "small muted"), tags="ui ends padded")

    def _link_to(self, hit: Hit) -> OpenNote:
        self._notes.append(hit)
        return OpenNote(len(self._notes) - 1)

    def _follow(self, action: Fold | _OnTask | OpenNote | Untick | ShowView | AnswerAction | Suggest) -> None:
        context = self._context
        match action:
            case Fold():
                self._unfolded.add(action)
                self._draw()
            case Tick(position):
                self._tick(self._tasks[position], self._first_actions.index(action))
            case Untick(change):
                self._ticked.pop(change, None)
                context.perform(partial(context.app.changes.undo, change), then=lambda _: self._draw(), slow=False)
            case Move(position):
                pop_up_at(self, context.theme, self.days_for(self._tasks[position]), *self.winfo_pointerxy())
            case OpenNote(position):
                context.pump.post(OpenSource(self._notes[position]))
            case ShowView():
                context.pump.post(action)
            case AnswerAction() | Suggest():
                self._act(action)

    def _tick(self, task: "ListedTask", row: int) -> None:
        hit = task.hit
        tick = partial(self._context.app.changes.tick, hit.label, hit.lines[0], shown=hit.text.partition("\n")[0])
        self._context.perform(tick, then=lambda change: self._ticked.update({change.id: (row, task)}), slow=False)

    def days_for(self, task: "ListedTask") -> list[Item]:
        context = self._context
        today = date.today()

        def move(day: date | str) -> None:
            def work() -> date:
                chosen = day if isinstance(day, date) else _day_typed(day)
                context.app.changes.move_task(task.hit, chosen)
                return chosen

            context.perform(work, lambda chosen: f"Moved to {chosen:%A}, {chosen.day} {chosen:%B}", slow=False)

        days = {"Today": today, "Tomorrow": today + timedelta(1)}
        days["Next week"] = around(shifted(today, "week", 1), "week").first
        items = [Item(label, partial(move, day)) for label, day in days.items() if day.isoformat() != task.planned]
        ask = partial(ask_line, context, "Move to which day?", (today + timedelta(7)).isoformat(), move)
        return [*items, Item("Another day…", ask)]


def _day_typed(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise NotesError(f"“{text}” is not a date. Write it as {date.today()}.") from None


def _words_of(task: "ListedTask") -> str:
    return excerpt(replace(task.hit, text=_BLOCK_ID.sub("", without_planning(task.text))), 200)


def _when(task: "ListedTask", today: date) -> tuple[str, str]:
    """Returns words for when the task is due, and their colour."""
    if not task.due:
        return "", "muted"
    days = (date.fromisoformat(task.due) - today).days
    if days < 0:
        return f"{counted(-days, 'day')} late", "danger"
    return _days_in_words((date.fromisoformat(task.planned) - today).days), "muted"


def _days_in_words(days: int) -> str:
    day = date.today() + timedelta(days)
    far = f"{day.day} {day:%b}" + f" {day.year}" * (abs(days) > 300)
    return {-1: "yesterday", 0: "today", 1: "tomorrow"}.get(days, f"{day:%A}" if 0 < days < 7 else far)


def _fold_line(label: str, fold: Fold | None) -> Line:
    return line(link(label, fold, tags="link" if fold else "muted"), tags="small padded")


def _change_lines(today: "Today") -> list[Line]:
    opens = ShowView("Changes")
    summaries = [clipped(change.summary[:1].upper() + change.summary[1:], 70) for change in today.changes]
    lines = [
        line(icon("history", opens, colour="text"), "  ", Run(each, (), opens), tags="ui padded") for each in summaries
    ]
    more = len(lines) - CHANGES_SHOWN
    return lines[:CHANGES_SHOWN] + ([line(link(f"{more:,} more", opens), tags="small padded")] if more > 0 else [])


def suggestion_lines(questions: Sequence[str], room: Room, tags: str) -> list[Line]:
    lines = []
    for question in questions:
        label = shortened(plain_prose(question), room, room.width - room.measure("MMM"))
        lines += [line(*pill(label, "raised", Suggest(question), radius=12), tags=tags), GAP]
    return lines
