"""The base of every dialog, and three small ones for any use: to confirm, to ask for a line, and to show a text."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from tkinter import ttk
from typing import Any

from notes_app.services.startup import APP_TITLE
from notes_app.ui.context import Context, Outcome, T
from notes_app.ui.richtext.lines import plain
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import bind_key, refocus
from notes_app.ui.toolkit.forms import Checkbox, Field


@dataclass(frozen=True)
class Size:
    """The smallest size that a dialog opens with, at the default text size."""

    width: int
    height: int = 0


class Dialog(tk.Toplevel):
    """A body, a row of buttons and a line for a problem. With no size, the dialog follows its contents.

    No dialog waits in an event loop of its own: each calls back.
    """

    def __init__(self, context: Context, title: str, size: Size | None = None, *, modal: bool = False) -> None:
        px = context.theme.px
        self._focus_before = context.root.tk.call("focus")
        super().__init__(context.root, class_="Notes-app")
        self.withdraw()
        self.context = context
        self._size = size
        self._modal = modal
        self._is_submitting = False
        # Only the main window's title may end with the app's name.
        if title.endswith(APP_TITLE):
            title += "."
        self.title(title)
        self.transient(context.root)

        outer = ttk.Frame(self, padding=px(16))
        outer.pack(fill="both", expand=True)
        self.body = ttk.Frame(outer)
        self._buttons = ttk.Frame(outer)
        self.problem = ttk.Label(outer, style="Problem.TLabel", wraplength=px(460))
        self._buttons.pack(side="bottom", fill="x", pady=(px(12), 0))
        self.body.pack(fill="both", expand=True)

        self.protocol("WM_DELETE_WINDOW", self.dismiss)
        bind_key(self, "<Escape>", self.dismiss)
        bind_key(self, f"<{platform.MODIFIER}-w>", self.dismiss)

    def button(self, text: str, command: Callable[[], object], *, main: bool = False) -> ttk.Button:
        """Adds a button on the right, to the left of those that are there."""
        button = ttk.Button(self._buttons, text=text, command=command, style="Accent.TButton" if main else "TButton")
        button.pack(side="right", padx=(self.context.theme.px(6), 0))
        return button

    def left_button(self, text: str, command: Callable[[], object]) -> ttk.Button:
        button = ttk.Button(self._buttons, text=text, command=command)
        button.pack(side="left", padx=(0, self.context.theme.px(6)))
        return button

    def show_problem(self, problem: str) -> None:
        self._is_submitting = False
        self.problem.configure(text=problem)
        if problem:
            self.problem.pack(side="bottom", anchor="w", after=self._buttons, pady=(self.context.theme.px(8), 0))
            # The dialog may have passed the keys on, expecting to close. It takes none from another program.
            if self._modal and self.tk.call("focus"):
                refocus(self)
        else:
            self.problem.pack_forget()

    def submit(
        self,
        work: Callable[[], T],
        say: Outcome | Callable[[T], Outcome] = "",
        *,
        then: Callable[[], object] = lambda: None,
        changes_settings: bool = False,
    ) -> None:
        """Performs a form's work, and closes the dialog if it succeeds. A second press meanwhile does nothing."""

        def close(_result: T) -> None:
            self.destroy()
            then()

        if not self._is_submitting:
            self.context.perform(work, say, then=close, asker=self, changes_settings=changes_settings)
            self._is_submitting = True

    def present(self, focus: tk.Misc) -> None:
        """Shows the finished dialog over the main window."""

        def shown(event: "tk.Event[Any]") -> None:
            if event.widget is self:
                self.unbind("<Map>")
                focus.focus_force()
                if self._modal:
                    # A grab fails while another program holds one.
                    self.tk.call("catch", ("grab", "set", str(self)))

        self.update_idletasks()
        self._place_over_main_window()
        self.bind("<Map>", shown)
        self.deiconify()

    def dismiss(self) -> None:
        """What Esc and the window's close button do."""
        self.destroy()

    def destroy(self) -> None:
        had_focus = str(self.tk.call("focus")).startswith(str(self))
        super().destroy()
        if had_focus and self._focus_before:
            # The widget that had the focus may be gone too.
            self.tk.call("catch", ("focus", "-force", str(self._focus_before)))

    def _place_over_main_window(self) -> None:
        root = self.context.root
        theme = self.context.theme
        width = self.winfo_reqwidth()
        height = self.winfo_reqheight()
        if self._size:
            width = max(width, theme.text_px(self._size.width))
            height = max(height, theme.text_px(self._size.height))
        width = min(width, self.winfo_screenwidth())
        height = min(height, self.winfo_screenheight() - theme.px(60))
        x = root.winfo_rootx() + (root.winfo_width() - width) // 2
        y = root.winfo_rooty() + (root.winfo_height() - height) // 3
        # Keep the dialog on the screen. A screen left of the main one, or above it, has negative coordinates.
        x = max(x, min(root.winfo_rootx(), 0))
        y = max(y, min(root.winfo_rooty(), 0))
        if self._size:
            self.geometry(f"{width}x{height}+{x}+{y}")
        else:
            self.geometry(f"+{x}+{y}")


@dataclass(frozen=True)
class TickBox:
    label: str
    ticked: bool


def confirm(context: Context, title: str, text: str, verb: str, then: Callable[[], object]) -> None:
    confirm_with_option(context, title, text, verb, None, lambda _: then())


def confirm_with_option(
    context: Context,
    title: str,
    text: str,
    verb: str,
    option: TickBox | None,
    then: Callable[[bool], object],
    *,
    is_harmless: bool = False,
) -> None:
    """Unless the user cancels, `then` is told whether the option was ticked. Enter cancels, unless it is harmless."""
    px = context.theme.px
    dialog = Dialog(context, title, modal=True)
    ttk.Label(dialog.body, text=text, wraplength=px(440)).pack(anchor="w")
    check = None
    if option:
        check = Checkbox(dialog.body, option.label, option.ticked)
        check.pack(anchor="w", pady=(px(10), 0))

    def accept() -> None:
        ticked = check is not None and check.get()
        dialog.destroy()
        then(ticked)

    go_on = dialog.button(verb, accept, main=True)
    cancel = dialog.button("Cancel", dialog.destroy)
    dialog.present(focus=go_on if is_harmless else cancel)


def ask_line(context: Context, title: str, value: str, then: Callable[[str], object]) -> None:
    dialog = Dialog(context, title, modal=True)
    field = Field(dialog.body, value, width=48)
    field.pack(fill="x")
    field.selection_range(0, "end")

    def accept() -> None:
        text = field.get()
        dialog.destroy()
        then(text)

    bind_key(field, "<Return>", accept)
    dialog.button("Save", accept, main=True)
    dialog.button("Cancel", dialog.destroy)
    dialog.present(focus=field)


def show_text(context: Context, title: str, text: str, *, monospace: bool = False) -> None:
    dialog = Dialog(context, title, Size(760, 560))
    view = RichText(dialog.body, context.theme, margin=0)
    view.pack(fill="both", expand=True)
    view.show(plain(text, tags="source" if monospace else ""))
    dialog.button("Close", dialog.destroy)
    dialog.button("Copy", lambda: context.copy(text))
    dialog.present(focus=view.text)
