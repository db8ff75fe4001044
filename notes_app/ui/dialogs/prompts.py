"""Small dialogs for any use: to confirm something, to ask for a line, and to show a text."""

from collections.abc import Callable
from dataclasses import dataclass
from tkinter import ttk

from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.richtext.lines import plain
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.forms import Check, Field
from notes_app.ui.toolkit.keys import bind_key


@dataclass(frozen=True)
class TickBox:
    label: str
    ticked: bool


def confirm(context: Context, title: str, text: str, verb: str, then: Callable[[], object]) -> None:
    confirm_with_option(context, title, text, verb, None, lambda _: then())


def confirm_with_option(
    context: Context, title: str, text: str, verb: str, option: TickBox | None, then: Callable[[bool], object]
) -> None:
    """Unless the user cancels, `then` is told whether the option was ticked."""
    px = context.theme.px
    dialog = Dialog(context, title, modal=True)
    ttk.Label(dialog.body, text=text, wraplength=px(440)).pack(anchor="w")
    check = None
    if option:
        check = Check(dialog.body, option.label, option.ticked)
        check.pack(anchor="w", pady=(px(10), 0))

    def accept() -> None:
        ticked = check is not None and check.get()
        dialog.destroy()
        then(ticked)

    dialog.button(verb, accept, main=True)
    cancel = dialog.button("Cancel", dialog.destroy)
    dialog.present(focus=cancel)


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
