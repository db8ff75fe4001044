"""Takes files that are dropped on a widget, through the tkdnd library."""

import importlib
import tkinter as tk
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from notes_app.ui.toolkit.debounce import Debounce
from notes_app.ui.toolkit.pump import Pump

# So that the window is drawn and usable first.
LOAD_AFTER_MS = 300


def accept_drops(pump: Pump, widgets: Sequence[tk.Misc], dropped: Callable[[list[Path]], object]) -> None:
    """Where the library cannot be loaded, the window does without: there are two more ways to attach a file."""
    owner = widgets[0]

    def drop(names: str) -> str:
        dropped([Path(name) for name in owner.tk.splitlist(names)])
        # Any other answer may have the file manager delete what was dragged.
        return "copy"

    def register(library: Any) -> None:
        with suppress(RuntimeError, tk.TclError):
            library.require(owner.winfo_toplevel())
            command = owner.register(drop)
            for widget in widgets:
                widget.tk.call("tkdnd::drop_target", "register", widget, "DND_Files")
                widget.tk.call("bind", widget, "<<Drop>>", f"{command} %D")

    def load() -> None:
        pump.call(owner, lambda: importlib.import_module("tkinterdnd2.TkinterDnD"), register, lambda _: None, slow=True)

    Debounce(owner, LOAD_AFTER_MS, load)()
