"""The banner, which shows the newest notice and counts the older ones, and the toast, which shows a flash."""

import tkinter as tk
from tkinter import ttk

from notes_app.core.progress import Progress
from notes_app.ui.context import Context
from notes_app.ui.messages import Flash, Notice
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.pump import CallFailed

PASSING_MS = 15_000

FLASH_MS = 2500


class NoticeBanner(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, above: tk.Misc) -> None:
        px = context.theme.px
        super().__init__(parent, style="Banner.TFrame", padding=(px(14), px(4)))
        self._above = above
        self.notices: list[str] = []
        self._passing: set[str] = set()
        self._drop_passing_later = Debounce(self, PASSING_MS, lambda: self._drop(self._passing))

        ttk.Button(self, text="Dismiss", style="Banner.TButton", command=self._dismiss).pack(side="right")
        self._label = ttk.Label(self, style="Banner.TLabel")
        self._label.pack(side="left", fill="x")

        self.bind("<Configure>", lambda event: self._label.configure(wraplength=event.width - px(130)))
        context.pump.on(Notice, self, self._add)
        context.pump.on(CallFailed, self, lambda failure: self._add(Notice(failure.problem)))

    def _add(self, notice: Notice) -> None:
        if notice.text not in self.notices:
            self.notices.append(notice.text)
            self._show_newest()
        if notice.passing:
            self._passing.add(notice.text)
            self._drop_passing_later()

    def _dismiss(self) -> None:
        self._drop({self.notices[-1]})

    def _drop(self, texts: set[str]) -> None:
        self.notices = [text for text in self.notices if text not in texts]
        self._show_newest()

    def _show_newest(self) -> None:
        if not self.notices:
            self.pack_forget()
            return
        *older, text = self.notices
        if older:
            text += f" ({len(older)} more)"
        self._label.configure(text=text)
        self.pack(fill="x", before=self._above)


class Toast(ttk.Label):
    """It stands in the header, at the end of the conversation's title, so that it covers nothing being read."""

    def __init__(self, context: Context, title: tk.Widget) -> None:
        super().__init__(context.root, style="Tip.TLabel")
        self._context = context
        self._title = title
        self._hide_later = Debounce(self, FLASH_MS, self.place_forget)
        context.pump.on(Flash, self, lambda flash: self._show(flash.text))
        context.pump.on(Progress, self, lambda progress: self._show(str(progress)))

    def _show(self, text: str) -> None:
        """A text that does not fit there goes into the banner, which takes room of its own."""
        px = self._context.theme.px
        has_title = self._title.winfo_viewable()
        room = self._title.winfo_width() if has_title else self.master.winfo_width() // 3
        self.place_forget()
        self.configure(text=text, wraplength=room - px(24))
        if self.winfo_reqheight() > self._title.master.winfo_reqheight() + px(2):
            self._context.pump.post(Notice(text, passing=True))
            return
        if has_title:
            self.place(in_=self._title, relx=1, rely=0.5, anchor="e")
        else:
            self.place(in_=self.master, relx=0.5, y=px(4), anchor="n")
        self.lift()
        self._hide_later()
