"""The Memory view, which is a page about the user, and the form that adds or corrects a memory."""

import calendar
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Literal, get_args

from notes_app.core.times import iso
from notes_app.memory.memory import EXTRACTION, IMPORTANCES, KINDS, MERGING, USER, Memory, Subject
from notes_app.memory.store import Action
from notes_app.proposals.proposal import CONTRADICTION, MERGE, REMEMBER
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.dialogs.withholding import confirm_forgetting
from notes_app.ui.messages import OpenConversation, OpenSource
from notes_app.ui.proposal_cards import Decide, decide, proposal_card
from notes_app.ui.richtext.lines import (
    GAP,
    Line,
    Run,
    boxed,
    button,
    clipped,
    fold_line,
    line,
    link,
    plain,
    styled,
)
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import Field, TextBox, add_row, drop_down
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.workbench import Workbench
from notes_app.workers.events import DataChanged

if TYPE_CHECKING:
    from notes_app.services.memories import MemoryDetails, PageEntry
    from notes_app.services.proposals import Waiting

# A new memory's form starts with the defaults of `Memory`.
_BLANK = Memory(id="", profile="", text="", author="", created=0, updated=0)

# A section shows its newest memories, and this many more at each click.
SECTION_ROWS = 60
CARDS_AT_FIRST = 2
ITEM_CHARS = 300
TYPING_PAUSE_MS = 150
NO_MEMORIES = "Nothing is remembered yet. Say “remember that…” in a conversation, or click Add."
HINT = "Click a line to correct it, or to stop using it."
WAITING = "Waiting for you"
PREFERENCES = "How you like things"
PAST = "No longer used"
_SUBJECTS: tuple[str, ...] = get_args(Subject)
# Where a memory stands until the background model has given it a subject.
_SUBJECT_OF_KIND = {"decision": "Plans", "to-do": "Plans"}
_ORIGINS = {USER: "added by you", EXTRACTION: "from a conversation", MERGING: "merged"}


@dataclass(frozen=True)
class _Act:
    verb: Literal["open", "edit", "pin", "stop", "restore", "erase"]
    entry: "PageEntry"


@dataclass(frozen=True)
class _ShowMore:
    heading: str


def setup(workbench: Workbench) -> None:
    context = workbench.context
    dialog = workbench.add_dialog("Memory", partial(MemoriesDialog, context))
    workbench.add_command("View", Item("Memory…", dialog.show, "Mod-Shift-M"))

    def open_memory(event: OpenSource) -> None:
        if event.hit.kind == "memory":
            dialog.close()
            dialog.show(event.hit.source.key)

    context.pump.on(OpenSource, context.root, open_memory)


