"""The Memory view, which lists and searches long-term memories, and the form that adds or corrects one."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from tkinter import ttk

from notes_app.conversations.turns import Conversation
from notes_app.core.times import iso
from notes_app.memory.memory import IMPORTANCES, KINDS, Memory
from notes_app.services.memories import MemoryDetails
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.dialogs.withholding import confirm_forgetting
from notes_app.ui.messages import OpenConversation, OpenSource
from notes_app.ui.richtext.lines import GAP, Line, clipped, dotted, line, link, plain
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import Checkbox, Dropdown, Field, Option, TextBox, add_row, drop_down, set_enabled
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.toolkit.widgets import ColumnList, ListColumn
from notes_app.ui.workbench import Workbench
from notes_app.workers.events import DataChanged

# A new memory's form starts with the defaults of `Memory`.
_BLANK = Memory(id="", profile="", text="", author="", created=0, updated=0)

MOST_ROWS = 500
TYPING_PAUSE_MS = 150
NO_MEMORIES = "No memories here. Say “remember that…” in a conversation, or add one."
_KIND_FILTERS = [Option("Any kind", ""), *(Option(kind, kind) for kind in KINDS)]
_COLUMNS = [
    ListColumn("Memory", 360),
    ListColumn("Kind", 90),
    ListColumn("From", 110),
    ListColumn("Saved", 92),
    ListColumn("Status", 92),
]


def setup(workbench: Workbench) -> None:
    context = workbench.context
    dialog = workbench.add_dialog("Memory", partial(MemoriesDialog, context))
    workbench.add_command("Memory", Item("Memories…", dialog.show, "Mod-Shift-M"), before="Distil imported chats…")

    def open_memory(event: OpenSource) -> None:
        if event.hit.kind == "memory":
            dialog.close()
            dialog.show(event.hit.source.key)

    context.pump.on(OpenSource, context.root, open_memory)


class MemoriesDialog(Dialog):
    def __init__(self, context: Context, memory_id: str | None = None) -> None:
        super().__init__(context, "Memory", Size(900, 620))
        self._memories: dict[str, Memory] = {}
        self._select_when_listed = memory_id
        # Each search has its own thread, so they can return out of order.
        self._searches_begun = 0
        # The conversation that the memory on show came from.
        self._conversation: Conversation | None = None

        # A memory that an old reply links to may have been archived or superseded since.
        self._add_filters(past_ones_too=memory_id is not None)
        self.table = ColumnList(self.body, context.theme, _COLUMNS)
        self.details = RichText(self.body, context.theme, self._open_conversation, margin=2)
        self.details.text.configure(height=8)
        self.details.pack(fill="x", pady=(context.theme.px(8), 0))
        self.left_button("Add…", lambda: MemoryEditor(context, None))
        self._edit_button = self._button_for_chosen("Edit…", self._edit)
        self._pin_button = self._button_for_chosen("Pin", self._pin_or_unpin)
        self._archive_button = self._button_for_chosen("Archive", self._archive_or_restore)
        self._forget_button = self._button_for_chosen("Forget…", self._forget)
        self.button("Close", self.destroy)

        self.table.bind("<<TreeviewSelect>>", lambda _: self._show_chosen())
        bind_key(self.table, "<Return>", self._edit_button.invoke)
        bind_key(self.table, "<Double-1>", self._edit_button.invoke)
        bind_key(self.table, "<Delete>", self._forget_button.invoke)
        context.pump.on(DataChanged, self, lambda _: self._search())
        self._search()
        self.present(focus=self.query)

    def _add_filters(self, *, past_ones_too: bool) -> None:
        px = self.context.theme.px
        search_soon = Debounce(self, TYPING_PAUSE_MS, self._search)
        filters = ttk.Frame(self.body)
        filters.pack(fill="x", pady=(0, px(10)))
        self.query = Field(filters, placeholder="Search memories", changed=search_soon)
        self._project = Field(filters, placeholder="Any project", changed=search_soon, width=14)
        self._kind = Dropdown(filters, _KIND_FILTERS, changed=search_soon, width=11)
        self._past_ones_too = Checkbox(filters, "Past ones too", past_ones_too, search_soon)
        for widget in (self._past_ones_too, self._kind, self._project):
            widget.pack(side="right", padx=(px(8), 0))
        self.query.pack(fill="x", expand=True)

    def _button_for_chosen(self, label: str, command: Callable[[Memory], object]) -> ttk.Button:
        def pressed() -> None:
            if memory := self._chosen():
                command(memory)

        return self.left_button(label, pressed)

    def _search(self) -> None:
        self._searches_begun += 1
        this_search = self._searches_begun
        app = self.context.app
        query = self.query.get().strip()
        kind = self._kind.value()
        project = self._project.get().strip()
        everything = self._past_ones_too.get()

        def arrived(found: list[Memory]) -> None:
            if this_search == self._searches_begun:
                self._fill(found[:MOST_ROWS])

        self.context.pump.call(
            self, lambda: app.memories.browse(query, kind, project, everything=everything), arrived, slow=True
        )

    def _fill(self, memories: list[Memory]) -> None:
        chosen = self._select_when_listed or self.table.selected_row()
        self._select_when_listed = None
        self._memories = {memory.id: memory for memory in memories}
        self.table.clear()
        for memory in memories:
            self.table.insert("", "end", memory.id, values=_cells(memory))
        if memories:
            if chosen is None or chosen not in self._memories:
                chosen = memories[0].id
            self.table.selection_set(chosen)
            self.table.focus(chosen)
            self.table.see(chosen)
        self._show_chosen()

    def _chosen(self) -> Memory | None:
        row = self.table.selected_row()
        return None if row is None else self._memories[row]

    def _show_chosen(self) -> None:
        memory = self._chosen()
        for button in (self._edit_button, self._pin_button, self._archive_button, self._forget_button):
            set_enabled(button, memory is not None)
        if memory is None:
            self.details.show([line(NO_MEMORIES, tags="ui muted")])
            return
        self._pin_button.configure(text="Unpin" if memory.pinned else "Pin")
        self._archive_button.configure(text=_archive_label(memory))
        self._forget_button.configure(text="Discard" if memory.status == "waiting" else "Forget…")
        self._load_details(memory)

    def _load_details(self, memory: Memory) -> None:
        app = self.context.app

        def arrived(details: MemoryDetails) -> None:
            if memory == self._chosen():
                self._conversation = details.source
                self.details.show(_detail_lines(details))

        # The call is slow because it asks the memory server first, if one is set.
        self.context.pump.call(self, lambda: app.memories.details(memory.id), arrived, self._no_details, slow=True)

    def _no_details(self, problem: str) -> None:
        """The memory may have been forgotten since the list was filled, which the next search will show."""
        self.details.show([line(problem, tags="ui muted")])

    def _open_conversation(self, action: OpenConversation) -> None:
        self.context.pump.post(action)
        self.destroy()

    def _edit(self, memory: Memory) -> None:
        MemoryEditor(self.context, memory)

    def _pin_or_unpin(self, memory: Memory) -> None:
        self.context.perform(lambda: self.context.app.memories.pin(memory.id, not memory.pinned), asker=self)

    def _archive_or_restore(self, memory: Memory) -> None:
        memories = self.context.app.memories
        change = {"active": memories.archive, "waiting": memories.accept}.get(memory.status, memories.restore)
        self.context.perform(lambda: change(memory.id), asker=self)

    def _forget(self, memory: Memory) -> None:
        if memory.status == "waiting":
            self.context.perform(lambda: self.context.app.memories.reject(memory.id), asker=self)
            return
        conversation = self._conversation
        # The details on show may still be those of the memory chosen before.
        if conversation and conversation.id != memory.conversation:
            conversation = None
        confirm_forgetting(self.context, memory, conversation)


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


def _local_time(time: float) -> datetime:
    return datetime.fromisoformat(iso(time))


def _cells(memory: Memory) -> list[str]:
    status: str = memory.status
    if memory.status == "active" and memory.pinned:
        status = "pinned"
    return [clipped(memory.text, 150), memory.kind, memory.author, f"{_local_time(memory.created):%Y-%m-%d}", status]


def _archive_label(memory: Memory) -> str:
    if memory.status == "active":
        return "Archive"
    if memory.status == "waiting":
        return "Accept"
    if memory.status == "archived":
        return "Restore"
    return "Undo supersession"


def _detail_lines(details: MemoryDetails) -> list[Line]:
    memory = details.memory
    tags = [f"#{tag}" for tag in memory.tags]
    facts = dotted(f"importance {memory.importance} of 5", memory.project, *tags, f"id {memory.id}")
    lines = [*plain(memory.text), line(facts, tags="small muted")]
    if conversation := details.source:
        origin = link(conversation.title, OpenConversation(conversation.id, memory.message or 0))
        lines.append(line("From ", origin, tags="small"))
    if details.superseded_by:
        lines.append(line(f"Superseded by: {details.superseded_by.text}", tags="small"))
    if details.replaces:
        lines.append(line(f"Accepting it replaces: {details.replaces.text}", tags="small"))
    lines.append(GAP)
    for change in details.history:
        when = f"{_local_time(change.time):%Y-%m-%d %H:%M}"
        lines.append(line(f"{when}  {change.action}: {clipped(change.text, 200)}", tags="small muted"))
    return lines
