"""Lists, searches and corrects long-term memories."""

from collections.abc import Callable
from tkinter import ttk
from typing import Any

from notes_app.conversations.turns import Conversation
from notes_app.core.times import iso
from notes_app.memory.memories import KINDS, Change, Memory
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Check, Dialog, Field, TextBox, choice, confirm, table
from notes_app.ui.messages import OpenConversation
from notes_app.ui.richtext.lines import GAP, Action, clipped, line, link, plain
from notes_app.ui.richtext.view import RichText, bind_key
from notes_app.ui.toolkit.pump import Debounce
from notes_app.workers.background import DataChanged

ROWS = 500
ANY_KIND = "Any kind"


class MemoryView(Dialog):
    def __init__(self, context: Context, select: str = "") -> None:
        super().__init__(context, "Memory", (900, 620))
        px, refresh = context.theme.px, Debounce(self, 150, self.refresh)
        self._memories: dict[str, Memory] = {}
        self._wanted, self._asked = select, 0
        self._source: Conversation | None = None
        top = ttk.Frame(self.body)
        top.pack(fill="x", pady=(0, px(10)))
        self.query = Field(top, placeholder="Search memories", changed=refresh)
        self._project = Field(top, placeholder="Any project", changed=refresh, width=14)
        self._kind = choice(top, (ANY_KIND, *KINDS), ANY_KIND, width=11)
        self._kind.bind("<<ComboboxSelected>>", refresh)
        self._everything = Check(top, "Past ones too", bool(select), refresh)
        for widget in (self._everything, self._kind, self._project):
            widget.pack(side="right", padx=(px(8), 0))
        self.query.pack(fill="x", expand=True)
        self.tree = table(self.body, context.theme, {"Memory": 360, "Kind": 90, "From": 110, "Saved": 92, "Status": 92})
        self.details = RichText(self.body, context.theme, self._follow, margin=2)
        self.details.text.configure(height=8)
        self.details.pack(fill="x", pady=(px(8), 0))
        self.tree.bind("<<TreeviewSelect>>", lambda _: self._show_details())
        self.button("Add…", lambda: MemoryEditor(context, None), left=True)
        commands = {"Edit…": self._edit, "Pin": self._pin, "Archive": self._archive, "Forget…": self._forget}
        self.actions = {
            name: self.button(name, self._on_chosen(command), left=True) for name, command in commands.items()
        }
        self.button("Close", self.destroy)
        for sequence, name in (("<Return>", "Edit…"), ("<Double-1>", "Edit…"), ("<Delete>", "Forget…")):
            bind_key(self.tree, sequence, self.actions[name].invoke)
        context.pump.on(DataChanged, self, lambda _: self.refresh())
        self.refresh()
        self.present(self.query)

    def refresh(self) -> None:
        self._asked += 1
        asked, app, everything = self._asked, self.context.app, self._everything.get()
        query, kind, project = (
            self.query.get().strip(),
            self._kind.get().removeprefix(ANY_KIND),
            self._project.get().strip(),
        )

        def arrived(found: list[Memory]) -> None:
            if asked == self._asked:
                self._fill(found)

        self.context.pump.call(
            self, lambda: app.library.browse_memories(query, kind, project, everything)[:ROWS], arrived, slow=True
        )

    def _fill(self, memories: list[Memory]) -> None:
        chosen = self._wanted or next(iter(self.tree.selection()), "")
        self._memories, self._wanted = {memory.id: memory for memory in memories}, ""
        self.tree.delete(*self.tree.get_children())
        for memory in memories:
            status = "pinned" if memory.pinned and memory.status == "active" else memory.status
            self.tree.insert(
                "",
                "end",
                memory.id,
                values=(clipped(memory.text, 150), memory.kind, memory.author, iso(memory.created)[:10], status),
            )
        if memories:
            self.tree.selection_set(chosen := chosen if chosen in self._memories else memories[0].id)
            self.tree.focus(chosen)
            self.tree.see(chosen)
        self._show_details()

    def _chosen(self) -> Memory | None:
        return next((self._memories[row] for row in self.tree.selection()), None)

    def _on_chosen(self, command: Callable[[Memory], object]) -> Callable[[], object]:
        return lambda: command(memory) if (memory := self._chosen()) else None

    def _show_details(self) -> None:
        memory, app = self._chosen(), self.context.app
        for button in self.actions.values():
            button.state(["!disabled" if memory else "disabled"])
        if memory is None:
            self.details.show(
                [line("No memories here. Say “remember that…” in a conversation, or add one.", tags="ui muted")]
            )
            return
        self.actions["Pin"].configure(text="Unpin" if memory.pinned else "Pin")
        self.actions["Archive"].configure(
            text={"active": "Archive", "archived": "Restore"}.get(memory.status, "Undo supersession")
        )

        def load() -> tuple[list[Change], Conversation | None, Memory | None]:
            return (
                app.memories.history(memory.id),
                app.conversations.find(memory.conversation or ""),
                app.memories.find(memory.superseded_by or ""),
            )

        self.context.pump.call(
            self, load, lambda loaded: self._draw(memory, *loaded) if memory == self._chosen() else None
        )

    def _draw(
        self, memory: Memory, history: list[Change], source: Conversation | None, successor: Memory | None
    ) -> None:
        self._source = source
        facts = (
            f"importance {memory.importance} of 5",
            memory.project,
            *(f"#{tag}" for tag in memory.tags),
            f"id {memory.id}",
        )
        lines = [*plain(memory.text), line(" · ".join(filter(None, facts)), tags="small muted")]
        if source:
            lines.append(line("From ", link(source.title, source.id, memory.message or 0), tags="small"))
        if successor:
            lines.append(line(f"Superseded by: {successor.text}", tags="small"))
        changes = (
            f"{iso(change.time)[:16].replace('T', ' ')}  {change.action}: {clipped(change.text, 200)}"
            for change in history
        )
        self.details.show([*lines, GAP, *(line(change, tags="small muted") for change in changes)])

    def _follow(self, action: Action) -> None:
        self.context.pump.post(OpenConversation(*action))
        self.destroy()

    def _change(self, work: Callable[[], object]) -> None:
        self.context.pump.call(self.context.root, work, lambda _: self.context.pump.post(DataChanged()), slow=True)

    def _edit(self, memory: Memory) -> None:
        MemoryEditor(self.context, memory)

    def _pin(self, memory: Memory) -> None:
        memories = self.context.app.memories
        self._change(lambda: memories.pin(memory.id, not memory.pinned))

    def _archive(self, memory: Memory) -> None:
        memories = self.context.app.memories
        self._change(lambda: memories.archive(memory.id) if memory.status == "active" else memories.restore(memory.id))

    def _forget(self, memory: Memory) -> None:
        app, source = (
            self.context.app,
            self._source if self._source and self._source.id == memory.conversation else None,
        )

        def forget(with_source: bool) -> None:
            app.forget(memory.id)
            if with_source and source:
                app.delete_conversation(source.id, with_memories=False)

        holders = (
            f"The conversation “{source.title}” still holds your words, though they are no longer recalled. "
            if source
            else ""
        )
        text = (
            f"“{clipped(memory.text, 200)}”\n\nThis removes it from search, from what earlier replies "
            "recalled and from the "
            f"automatic snapshots, for good. {holders}Backups made earlier still hold it."
        )
        option = ("Delete that conversation too", False) if source else None
        confirm(
            self.context,
            "Forget this memory",
            text,
            "Forget",
            lambda ticked: self._change(lambda: forget(ticked)),
            option,
        )


