"""A note's text in the reader. Only the blocks around one line are drawn at first, and more as it is scrolled."""

import tkinter as tk
from bisect import bisect_right
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

from notes_app.core.hits import Hit
from notes_app.core.text import letters
from notes_app.core.words import plain_prose
from notes_app.formats.table import is_picture
from notes_app.notes.cited_passage import Located
from notes_app.notes.sections import BLOCK
from notes_app.ui.context import Context
from notes_app.ui.richtext.lines import Line, OpenLinked
from notes_app.ui.richtext.view import RichText, index_of, row_of
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.views.reader import note_lines
from notes_app.ui.views.reader.note_lines import Block, even_blocks, markdown_blocks

# This much text is drawn on either side of the line at first, and as much again at each step.
STEP_CHARS = 5000
# An embed is assumed to add this much text to its line.
EMBED_CHARS = 500
NEAR_AN_END = 0.15
AFTER_RESIZE_MS = 150
TALLEST_PICTURE = 420


@dataclass(frozen=True)
class Opened:
    hit: Hit
    folder_then: str | None
    note: Located
    rendered_blocks: list[Block]
    source_blocks: list[Block]

    @classmethod
    def of(cls, hit: Hit, folder_then: str | None, note: Located) -> "Opened":
        """Goes through every line, so do not call this on the Tk thread."""
        even = even_blocks(note)
        return cls(hit, folder_then, note, markdown_blocks(note) if note.is_markdown else even, even)


