"""The dialog window, small prompts built on it, and form widgets that need no Tk variable."""

import tkinter as tk
from collections.abc import Callable, Sequence
from tkinter import ttk
from typing import Any

from notes_app.notes.exclusions import pattern_for
from notes_app.ui.context import Context
from notes_app.ui.messages import Flash
from notes_app.ui.richtext.lines import plain
from notes_app.ui.richtext.view import RichText, bind_key
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.theme import Theme


class Check(ttk.Checkbutton):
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
        self.configure(validate="key", validatecommand=(self.register(self._validate), "%P"))
        bind_key(self, f"<{platform.MODIFIER}-a>", lambda: self.selection_range(0, "end"))

    def _show_placeholder(self, value: str) -> None:
        if value or not self._placeholder.cget("text"):
            self._placeholder.place_forget()
        else:
            self._placeholder.place(x=self.winfo_pixels("7p"), rely=0.5, anchor="w")

    def _validate(self, value: str) -> bool:
        self._show_placeholder(value)
        self._changed()
        return True

    def set(self, value: str) -> None:
        self.delete(0, "end")
        self.insert(0, value)


class TextBox(tk.Text):
    def __init__(self, parent: tk.Misc, theme: Theme, value: str, height: int) -> None:
        super().__init__(
            parent, height=height, width=30, wrap="word", undo=True, borderwidth=0, highlightthickness=theme.px(1)
        )
        self.configure(padx=theme.px(6), pady=theme.px(4), font=theme.fonts["ui"])
        self.insert("1.0", value)

        def restyle() -> None:
            c = theme.colours
            self.configure(
                background=c.page, highlightbackground=c.border, highlightcolor=c.accent, **theme.field_options()
            )

        theme.follow(self, restyle)
        bind_key(self, "<Tab>", lambda: (self.tk_focusNext() or self).focus_set())
        bind_key(self, f"<{platform.MODIFIER}-a>", lambda: self.tag_add("sel", "1.0", "end-1c"))

    def value(self) -> str:
        return self.get("1.0", "end-1c")


def choice(
    parent: tk.Misc, values: Sequence[str], value: str, *, editable: bool = False, width: int = 14
) -> ttk.Combobox:
    box = ttk.Combobox(parent, values=list(values), state="normal" if editable else "readonly", width=width)
    box.set(value)
    return box


def table(parent: tk.Misc, theme: Theme, columns: dict[str, int], *, headings: bool = True) -> ttk.Treeview:
    """A scrolling list, packed to fill its parent. The first column takes the spare room."""
    frame = ttk.Frame(parent)
    frame.pack(fill="both", expand=True)
    tree = ttk.Treeview(
        frame, columns=list(columns), show=("headings",) if headings else (), selectmode="browse", height=5
    )
    for number, (name, width) in enumerate(columns.items()):
        tree.heading(name, text=name, anchor="w")
        tree.column(name, width=theme.text_px(width), stretch=number == 0)
    scrollbar = ttk.Scrollbar(frame, command=tree.yview)
    tree.configure(yscrollcommand=scrollbar.set)
    scrollbar.pack(side="right", fill="y")
    tree.pack(fill="both", expand=True)
    return tree


