"""The first run: the folder and the key. The main window closes this once the settings have a folder."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from tkinter import ttk
from typing import TYPE_CHECKING

from notes_app.storage.api_key import KeyPlace, KeyState
from notes_app.ui.context import Context
from notes_app.ui.dialogs.settings import choose_notes_folder, key_buttons, store_key
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.bindings import accept_drops, bind_key
from notes_app.ui.toolkit.forms import Field

if TYPE_CHECKING:
    from notes_app.notes.vault import KnownFolder

PRIVACY = (
    "Your notes, conversations and memories are stored and searched on this computer. "
    "When you ask, your question and what you attach, the conversation so far, and the passages, pictures and memories "
    "found for it go to Anthropic."
)
WHERE_TO_GET_A_KEY = (
    "A key lets the app ask Claude, and you pay Anthropic a few cents a question. "
    "You can add it later: searching, reading and writing your notes work without one."
)
MAX_KNOWN_FOLDERS = 3
FORM_WIDTH = 520


class Welcome(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, key: KeyState) -> None:
        super().__init__(parent)
        self._context = context
        width = context.theme.px(FORM_WIDTH)
        bold = context.theme.fonts["ui_bold"]
        form = self._form = ttk.Frame(self)
        form.place(relx=0.5, rely=0.5, anchor="center")
        form.columnconfigure(0, weight=1)

        self._add_row(ttk.Label(form, text="Welcome", style="Title.TLabel"), gap=0)
        self._add_row(ttk.Label(form, text=PRIVACY, wraplength=width), gap=8)
        self._add_row(ttk.Label(form, text="Notes folder", font=bold), gap=20)
        self.folder = self._add_folder_row()
        self.known = ttk.Frame(form)
        self._add_row(self.known, gap=0)
        self._add_row(ttk.Label(form, text="Anthropic API key (optional)", font=bold), gap=14)
        self.key = Field(form, placeholder="sk-ant-…", show="•")
        self._add_row(self.key, gap=4)
        key_hint = WHERE_TO_GET_A_KEY if key.place is KeyPlace.NOWHERE else key.description
        self._add_row(ttk.Label(form, text=key_hint, style="Muted.TLabel", wraplength=width), gap=4)
        self._add_row(key_buttons(form, context, "Quiet.TButton"), gap=6)
        self.problem = ttk.Label(form, style="Problem.TLabel", wraplength=width)
        self._add_row(self.problem, gap=6)
        self._add_buttons()

        bind_key(self.folder, "<Return>", self._start)
        bind_key(self.key, "<Return>", self._start)
        accept_drops(context.pump, [self, self.folder], lambda dropped: self.folder.set(str(dropped[0])))
        context.pump.call(self, context.app.folders.known_folders, self._offer, slow=True)
        self.bind("<Configure>", lambda event: self._fit(min(width, event.width - context.theme.px(32))))

    def _fit(self, width: int) -> None:
        self._form.place_configure(width=width)
        for label in self._form.winfo_children():
            if isinstance(label, ttk.Label):
                # A label is a little wider than its text.
                label.configure(wraplength=width - self._context.theme.px(6))

    def _offer(self, folders: "list[KnownFolder]") -> None:
        px = self._context.theme.px
        for app, location in folders[:MAX_KNOWN_FOLDERS]:
            label = f"{clipped(PurePath(location).name, 16)} ({app})"
            button = ttk.Button(
                self.known, text=label, style="Quiet.TButton", command=partial(self.folder.set, location)
            )
            button.pack(side="left", padx=(0, px(6)), pady=(px(6), 0))
        if folders and not self.folder.get():
            self.folder.set(folders[0].location)

    def _add_row(self, widget: tk.Widget, *, gap: int, columns: int = 2) -> int:
        """`gap` is the space above the row. Returns the row's number."""
        _, row = self._form.grid_size()
        widget.grid(row=row, column=0, columnspan=columns, sticky="ew", pady=(self._context.theme.px(gap), 0))
        return row

    def _add_folder_row(self) -> Field:
        px = self._context.theme.px
        field = Field(self._form, placeholder="Choose a folder, or drop one here")
        row = self._add_row(field, gap=4, columns=1)
        choose = ttk.Button(self._form, text="Choose…", command=lambda: choose_notes_folder(self, field))
        choose.grid(row=row, column=1, sticky="ew", padx=(px(6), 0), pady=(px(4), 0))
        return field

    def _add_buttons(self) -> None:
        buttons = ttk.Frame(self._form)
        self._add_row(buttons, gap=6)
        ttk.Button(buttons, text="Start", style="Accent.TButton", command=self._start).pack(side="left")
        samples = ttk.Button(buttons, text="Try it with sample notes", command=self._start_with_samples)
        samples.pack(side="left", padx=self._context.theme.px(8))

    def _start(self) -> None:
        app = self._context.app
        # Windows puts quotation marks around a path that it copies.
        folder = self.folder.get().strip().strip('"')
        if folder:
            self._store(lambda: app.folders.choose_folder(folder))
        else:
            self.show_problem("Choose the folder that holds your notes, or try the sample notes.")

    def _start_with_samples(self) -> None:
        self._store(self._context.app.folders.use_sample_notes)

    def _store(self, set_folder: Callable[[], object]) -> None:
        context = self._context
        key = self.key.get().strip()

        def store() -> None:
            if key:
                context.app.asking.check_key(key)
                store_key(context, key)
            set_folder()

        context.perform(store, asker=self, changes_settings=True)
        self.problem.configure(text="Checking the key…" if key else "", style="Muted.TLabel")

    def show_problem(self, problem: str) -> None:
        self.problem.configure(text=problem, style="Problem.TLabel")
