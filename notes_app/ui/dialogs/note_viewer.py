"""Shows a note or an attachment with the cited lines marked, or its picture."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.services.values import Located, can_be_looked_at, is_picture
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.dialogs.picture_pane import PicturePane
from notes_app.ui.labels import path_and_place
from notes_app.ui.richtext.lines import GAP, Line, cut_to_length, line, link, plain, styled
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.file_choosers import choose_new_file

# So many lines show on either side of the passage at first.
CONTEXT_LINES = 400
MAX_PIECES_PER_LINE = 4


@dataclass(frozen=True)
class _ShowMore:
    pass


class NoteViewer(Dialog):
    def __init__(self, context: Context, hit: Hit, folder_then: str | None) -> None:
        is_whole_file = not hit.text and (hit.source.is_attachment or can_be_looked_at(hit.path))
        super().__init__(context, hit.source.shown if is_whole_file else path_and_place(hit), Size(780, 620))
        self._hit = hit
        self._note = Located()
        self._context_lines = CONTEXT_LINES
        self._warning = RichText(self.body, context.theme, margin=0)
        self.view = RichText(self.body, context.theme, self._show_more, margin=0)
        self.view.pack(side="bottom", fill="both", expand=True)
        self.button("Close", self.destroy)
        self.picture = PicturePane(self.body, context, hit, folder_then)
        self._switch: ttk.Button | None = None

        def locate() -> Located:
            if hit.source.is_attachment:
                return context.app.attachments.locate(hit)
            return context.app.notes.locate(hit, folder_then)

        context.pump.call(self, locate, self._arrived, slow=True)
        self.present(focus=self.view.text)

    def _arrived(self, note: Located) -> None:
        self._note = note
        hit = self._hit
        has_text = any(map(str.strip, note.lines))
        has_picture = can_be_looked_at(hit.path) and (hit.source.is_attachment or note.file is not None)
        # That a picture has no text is no problem, and the pane says if it cannot be drawn.
        if note.problem and (hit.text or not has_picture):
            self._show_what_claude_saw()
        if not note.lines:
            self.view.pack_forget()
        if note.file:
            self._offer_other_programs(note.file)
        if hit.source.is_attachment and not note.problem:
            self.left_button("Save a copy…", self._save_a_copy)
        if has_picture and has_text:
            self._switch = self.left_button("Show as a picture", self._switch_view)
        self._draw()
        was_looked_at = hit.page is not None and not hit.text
        if has_picture and (is_picture(hit.path) or was_looked_at or not has_text):
            self._switch_view()
        else:
            self._scroll_to_the_passage()

    def _switch_view(self) -> None:
        to_picture = not self.picture.winfo_manager()
        hidden, shown = (self.view, self.picture) if to_picture else (self.picture, self.view)
        hidden.pack_forget()
        shown.pack(side="bottom", fill="both", expand=True)
        if self._switch:
            self._switch.configure(text="Show the text" if to_picture else "Show as a picture")
        if not to_picture:
            self._scroll_to_the_passage()

    def _save_a_copy(self) -> None:
        app = self.context.app
        pump = self.context.pump
        hit = self._hit

        def save(file: Path) -> None:
            pump.call(self, lambda: app.attachments.save_copy(hit, file), failed=self.complain, slow=True)

        def choose(name: str) -> None:
            choose_new_file(self, "Save a copy", name, save)

        pump.call(self, lambda: app.attachments.name_for_a_copy(hit), choose, self.complain)

    def _scroll_to_the_passage(self) -> None:
        self.update_idletasks()
        if self.view.text.tag_ranges("marked"):
            self.view.text.yview("marked.first - 3 lines")

    def _show_what_claude_saw(self) -> None:
        lines = [line(self._note.problem, tags="warning ui padded")]
        if self._hit.text:
            lines += [GAP, line("What Claude saw", tags="small_bold muted"), *plain(self._hit.text, "card code")]
        self._warning.show(lines)
        self._warning.text.configure(height=9)
        self._warning.pack(fill="both", expand=not self._note.lines, pady=(0, self.context.theme.px(8)))

    def _offer_other_programs(self, file: Path) -> None:
        label = "Open the file" if can_be_looked_at(self._hit.path) else "Open in editor"
        self.left_button(label, lambda: self._open_with(platform.open_file, file))
        if self._note.in_obsidian_vault:
            self.left_button("Open in Obsidian", lambda: self._open_with(platform.open_in_obsidian, file))

    def _open_with(self, opener: Callable[[Path], None], file: Path) -> None:
        self.context.pump.call(self, lambda: opener(file), failed=self.complain, slow=True)

    def _show_more(self, _: _ShowMore) -> None:
        self._context_lines *= 3
        self._draw()

    def _draw(self) -> None:
        note = self._note
        passage_start = note.marked[0] if note.marked else self._hit.lines[0]
        first = max(passage_start - self._context_lines, 1)
        last = min(passage_start + self._context_lines, len(note.lines))
        page_starting_at = {start: page for page, start in enumerate(note.page_starts, start=1)}
        show_more = line(link("Show more", _ShowMore()), tags="small centre padded")
        lines = []
        if first > 1:
            lines.append(show_more)
        for number in range(first, last + 1):
            if number in page_starting_at:
                lines.append(self._divider(page_starting_at[number]))
            lines += _numbered(self._shown_number(number), note.lines[number - 1], marked=self._is_marked(number))
        if last < len(note.lines):
            lines.append(show_more)
        self.view.show(lines)

    def _divider(self, page: int) -> Line:
        names = self._note.page_names
        name = names[page - 1].name if names else f"page {page}"
        return line(name[0].upper() + name[1:], tags="small_bold muted padded")

    def _shown_number(self, number: int) -> int:
        """In a workbook, the row."""
        names = self._note.page_names
        first_row_line = names[bisect_right(self._note.page_starts, number) - 1].first_row_line if names else 0
        return number - first_row_line + 1 if first_row_line else number

    def _is_marked(self, number: int) -> bool:
        if not self._note.marked:
            return False
        first, last = self._note.marked
        return first <= number <= last


def _numbered(number: int, text: str, *, marked: bool) -> list[Line]:
    """A very long line comes in pieces, of which only the first has the number."""
    pieces = cut_to_length(text)
    if len(pieces) > MAX_PIECES_PER_LINE:
        pieces = pieces[:MAX_PIECES_PER_LINE]
        pieces[-1] += " …"
    tags = "source marked" if marked else "source"
    lines = []
    margin = str(number)
    for piece in pieces:
        lines.append(line(styled(f"{margin:>4}  ", "muted"), piece, tags=tags))
        margin = ""
    return lines