class MemoriesDialog(Dialog):
    def __init__(self, context: Context, memory_id: str = "") -> None:
        super().__init__(context, "Memory", Size(720, 640))
        self._entries: list[PageEntry] = []
        self._waiting: list[Waiting] = []
        # The memory whose details and buttons are on show.
        self._opened = memory_id
        self._details: MemoryDetails | None = None
        self._must_find_opened = bool(memory_id)
        self._rows = {PAST: 0, WAITING: CARDS_AT_FIRST}
        # Each load has its own thread, so they can return out of order.
        self._loads_begun = 0

        search_soon = Debounce(self, TYPING_PAUSE_MS, self._load)
        self.query = Field(self.body, placeholder="Search what it knows about you", changed=search_soon)
        self.query.pack(fill="x", pady=(0, context.theme.px(10)))
        self.page = RichText(self.body, context.theme, self._follow_link, margin=2)
        self.page.pack(fill="both", expand=True)
        self.left_button("Add…", lambda: MemoryEditor(context, None))
        self.button("Close", self.destroy)
        context.pump.on(DataChanged, self, lambda _: self._load())
        self._load()
        self.present(focus=self.query)

    def _load(self) -> None:
        self._loads_begun += 1
        this_load = self._loads_begun
        app = self.context.app
        query = self.query.get().strip()
        opened = self._opened

        def load() -> "tuple[list[PageEntry], list[Waiting], MemoryDetails | None]":
            entries = app.memories.page(query)
            waiting = [] if query else app.proposals.waiting(changes=False)
            details = app.memories.details(opened) if any(each.memory.id == opened for each in entries) else None
            return entries, [each for each in waiting if each.kind.name in (REMEMBER, MERGE, CONTRADICTION)], details

        def arrived(loaded: "tuple[list[PageEntry], list[Waiting], MemoryDetails | None]") -> None:
            if this_load == self._loads_begun:
                self._entries, self._waiting, self._details = loaded
                self._draw()

        self.context.pump.call(self, load, arrived, self.show_problem, slow=True)

    def _draw(self) -> None:
        lines = [line(WAITING, tags="h3"), GAP] if self._waiting else []
        cards = self._rows[WAITING]
        lines += [each for waiting in self._waiting[:cards] for each in proposal_card(waiting)]
        if more := len(self._waiting[cards:]):
            lines += [fold_line(f"Show {more:,} more", _ShowMore(WAITING), is_open=False), GAP, GAP]
        for heading in (PREFERENCES, *_SUBJECTS, PAST):
            if entries := [each for each in self._entries if _heading_of(each.memory) == heading]:
                lines += self._section(heading, entries)
        nothing = "No memory matches." if self.query.get().strip() else NO_MEMORIES
        self.page.show([line(HINT if lines else nothing, tags="ui muted"), GAP, *lines])
        if self._must_find_opened and (opened := [each for each in self._entries if each.memory.id == self._opened]):
            self._must_find_opened = False
            self.update_idletasks()
            for place in self.page.links.places_of(_Act("erase", opened[0]))[:1]:
                self.page.text.see(f"{place} + 2 lines")

    def _section(self, heading: str, entries: "list[PageEntry]") -> list[Line]:
        rows = SECTION_ROWS if self.query.get().strip() else 0
        rows = max(rows, self._rows.get(heading, SECTION_ROWS))
        shown = [each for at, each in enumerate(entries) if at >= len(entries) - rows or each.memory.id == self._opened]
        lines = [line(heading, tags="h3")]
        if hidden := len(entries) - len(shown):
            lines.append(fold_line(f"Show {hidden:,}{' older' * bool(shown)}", _ShowMore(heading), is_open=False))
        for entry in shown:
            lines.append(_item(entry))
            if self._details and self._details.memory.id == entry.memory.id == self._opened:
                lines += _details_card(entry, self._details)
        return [*lines, GAP, GAP]

    def _follow_link(self, action: _Act | _ShowMore | Decide | OpenConversation) -> None:
        if isinstance(action, OpenConversation):
            self.context.pump.post(action)
            self.destroy()
        elif isinstance(action, Decide):
            decide(self.context, action, self.context.background.turns.start_turn)
        elif isinstance(action, _ShowMore):
            self._rows[action.heading] = self._rows.get(action.heading, SECTION_ROWS) + SECTION_ROWS
            self._draw()
        else:
            self._act(action)

    def _act(self, action: _Act) -> None:
        context = self.context
        memories = context.app.memories
        memory = action.entry.memory
        match action.verb:
            case "open":
                self._opened = "" if self._opened == memory.id else memory.id
                self._must_find_opened = bool(self._opened)
                self._load()
            case "edit":
                MemoryEditor(context, memory)
            case "pin":
                context.perform(lambda: memories.pin(memory.id, not memory.pinned), asker=self)
            case "stop":
                self._opened = ""
                context.perform(lambda: memories.archive(memory.id), f"Moved to “{PAST}”", asker=self)
            case "restore":
                context.perform(lambda: memories.restore(memory.id), asker=self)
            case "erase":
                confirm_forgetting(context, memory, action.entry.source)