class NoteText(RichText):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Hashable], object]) -> None:
        super().__init__(parent, context.theme, act, margin=18)
        self._context = context
        self._opened: Opened | None = None
        self.is_source = False
        self._marked = range(0)
        self._found = ""
        # The blocks that are drawn, and the row at which each starts.
        self._drawn = range(0)
        self._rows: list[int] = []
        self._ending: list[Line] = []
        # A picture that is still loading, or cannot be drawn, is an empty string.
        self._pictures_by_target: dict[str, str] = {}
        self._is_fetching = False
        # Whether each link that has been drawn leads nowhere.
        self._is_broken: dict[str, bool] = {}
        self._has_moved_on = False
        self._grow_soon = Debounce(self, 1, self._grow)
        self.text.configure(yscrollcommand=self._scrolled)
        self.scrollbar.configure(command=self._scroll)
        for modifier in ("", f"{platform.MODIFIER}-"):
            bind_key(self.text, f"<{modifier}Home>", self._to_the_start)
            bind_key(self.text, f"<{modifier}End>", self._to_the_end)
        self.text.bind("<<Copy>>", lambda _event: self._copy_all_if_selected())
        for sequence in ("<ButtonRelease-1>", "<MouseWheel>", "<Button-4>", "<Button-5>", "<Key>"):
            self.text.bind(sequence, lambda _: self.move_on(), add=True)
        self.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._draw))

    def open(self, opened: Opened, *, is_source: bool, at_line: int = 0) -> None:
        is_another = self._opened is None or self._opened.hit is not opened.hit
        self._has_moved_on &= not is_another
        self.text.tag_remove("sel", "1.0", "end")
        self._opened = opened
        self.is_source = is_source
        self._found = ""
        self._ending = []
        self._is_broken = {}
        self._pictures_by_target = {}
        self._marked = self._cited
        # What went wrong is told at the top.
        cited = 1 if opened.note.problem and not self._marked else self._marked.start or opened.hit.lines[0]
        self.go_to(at_line or cited)

    def refresh(self, opened: Opened) -> None:
        """Shows the same note after an edit, without moving the view."""
        self._opened = opened
        self._marked = self._cited
        self._is_broken = {}
        self._drawn = range(self._drawn.start, min(self._drawn.stop + 1, len(self._blocks)))
        if self._drawn:
            self._draw()
        else:
            self.go_to(1)

    def move_on(self) -> None:
        """The notice that a cited passage has changed goes, once the user does anything else."""
        was_shown = self._opened and self._opened.note.problem and not self._has_moved_on
        self._has_moved_on = True
        if was_shown:
            self._draw()

    def selection(self) -> tuple[str, tuple[int, int]]:
        """Returns the selected words as they are drawn, and the lines of the note that hold them."""
        if self._opened is None or not self._rows or not self.text.tag_ranges("sel"):
            return "", (1, 1)
        words = self.text.get("sel.first", "sel.last").strip()
        rows = (row_of(self.text.index(end)) for end in ("sel.first", "sel.last - 1c"))
        start, end = (self._blocks[self._drawn[max(bisect_right(self._rows, row) - 1, 0)]] for row in rows)
        lines = self._opened.note.lines

        def holding(part: str, block: Block) -> list[int]:
            numbers = range(block.first, block.last + 1)
            return [at for at in numbers if letters(part) in letters(plain_prose(lines[at - 1]))] or list(numbers)

        first, last = holding(words.partition("\n")[0], start)[0], holding(words.rpartition("\n")[2], end)[-1]
        return words, (min(first, last), max(first, last))

    def switch(self, *, is_source: bool) -> None:
        line_number = self._marked.start or self.line_at_top()
        self.is_source = is_source
        self.go_to(line_number)

    def show_found(self, wanted: str, line_number: int) -> None:
        """With no line, the view stays where it is."""
        self._found = wanted
        if line_number:
            self._marked = range(line_number, line_number + 1)
            self.go_to(line_number)
            # A long paragraph may be taller than the view.
            marked = self.text.tag_ranges("marked")
            if found := marked and self.text.tag_nextrange("found", marked[0], marked[-1]):
                self.text.see(found[0])
        else:
            self._marked = self._cited
            self._draw()

    def end_with(self, lines: list[Line]) -> None:
        self._ending = lines
        self._draw()

    def line_at_top(self) -> int:
        row = row_of(self.text.index("@0,0"))
        position = bisect_right(self._rows, row) - 1
        return self._blocks[self._drawn[position]].first if position >= 0 else 1

    def go_to(self, line_number: int) -> None:
        blocks = self._blocks
        centre = max(bisect_right(blocks, line_number, key=lambda block: block.first) - 1, 0)
        self._drawn = range(self._step_from(centre, -1), self._step_from(centre, 1) + 1) if blocks else range(0)
        self._draw()
        self.to_top()
        if line_number in self._marked and self.text.tag_ranges("marked"):
            self.text.update_idletasks()
            if self.text.dlineinfo("marked.last - 1 indices") is None:
                self.text.yview("marked.first - 3 lines")
        elif centre:
            self.text.yview(index_of(self._rows[centre - self._drawn.start]))

    @property
    def _cited(self) -> range:
        marked = self._opened.note.marked if self._opened else None
        return range(marked[0], marked[1] + 1) if marked else range(0)

    @property
    def _blocks(self) -> list[Block]:
        if self._opened is None:
            return []
        return self._opened.source_blocks if self.is_source else self._opened.rendered_blocks

    def _step_from(self, position: int, direction: int) -> int:
        assert self._opened
        chars = 0
        while chars < STEP_CHARS and 0 <= position + direction < len(self._blocks):
            position += direction
            block = self._blocks[position]
            # A line costs something to draw, however short it is.
            lines = self._opened.note.lines[block.first - 1 : block.last]
            chars += sum(len(text) + 20 + EMBED_CHARS * text.count("![[") for text in lines)
        return position

    def _shares_drawn(self) -> tuple[float, float]:
        """Where in the whole note the drawn part starts and ends, from 0 to 1."""
        if not self._drawn:
            return 0, 1
        blocks = self._blocks
        start = blocks[self._drawn.start].first - 1 if self._drawn.start else 0
        return start / blocks[-1].last, blocks[self._drawn[-1]].last / blocks[-1].last

    def _scrolled(self, top: float, bottom: float) -> None:
        """The scrollbar stands for the whole note. Tk passes the two shares as text."""
        start, end = self._shares_drawn()
        self.scrollbar.set(start + float(top) * (end - start), start + float(bottom) * (end - start))
        self._grow_soon.soon()

    def _scroll(self, how: str, amount: str, *unit: str) -> None:
        start, end = self._shares_drawn()
        if how != "moveto":
            self.text.yview(how, amount, *unit)
            return
        share = min(max(float(amount), 0), 1)
        if start <= share <= end:
            self.text.yview_moveto((share - start) / (end - start))
        else:
            self.go_to(round(share * self._blocks[-1].last))

    def _copy_all_if_selected(self) -> str | None:
        """Select all reaches only what is drawn, and means the whole note."""
        selected = self.text.tag_ranges("sel")
        is_all = (
            selected and self.text.compare(selected[0], "==", "1.0") and self.text.compare(selected[-1], ">=", "end-1c")
        )
        if not is_all or self._opened is None or len(self._drawn) == len(self._blocks):
            return None
        self._context.copy("\n".join(self._opened.note.lines))
        return "break"

    def _to_the_end(self) -> None:
        if self._blocks:
            self.go_to(self._blocks[-1].last)
            self.to_bottom()

    def _to_the_start(self) -> None:
        self.go_to(1)
        self.to_top()

    def _grow(self) -> None:
        if not self._drawn or not self.winfo_viewable():
            return
        top, bottom = self.text.yview()
        if bottom > 1 - NEAR_AN_END and self._drawn.stop < len(self._blocks):
            self._drawn = range(self._drawn.start, self._step_from(self._drawn[-1], 1) + 1)
            self._draw()
        elif top < NEAR_AN_END and self._drawn.start:
            self._grow_upwards()

    def _grow_upwards(self) -> None:
        first = self._drawn.start
        top_row = max(row_of(self.text.index("@0,0")), self._rows[0])
        rows_past_it = top_row - self._rows[0]
        pixels_past_that = self._pixels_scrolled_past(top_row)
        self._drawn = range(self._step_from(first, -1), self._drawn.stop)
        self._draw()
        self.text.yview(index_of(self._rows[first - self._drawn.start] + rows_past_it))
        self.text.yview_scroll(pixels_past_that, "pixels")

    def _pixels_scrolled_past(self, row: int) -> int:
        """The distance from the start of the row to the top of the view, which may cut through a line."""
        whole_lines = int(self.tk.call(self.text, "count", "-update", "-ypixels", index_of(row), "@0,0"))
        top_line = self.text.dlineinfo("@0,0")
        margin = sum(self.text.winfo_pixels(self.text.cget(part)) for part in ("pady", "highlightthickness"))
        return whole_lines + (margin - top_line[1] if top_line else 0)

    def _draw(self) -> None:
        if self._opened is None:
            return
        hit = self._opened.hit
        note = self._opened.note
        room = self.room()
        lines = note_lines.problem_lines(hit, note) if note.problem and not (self._has_moved_on and note.lines) else []
        lines += note_lines.head_lines(hit, note, room, is_source=self.is_source)
        self._rows = []
        for block in self._blocks[self._drawn.start : self._drawn.stop]:
            self._rows.append(len(lines))
            if self.is_source:
                lines += note_lines.source_lines(note, block, self._marked)
            else:
                lines += note_lines.rendered_lines(note, block, self._marked, room)
        self._fetch_a_picture(lines)
        lines = note_lines.with_pictures(lines, self._pictures_by_target)
        self._check_links(lines)
        lines = note_lines.with_broken_links(lines, {target for target, is_so in self._is_broken.items() if is_so})
        if self._found:
            lines = note_lines.with_words_found(lines, self._found)
        self.show(lines + self._ending if self._drawn.stop == len(self._blocks) else lines)

    def _check_links(self, lines: list[Line]) -> None:
        """Only links that are drawn are looked up, since a long note may have thousands."""
        assert self._opened
        known = self._is_broken
        note = self._opened.hit.source
        targets = {run.action.target for each in lines for run in each.runs if isinstance(run.action, OpenLinked)}
        targets = {target for target in targets - known.keys() if not target.startswith(BLOCK)}
        if targets and note.is_note:
            known |= dict.fromkeys(targets, False)

            def arrived(broken: set[str]) -> None:
                known.update(dict.fromkeys(broken, True))
                if broken:
                    self._draw()

            check = partial(self._context.app.notes.broken_among, list(targets), note)
            self._context.pump.call(self, check, arrived, lambda _problem: None, slow=True)

    def _fetch_a_picture(self, lines: list[Line]) -> None:
        """Pictures are fetched one at a time, since each takes a process of its own."""
        targets = (note_lines.embedded_by(run) for each in lines for run in each.runs)
        target = next((each for each in targets if is_picture(each) and each not in self._pictures_by_target), "")
        if self._is_fetching or not target or self._opened is None:
            return
        app = self._context.app
        note = self._opened.hit.source
        pictures = self._pictures_by_target
        room = (self.room().width - self.theme.px(8), self.theme.px(TALLEST_PICTURE))
        self._is_fetching = True

        def fetch() -> str:
            return app.notes.picture(app.notes.follow_link(target, note), None, 1, room).png

        def arrived(png: str) -> None:
            self._is_fetching = False
            pictures[target] = png
            self._draw()

        self._context.pump.call(self, fetch, arrived, lambda _problem: arrived(""), slow=True)
