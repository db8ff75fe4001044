"""The first run: the folder and the key."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

from notes_app.core.errors import NotesError
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Field
from notes_app.ui.dialogs.file_choosers import choose_folder
from notes_app.ui.messages import Notice, SettingsChanged
from notes_app.ui.richtext.view import bind_key

PRIVACY = (
    "Your notes, their index, your conversations and memories are stored and searched on this computer. "
    "When you ask, your question, the conversation so far, and the passages and memories found for it go to Anthropic."
)


class Welcome(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, done: Callable[[], object]) -> None:
        super().__init__(parent)
        self._context, self._done, px = context, done, context.theme.px
        form, width = ttk.Frame(self), px(520)
        form.place(relx=0.5, rely=0.45, anchor="center")
        form.columnconfigure(0, weight=1)
        self.folder = Field(form, placeholder="The folder that holds your notes")
        browse = ttk.Button(form, text="Choose…", command=lambda: choose_folder(self, self.folder.set))
        known = context.app.key.describe()
        self.key = Field(form, placeholder="sk-ant-…", show="•")
        key_hint = (
            "From console.anthropic.com. You can add it later: search works without one."
            if known.startswith("No key")
            else known
        )
        self.problem = ttk.Label(form, style="Problem.TLabel", wraplength=width)
        buttons = ttk.Frame(form)
        rows: list[tuple[tk.Widget, int]] = [
            (ttk.Label(form, text="Welcome", style="Title.TLabel"), 0),
            (ttk.Label(form, text=PRIVACY, wraplength=width), 8),
            (ttk.Label(form, text="Notes folder", font=context.theme.fonts["ui_bold"]), 20),
            (self.folder, 4),
            (ttk.Label(form, text="Anthropic API key", font=context.theme.fonts["ui_bold"]), 14),
            (self.key, 4),
            (ttk.Label(form, text=key_hint, style="Muted.TLabel", wraplength=width), 4),
            (self.problem, 6),
            (buttons, 6),
        ]
        for row, (widget, above) in enumerate(rows):
            widget.grid(
                row=row, column=0, columnspan=1 if widget is self.folder else 2, sticky="ew", pady=(px(above), 0)
            )
        browse.grid(row=3, column=1, padx=(px(6), 0), pady=(px(4), 0))
        self.start_button = ttk.Button(buttons, text="Start", style="Accent.TButton", command=self._start)
        self.sample_button = ttk.Button(
            buttons, text="Try it with sample notes", command=lambda: self._start(samples=True)
        )
        self.start_button.pack(side="left")
        self.sample_button.pack(side="left", padx=px(8))
        for field in (self.folder, self.key):
            bind_key(field, "<Return>", self._start)

    def _start(self, *, samples: bool = False) -> None:
        app, post, folder, key = (
            self._context.app,
            self._context.pump.post,
            self.folder.get().strip().strip('"'),
            self.key.get().strip(),
        )

        def store() -> None:
            if not samples and not folder:
                raise NotesError("Choose the folder that holds your notes, or try the sample notes.")
            if key:
                app.key.set(key)
                post(Notice(app.key.describe(), passing=True))
            app.use_sample_notes() if samples else app.choose_folder(folder)
            post(SettingsChanged())

        self._context.pump.call(
            self, store, lambda _: self._done(), lambda problem: self.problem.configure(text=problem), slow=True
        )
