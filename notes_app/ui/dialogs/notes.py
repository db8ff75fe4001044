"""The small forms that write to notes: capturing a line, naming or placing a note, and rewording a proposal."""

import posixpath
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.core.sources import Source, label_prefix
from notes_app.notes.writing.places import format_name
from notes_app.proposals.change import NoteChange
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size, confirm
from notes_app.ui.messages import OpenSource, StopEditing
from notes_app.ui.toolkit.bindings import bind_key
from notes_app.ui.toolkit.forms import Field, add_row, drop_down

TOP = "/"
UNDO = "You can undo it in Changes"


class CaptureDialog(Dialog):
    def __init__(self, context: Context, text: str = "") -> None:
        super().__init__(context, "Add to today’s note")
        self.line = Field(self.body, text, placeholder="A thought, a link, or “- [ ] a task”", width=60)
        self.line.pack(fill="x")
        bind_key(self.line, "<Return>", self._add)
        self.button("Add", self._add, main=True)
        self.button("Cancel", self.destroy)
        self.present(focus=self.line)

    def _add(self) -> None:
        self.submit(
            partial(self.context.app.editing.add_line, self.line.get()), lambda change: f"Added to {change.path}"
        )


class _NameDialog(Dialog):
    """Asks for a name and a subfolder, which need not exist yet. `write` is given the path that they make."""

    def __init__(
        self,
        context: Context,
        title: str,
        path: str,
        subfolders: list[str],
        write: Callable[[str], NoteChange],
        written: Callable[[NoteChange], object] = lambda _: None,
    ) -> None:
        super().__init__(context, title, modal=True)
        self._write = write
        self._written = written
        place, name = posixpath.split(path)
        self.name = Field(self.body, name, width=44)
        self.name.selection_range(0, "end")
        self.subfolder = drop_down(self.body, [TOP, *subfolders], f"{place}/", editable=True)
        add_row(self.body, context.theme, "Name", self.name)
        add_row(self.body, context.theme, "Folder", self.subfolder)
        for field in (self.name, self.subfolder):
            bind_key(field, "<Return>", self._save)
        self.button("Save", self._save, main=True)
        self.button("Cancel", self.destroy)
        self.present(focus=self.name)

    def _save(self) -> None:
        path = posixpath.join(self.subfolder.get().strip().replace("\\", "/").strip("/"), self.name.get().strip())
        if not self.name.get().strip():
            self.show_problem("Type a name.")
            return
        self.context.perform(partial(self._write, path), then=self._close, asker=self, slow=False)

    def _close(self, change: NoteChange) -> None:
        self.destroy()
        self._written(change)


def _with_subfolders(context: Context, folder: str, then: Callable[[list[str]], object]) -> None:
    context.pump.call(context.root, partial(context.app.notes.subfolders, folder), then, lambda _: then([]), slow=True)


def _edit_the_new_note(context: Context, change: NoteChange) -> None:
    context.pump.post(OpenSource(Hit.top_of(change.note), edits=True))


def new_note(context: Context, place: Source) -> None:
    """`place` is the subfolder that is offered first."""

    def write(path: str) -> NoteChange:
        return context.app.editing.new_note(label_prefix(place.folder) + path)

    def ask(subfolders: list[str]) -> None:
        _NameDialog(context, "New note", place.key, subfolders, write, partial(_edit_the_new_note, context))

    _with_subfolders(context, place.folder, ask)


def offer_to_make(context: Context, target: str, written_in: Source) -> None:
    dialog = Dialog(context, "Make this note", modal=True)
    said = f"No note is named “{target.partition('#')[0]}” yet."
    ttk.Label(dialog.body, text=said, wraplength=context.theme.px(440)).pack(anchor="w")

    def make() -> None:
        dialog.destroy()
        write = partial(context.app.editing.new_note_for_link, target, written_in)
        context.perform(write, then=partial(_edit_the_new_note, context))

    accept = dialog.button("Make it", make, main=True)
    dialog.button("Cancel", dialog.destroy)
    dialog.present(focus=accept)


def rename_or_move(context: Context, source: Source) -> None:
    def ask(subfolders: list[str]) -> None:
        path = source.key.rstrip("/").removesuffix(".md")
        _NameDialog(context, "Rename or move", path, subfolders, partial(context.app.editing.move, source))

    context.pump.send(StopEditing(source))
    _with_subfolders(context, source.folder, ask)


def trash(context: Context, source: Source) -> None:
    """A note goes at once, since that can be undone. A whole subfolder is asked about first."""

    def carry_out() -> None:
        context.pump.send(StopEditing(source))
        context.perform(partial(context.app.editing.trash, source), f"Moved to the trash. {UNDO}", slow=False)

    if source.is_folder:
        confirm(
            context, "Move to the trash", f"Move all files in {source.key} to the trash? {UNDO}.", "Move", carry_out
        )
    else:
        carry_out()


class ProposalEditor(Dialog):
    def __init__(self, context: Context, id_: str, path: str, text: str) -> None:
        from notes_app.ui.richtext.editor import Editor

        super().__init__(context, f"Edit the proposal for {posixpath.basename(path)}", Size(720, 560), modal=True)
        self._opening_text = text
        self.editor = Editor(self.body, context.theme, format_name(path))
        self.editor.pack(fill="both", expand=True)
        self.editor.set(text)
        self.editor.go_to(1)
        revise = partial(context.app.changes.revise, id_, path)
        self.button("Done", lambda: self.submit(partial(revise, self.editor.get())), main=True)
        self.button("Cancel", self.destroy)
        self.present(focus=self.editor.text)

    def dismiss(self) -> None:
        if self.editor.get() == self._opening_text:
            self.destroy()
        else:
            self.show_problem("Click Done to keep your wording, or Cancel to drop it.")
