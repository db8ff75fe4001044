"""The small forms that write to notes: naming or placing a note, and rewording a proposal."""

import posixpath
import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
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


class _NameDialog(Dialog):
    """Asks for a name and a subfolder, which need not exist yet. `save` is given the path that they make."""

    def __init__(self, context: Context, title: str, at: Source, save: Callable[[Dialog, str], object]) -> None:
        super().__init__(context, title, modal=True)
        self._save_as = save
        place, name = posixpath.split(at.key)
        self.name = Field(self.body, name, width=44)
        self.name.selection_range(0, "end")
        self.subfolder = drop_down(self.body, [TOP], f"{place}/", editable=True)
        add_row(self.body, context.theme, "Name", self.name)
        add_row(self.body, context.theme, "Folder", self.subfolder)
        for field in (self.name, self.subfolder):
            bind_key(field, "<Return>", self._save)
        self.button("Save", self._save, main=True)
        self.button("Cancel", self.destroy)
        self.present(focus=self.name)
        # The dialog does not wait for the list, since the name is typed at once.
        subfolders = partial(context.app.notes.subfolders, at.folder)
        context.pump.call(context.root, subfolders, self._offer, lambda _problem: None, slow=True)

    def _offer(self, subfolders: list[str]) -> None:
        if self.winfo_exists():
            self.subfolder.configure(values=[TOP, *subfolders])

    def _save(self) -> None:
        if name := self.name.get().strip():
            self._save_as(self, posixpath.join(self.subfolder.get().strip().replace("\\", "/").strip("/"), name))
        else:
            self.show_problem("Type a name.")


def _make_and_edit(dialog: Dialog, write: Callable[[], NoteChange]) -> None:
    """A hidden box holds the keys until the editor is there, since they would otherwise go to the question box.

    The box is in the main window, because Tk may drop a key as the focus passes from one window to another.
    """
    held = tk.Text(dialog.context.root, takefocus=False)
    held.place(width=1, height=1)
    held.lower()
    # Tk gives a new widget the keys only once it is laid out.
    held.update_idletasks()
    dialog.grab_release()
    held.focus_force()
    dialog.body.bind("<Destroy>", lambda _: held.destroy(), add=True)

    def hand_over(box: tk.Text) -> None:
        if held.winfo_exists():
            # A second press of Enter was meant for the dialog.
            box.insert("insert", held.get("1.0", "end-1c").lstrip("\n"))
            box.update_idletasks()
            box.focus_set()
            dialog.destroy()

    def edit(change: NoteChange) -> None:
        dialog.context.pump.post(OpenSource(Hit.top_of(change.note), hand_over=hand_over))

    dialog.context.perform(write, then=edit, asker=dialog, slow=False)


def new_note(context: Context, place: Source) -> None:
    """`place` is the subfolder that is offered first."""

    def make(dialog: Dialog, path: str) -> None:
        _make_and_edit(dialog, partial(context.app.editing.new_note, label_prefix(place.folder) + path))

    _NameDialog(context, "New note", place, make)


def offer_to_make(context: Context, target: str, written_in: Source) -> None:
    dialog = Dialog(context, "Make this note", modal=True)
    said = f"No note is named “{target.partition('#')[0]}” yet."
    ttk.Label(dialog.body, text=said, wraplength=context.theme.px(440)).pack(anchor="w")
    write = partial(context.app.editing.new_note_for_link, target, written_in)
    accept = dialog.button("Make it", partial(_make_and_edit, dialog, write), main=True)
    dialog.button("Cancel", dialog.destroy)
    dialog.present(focus=accept)


def rename_or_move(context: Context, source: Source) -> None:
    def move(dialog: Dialog, path: str) -> None:
        write = partial(context.app.editing.move, source, path)
        context.perform(write, then=lambda _: dialog.destroy(), asker=dialog, slow=False)

    context.pump.send(StopEditing(source))
    _NameDialog(context, "Rename or move", replace(source, key=source.key.rstrip("/").removesuffix(".md")), move)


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
