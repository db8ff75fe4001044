"""The pane on the right: what the selected reply recalled and read, why, and which parts it cited."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from tkinter import ttk
from typing import assert_never

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.services.values import Turn
from notes_app.ui.actions import Action, AnswerWithout, ExcludeNote, ShowRequest
from notes_app.ui.context import Context
from notes_app.ui.labels import note_name
from notes_app.ui.messages import OpenSource
from notes_app.ui.panes.source_cards import Card, OpenCard, card_lines, sections_of
from notes_app.ui.richtext.lines import GAP, Line, clipped, line, link
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.forms import Check
from notes_app.workers.events import SettingsChanged

INTRODUCTION = "The passages, memories and earlier messages that go to Claude with a question appear here."


@dataclass(frozen=True)
class OpenNamed:
    note: Source


class SourcesPane(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Action], object]) -> None:
        super().__init__(parent, style="Panel.TFrame")
        px = context.theme.px
        self._context = context
        self._act = act
        self._turn: Turn | None = None
        self._cards: list[Card] = []

        heading = ttk.Label(self, text="Recalled for this answer", style="Heading.Panel.TLabel")
        heading.pack(anchor="w", padx=px(12), pady=(px(12), 0))
        self.cards = RichText(self, context.theme, self._follow_link, on_panel=True, margin=10)
        self.use_memory = Check(
            self, "Use memory", context.settings.use_memory, self._save_use_memory, style="Panel.TCheckbutton"
        )
        self.use_memory.pack(side="bottom", anchor="w", padx=px(12), pady=px(8))
        self.cards.pack(fill="both", expand=True)

        context.pump.on(SettingsChanged, self, lambda event: self.use_memory.set(event.settings.use_memory))
        self._draw()

    def show(self, turn: Turn | None) -> None:
        if turn == self._turn:
            return
        is_same_turn = turn is not None and self._turn is not None and turn.id == self._turn.id
        self._turn = turn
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
        remarks = [line(aside.shown, tags="ui") for aside in turn.asides if aside.shown]
        lines = [*remarks, GAP] if remarks else []
        for section in sections_of(turn):
            lines.append(line(section.title, tags="small_bold muted padded"))
            for card in section.cards:
                lines += card_lines(card, len(self._cards), turn.id, self._context.theme)
                self._cards.append(card)
        if not lines:
            lines = [line("Nothing was relevant enough to send with this question.", tags="small muted"), GAP]
        lines += _only_named(turn)
        lines.append(line(link("Show the exact request", ShowRequest(turn.id)), tags="small"))
        return lines

    def _follow_link(self, action: OpenCard | OpenNamed | AnswerWithout | ExcludeNote | ShowRequest) -> None:
        match action:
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


def _only_named(turn: Turn) -> list[Line]:
    notes = [note for aside in turn.asides if aside.kind == "further" for note in aside.named]
    if not notes:
        return []
    links = [line(link(clipped(note_name(note), 34), OpenNamed(note)), tags="small") for note in notes]
    return [line("Named, not sent", tags="small_bold muted padded"), *links, GAP]
