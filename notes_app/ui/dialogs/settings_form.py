"""The rows that the pages of the settings dialog are made of, and reading their values back."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from tkinter import ttk
from typing import Any

from notes_app.services.values import Settings
from notes_app.ui.toolkit.forms import Check, Field, drop_down
from notes_app.ui.toolkit.theme import Theme


@dataclass(frozen=True)
class RowButton:
    label: str
    command: Callable[[], object]


class FormPage(ttk.Frame):
    """A row that takes a `setting` starts with the value of that field of `Settings`."""

    def __init__(self, parent: tk.Misc, theme: Theme, settings: Settings) -> None:
        super().__init__(parent, padding=theme.px(14))
        self.columnconfigure(1, weight=1)
        self._theme = theme
        self._settings = settings
        self._readers: dict[str, Callable[[], Any]] = {}

    def values(self) -> dict[str, Any]:
        """By the name of each setting. They are checked, and given their types, when they are stored."""
        return {setting: read() for setting, read in self._readers.items()}

    def read_with(self, setting: str, read: Callable[[], Any]) -> None:
        self._readers[setting] = read

    def add_row(self, label: str, widget: tk.Widget, hint: str = "", button: RowButton | None = None) -> ttk.Label:
        """Returns the label that holds the hint."""
        px = self._theme.px
        _, row = self.grid_size()
        ttk.Label(self, text=label).grid(row=row, column=0, sticky="nw", padx=(0, px(14)), pady=(px(11), 0))
        widget.grid(row=row, column=1, columnspan=1 if button else 2, sticky="ew", pady=(px(6), 0))
        if button:
            beside = ttk.Button(self, text=button.label, command=button.command)
            beside.grid(row=row, column=2, sticky="n", padx=(px(6), 0), pady=(px(6), 0))
        hint_label = ttk.Label(self, text=hint, style="Muted.TLabel", wraplength=px(470))
        if hint:
            hint_label.grid(row=row + 1, column=1, columnspan=2, sticky="w")
        return hint_label

    def add_text(self, setting: str, label: str, hint: str = "", button: RowButton | None = None) -> Field:
        value = getattr(self._settings, setting)
        field = Field(self, "" if value is None else str(value))
        self.add_row(label, field, hint, button)
        self.read_with(setting, lambda: field.get().strip())
        return field

    def add_check(self, setting: str, label: str, hint: str = "") -> Check:
        check = Check(self, label, getattr(self._settings, setting))
        self.add_row("", check, hint)
        self.read_with(setting, check.get)
        return check

    def add_drop_down(self, setting: str, label: str, values: Sequence[str], *, editable: bool = False) -> ttk.Combobox:
        box = drop_down(self, values, str(getattr(self._settings, setting)), editable=editable)
        self.add_row(label, box)
        self.read_with(setting, box.get)
        return box
