"""Shows a note with the cited lines marked."""

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from notes_app.core.hits import Hit
from notes_app.services.values import Located
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.labels import path_and_place
from notes_app.ui.richtext.lines import GAP, Line, cut_to_length, line, link, plain, styled
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit import platform

# So many lines show on either side of the passage at first.
CONTEXT_LINES = 400
MAX_PIECES_PER_LINE = 4


@dataclass(frozen=True)
class _ShowMore:
    pass


class NoteViewer(Dialog):
    def __init__(self, context: Context, hit: Hit, folder_then: str | None) -> None:
        super().__init__(context, path_and_place(hit), Size(780, 620))
        self._hit = hit
        self._note = Located()
        self._context_lines = CONTEXT_LINES
        self._warning = RichText(self.body, context.theme, margin=0)
        self.view = RichText(self.body, context.theme, self._show_more, margin=0)
        self.view.pack(side="bottom", fill="both", expand=True)
        self.button("Close", self.destroy)
        context.pump.call(self, lambda: context.app.notes.locate(hit, folder_then), self._arrived, slow=True)
        self.present(focus=self.view.text)

    def _arrived(self, note: Located) -> None:
        self._note = note
        if note.problem:
            self._show_what_claude_saw()
        if not note.lines:
            self.view.pack_forget()
        if note.file:
            self._offer_other_programs(note.file)
        self._draw()
        self.update_idletasks()
        if self.view.text.tag_ranges("marked"):
            self.view.text.yview("marked.first - 3 lines")

    def _show_what_claude_saw(self) -> None:
        self._warning.show(
            [
                line(self._note.problem, tags="warning ui padded"),
                GAP,
                line("What Claude saw", tags="small_bold muted"),
                *plain(self._hit.text, "card code"),
            ]
        )
        self._warning.text.configure(height=9)
        self._warning.pack(fill="both", expand=not self._note.lines, pady=(0, self.context.theme.px(8)))

    def _offer_other_programs(self, file: Path) -> None:
        self.left_button("Open in editor", lambda: self._open_with(platform.open_file, file))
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
