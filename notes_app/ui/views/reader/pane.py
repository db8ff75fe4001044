"""The reader: it loads what is opened, keeps the way back, and chooses among the text, editor, picture and grid."""

import tkinter as tk
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.formats.table import can_be_looked_at
from notes_app.notes.cited_passage import POINTED_AT, Located
from notes_app.notes.writing.places import is_writable
from notes_app.proposals.edit_session import EditSession
from notes_app.services.notes import Neighbours
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import show_text
from notes_app.ui.dialogs.notes import offer_to_make, rename_or_move, trash
from notes_app.ui.dialogs.withholding import confirm_exclusion
from notes_app.ui.messages import AskAbout, Flash, HandOver, LookingAt, Notice, OpenSource, ShowRows, StopEditing
from notes_app.ui.richtext.editor import LONGEST_LINE, Editor
from notes_app.ui.richtext.lines import CopyCode, OpenLinked, OpenUrl, ToggleTask, line
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.file_choosers import choose_new_file
from notes_app.ui.toolkit.menus import Item, give_shortcuts
from notes_app.ui.views.reader.edit_pane import EditPane
from notes_app.ui.views.reader.find_bar import FindBar
from notes_app.ui.views.reader.note_lines import MakeNote, OpenNote, ShowWhatWasCited, ToggleBacklinks, neighbour_lines
from notes_app.ui.views.reader.note_text import NoteText, Opened
from notes_app.ui.views.reader.picture_pane import PicturePane
from notes_app.ui.views.reader.sheet_pane import SheetPane, rows_located
from notes_app.workers.events import DataChanged, IndexState, SettingsChanged

SLOW_MS = 700
SELECTING_PAUSE_MS = 60
# Beyond this, a selection is known by its lines.
MAX_SELECTED_CHARS = 2000
# In a note this short, typing starts at the end.
LINES_OF_A_NEW_NOTE = 3

NOTHING_OPEN = f"Click a citation or a link, or press {platform.MODIFIER_NAME}+K, to read a note here."


