"""A scrolling list with columns."""

import tkinter as tk
from collections.abc import Sequence
from dataclasses import dataclass
from tkinter import ttk

from notes_app.ui.toolkit.theme import Theme


@dataclass(frozen=True)
class Column:
    heading: str
    width: int


class Table(ttk.Treeview):
    """It packs itself to fill its parent. The first column takes the spare room."""

    def __init__(self, parent: tk.Misc, theme: Theme, columns: Sequence[Column], *, headings: bool = True) -> None:
        frame = ttk.Frame(parent)
        frame.pack(fill="both", expand=True)
        super().__init__(
            frame,
            columns=[column.heading for column in columns],
            show=("headings",) if headings else (),
            selectmode="browse",
            height=5,
        )
        for number, column in enumerate(columns):
            self.heading(number, text=column.heading, anchor="w")
            self.column(number, width=theme.text_px(column.width), stretch=number == 0)
        scrollbar = ttk.Scrollbar(frame, command=self.yview)
        self.configure(yscrollcommand=scrollbar.set)
        scrollbar.pack(side="right", fill="y")
        self.pack(fill="both", expand=True)

    def selected_row(self) -> str | None:
        return next(iter(self.selection()), None)

    def clear(self) -> None:
        self.delete(*self.get_children())


def stepped(position: int, step: int, length: int) -> int:
    """The position in a list after a step up or down, which stops at the list's ends."""
    return min(max(position + step, 0), length - 1)