class Dialog(tk.Toplevel):
    """No dialog waits in a loop of its own: each calls back."""

    def __init__(
        self, context: Context, title: str, size: tuple[int, int] | None = None, *, modal: bool = False
    ) -> None:
        root, px = context.root, context.theme.px
        self._focus_before = root.tk.call("focus")
        super().__init__(root, class_="Notes-app")
        self.withdraw()
        self.context, self._modal, self._size = context, modal, size
        # Only the main window's title may end with the app's name.
        self.title(title + "." * title.endswith("Notes Assistant"))
        self.transient(root)
        outer = ttk.Frame(self, padding=px(16))
        outer.pack(fill="both", expand=True)
        self.body, self.buttons = ttk.Frame(outer), ttk.Frame(outer)
        self.problem = ttk.Label(outer, style="Problem.TLabel", wraplength=px(460))
        self.buttons.pack(side="bottom", fill="x", pady=(px(12), 0))
        self.body.pack(fill="both", expand=True)
        self.protocol("WM_DELETE_WINDOW", self.dismiss)
        for sequence in ("<Escape>", f"<{platform.MODIFIER}-w>"):
            bind_key(self, sequence, self.dismiss)

    def button(self, text: str, command: Callable[[], object], *, main: bool = False, left: bool = False) -> ttk.Button:
        button = ttk.Button(self.buttons, text=text, command=command, style="Accent.TButton" if main else "TButton")
        gap = self.context.theme.px(6)
        button.pack(side="left" if left else "right", padx=(0, gap) if left else (gap, 0))
        return button

    def dismiss(self) -> None:
        self.destroy()

    def complain(self, problem: str) -> None:
        self.problem.configure(text=problem)
        self.problem.pack(side="bottom", anchor="w", after=self.buttons, pady=(self.context.theme.px(8), 0))

    def present(self, focus: tk.Misc) -> None:
        root, theme = self.context.root, self.context.theme
        self.update_idletasks()
        width, height = self.winfo_reqwidth(), self.winfo_reqheight()
        if self._size:
            width, height = (
                max(theme.text_px(wanted), least) for wanted, least in zip(self._size, (width, height), strict=True)
            )
        width, height = min(width, self.winfo_screenwidth()), min(height, self.winfo_screenheight() - theme.px(60))
        x = max(root.winfo_rootx() + (root.winfo_width() - width) // 2, min(root.winfo_rootx(), 0))
        y = max(root.winfo_rooty() + (root.winfo_height() - height) // 3, min(root.winfo_rooty(), 0))
        self.geometry(f"{width}x{height}+{x}+{y}" if self._size else f"+{x}+{y}")

        def shown(event: "tk.Event[Any]") -> None:
            if event.widget is self:
                self.unbind("<Map>")
                focus.focus_force()
                if self._modal:
                    self.tk.call("catch", ("grab", "set", str(self)))

        self.bind("<Map>", shown)
        self.deiconify()

    def destroy(self) -> None:
        had_focus = str(self.tk.call("focus")).startswith(str(self))
        super().destroy()
        if had_focus and self._focus_before:
            self.tk.call("catch", ("focus", "-force", str(self._focus_before)))


def confirm(
    context: Context,
    title: str,
    text: str,
    verb: str,
    then: Callable[[bool], object],
    option: tuple[str, bool] | None = None,
) -> Dialog:
    """Calls `then` with the state of the option, unless the user cancels."""
    dialog, px = Dialog(context, title, modal=True), context.theme.px
    ttk.Label(dialog.body, text=text, wraplength=px(440)).pack(anchor="w")
    check = Check(dialog.body, *option) if option else None
    if check:
        check.pack(anchor="w", pady=(px(10), 0))

    def accept() -> None:
        ticked = bool(check and check.get())
        dialog.destroy()
        then(ticked)

    dialog.button(verb, accept, main=True)
    dialog.present(dialog.button("Cancel", dialog.destroy))
    return dialog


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
    dialog.present(field)


def show_text(context: Context, title: str, text: str, *, monospace: bool = False) -> None:
    dialog = Dialog(context, title, (760, 560))
    view = RichText(dialog.body, context.theme, margin=0)
    view.pack(fill="both", expand=True)
    view.show(plain(text, "source" if monospace else ""))
    dialog.button("Close", dialog.destroy)
    dialog.button("Copy", lambda: context.copy(text))
    dialog.present(view.text)


def confirm_exclusion(context: Context, path: str) -> None:
    def exclude(_: bool) -> None:
        done = Flash(f"Excluded {path}")
        context.pump.call(
            context.root, lambda: context.app.exclude(pattern_for(path)), lambda _: context.pump.post(done), slow=True
        )

    text = (
        f"{path} will leave search and the tools, and answers that drew on it will not be sent again. You can "
        "undo this in the settings."
    )
    confirm(context, "Exclude this note", text, "Exclude", exclude)
