"""Adding a memory, or correcting one."""

from notes_app.services.values import IMPORTANCES, KINDS, Memory
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.toolkit.forms import Field, TextBox, add_row, drop_down
from notes_app.ui.toolkit.keys import bind_key
from notes_app.workers.events import DataChanged

# A new memory's form starts with the defaults of `Memory`.
_BLANK = Memory(id="", profile="", text="", author="", created=0, updated=0)


class MemoryEditor(Dialog):
    def __init__(self, context: Context, memory: Memory | None) -> None:
        super().__init__(context, "Edit memory" if memory else "New memory", modal=True)
        self._memory = memory
        self._is_saving = False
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
        # Storing waits for the memory's vector, and a second press meanwhile must not store it twice.
        if self._is_saving:
            return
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

        self._is_saving = True
        self.context.pump.call(self, store, lambda _: self._saved(), self._failed, slow=True)

    def _failed(self, problem: str) -> None:
        self._is_saving = False
        self.complain(problem)

    def _saved(self) -> None:
        self.context.pump.post(DataChanged())
        self.destroy()
