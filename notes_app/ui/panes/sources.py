"""The Recalled tab: what the selected reply recalled and read, why, and which parts it cited."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from tkinter import ttk
from typing import assert_never

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.services.values import Turn
from notes_app.ui.actions import Action, AnswerWithout, ExcludeNote, ShowRequest
from notes_app.ui.context import Context
from notes_app.ui.labels import note_name
from notes_app.ui.messages import OpenSource
from notes_app.ui.panes.source_cards import Card, OpenCard, ToggleCard, card_lines, cards_of
from notes_app.ui.richtext.lines import GAP, Line, clipped, fold_line, line, link
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.debounce import Debounce
from notes_app.ui.toolkit.forms import Check
from notes_app.workers.events import SettingsChanged

AFTER_RESIZE_MS = 150
INTRODUCTION = "The passages, memories and earlier messages that go to Claude with a question appear here."


@dataclass(frozen=True)
class OpenNamed:
    note: Source


class Fold(Enum):
    NOT_CITED = auto()
    NAMED = auto()
    SCORES = auto()


_Action = Fold | ToggleCard | OpenCard | OpenNamed | AnswerWithout | ExcludeNote | ShowRequest


class SourcesPane(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Action], object]) -> None:
        super().__init__(parent, style="Panel.TFrame")
        px = context.theme.px
        self._context = context
        self._act = act
        self._turn: Turn | None = None
        self._cards: list[Card] = []

        # The positions of the cards that show their scores and offers.
        self._opened: set[int] = set()
        self._unfolded: set[Fold] = set()

        self.cards = RichText(self, context.theme, self._follow_link, on_panel=True, margin=10)
        self.use_memory = Check(
            self, "Use memory", context.settings.use_memory, self._save_use_memory, style="Panel.TCheckbutton"
        )
        self.use_memory.pack(side="bottom", anchor="w", padx=px(12), pady=px(8))
        self.cards.pack(fill="both", expand=True)

        context.pump.on(SettingsChanged, self, lambda event: self.use_memory.set(event.settings.use_memory))
        self.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._draw))
        self._draw()

    def show(self, turn: Turn | None) -> None:
        if turn == self._turn:
            return
        is_same_turn = turn is not None and self._turn is not None and turn.id == self._turn.id
        self._turn = turn
        self._opened.clear()
        self._draw()
        # As a reply goes on, its cited cards come in at the top. Someone who is reading far down is left there.
        if not is_same_turn or self.cards.share_scrolled_past() < 0.5:
            self.cards.to_top()

    def _save_use_memory(self) -> None:
        app = self._context.app
        chosen = self.use_memory.get()
        self._context.change_settings(self, lambda: app.settings.change(use_memory=chosen))

    def _draw(self) -> None:
        turn = self._turn
        if turn is not None and turn.has_recalled:
            self.cards.show(self._lay_out_cards(turn))
        elif turn is not None and turn.is_done:
            self.cards.show([line("Nothing was recalled for this message.", tags="small muted")])
        else:
            self.cards.show([line(INTRODUCTION, tags="small muted")])

    def _lay_out_cards(self, turn: Turn) -> list[Line]:
        self._cards = []
        cards = cards_of(turn)
        remarks = [line(aside.shown, tags="ui") for aside in turn.asides if aside.shown]
        lines = [*remarks, GAP] if remarks else []
        for section in cards.sections:
            lines += [line(section.title, tags="small_bold muted padded"), *self._lines_of(section.cards, turn)]
        if not lines:
            lines = [line("Nothing was relevant enough to send with this question.", tags="ui muted"), GAP]
        if cards.folded:
            were = "was" if len(cards.folded) == 1 else "were"
            fate = "sent, and not cited" if turn.replies or turn.partial else "found"
            lines += self._fold(Fold.NOT_CITED, f"{len(cards.folded):,} more {were} {fate}")
            lines += self._lines_of(cards.folded, turn) if Fold.NOT_CITED in self._unfolded else []
        if named := [note for aside in turn.asides if aside.kind == "further" for note in aside.named]:
            lines += self._fold(Fold.NAMED, f"{len(named)} named, and not sent")
            links = [line(link(clipped(note_name(note), 34), OpenNamed(note)), tags="small indent1") for note in named]
            lines += links if Fold.NAMED in self._unfolded else []
        lines += self._fold(Fold.SCORES, "Scores")
        return [*lines, line(link("Show the exact request", ShowRequest(turn.id)), tags="small padded")]

    def _lines_of(self, cards: list[Card], turn: Turn) -> list[Line]:
        lines = []
        room = self.cards.room()
        for card in cards:
            position = len(self._cards)
            shows_more = (position in self._opened) != (Fold.SCORES in self._unfolded)
            lines += card_lines(card, position, turn.id, room, shows_more=shows_more)
            self._cards.append(card)
        return lines

    def _fold(self, fold: Fold, label: str) -> list[Line]:
        return [fold_line(label, fold, is_open=fold in self._unfolded, tags="small padded")]

    def _follow_link(self, action: _Action) -> None:
        match action:
            case Fold():
                self._unfolded ^= {action}
                self._draw()
            case ToggleCard(position):
                self._opened ^= {position}
                self._draw()
            case OpenCard(position):
                assert self._turn
                self._context.pump.post(OpenSource.of_turn(self._turn, self._cards[position].passage_to_open))
            case OpenNamed(note):
                assert self._turn
                top = Hit("note", "", folder=note.folder, path=note.key, lines=(1, 1))
                self._context.pump.post(OpenSource.of_turn(self._turn, top))
            case AnswerWithout() | ExcludeNote() | ShowRequest():
                self._act(action)
            case _:
                assert_never(action)
