"""The reader: it loads what is opened, keeps the way back, and chooses among the text, the picture and the grid."""

import tkinter as tk
from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.formats.table import can_be_looked_at
from notes_app.notes.cited_passage import Located
from notes_app.ui.context import Context
from notes_app.ui.messages import AskAbout, Flash, OpenSource, ShowRows
from notes_app.ui.richtext.lines import CopyCode, OpenLinked, OpenUrl, line
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.file_choosers import choose_new_file
from notes_app.ui.toolkit.forms import Field
from notes_app.ui.toolkit.menus import Item, give_shortcuts
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import icon_button
from notes_app.ui.views.reader.note_lines import OpenNote, neighbour_lines
from notes_app.ui.views.reader.note_text import NoteText, Opened
from notes_app.ui.views.reader.picture_pane import PicturePane
from notes_app.ui.views.reader.sheet_pane import SheetPane, rows_located
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

TYPING_PAUSE_MS = 120
SLOW_MS = 700

NOTHING_OPEN = f"Click a citation or a link, or press {platform.MODIFIER_NAME}+K, to read a note here."


@dataclass
class _Visit:
    hit: Hit
    folder_then: str | None
    # The line that was at the top when the user left the note.
    line: int = 0
    # The figure whose rows are shown, where the hit only stands in for them.
    figure: ShowRows | None = None


