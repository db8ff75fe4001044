"""The capture box: a line goes into today's note, and a lone link becomes a note of its own."""

import threading
import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.web_addresses import is_a_lone_address, site_of
from notes_app.proposals.change import NoteChange
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.dialogs.notes import UNDO
from notes_app.ui.messages import OpenSource
from notes_app.ui.toolkit.bindings import Debounce, accept_dropped_text, bind_key
from notes_app.ui.toolkit.forms import Field


class CaptureBox(ttk.Frame):
    """The text stays in the box until it is written, so that a failure loses nothing."""

    def __init__(self, parent: tk.Misc, context: Context, text: str = "", done: Callable[[], object] = bool) -> None:
        super().__init__(parent)
        self._context = context
        self._done = done
        self._is_writing = False
        # Closing the box ends a download.
        self._closed = threading.Event()
        self.bind("<Destroy>", lambda _: self._closed.set(), add=True)
        self._below = ttk.Frame(self)
        self.status = ttk.Label(self._below, style="Muted.TLabel", wraplength=context.theme.px(380))
        self.only_the_link = ttk.Button(
            self._below, text="Add only the link", style="Quiet.TButton", command=partial(self.submit, as_line=True)
        )
        placeholder = "Add a thought, a link or “- [ ] a task”"
        # The field reports an edit before it has made it.
        edited = Debounce(self, 1, self._show_what_enter_does)
        self.line = Field(self, text, placeholder=placeholder, changed=edited, width=10)
        self.line.pack(fill="x")
        self.only_the_link.pack(side="right", anchor="n")
        self.status.pack(side="left")
        self._below.lift()
        bind_key(self.line, "<Return>", self.submit)
        accept_dropped_text(context.pump, [self.line], self.drop)
        self._show_what_enter_does()

    def drop(self, text: str) -> None:
        self.line.insert("insert", " ".join(text.split()))
        self.line.focus_set()
        if is_a_lone_address(self.line.get()):
            self.submit()

    def submit(self, *, as_line: bool = False) -> None:
        typed = self.line.get()
        if self._is_writing or not typed.strip():
            return
        editing = self._context.app.editing
        is_page = is_a_lone_address(typed) and not as_line

        closed = self._closed

        def write() -> NoteChange | None:
            try:
                return editing.clip(typed, stopped=closed) if is_page else editing.add_line(typed)
            except NotesError:
                if is_page and closed.is_set():
                    return None
                raise

        def said(change: NoteChange | None) -> str:
            if change is None:
                return ""
            return f"Kept as {change.path}. {UNDO}" if is_page else f"Added to {change.path}"

        def written(change: NoteChange | None) -> None:
            self._is_writing = False
            self.line.set(self.line.get().removeprefix(typed))
            if is_page and change:
                self._context.pump.post(OpenSource(Hit.top_of(change.note)))
            self._done()

        self._context.perform(write, said, then=written, asker=self)
        self._is_writing = True
        if is_page:
            self._say(f"Reading {site_of(typed.strip())}…")

    def show_problem(self, problem: str) -> None:
        self._is_writing = False
        self._say(problem, "Problem.TLabel")

    def _show_what_enter_does(self) -> None:
        if not self._is_writing:
            self._say("Enter keeps the page as a note." if is_a_lone_address(self.line.get()) else "")

    def _say(self, text: str, style: str = "Muted.TLabel") -> None:
        self.status.configure(text=text, style=style)
        if is_a_lone_address(self.line.get()) and not self._is_writing:
            self.only_the_link.pack(side="right", anchor="n")
        else:
            self.only_the_link.pack_forget()
        if text:
            self._below.pack(fill="x", pady=(self._context.theme.px(6), 0))
        else:
            self._below.pack_forget()


class CaptureDialog(Dialog):
    def __init__(self, context: Context, text: str = "") -> None:
        super().__init__(context, "Add to today’s note")
        self.box = CaptureBox(self.body, context, text, self.destroy)
        self.box.line.configure(width=60)
        self.box.pack(fill="x")
        self.button("Add", self.box.submit, main=True)
        self.button("Cancel", self.destroy)
        self.present(focus=self.box.line)