class MemoryEditor(Dialog):
    def __init__(self, context: Context, memory: Memory | None) -> None:
        super().__init__(context, "Edit memory" if memory else "New memory", modal=True)
        self._id, px, body = memory.id if memory else None, context.theme.px, self.body
        shown = memory or Memory("", "", "", "", 0, 0)
        self.text = TextBox(body, context.theme, shown.text, 4)
        self._kind, self._importance = (
            choice(body, KINDS, shown.kind),
            choice(body, list("12345"), str(shown.importance)),
        )
        self._project, self._tags = Field(body, shown.project, width=44), Field(body, ", ".join(shown.tags))
        rows = {
            "Statement": self.text,
            "Kind": self._kind,
            "Importance": self._importance,
            "Project": self._project,
            "Tags": self._tags,
        }
        for row, (label, widget) in enumerate(rows.items()):
            ttk.Label(body, text=label).grid(row=row, column=0, sticky="nw", padx=(0, px(12)), pady=px(8))
            widget.grid(row=row, column=1, sticky="ew", pady=px(4))
        bind_key(self.text, "<Return>", self.save)
        self.button("Save", self.save, main=True)
        self.button("Cancel", self.destroy)
        self.present(self.text)

    def save(self) -> None:
        memories, id_, text = self.context.app.memories, self._id, self.text.value()
        details: dict[str, Any] = {
            "kind": self._kind.get(),
            "importance": int(self._importance.get()),
            "project": self._project.get(),
        }
        details["tags"] = tuple(self._tags.get().split(","))

        def saved(_: Memory) -> None:
            self.context.pump.post(DataChanged())
            self.destroy()

        self.context.pump.call(
            self,
            lambda: memories.edit(id_, text=text, **details) if id_ else memories.add(text, **details),
            saved,
            self.complain,
        )