class Reader(ttk.Frame):
    """`changed` is called when the toolbar's buttons may need enabling or disabling."""

    def __init__(self, parent: tk.Misc, context: Context, changed: Callable[[], object]) -> None:
        super().__init__(parent)
        self._context = context
        self._changed = changed
        self._visits: list[_Visit] = []
        self._position = -1
        self._say_opening = Debounce(self, SLOW_MS, lambda: context.pump.post(Flash("Opening…")))
        self.opened: Opened | None = None
        self.picture: PicturePane | None = None
        self.sheets: SheetPane | None = None
        self.find_bar = FindBar(self, context.theme, lambda *found: self._shown.show_found(*found), self._end_finding)
        self.view = NoteText(self, context, self._follow)
        self.view.pack(side="bottom", fill="both", expand=True)
        self.view.show([line(NOTHING_OPEN, tags="ui muted")])
        for event in (DataChanged, SettingsChanged):
            context.pump.on(event, self, lambda _: self._refresh())
        context.pump.on(IndexState, self, lambda state: None if state.progress else self._refresh())

    @property
    def _shown(self) -> SheetPane | NoteText:
        return self.sheets or self.view

    def take_focus(self) -> None:
        (self.sheets.rows if self.sheets else self.view.text).focus_set()

    def show_rows(self, figure: ShowRows) -> None:
        name = f"{figure.result_id} {figure.row} {figure.column}"
        hit = Hit("result", "", title="The rows behind this figure", lines=(1, 1), id=name)
        self.open(hit, None, figure)
        self._show(Opened.of(hit, None, Located(("Finding them…",))), 0, keeps_its_view=False)

    def open(self, hit: Hit, folder_then: str | None, figure: ShowRows | None = None) -> None:
        self._note_the_place()
        visit = _Visit(hit, folder_then, figure=figure)
        if not self._visits or self._visits[self._position].hit != hit:
            self._position += 1
        self._visits[self._position :] = [visit]
        self._say_opening()
        self._load(visit)

    def can_go(self, step: int) -> bool:
        return 0 <= self._position + step < len(self._visits)

    def go(self, step: int) -> None:
        """Goes back with -1, and forward with 1."""
        if self.can_go(step):
            self._note_the_place()
            self._position += step
            self._load(self._visits[self._position])

    def find(self) -> None:
        if self.opened:
            if self.picture:
                self._show_text()
            self.find_bar.pack(side="top", fill="x", before=self._shown)
            self.find_bar.begin(self.opened.note.lines, self._shown.line_at_top())

    def switch_view(self) -> None:
        """Switches between a picture or a grid and its text, or else between a note and its source."""
        if self.opened is None:
            return
        if self.picture:
            self._show_text()
        elif self.sheets:
            line_number = self.opened.note.marked[:1] or (self.sheets.line_at_top(),)
            self._show_text()
            self.view.go_to(*line_number)
        elif self.opened.note.sheets:
            self._show_sheets(self.opened, 0 if self.opened.note.marked else self.view.line_at_top())
        elif _has_picture(self.opened):
            self._show_picture(self.opened)
        else:
            self.view.switch(is_source=not self.view.is_source)
        if self.find_bar.winfo_manager():
            self.find_bar.step(0)

    def ask_about_it(self) -> None:
        if self.opened and self.opened.hit.source.is_note:
            self._context.pump.post(AskAbout(self.opened.hit.source))

    def other_commands(self) -> list[Item]:
        if self.opened is None:
            return []
        hit = self.opened.hit
        note = self.opened.note
        items = []
        if note.file:
            label = "Open the file" if can_be_looked_at(hit.path) else "Open in editor"
            items.append(Item(label, partial(self._open_with, platform.open_file, note.file)))
            if note.in_obsidian_vault:
                items.append(Item("Open in Obsidian", partial(self._open_with, platform.open_in_obsidian, note.file)))
        if hit.source.is_attachment and not note.problem:
            items.append(Item("Save a copy…", partial(self._save_a_copy, hit)))
        return items

    def _note_the_place(self) -> None:
        if self._visits and self.opened and not self.opened.note.marked:
            self._visits[self._position].line = self._shown.line_at_top()

    def _load(self, visit: _Visit, *, only_if_changed: bool = False) -> None:
        app = self._context.app
        hit = visit.hit
        before = self.opened.note if self.opened and only_if_changed else None

        def read() -> Opened | None:
            if visit.figure:
                note = rows_located(app, visit.figure)
            elif hit.source.is_attachment:
                note = app.conversations.locate_in_attachment(hit)
            else:
                note = app.notes.locate(hit, visit.folder_then, before)
            return None if note == before else Opened.of(hit, visit.folder_then, note)

        def arrived(opened: Opened | None) -> None:
            if opened and visit is self._visits[self._position]:
                self._show(opened, visit.line, keeps_its_view=only_if_changed)

        self._context.pump.call(self, read, arrived, slow=True)

    def _refresh(self) -> None:
        """A note follows its file while it is on show. A picture or a PDF is too slow to parse again each time."""
        opened = self.opened
        if opened and self.winfo_viewable() and opened.hit is self._visits[self._position].hit and not self.picture:
            self._visits[self._position].line = self._shown.line_at_top()
            self._load(self._visits[self._position], only_if_changed=True)

    def _show(self, opened: Opened, at_line: int, *, keeps_its_view: bool) -> None:
        self._say_opening.cancel()
        chose_source = keeps_its_view and self.opened is not None and bool(self.opened.note.sheets) and not self.sheets
        self.opened = opened
        self.find_bar.pack_forget()
        self._show_text()
        note = opened.note
        is_source = bool(note.sheets) or (keeps_its_view and self.view.is_source)
        self.view.open(opened, is_source=is_source, at_line=at_line)
        if note.sheets and not chose_source:
            self._show_sheets(opened, at_line)
        # That a picture has no text is no problem, and its pane says if it cannot be drawn.
        if _has_picture(opened) and not (note.problem and opened.hit.text) and not keeps_its_view:
            self._show_picture(opened)
        if opened.hit.source.is_note and note.file:
            self._load_neighbours(opened)
        self._changed()

    def _load_neighbours(self, opened: Opened) -> None:
        app = self._context.app

        def read() -> dict[str, tuple[Source, ...]]:
            neighbours = app.notes.neighbours(opened.hit.source)
            return {"Linked from": neighbours.backlinks, "Related": neighbours.related}

        def arrived(groups: dict[str, tuple[Source, ...]]) -> None:
            if opened is self.opened:
                self.view.end_with(neighbour_lines(groups))

        # A note can be read before its folder is indexed.
        self._context.pump.call(self, read, arrived, lambda _problem: None, slow=True)

    def _show_picture(self, opened: Opened) -> None:
        self.find_bar.pack_forget()
        self.view.pack_forget()
        self.picture = PicturePane(self, self._context, opened.hit, opened.folder_then)
        self.picture.pack(side="bottom", fill="both", expand=True)
        give_shortcuts(self.picture)

    def _show_sheets(self, opened: Opened, at_line: int) -> None:
        had_focus = str(self.tk.call("focus")) == str(self.view.text)
        self.view.pack_forget()
        self.sheets = SheetPane(self, self._context, opened.hit, opened.note, at_line)
        self.sheets.pack(side="bottom", fill="both", expand=True)
        if had_focus:
            self.take_focus()

    def _show_text(self) -> None:
        if other := self.picture or self.sheets:
            had_focus = str(self.tk.call("focus")).startswith(f"{other}.")
            other.destroy()
            self.picture = self.sheets = None
            self.view.pack(side="bottom", fill="both", expand=True)
            if had_focus:
                self.take_focus()

    def _end_finding(self) -> None:
        self.find_bar.pack_forget()
        self._shown.show_found("", 0)
        self.take_focus()

    def _follow(self, action: Hashable) -> None:
        assert self.opened
        context = self._context
        match action:
            case OpenLinked(target):
                context.open_linked(target, self.opened.hit.source)
            case OpenNote(note):
                context.pump.post(OpenSource(Hit.top_of(note)))
            case OpenUrl(url):
                context.open_url(url)
            case CopyCode(code):
                context.copy(code)

    def _open_with(self, opener: Callable[[Path], None], file: Path) -> None:
        self._context.pump.call(self, lambda: opener(file), slow=True)

    def _save_a_copy(self, hit: Hit) -> None:
        app = self._context.app

        def save(file: Path) -> None:
            self._context.perform(lambda: app.conversations.save_copy(hit, file))

        def choose(name: str) -> None:
            choose_new_file(self, "Save a copy", name, save)

        self._context.pump.call(self, lambda: app.conversations.name_for_a_copy(hit), choose)


