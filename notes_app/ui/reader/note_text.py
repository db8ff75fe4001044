"""A note's text in the reader. Only the blocks around one line are drawn at first, and more as it is scrolled."""

import tkinter as tk
from bisect import bisect_right
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from notes_app.core.hits import Hit
from notes_app.services.values import Located, is_picture
from notes_app.ui.context import Context
from notes_app.ui.reader import note_lines
from notes_app.ui.reader.blocks import Block, even_blocks, markdown_blocks
from notes_app.ui.richtext.lines import Line, line, link
from notes_app.ui.richtext.view import RichText, index_of
from notes_app.ui.toolkit.debounce import Debounce

# So much is drawn on either side of the line at first, and so much more at each step.
STEP_CHARS = 5000
NEAR_THE_END = 0.85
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
        """It goes through every line, so it is not for the Tk thread."""
        even = even_blocks(note)
        return cls(hit, folder_then, note, markdown_blocks(note) if note.is_markdown else even, even)


@dataclass(frozen=True)
class _ShowEarlier:
    pass


class NoteText(RichText):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Hashable], object]) -> None:
        super().__init__(parent, context.theme, self._follow, margin=18)
        self._context = context
        self._pass_on = act
        self._opened: Opened | None = None
        self.is_source = False
        self._marked = range(0)
        self._found = ""
        # The blocks that are drawn, and the row at which each starts.
        self._drawn = range(0)
        self._rows: list[int] = []
        self._ending: list[Line] = []
        # By the target that embeds each. One that is on its way, or cannot be drawn, is empty.
        self._pictures_by_target: dict[str, str] = {}
        self._is_fetching = False
        self._grow_soon = Debounce(self, 1, self._grow)
        self.on_scrolled = self._scrolled
        self.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._draw))

    def open(self, opened: Opened, *, is_source: bool, at_line: int = 0) -> None:
        self._opened = opened
        self.is_source = is_source
        self._found = ""
        self._ending = []
        self._pictures_by_target = {}
        marked = opened.note.marked
        self._marked = range(marked[0], marked[1] + 1) if marked else range(0)
        # What went wrong is told at the top.
        cited = 1 if opened.note.problem and not marked else self._marked.start or opened.hit.lines[0]
        self.go_to(at_line or cited)

    def switch(self, *, is_source: bool) -> None:
        line_number = self._marked.start or self.line_at_top()
        self.is_source = is_source
        self.go_to(line_number)

    def show_found(self, wanted: str, line_number: int) -> None:
        """With no line, only the words that are drawn are marked anew."""
        self._found = wanted
        if line_number:
            self._marked = range(line_number, line_number + 1)
            self.go_to(line_number)
        else:
            self._draw()

    def end_with(self, lines: list[Line]) -> None:
        self._ending = lines
        self._draw()

    def line_at_top(self) -> int:
        row = int(self.text.index("@0,0").split(".")[0]) - 1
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
            chars += sum(len(text) + 20 for text in self._opened.note.lines[block.first - 1 : block.last])
        return position

    def _follow(self, action: Hashable) -> None:
        if not isinstance(action, _ShowEarlier):
            self._pass_on(action)
            return
        first = self._drawn.start
        self._drawn = range(self._step_from(first, -1), self._drawn.stop)
        self._draw()
        self.text.see(index_of(self._rows[first - self._drawn.start]))

    def _scrolled(self, bottom: float) -> None:
        if bottom > NEAR_THE_END and self._drawn.stop < len(self._blocks):
            self._grow_soon.soon()

    def _grow(self) -> None:
        if self._drawn and self.winfo_viewable():
            self._drawn = range(self._drawn.start, self._step_from(self._drawn[-1], 1) + 1)
            self._draw()

    def _draw(self) -> None:
        if self._opened is None:
            return
        hit = self._opened.hit
        note = self._opened.note
        room = self.room()
        lines = note_lines.problem_lines(hit, note) if note.problem else []
        lines += note_lines.head_lines(hit, note, room, is_source=self.is_source)
        if self._drawn.start:
            lines.append(line(link("Show what comes before", _ShowEarlier()), tags="small centre padded"))
        self._rows = []
        for block in self._blocks[self._drawn.start : self._drawn.stop]:
            self._rows.append(len(lines))
            if self.is_source:
                lines += note_lines.source_lines(note, block, self._marked)
            else:
                lines += note_lines.rendered_lines(note, block, self._marked, room)
        self._fetch_a_picture(lines)
        lines = note_lines.with_pictures(lines, self._pictures_by_target)
        if self._found:
            lines = note_lines.with_words_found(lines, self._found)
        self.show(lines + self._ending if self._drawn.stop == len(self._blocks) else lines)

    def _fetch_a_picture(self, lines: list[Line]) -> None:
        """One at a time, since each takes a process of its own."""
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
            return app.pictures.for_the_screen(app.browsing.follow(target, note), None, 1, room).png

        def arrived(png: str) -> None:
            self._is_fetching = False
            pictures[target] = png
            self._draw()

        self._context.pump.call(self, fetch, arrived, lambda _problem: arrived(""), slow=True)
