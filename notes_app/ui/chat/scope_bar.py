"""Above the question box: the notes and folders that the conversation is about, each with a way to remove it."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from notes_app.core.sources import Source
from notes_app.ui.actions import Action, RemoveFromScope
from notes_app.ui.labels import note_name
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.toolkit.theme import Theme

# As many as fit the narrowest window. The others come into view as these are removed.
MAX_BUTTONS = 3
NAME_CHARS = 22


class ScopeBar(ttk.Frame):
    def __init__(self, parent: tk.Misc, theme: Theme, act: Callable[[Action], object]) -> None:
        super().__init__(parent)
        self._theme = theme
        self._act = act
        self._scope: tuple[Source, ...] = ()

    def show(self, scope: tuple[Source, ...]) -> None:
        """With no scope it takes no room."""
        if scope == self._scope:
            return
        self._scope = scope
        for child in self.winfo_children():
            child.destroy()
        if not scope:
            self.pack_forget()
            return
        ttk.Label(self, text="Only in", style="Muted.TLabel").pack(side="left")
        if len(scope) > 1:
            self._button(f"Remove all {len(scope)}", scope).pack(side="right")
        for source in scope[-MAX_BUTTONS:]:
            name = note_name(source)
            self._button(f"{clipped(name, NAME_CHARS)}  ×", (source,)).pack(side="left", padx=(self._theme.px(6), 0))
        self.pack(side="bottom", fill="x", pady=(0, self._theme.px(4)))

    def _button(self, text: str, sources: tuple[Source, ...]) -> ttk.Button:
        remove = partial(self._act, RemoveFromScope(sources))
        return ttk.Button(self, text=text, style="Quiet.TButton", width=0, command=remove)