class FindBar(ttk.Frame):
    """Finds words in the open note. Tk's own search would see only what is drawn, and crashes on emoji.

    `show` is given the words, and the number of the line to go to, or 0.
    """

    def __init__(
        self, parent: tk.Misc, theme: Theme, show: Callable[[str, int], object], done: Callable[[], object]
    ) -> None:
        super().__init__(parent, padding=(theme.px(14), theme.px(8), theme.px(8), 0))
        self._show = show
        self._lines: Sequence[str] = ()
        self._from_line = 1
        self._matches: list[int] = []
        self._position = 0
        self._search_soon = Debounce(self, TYPING_PAUSE_MS, self._search)
        self.field = Field(self, placeholder="Find in this note", changed=self._search_soon, width=8)
        self.count = ttk.Label(self, style="Muted.TLabel")
        icon_button(self, theme, "arrow-right", "Next (Enter)", lambda: self.step(1)).pack(side="right")
        icon_button(self, theme, "arrow-left", "Previous (Shift+Enter)", lambda: self.step(-1)).pack(side="right")
        self.count.pack(side="right", padx=theme.px(6))
        self.field.pack(fill="x", expand=True)
        bind_key(self.field, "<Return>", lambda: self.step(1))
        bind_key(self.field, "<Shift-Return>", lambda: self.step(-1))
        bind_key(self.field, "<Escape>", done)

    def begin(self, lines: Sequence[str], from_line: int) -> None:
        self._lines = lines
        self._from_line = from_line
        self.field.selection_range(0, "end")
        self.field.focus_set()
        self._search()

    def _search(self) -> None:
        wanted = self.field.get().lower()
        self._matches = [number for number, text in enumerate(self._lines, 1) if wanted and wanted in text.lower()]
        self._position = bisect_left(self._matches, self._from_line)
        self.step(0)

    def step(self, step: int) -> None:
        if not self._matches:
            self.count.configure(text="Not found" if self.field.get() else "")
            self._show("", 0)
            return
        self._position = (self._position + step) % len(self._matches)
        self.count.configure(text=f"{self._position + 1:,} of {len(self._matches):,}")
        self._show(self.field.get(), self._matches[self._position])


def _has_picture(opened: Opened) -> bool:
    return can_be_looked_at(opened.hit.path) and (opened.hit.source.is_attachment or opened.note.file is not None)
