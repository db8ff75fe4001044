"""Shows a note with the cited lines marked."""

from collections.abc import Callable
from pathlib import Path

from notes_app.core.hits import Hit
from notes_app.services.cited_passage import Located, locate
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.richtext.lines import GAP, Action, Line, Run, line, link, pieces, plain
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit import platform

CONTEXT_LINES = 400
MAX_PIECES_PER_LINE = 4


class NoteViewer(Dialog):
    def __init__(self, context: Context, hit: Hit, folder: str | None) -> None:
        super().__init__(context, f"{hit.path}, {hit.place}", (780, 620))
        self._hit, self._reach = hit, CONTEXT_LINES
        self._located = Located()
        self.warning = RichText(self.body, context.theme, margin=0)
        self.view = RichText(self.body, context.theme, self._show_more, margin=0)
        self.view.pack(side="bottom", fill="both", expand=True)
        self.button("Close", self.destroy)
        context.pump.call(self, lambda: locate(context.app.library, hit, folder), self._arrived, slow=True)
        self.present(self.view.text)

    def _arrived(self, located: Located) -> None:
        self._located = located
        if located.problem:
            seen = [
                line(located.problem, tags="warning ui padded"),
                GAP,
                line("What Claude saw", tags="small_bold muted"),
            ]
            self.warning.show(seen + plain(self._hit.text, "card code"))
            self.warning.text.configure(height=9)
            self.warning.pack(fill="both", expand=not located.lines, pady=(0, self.context.theme.px(8)))
        if not located.lines:
            self.view.pack_forget()
        if file := located.file:
            self._offer("Open in editor", file, platform.open_file)
            if platform.in_obsidian_vault(file):
                self._offer("Open in Obsidian", file, platform.open_in_obsidian)
        self._draw()
        self.update_idletasks()
        if marked := self.view.text.tag_ranges("marked"):
            self.view.text.yview(f"{marked[0]} - 3 lines")

    def _offer(self, label: str, file: Path, opener: Callable[[Path], None]) -> None:
        self.button(
            label, lambda: self.context.pump.call(self, lambda: opener(file), None, self.complain, slow=True), left=True
        )

    def _show_more(self, _: Action) -> None:
        self._reach *= 3
        self._draw()

    def _draw(self) -> None:
        located, around = self._located, (self._located.marked or self._hit.lines)[0]
        first, last = max(around - self._reach, 1), min(around + self._reach, len(located.lines))
        more = [line(link("Show more", "more"), tags="small centre padded")]
        pages = {start: number for number, start in enumerate(located.page_starts, 1)}
        lines: list[Line] = more * (first > 1)
        for number in range(first, last + 1):
            tags = "source marked" if located.marked and located.marked[0] <= number <= located.marked[1] else "source"
            lines += [line(f"Page {pages[number]}", tags="small_bold muted padded")] if number in pages else []
            parts = pieces(located.lines[number - 1])
            for at, part in enumerate(parts[:MAX_PIECES_PER_LINE]):
                cut = " …" * (at == MAX_PIECES_PER_LINE - 1 < len(parts) - 1)
                lines.append(line(Run(f"{'' if at else number:>4}  ", ("muted",)), part + cut, tags=tags))
        self.view.show(lines + more * (last < len(located.lines)))
