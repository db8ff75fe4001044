"""In the reader: a picture or a page of a PDF, as large as there is room for, or zoomed in."""

import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import Any

from notes_app.core.hits import Hit
from notes_app.formats.picture import OnScreen
from notes_app.ui.context import Context
from notes_app.ui.toolkit.bindings import Debounce, bind_key

AFTER_RESIZE_MS = 150
# A zoomed picture may be this large, but is never drawn beyond its own size.
ZOOMED = 1200
PAN_STEP = 60


class PicturePane(ttk.Frame):
    """The pane draws its picture when it first gets a size, and again when that changes."""

    def __init__(self, parent: tk.Misc, context: Context, hit: Hit, folder_then: str | None) -> None:
        super().__init__(parent)
        px = context.theme.px
        self._context = context
        self._hit = hit
        self._folder_then = folder_then
        self._page = hit.page or 1
        # The number of pages is not known until one has been drawn.
        self._pages = 0
        # Tk drops an image that Python no longer holds.
        self.image: tk.PhotoImage | None = None
        # The page and the room that were last asked for. Answers to earlier requests are dropped.
        self._wanted = (0, (0, 0))
        self._is_zoomed = False
        # How far the picture's middle is from the room's, and where the pointer last held it.
        self._offset = (0, 0)
        self._held_at = (0, 0)

        self._paging = ttk.Frame(self)
        self._previous = ttk.Button(self._paging, text="Previous", command=lambda: self._turn(-1))
        self._place = ttk.Label(self._paging, style="Muted.TLabel")
        self._next = ttk.Button(self._paging, text="Next", command=lambda: self._turn(1))
        for part in (self._previous, self._place, self._next):
            part.pack(side="left", padx=px(6))
        head = ttk.Frame(self, padding=(px(18), px(4), px(8), px(4)))
        head.pack(fill="x")
        self._zoom = ttk.Button(head, text="Zoom in", style="Quiet.TButton", command=self._switch_zoom)
        self._zoom.pack(side="right")
        ttk.Label(head, text=hit.source.shown, style="Muted.TLabel").pack(side="left")
        self._room = ttk.Frame(self, style="Panel.TFrame")
        self._room.pack(fill="both", expand=True)
        # The label is placed, and not packed, so that the picture's size never changes the room.
        self.label = ttk.Label(self._room, text="Drawing…", style="Muted.Panel.TLabel", wraplength=px(280), padding=0)
        self.label.place(relx=0.5, rely=0.5, anchor="center")
        self._room.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._load))
        self._bind_panning()

    def destroy(self) -> None:
        # Left to the garbage collector, the image might be freed on a worker's thread, where Tk refuses it.
        self.image = None
        super().destroy()

    def _bind_panning(self) -> None:
        step = self._context.theme.px(PAN_STEP)
        for key, (x, y) in {"Left": (step, 0), "Right": (-step, 0), "Up": (0, step), "Down": (0, -step)}.items():
            bind_key(self._zoom, f"<{key}>", partial(self._pan, x, y))
        self.label.bind("<Double-Button-1>", lambda _: self._switch_zoom())
        self.label.bind("<Button-1>", self._hold)
        self.label.bind("<B1-Motion>", self._drag)
        self.label.bind("<MouseWheel>", lambda event: self._pan(0, step if event.delta > 0 else -step))
        # X11 reports the wheel as buttons 4 and 5.
        self.label.bind("<Button-4>", lambda _: self._pan(0, step))
        self.label.bind("<Button-5>", lambda _: self._pan(0, -step))

    def _switch_zoom(self) -> None:
        self._is_zoomed = not self._is_zoomed
        self._zoom.configure(text="Fit" if self._is_zoomed else "Zoom in")
        self.label.configure(cursor="fleur" if self._is_zoomed else "")
        self._load()

    def _hold(self, event: "tk.Event[Any]") -> None:
        self._held_at = (event.x_root, event.y_root)

    def _drag(self, event: "tk.Event[Any]") -> None:
        self._pan(event.x_root - self._held_at[0], event.y_root - self._held_at[1])
        self._hold(event)

    def _pan(self, right: int, down: int) -> None:
        if self.image:
            x = _within(self._offset[0] + right, self.image.width() - self._room.winfo_width())
            y = _within(self._offset[1] + down, self.image.height() - self._room.winfo_height())
            self._offset = (x, y)
            self.label.place_configure(x=x, y=y)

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
        least = self._context.theme.px(ZOOMED) if self._is_zoomed else 0
        room = (max(self._room.winfo_width(), least), max(self._room.winfo_height(), least))
        if (page, room) == self._wanted:
            return
        self._wanted = (page, room)

        def arrived(drawn: OnScreen) -> None:
            if (page, room) == self._wanted:
                self.image = tk.PhotoImage(master=self, data=drawn.png)
                self.label.configure(image=self.image)
                # A page is read from its top left.
                self._pan(self.image.width(), self.image.height())
                self._pages = drawn.pages
                self._show_paging()

        def failed(problem: str) -> None:
            if (page, room) == self._wanted:
                self.image = None
                self.label.configure(image="", text=problem)
                self.label.place_configure(x=0, y=0)
                self._show_paging()

        self._context.pump.call(
            self, lambda: app.notes.picture(hit, folder_then, page, room), arrived, failed, slow=True
        )

    def _show_paging(self) -> None:
        if self._pages > 1:
            self._place.configure(text=f"{self._page} of {self._pages}")
            self._previous.state(["!disabled" if self._page > 1 else "disabled"])
            self._next.state(["!disabled" if self._page < self._pages else "disabled"])
            self._paging.pack(side="bottom", before=self._room, pady=self._context.theme.px(8))


def _within(offset: int, overhang: int) -> int:
    """A picture that does not overhang its room stays in the middle."""
    # This rounds up, or the picture's last row of pixels could not be reached.
    spare = (overhang + 1) // 2
    return max(-spare, min(offset, spare)) if spare > 0 else 0
