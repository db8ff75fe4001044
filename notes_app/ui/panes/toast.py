"""A few words that show near the top of the window for a moment."""

from tkinter import ttk

from notes_app.core.progress import Progress
from notes_app.ui.context import Context
from notes_app.ui.messages import Flash
from notes_app.ui.toolkit.debounce import Debounce

FLASH_MS = 2500


class Toast(ttk.Label):
    def __init__(self, context: Context) -> None:
        super().__init__(context.root, style="Tip.TLabel", wraplength=context.theme.px(440))
        self._top = context.theme.px(52)
        self._hide_later = Debounce(self, FLASH_MS, self.place_forget)
        context.pump.on(Flash, self, lambda flash: self._show(flash.text))
        context.pump.on(Progress, self, lambda progress: self._show(str(progress)))

    def _show(self, text: str) -> None:
        self.configure(text=text)
        self.place(relx=0.5, y=self._top, anchor="n")
        self.lift()
        self._hide_later()