class MemoryEditor(Dialog):
    def __init__(self, context: Context, memory: Memory | None) -> None:
        super().__init__(context, "Edit memory" if memory else "New memory", modal=True)
        self._memory = memory
        shown = memory or _BLANK
        self.text = TextBox(self.body, context.theme, shown.text, height=4)
        self._kind = drop_down(self.body, KINDS, shown.kind)
        self._importance = drop_down(self.body, [str(level) for level in IMPORTANCES], str(shown.importance))
        self._project = Field(self.body, shown.project, width=44)
        self._tags = Field(self.body, ", ".join(shown.tags))
        add_row(self.body, context.theme, "Statement", self.text)
        add_row(self.body, context.theme, "Kind", self._kind)
        add_row(self.body, context.theme, "Importance", self._importance)
        add_row(self.body, context.theme, "Project", self._project)
        add_row(self.body, context.theme, "Tags", self._tags)
        self.button("Save", self._save, main=True)
        self.button("Cancel", self.destroy)
        bind_key(self.text, "<Return>", self._save)
        self.present(focus=self.text)

    def _save(self) -> None:
        memories = self.context.app.memories
        edited = self._memory
        text = self.text.value()
        kind = self._kind.get()
        importance = int(self._importance.get())
        project = self._project.get()
        tags = tuple(self._tags.get().split(","))

        def store() -> None:
            if edited:
                memories.edit(edited.id, text=text, kind=kind, importance=importance, project=project, tags=tags)
            else:
                memories.add(text, kind=kind, importance=importance, project=project, tags=tags)

        self.submit(store)


def _heading_of(memory: Memory) -> str:
    """Returns "" for a waiting memory, which has a card instead."""
    if memory.status != "active":
        return "" if memory.status == "waiting" else PAST
    if memory.is_preference:
        return PREFERENCES
    described = memory.description
    return (described and described.subject) or _SUBJECT_OF_KIND.get(memory.kind, _SUBJECTS[0])


def _day(time: float) -> str:
    day = datetime.fromisoformat(iso(time))
    return f"{day.day} {day:%b %Y}".replace(" ", "\u00a0")


def _in_words(since: str) -> str:
    """Takes a day, a month or a year."""
    year, month, day = [*since.split("-"), "", ""][:3]
    return " ".join(filter(None, (day.lstrip("0"), month and calendar.month_abbr[int(month)], year)))


def _item(entry: "PageEntry") -> Line:
    memory = entry.memory
    opens = _Act("open", entry)
    source = styled(_ORIGINS.get(memory.author, f"from {memory.author}"), "small muted")
    if entry.source:
        said_there = OpenConversation(entry.source.id, memory.message or 0)
        source = Run(f"said\u00a0{_day(memory.created)}", ("small", "link"), said_there, tip=entry.source.title)
    pin = [styled("pinned · ", "small muted")] if memory.pinned else []
    statement = link(clipped(entry.to_you, ITEM_CHARS), opens, tags="" if memory.status == "active" else "muted")
    return line("•\t", statement, "  ", *pin, source, tags="item1 padded")


def _details_card(entry: "PageEntry", details: "MemoryDetails") -> list[Line]:
    memory = details.memory
    facts = [f"Stored as: “{memory.text}”"] if memory.text != clipped(entry.to_you, ITEM_CHARS) else []
    facts.append(f"True since {_in_words(memory.since)}. " * bool(memory.since) + f"Learned on {_day(memory.created)}.")
    if memory.description and memory.description.search_words:
        facts.append(f"Also found by: {memory.description.search_words}")
    facts += [f"Merged from: “{each.text}”" for each in details.originals]
    if details.superseded_by:
        facts.append(f"Replaced by: “{details.superseded_by.text}”")
    wordings = dict.fromkeys(each.text for each in details.history if each.action is not Action.SUGGESTED_INSTEAD)
    facts += [f"It used to say: “{clipped(text, ITEM_CHARS)}”" for text in wordings if text != memory.text]
    buttons = button("Use again", _Act("restore", entry), main=True)
    if memory.status == "active":
        buttons = button("Stop using", _Act("stop", entry), main=True) + button("Edit…", _Act("edit", entry))
        buttons += button("Unpin" if memory.pinned else "Pin", _Act("pin", entry))
    buttons += button("Erase…", _Act("erase", entry))
    said = [each for fact in facts for each in plain(fact, "card small muted padded")]
    return [*boxed("card", [*said, line(*buttons[1:], tags="card ui tight")]), GAP]
