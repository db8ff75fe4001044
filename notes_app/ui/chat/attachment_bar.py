"""Above the question box: the files that will go with the question, each with a way to remove it."""

import tkinter as tk
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tkinter import ttk

from notes_app.app import NotesApp
from notes_app.conversations.attachments import Attaching, check_count
from notes_app.core.errors import NotesError
from notes_app.ui.context import Context
from notes_app.ui.labels import short_file_name
from notes_app.ui.messages import Notice
from notes_app.ui.toolkit.widgets import fitted

PASTED_PICTURE = "Pasted picture.png"
# The width that a chip's padding and its cross take.
AROUND_A_NAME = 44


@dataclass(eq=False)
class Pending:
    name: str
    # None while the file is being parsed.
    attaching: Attaching | None = None
    is_refused: bool = False

    @classmethod
    def ready(cls, attaching: Attaching) -> "Pending":
        return cls(attaching.attachment.name, attaching)


def _parse_file(app: NotesApp, file: Path) -> Attaching:
    """The service is loaded on first use, which must not be on the Tk thread."""
    return app.conversations.read_attachment(file)


class AttachmentBar(ttk.Frame):
    """Files are parsed as they are added, one at a time, so that a refusal comes before the question is sent."""

    def __init__(self, parent: tk.Misc, context: Context, above: tk.Misc) -> None:
        super().__init__(parent)
        self._context = context
        self._above = above
        self.pending: list[Pending] = []
        # The first of these files is being parsed. They may belong to a conversation that is no longer on show.
        self._to_parse: list[tuple[Pending, Callable[[], Attaching]]] = []
        self._when_parsed: Callable[[], object] | None = None
        self.bind("<Configure>", lambda _: self._flow())

    @property
    def is_parsing(self) -> bool:
        return any(each.attaching is None for each in self.pending)

    @property
    def attachments(self) -> tuple[Attaching, ...]:
        return tuple(each.attaching for each in self.pending if each.attaching)

    def when_parsed(self, then: Callable[[], object]) -> None:
        """`then` is dropped if a file is refused or the files shown change, since the user has to look again."""
        self._when_parsed = then

    def add_files(self, files: Iterable[Path]) -> None:
        app = self._context.app
        for file in files:
            if not self._add(file.name, partial(_parse_file, app, file)):
                return

    def add_picture(self, data: bytes) -> None:
        app = self._context.app
        self._add(PASTED_PICTURE, lambda: app.conversations.read_pasted(PASTED_PICTURE, data))

    def show(self, pending: Iterable[Pending]) -> None:
        """With no files, the bar is hidden."""
        shown = [each for each in pending if not each.is_refused]
        if shown != self.pending:
            self._when_parsed = None
        self.pending = shown
        for child in self.winfo_children():
            child.destroy()
        for each in self.pending:
            ttk.Button(self, style="Quiet.TButton", width=0, command=partial(self._remove, each))
        if self.pending:
            self._flow()
            self.pack(side="bottom", fill="x", after=self._above)
        else:
            self.pack_forget()

    def _add(self, name: str, parse: Callable[[], Attaching]) -> bool:
        try:
            check_count([*(each.name for each in self.pending), name])
        except NotesError as refusal:
            self._context.pump.post(Notice(str(refusal)))
            return False
        added = Pending(name)
        self.show([*self.pending, added])
        self._to_parse.append((added, parse))
        if len(self._to_parse) == 1:
            self._parse_next()
        return True

    def _parse_next(self) -> None:
        pending, parse = self._to_parse[0]

        def arrived(attaching: Attaching) -> None:
            is_repeat = attaching in self.attachments and pending in self.pending
            pending.attaching = attaching
            pending.is_refused = is_repeat
            go_on()

        def refused(problem: str) -> None:
            pending.is_refused = True
            self._context.pump.post(Notice(problem))
            go_on()

        def go_on() -> None:
            self.show(self.pending)
            del self._to_parse[0]
            if self._to_parse:
                self._parse_next()
            if self._when_parsed and not self.is_parsing:
                then, self._when_parsed = self._when_parsed, None
                then()

        self._context.pump.call(self, parse, arrived, refused, slow=True)

    def _remove(self, removed: Pending) -> None:
        self.show(each for each in self.pending if each is not removed)
        self.event_generate("<<AttachmentRemoved>>")

    def _flow(self) -> None:
        """Lays the chips out in as many rows as they need."""
        theme = self._context.theme
        gap = theme.px(4)
        room = self._above.winfo_width()
        x = 0
        y = 0
        height = 0
        for each, chip in zip(self.pending, self.winfo_children(), strict=True):
            assert isinstance(chip, ttk.Button)
            name = short_file_name(each.name)
            label = name if each.attaching else f"Reading {name}…"
            chip.configure(text=f"{fitted(label, theme.fonts['ui'], room - theme.text_px(AROUND_A_NAME))}  ×")
            height = chip.winfo_reqheight() + gap
            if x and x + chip.winfo_reqwidth() > room:
                x = 0
                y += height
            chip.place(x=x, y=y)
            x += chip.winfo_reqwidth() + gap
        self.configure(height=y + height)
