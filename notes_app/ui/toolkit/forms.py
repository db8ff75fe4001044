"""Widgets for forms. None uses a Tk variable, which raises if a worker thread happens to collect it."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from tkinter import ttk
from typing import Any, Generic, TypeVar

from notes_app.ui.toolkit.bindings import SELECT_ALL, bind_key, focus_next
from notes_app.ui.toolkit.theme import Theme

T = TypeVar("T")


class Checkbox(ttk.Checkbutton):
    def __init__(
        self, parent: tk.Misc, text: str, value: bool, command: Callable[[], object] = lambda: None, style: str = ""
    ) -> None:
        super().__init__(parent, text=text, command=command, style=style)
        # Tk would share one variable between all checkbuttons of the same name.
        self["variable"] = str(self)
        self.set(value)

    def get(self) -> bool:
        return bool(self.instate(["selected"]))

    def set(self, value: bool) -> None:
        self.tk.call("set", f"::{self}", int(value))


class Field(ttk.Entry):
    """An entry with a placeholder, that reports every change."""

    def __init__(
        self,
        parent: tk.Misc,
        value: str = "",
        placeholder: str = "",
        changed: Callable[[], object] = lambda: None,
        **options: Any,
    ) -> None:
        super().__init__(parent, **options)
        self._changed = changed
        self._placeholder = ttk.Label(self, text=placeholder, style="Muted.TLabel", cursor="xterm")
        self._placeholder.bind("<Button-1>", lambda _: self.focus_set())
        self.insert(0, value)
        self._show_placeholder(value)
        self.configure(validate="key", validatecommand=(self.register(self._edited), "%P"))
        bind_key(self, SELECT_ALL, lambda: self.selection_range(0, "end"))

    def set(self, value: str) -> None:
        self.delete(0, "end")
        self.insert(0, value)

    def _show_placeholder(self, value: str) -> None:
        if value or not self._placeholder.cget("text"):
            self._placeholder.place_forget()
        else:
            self._placeholder.place(x=self.winfo_pixels("7p"), rely=0.5, anchor="w")

    def _edited(self, value: str) -> bool:
        """Tk asks this whether to allow an edit, which is the only way to hear of one without a variable."""
        self._show_placeholder(value)
        self._changed()
        return True


class TextBox(tk.Text):
    """A field of several lines."""

    def __init__(self, parent: tk.Misc, theme: Theme, value: str, height: int) -> None:
        super().__init__(
            parent, height=height, width=30, wrap="word", undo=True, borderwidth=0, highlightthickness=theme.px(1)
        )
        self._theme = theme
        self.configure(padx=theme.px(6), pady=theme.px(4), font=theme.fonts["ui"])
        self.insert("1.0", value)
        theme.follow(self, self._restyle)
        bind_key(self, "<Tab>", lambda: focus_next(self))
        bind_key(self, SELECT_ALL, lambda: self.tag_add("sel", "1.0", "end-1c"))

    def value(self) -> str:
        return self.get("1.0", "end-1c")

    def show_read_only(self, text: str) -> None:
        self.configure(state="normal")
        self.replace("1.0", "end", text)
        self.configure(state="disabled")

    def _restyle(self) -> None:
        colours = self._theme.colours
        self.configure(
            background=colours.page,
            highlightbackground=colours.border,
            highlightcolor=colours.accent,
            **self._theme.field_options(),
        )


def drop_down(
    parent: tk.Misc, values: Sequence[str], value: str, *, editable: bool = False, width: int = 14
) -> ttk.Combobox:
    """A drop-down list whose values are their own labels."""
    box = ttk.Combobox(parent, values=list(values), state="normal" if editable else "readonly", width=width)
    box.set(value)
    bind_key(box, SELECT_ALL, lambda: box.selection_range(0, "end"))
    return box


@dataclass(frozen=True)
class Option(Generic[T]):
    label: str
    value: T


class Dropdown(ttk.Combobox, Generic[T]):
    """A drop-down list whose labels stand for values. The first is chosen at the start."""

    def __init__(
        self,
        parent: tk.Misc,
        options: Sequence[Option[T]],
        changed: Callable[[], object] = lambda: None,
        width: int = 14,
    ) -> None:
        super().__init__(parent, values=[option.label for option in options], state="readonly", width=width)
        self._offered = options
        self.current(0)
        self.bind("<<ComboboxSelected>>", lambda _: changed())

    def value(self) -> T:
        return self._offered[self.current()].value


class OpenChoice(ttk.Combobox):
    """A list like `Dropdown`, into which any other value can be typed too."""

    def __init__(self, parent: tk.Misc, options: Sequence[Option[str]], value: str) -> None:
        super().__init__(parent, values=[option.label for option in options], width=14)
        self._offered = options
        values = [option.value for option in options]
        if value in values:
            self.current(values.index(value))
        else:
            self.set(value)

    def value(self) -> str:
        position = self.current()
        if position < 0:
            return self.get().strip()
        return self._offered[position].value


def add_row(form: tk.Misc, theme: Theme, label: str, widget: tk.Widget) -> None:
    _, row = form.grid_size()
    ttk.Label(form, text=label).grid(row=row, column=0, sticky="nw", padx=(0, theme.px(12)), pady=theme.px(8))
    widget.grid(row=row, column=1, sticky="ew", pady=theme.px(4))


def set_enabled(button: ttk.Button, enabled: bool) -> None:
    button.state(["!disabled" if enabled else "disabled"])
