"""What every part of the window is given."""

import tkinter as tk
from dataclasses import dataclass

from notes_app.app import NotesApp
from notes_app.ui.messages import Flash
from notes_app.ui.toolkit.pump import Pump
from notes_app.ui.toolkit.theme import Theme
from notes_app.workers.background import Background


@dataclass(frozen=True)
class Context:
    root: tk.Tk
    app: NotesApp
    background: Background
    pump: Pump
    theme: Theme

    def copy(self, text: str) -> None:
        self.root.clipboard_clear()
        self.root.clipboard_append(text)
        self.pump.post(Flash("Copied"))
