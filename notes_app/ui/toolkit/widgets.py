"""Small widgets that many views use: tooltips, icon buttons, headers, rows of the sidebar, and tables."""

import tkinter as tk
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from tkinter import font, ttk

from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.images import Icon
from notes_app.ui.toolkit.menus import shortcut_as_shown
from notes_app.ui.toolkit.theme import Theme

TOOLTIP_DELAY_MS = 350
TOOLTIP_WIDTH = 340
HEADER_HEIGHT = 44


class Tooltip:
    """A tooltip is a label in its owner's window, since window managers differ too much over separate windows."""

    def __init__(self, owner: tk.Misc, theme: Theme) -> None:
        self._owner = owner
        self._theme = theme
        self.label: ttk.Label | None = None
        self._wanted: tuple[str, tuple[int, int, int]] | None = None
        self._show_later = Debounce(owner, TOOLTIP_DELAY_MS, self._show)
        for sequence in ("<Leave>", "<FocusOut>", "<ButtonPress>", "<Unmap>", "<Destroy>"):
            owner.bind(sequence, lambda _: self.hide(), add=True)

    def offer(self, text: str, x: int, top: int, bottom: int) -> None:
        """Shows the text after a delay. The coordinates are relative to the owner."""
        wanted = (text, (x, top, bottom))
        if self._wanted is None or self._wanted[0] != text:
            self.hide()
            self._wanted = wanted
            self._show_later()

    def hide(self) -> None:
        self._show_later.cancel()
        self._wanted = None
        if self.label:
            self.label.destroy()
            self.label = None

    def _show(self) -> None:
        assert self._wanted
        text, (x, top, bottom) = self._wanted
        window = self._owner.winfo_toplevel()
        gap = self._theme.px(4)
        self.label = label = ttk.Label(
            window, text=text, style="Tip.TLabel", wraplength=self._theme.text_px(TOOLTIP_WIDTH)
        )
        x += self._owner.winfo_rootx() - window.winfo_rootx()
        down = self._owner.winfo_rooty() - window.winfo_rooty()
        y = down + bottom + gap
        if y + label.winfo_reqheight() > window.winfo_height():
            y = down + top - gap - label.winfo_reqheight()
        label.place(x=max(min(x, window.winfo_width() - label.winfo_reqwidth() - gap), 0), y=max(y, 0))


def _add_tooltip(widget: ttk.Button, theme: Theme) -> None:
    """The tooltip shows the button's text, which a button has even when it shows only an icon."""
    tooltip = Tooltip(widget, theme)

    def offer(_event: object) -> None:
        tooltip.offer(str(widget.cget("text")), 0, 0, widget.winfo_height())

    widget.bind("<Enter>", offer, add=True)
    widget.bind("<<TraverseIn>>", offer, add=True)


def with_key(label: str, shortcut: str) -> str:
    return f"{label} ({shortcut_as_shown(shortcut)})" if shortcut else label


def icon_button(
    parent: tk.Misc, theme: Theme, icon: str, tip: str, command: Callable[[], object], style: str = "Icon.TButton"
) -> ttk.Button:
    images = f"{theme.images[Icon(icon)]} disabled {theme.images[Icon(icon, 'border')]}"
    button = ttk.Button(parent, text=tip, image=images, compound="image", style=style, command=command)
    _add_tooltip(button, theme)
    return button


def header_row(parent: tk.Misc, theme: Theme, style: str) -> ttk.Frame:
    """The top of a pane, with a rule below it. All headers are equally tall, so that their rules meet."""
    row = ttk.Frame(parent, style=style, padding=(theme.px(6), 0))
    row.pack_propagate(False)
    row.pack(fill="x")
    ttk.Frame(parent, style="Rule.TFrame", height=theme.px(1)).pack(fill="x")

    def follow_text_size() -> None:
        row.configure(height=theme.text_px(HEADER_HEIGHT))

    theme.follow(row, follow_text_size)
    return row


class Switch(ttk.Frame):
    """A row of buttons on a panel, of which one is chosen. Pressing one calls its command, which calls `show`."""

    def __init__(self, parent: tk.Misc, theme: Theme, commands: Mapping[str, Callable[[], object]]) -> None:
        super().__init__(parent, style="Switch.TFrame", padding=theme.px(2))
        self._buttons = {label: ttk.Button(self, text=label, command=command) for label, command in commands.items()}
        for button in self._buttons.values():
            button.pack(side="left", fill="x", expand=True)
        self.show(next(iter(commands)))

    def show(self, chosen: str) -> None:
        for label, button in self._buttons.items():
            button.configure(style="Chosen.TButton" if label == chosen else "Switch.TButton")


class NavigationRow(ttk.Button):
    """A row of the sidebar: an icon, a name, and at the right a detail such as a count."""

    def __init__(self, parent: tk.Misc, theme: Theme, icon: str, name: str, command: Callable[[], object]) -> None:
        image = theme.images[Icon(icon, "text")]
        super().__init__(parent, text=f"  {name}", image=image, compound="left", style="Row.TButton", command=command)
        self._theme = theme
        self._detail = ""
        self.detail = ttk.Label(self, style="Row.TLabel")
        self.detail.bind("<ButtonRelease-1>", lambda _: self.invoke())
        self.bind("<Enter>", lambda _: self.detail.state(["active"]), add=True)
        self.bind("<Leave>", lambda _: self.detail.state(["!active"]), add=True)
        self.bind("<Configure>", lambda _: self.show_detail(self._detail))
        self.pack(fill="x")

    def choose(self, is_chosen: bool) -> None:
        self.configure(style="ChosenRow.TButton" if is_chosen else "Row.TButton")
        self.detail.configure(style="ChosenRow.TLabel" if is_chosen else "Row.TLabel")

    def show_detail(self, text: str) -> None:
        self._detail = text
        shown = fitted(text, self._theme.fonts["small"], self.winfo_width() - self.winfo_reqwidth() - self._theme.px(6))
        self.detail.configure(text=shown)
        if shown:
            self.detail.place(relx=1, x=-self._theme.px(8), rely=0.5, anchor="e", bordermode="outside")
        else:
            self.detail.place_forget()


def fitted(text: str, face: font.Font, room: int) -> str:
    """Cuts the text to the width, with an ellipsis. Each measurement calls into Tk, so it starts from a guess."""
    width = face.measure(text)
    if width <= room:
        return text
    length = max(len(text) * room // max(width, 1), 0)
    while length and face.measure(text[:length].rstrip() + "…") > room:
        length -= 1
    return text[:length].rstrip() + "…" if length else ""


@dataclass(frozen=True)
class ListColumn:
    heading: str
    width: int


class ColumnList(ttk.Treeview):
    """A scrolling list with columns, which packs itself to fill its parent. The first column takes the spare room."""

    def __init__(self, parent: tk.Misc, theme: Theme, columns: Sequence[ListColumn], *, headings: bool = True) -> None:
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
