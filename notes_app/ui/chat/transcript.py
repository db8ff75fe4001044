"""The conversation as it is drawn: stored turns, and the reply that is streaming in."""

import time
import tkinter as tk
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from notes_app.conversations.turns import Turn
from notes_app.services.conversations import Page, Shown
from notes_app.ui.chat import turn_lines
from notes_app.ui.richtext import markdown
from notes_app.ui.richtext.lines import GAP, Action, Line, line, link
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.platform import MODIFIER_NAME
from notes_app.ui.toolkit.theme import Theme

TABLE_WIDTH_STEP = 60


@dataclass
class Live:
    """A turn that is running."""

    turn: Turn | None = None
    streamed: str = ""
    activity: str = ""
    wait_ends: float = 0
    paused: bool = False

    @property
    def status(self) -> str:
        if (left := self.wait_ends - time.monotonic()) > 0:
            return f"{self.activity}. Trying again in {left + 0.5:.0f} s…"
        if self.paused:
            return "Paused" if self.activity == "Paused" else "Pausing after this step…"
        return (
            ""
            if self.streamed
            else "Thinking…"
            if self.wait_ends or self.activity in ("", "Paused")
            else f"{self.activity}…"
        )


class Transcript(RichText):
    def __init__(self, parent: tk.Misc, theme: Theme, act: Callable[[Action], object]) -> None:
        super().__init__(parent, theme, act, margin=20)
        self.keep_readable()
        self.unfolded: set[tuple[int, str]] = set()
        self._starts: list[tuple[int, int]] = []
        self._at_end = True
        self._cache: dict[int, tuple[Shown, turn_lines.Look, list[Line]]] = {}
        self._measure = lru_cache(maxsize=2000)(lambda text, _size: theme.fonts["bold"].measure(text))

    def _width_of(self, text: str) -> int:
        return self._measure(text, self._theme.size)

    def turn_at(self, row: int) -> int | None:
        at = bisect_right(self._starts, row, key=lambda start: start[0]) - 1
        return self._starts[at][1] if at >= 0 else None

    def reveal(self, turn: int) -> None:
        for row, id_ in self._starts:
            if id_ == turn:
                self.text.yview(f"{row + 1}.0")

    def draw(self, turns: Page, live: Live | None, selected: int | None, private: bool) -> None:
        shown, has_earlier, at_end = turns.shown, turns.has_earlier, not turns.next_turn
        room = self.text.winfo_width() - 2 * self.text.winfo_pixels(self.text.cget("padx")) - self._theme.px(20)
        page = markdown.Page(max(room, 300) // TABLE_WIDTH_STEP * TABLE_WIDTH_STEP, self._theme.size, self._width_of)
        lines = [line(link("Show earlier messages", "earlier"), tags="small centre padded"), GAP] if has_earlier else []
        self._starts, cache = [], {}
        for item in shown:
            turn = item.turn
            is_live = bool(live and live.turn and live.turn.id == turn.id)
            unfolded = frozenset(part for id_, part in self.unfolded if id_ == turn.id)
            look = turn_lines.Look(page, at_end and item is shown[-1], turn.id == selected, unfolded, is_live)
            cached = self._cache.get(turn.id)
            if not cached or cached[:2] != (item, look):
                cached = (
                    item,
                    look,
                    turn_lines.opening(item, look) + ([] if is_live else turn_lines.closing(item, look)),
                )
            cache[turn.id] = cached
            self._starts.append((len(lines), turn.id))
            lines += cached[2]
        self._cache = cache
        if not at_end:
            offers = (link("Show later messages", "later"), "    ", link("Go to the latest", "latest"))
            lines += [line(*offers, tags="small centre padded"), GAP]
        elif live:
            lines += markdown.render(live.streamed, page, unfinished=True) if live.streamed else []
            lines += [line(live.status, tags="small muted padded"), GAP]
        following, self._at_end = self._at_end and self.at_bottom(), at_end
        self.show(lines or _empty_state(private))
        if following and shown:
            self.to_bottom()


def _empty_state(private: bool) -> list[Line]:
    tips = (
        ["Nothing from it is stored or remembered, and it ends when you quit.", "Questions still go to the model."]
        if private
        else [
            "Answers cite the lines they rest on.",
            f"Type @ to ask about one note or folder, or press {MODIFIER_NAME}+K to search.",
        ]
    )
    title = line("A private conversation" if private else "Ask your notes", tags="h1 centre")
    return [*[line()] * 5, title, GAP, *(line(tip, tags="ui muted centre") for tip in tips)]