@dataclass
class _Visit:
    hit: Hit
    folder_then: str | None
    # The line that was at the top when the user left the note.
    line: int = 0
    # The figure whose rows are shown, where the hit only stands in for them.
    figure: ShowRows | None = None
    # As in `OpenSource`. It counts only for the first time that the note is shown.
    hand_over: HandOver | None = None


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
        self.editing: EditPane | None = None
        self._neighbours = Neighbours()
        self._shows_backlinks = False
        self._report_soon = Debounce(self, SELECTING_PAUSE_MS, self._report_what_is_shown)
        self.find_bar = FindBar(self, context.theme, self._show_found, self._end_finding)
        self.view = NoteText(self, context, self._follow)
        self.view.pack(side="bottom", fill="both", expand=True)
        self.view.show([line(NOTHING_OPEN, tags="ui muted")])
        for event in (DataChanged, SettingsChanged):
            context.pump.on(event, self, lambda _: self._refresh())
        context.pump.on(IndexState, self, lambda state: None if state.progress else self._refresh())
        context.pump.on(StopEditing, self, self._stop_editing)
        self.view.text.bind("<<Selection>>", self._report_soon)
        for sequence in ("<Map>", "<Unmap>"):
            for widget in (self, parent):
                widget.bind(sequence, self._report_soon, add=True)

    @property
    def _shown(self) -> Editor | SheetPane | NoteText:
        return self.editing.editor if self.editing else self.sheets or self.view

    def take_focus(self) -> None:
        shown = self._shown
        (shown.rows if isinstance(shown, SheetPane) else shown.text).focus_set()

    @property
    def can_edit(self) -> bool:
        opened = self.opened
        return bool(opened and opened.hit.source.is_note and opened.note.file and is_writable(opened.hit.path))

    def edit(self, hand_over: HandOver = lambda _box: None) -> None:
        opened = self.opened
        if opened is None or self.editing or not self.can_edit:
            return
        if max(map(len, opened.note.lines), default=0) > LONGEST_LINE:
            self._context.pump.post(Notice("This note has a line that is too long to edit here.", passing=True))
            return
        note = opened.hit.source

        def begin(session: EditSession) -> None:
            if self.editing or self.opened is None or self.opened.hit.source != note:
                return
            words, (selected, _) = self.view.selection()
            at_line = selected if words else (opened.note.marked or [self.view.line_at_top()])[0]
            self.view.move_on()
            self.find_bar.pack_forget()
            self.view.pack_forget()
            self.editing = EditPane(self, self._context, note, session, self.find, self._follow_the_editor)
            self.editing.pack(side="bottom", fill="both", expand=True)
            editor = self.editing.editor
            editor.text.bind("<<Selection>>", self._report_soon)
            editor.go_to(at_line if at_line > opened.note.front_lines + 1 else 1)
            if len(opened.note.lines) <= LINES_OF_A_NEW_NOTE:
                editor.text.mark_set("insert", "end")
            self.take_focus()
            hand_over(editor.text)
            self._report_soon()
            self._changed()

        self._context.pump.call(self, partial(self._context.app.editing.begin_typing, note), begin)

    def read(self, then: Callable[[], object] | None = None) -> None:
        """Leaves the editor, if one is open, and then does `then` or shows the note as it is now."""
        editing = self.editing
        if editing is None:
            if then:
                then()
            return

        def left() -> None:
            if editing is self.editing:
                self._visits[self._position].line = editing.editor.line_at_top()
                had_focus = str(self.tk.call("focus")).startswith(f"{editing}.")
                editing.pack_forget()
                # A second request to leave may still be waiting for its own save.
                self._context.pump.call(self, lambda: None, lambda _: editing.destroy())
                self.editing = None
                self.find_bar.pack_forget()
                self.view.pack(side="bottom", fill="both", expand=True)
                if had_focus:
                    self.take_focus()
                self._changed()
            (then or partial(self._load, self._visits[self._position]))()

        editing.close(left)

    def _follow_the_editor(self) -> None:
        if self.editing and self.opened and self.editing.note != self.opened.hit.source:
            self.opened = replace(self.opened, hit=Hit.top_of(self.editing.note))
            self._visits[self._position].hit = self.opened.hit
        self._report_soon()

    def _stop_editing(self, event: StopEditing) -> None:
        if self.editing and self.editing.note.label.startswith(event.source.label):
            self.read()

    def _report_what_is_shown(self) -> None:
        opened = self.opened
        hit = None
        is_on_show = self.winfo_viewable() and (self.editing is None or self.editing.is_within_reach)
        if opened and opened.hit.source.is_note and opened.note.file and is_on_show:
            words, lines = self.editing.editor.selection() if self.editing else self.view.selection()
            hit = replace(Hit.top_of(opened.hit.source), text=words[:MAX_SELECTED_CHARS], lines=lines)
        self._context.pump.send(LookingAt(hit))

    def show_rows(self, figure: ShowRows) -> None:
        name = f"{figure.result_id} {figure.row} {figure.column}"
        hit = Hit("result", "", title="The rows behind this figure", lines=(1, 1), id=name)

        def show() -> None:
            self._visit(_Visit(hit, None, figure=figure))
            self._show(Opened.of(hit, None, Located(("Finding them…",))), 0, keeps_its_view=False)

        self.read(then=show)

    def open(self, hit: Hit, folder_then: str | None, *, hand_over: HandOver | None = None) -> None:
        self.read(then=partial(self._visit, _Visit(hit, folder_then, hand_over=hand_over)))

    def _visit(self, visit: _Visit) -> None:
        self._note_the_place()
        hit = visit.hit
        if not self._visits or self._visits[self._position].hit != hit:
            self._position += 1
        self._visits[self._position :] = [visit]
        self._say_opening()
        self._load(visit)

    def can_go(self, step: int) -> bool:
        return 0 <= self._position + step < len(self._visits)

    def go(self, step: int) -> None:
        """Goes back with -1, and forward with 1."""
        if self.editing:
            self.read(then=partial(self.go, step) if self.can_go(step) else None)
        elif self.can_go(step):
            self._note_the_place()
            self._position += step
            self._load(self._visits[self._position])

    def find(self) -> None:
        if self.opened:
            if self.picture:
                self._show_text()
            self.find_bar.pack(side="top", fill="x", before=self.editing or self._shown)
            self.find_bar.begin(self._lines_now, self._shown.line_at_top(), by_line=not self.editing)

    def _show_found(self, wanted: str, line_number: int, column: int) -> None:
        if self.editing:
            self.editing.editor.show_found(wanted, line_number, column)
        else:
            self._shown.show_found(wanted, line_number)

    def _lines_now(self) -> Sequence[str]:
        if self.editing:
            return self.editing.editor.get().split("\n")
        return self.opened.note.lines if self.opened else ()

    def switch_view(self) -> None:
        """Switches between a picture or a grid and its text, or else between a note and its source."""
        if self.opened is None or self.editing:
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
        if self.can_edit:
            items.append(Item("Rename or move…", partial(rename_or_move, self._context, hit.source)))
            items.append(Item("Move to the trash", partial(trash, self._context, hit.source)))
        if hit.source.is_note and note.file:
            items.append(Item("Keep from Claude…", partial(confirm_exclusion, self._context, hit.source)))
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
                if not note.file and not hit.text and (moved := app.notes.where_it_went(hit.source)):
                    return Opened.of(Hit.top_of(moved), None, app.notes.locate(Hit.top_of(moved), None))
            return None if note == before else Opened.of(hit, visit.folder_then, note)

        def arrived(opened: Opened | None) -> None:
            if opened and visit is self._visits[self._position] and not self.editing:
                visit.hit = opened.hit
                self._show(opened, visit.line, keeps_its_view=only_if_changed)
                if hand_over := visit.hand_over:
                    visit.hand_over = None
                    self.edit(hand_over)

        self._context.pump.call(self, read, arrived, slow=True)

    def _refresh(self) -> None:
        """A note follows its file while it is on show. A picture or a PDF is too slow to parse again each time."""
        opened = self.opened
        if self.editing:
            self.editing.save_soon.soon()
        elif opened and self.winfo_viewable() and opened.hit is self._visits[self._position].hit and not self.picture:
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
        if keeps_its_view and not note.sheets:
            self.view.refresh(opened)
        else:
            self.view.open(opened, is_source=is_source, at_line=at_line)
        if note.sheets and not chose_source:
            self._show_sheets(opened, at_line)
        # That a picture has no text is no problem, and its pane says if it cannot be drawn.
        if _has_picture(opened) and not (note.problem and opened.hit.text) and not keeps_its_view:
            self._show_picture(opened)
        if opened.hit.source.is_note and note.file:
            self._load_neighbours(opened)
        self._report_soon()
        self._changed()

    def _load_neighbours(self, opened: Opened) -> None:
        def arrived(neighbours: Neighbours) -> None:
            if opened is self.opened:
                self._neighbours = neighbours
                self.view.end_with(neighbour_lines(neighbours, is_unfolded=self._shows_backlinks))

        # A note can be read before its folder is indexed.
        read = partial(self._context.app.notes.neighbours, opened.hit.source)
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
        if self.editing:
            self.editing.editor.select_the_match()
        self._shown.show_found("", 0)
        self.take_focus()

    def _follow(self, action: Hashable) -> None:
        assert self.opened
        context = self._context
        match action:
            case OpenLinked(target):
                context.open_linked(target, self.opened.hit.source)
            case OpenNote(note, at_line):
                hit = replace(Hit.top_of(note), lines=(at_line, at_line), why=(POINTED_AT,) * (at_line > 1))
                context.pump.post(OpenSource(hit))
            case MakeNote(target):
                offer_to_make(context, target, self.opened.hit.source)
            case ToggleTask(at_line) if self.can_edit:
                shown = self.opened.note.lines[at_line - 1]
                context.perform(partial(context.app.changes.tick, self.opened.hit.label, at_line, shown=shown))
            case ToggleBacklinks():
                self._shows_backlinks = not self._shows_backlinks
                self.view.end_with(neighbour_lines(self._neighbours, is_unfolded=self._shows_backlinks))
            case ShowWhatWasCited():
                show_text(context, "What Claude saw", self.opened.hit.text)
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


def _has_picture(opened: Opened) -> bool:
    return can_be_looked_at(opened.hit.path) and (opened.hit.source.is_attachment or opened.note.file is not None)
