"""In the reader: a picture or a page of a PDF, as large as there is room for."""

import tkinter as tk
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.services.values import OnScreen
from notes_app.ui.context import Context
from notes_app.ui.toolkit.debounce import Debounce

AFTER_RESIZE_MS = 150


class PicturePane(ttk.Frame):
    """It draws itself when it is first given room, and again when that changes."""

    def __init__(self, parent: tk.Misc, context: Context, hit: Hit, folder_then: str | None) -> None:
        super().__init__(parent)
        px = context.theme.px
        self._context = context
        self._hit = hit
        self._folder_then = folder_then
        self._page = hit.page or 1
        # Not known until one has been drawn.
        self._pages = 0
        # Tk drops an image that Python no longer holds.
        self.image: tk.PhotoImage | None = None
        # The page and the room that were last asked for. Answers to earlier requests are dropped.
        self._wanted = (0, (0, 0))

        self._paging = ttk.Frame(self)
        self._previous = ttk.Button(self._paging, text="Previous", command=lambda: self._turn(-1))
        self._place = ttk.Label(self._paging, style="Muted.TLabel")
        self._next = ttk.Button(self._paging, text="Next", command=lambda: self._turn(1))
        for part in (self._previous, self._place, self._next):
            part.pack(side="left", padx=px(6))
        ttk.Label(self, text=hit.source.shown, style="Muted.TLabel").pack(anchor="w", padx=px(18), pady=px(8))
        self._room = ttk.Frame(self, style="Panel.TFrame")
        self._room.pack(fill="both", expand=True)
        # It is placed, and not packed, so that the picture's size never changes the room.
        self.label = ttk.Label(self._room, text="Drawing…", style="Muted.Panel.TLabel", wraplength=px(280), padding=0)
        self.label.place(relx=0.5, rely=0.5, anchor="center")
        self._room.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._load))

    def destroy(self) -> None:
        # Left to the garbage collector, the image might be freed on a worker's thread, where Tk refuses it.
        self.image = None
        super().destroy()

    def _turn(self, step: int) -> None:
        self._page += step
        for button in (self._previous, self._next):
            button.state(["disabled"])
        self._load()

    def _load(self) -> None:
        app = self._context.app
        hit = self._hit
        folder_then = self._folder_then
        page = self._page
        room = (self._room.winfo_width(), self._room.winfo_height())
        if (page, room) == self._wanted:
            return
        self._wanted = (page, room)

        def arrived(drawn: OnScreen) -> None:
            if (page, room) == self._wanted:
                self.image = tk.PhotoImage(master=self, data=drawn.png)
                self.label.configure(image=self.image)
                self._pages = drawn.pages
                self._show_paging()

        def failed(problem: str) -> None:
            if (page, room) == self._wanted:
                self.label.configure(image="", text=problem)
                self._show_paging()

        self._context.pump.call(
            self, lambda: app.pictures.for_the_screen(hit, folder_then, page, room), arrived, failed, slow=True
        )

    def _show_paging(self) -> None:
        if self._pages > 1:
            self._place.configure(text=f"{self._page} of {self._pages}")
            self._previous.state(["!disabled" if self._page > 1 else "disabled"])
            self._next.state(["!disabled" if self._page < self._pages else "disabled"])
            self._paging.pack(side="bottom", before=self._room, pady=self._context.theme.px(8))
