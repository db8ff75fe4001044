"""The Recalled tab: what the selected reply recalled and read, why, and which parts it cited."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import PurePosixPath
from tkinter import ttk
from typing import assert_never

from notes_app.conversations.turns import Turn
from notes_app.core.file_names import shown_name
from notes_app.core.hits import EMBEDDED, OWN_ANSWER, Hit
from notes_app.core.relevance import RELEVANT, STRONG
from notes_app.core.sources import Source
from notes_app.core.web_addresses import site_of
from notes_app.formats.table import is_picture
from notes_app.memory.memory import OWN_AUTHORS
from notes_app.ui.actions import Action, AnswerWithout, ExcludeNote, ShowRequest
from notes_app.ui.context import Context
from notes_app.ui.labels import cited_passages, excerpt, icon_of, note_name, same_passage, title_of
from notes_app.ui.messages import OpenSource, TurnSelected
from notes_app.ui.richtext.lines import (
    GAP,
    Line,
    Room,
    Run,
    boxed,
    clipped,
    dotted,
    fold_line,
    icon,
    line,
    link,
    pill,
    shortened,
    spaced,
)
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.forms import Checkbox
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.workbench import Workbench
from notes_app.workers.events import SettingsChanged

SMALLEST_SHARE_SHOWN = 0.01
# The signals that compare a source with the question.
_BY = {"meaning": "meaning", "keyword": "words"}
_OTHER_REASONS = {
    "mentioned": "You named it",
    "named": "The page of whom or what you asked about",
    "attached": "Attached",
    "selected": "You selected it",
    "looked at": "Looked at",
    "read with a tool": "Read by Claude",
    "read in full": "Found by reading everything",
    "pinned": "Pinned",
    "preference": "A preference, which goes with every conversation",
    "about you": "Goes with every conversation while there is room",
    "links": "One of the latest notes on it",
    "date": "From the period asked for",
    "task": "A task",
}

# These kinds of hit have no scores, and are not sources that a reply could be asked to do without.
_WITHOUT_OFFERS = ("result", "web")
QUOTES_SHOWN = 3
# How many of the best matches are unfolded for a reply that cites nothing.
BEST_SHOWN = 4
MEMORIES_SHOWN = 6
NUMBER_HEIGHT = 20

AFTER_RESIZE_MS = 150
INTRODUCTION = "The passages, memories and earlier messages that go to Claude with a question appear here."


def setup(workbench: Workbench) -> None:
    tab = workbench.add_tab("Recalled", lambda parent: RecalledView(parent, workbench.context, workbench.act))
    workbench.add_command("View", Item("What was recalled", tab.show, "Mod-Shift-J", rare=True), before="Larger text")
    workbench.spoken_names[tab.widget.cards.text] = "Recalled"


def reason_for(hit: Hit) -> str:
    """Why the hit was recalled. Its strength goes by relevance, as a poor hit may owe all its score to meaning."""
    reasons = [_OTHER_REASONS.get(signal, "") for signal in hit.why]
    if by := [_BY[signal] for signal in hit.why if signal in _BY]:
        reasons.append(f"{_strength(hit.relevance)}, by {' and '.join(by)}")
    if hit.linked_from:
        how = "Embedded in" if hit.why == (EMBEDDED,) else "linked with"
        reasons.append(f"{how} {shown_name(hit.linked_from)}")
    if hit.text and is_picture(hit.path):
        reasons.append("text in a picture")
    if hit.kind != "memory" or hit.author not in OWN_AUTHORS:
        reasons.append("its own earlier answer" if hit.author == OWN_ANSWER else hit.author)
    if hit.outdated:
        reasons.append("outdated")
    return dotted(*reasons) or ", ".join(hit.why).capitalize()


def scores_of(hit: Hit) -> str:
    """Why the hit was recalled, in numbers. Empty for a source that no search found."""
    total = sum(hit.shares.values())
    if not total:
        return ""
    shares = ((signal, hit.shares.get(signal, 0) / total) for signal in hit.why)
    named = ", ".join(f"{share:.0%} {signal}" for signal, share in shares if share >= SMALLEST_SHARE_SHOWN)
    return f"Relevance {hit.relevance:.2f} of 1. Its score of {hit.score:.2f} is {named}."


def _strength(relevance: float) -> str:
    if relevance >= STRONG:
        return "Strong match"
    return "Match" if relevance >= RELEVANT else "Weak match"


@dataclass(frozen=True)
class OpenCard:
    position: int


@dataclass(frozen=True)
class ToggleCard:
    position: int


@dataclass(frozen=True)
class Card:
    hit: Hit
    # The parts of the hit that the reply cites.
    quotes: tuple[Hit, ...] = ()

    @property
    def passage_to_open(self) -> Hit:
        return self.quotes[0] if self.quotes else self.hit


@dataclass(frozen=True)
class Section:
    title: str
    cards: list[Card]


@dataclass(frozen=True)
class Cards:
    sections: list[Section]
    # The cards behind the fold, the most relevant first.
    folded: list[Card]


def cards_of(turn: Turn) -> Cards:
    """A passage has one card, in the first group that fits it."""
    looked_up = [hit for use in turn.tool_uses if use.name != "remember" for hit in use.hits]
    cited = cited_passages(turn)
    found = [*turn.recalled, *looked_up]
    cited_pages = {(hit.source, hit.page) for hit in cited}
    seen = [hit for hit in _pictures_seen(turn) if (hit.source, hit.page) not in cited_pages]
    others = _not_yet_shown([hit for hit in found if not hit.source.is_attachment], cited, turn)
    others.sort(key=lambda hit: -hit.relevance)
    rest = [Card(hit) for hit in others if hit.kind not in ("memory", "result")]
    # A conversation's first reply has all memories. Only those that may have shaped it are unfolded.
    memories = [hit for hit in others if hit.kind == "memory"]
    telling = [hit for hit in memories if "about you" not in hit.why][:MEMORIES_SHOWN]
    shown_uncited = 0 if cited else BEST_SHOWN
    sections = [
        Section("Cited", [_cited_card(hit, turn, found) for hit in cited]),
        Section("Looked at", [Card(hit) for hit in seen]),
        Section("Attached", [Card(hit) for hit in _attached_and_not_shown(turn, cited + seen)]),
        Section("Worked out", [Card(hit) for hit in others if hit.kind == "result"]),
        Section("Best matches", rest[:shown_uncited]),
        Section("Memories", [Card(hit) for hit in telling]),
    ]
    folded = rest[shown_uncited:] + [Card(hit) for hit in memories if hit not in telling]
    return Cards([section for section in sections if section.cards], folded)


def _pictures_seen(turn: Turn) -> list[Hit]:
    """The pictures that came with the question or that a tool showed."""
    attached = [each.source(turn.conversation) for each in turn.attachments if each.pictures]
    tops = [replace(Hit.top_of(source), why=("attached",)) for source in attached if source not in turn.omitted]
    # A turn that failed at once may never have sent them.
    seen = [*tops, *turn.looked_at] if turn.replies else turn.looked_at
    return list({(hit.source, hit.page): hit for hit in seen}.values())


def _attached_and_not_shown(turn: Turn, shown: list[Hit]) -> list[Hit]:
    """An attached file gets one card, however many pages it has."""
    first_hits = {hit.source: hit for hit in reversed(turn.recalled) if hit.source.is_attachment}
    shown_sources = {hit.source for hit in shown}
    return [hit for source, hit in reversed(first_hits.items()) if source not in shown_sources]


def _not_yet_shown(hits: list[Hit], shown: list[Hit], turn: Turn) -> list[Hit]:
    quotes = [citation.passage for citation in turn.citations]
    fresh: list[Hit] = []
    for hit in hits:
        is_repeat = any(same_passage(hit, other) for other in shown + fresh)
        is_quoted = any(_holds(hit, quote) for quote in quotes)
        if not is_repeat and not is_quoted:
            fresh.append(hit)
    return fresh


def _cited_card(hit: Hit, turn: Turn, found: list[Hit]) -> Card:
    quotes = tuple(citation.passage for citation in turn.citations if same_passage(citation.hit, hit))
    if not hit.shares:
        # Lines that were read with a tool may have been found by a search too, which can say why.
        for other in found:
            if other.shares and _holds(other, quotes[0]):
                return Card(other, quotes)
    return Card(hit, quotes)


def _holds(hit: Hit, quote: Hit) -> bool:
    return hit.source == quote.source and quote.text in hit.text


def card_lines(
    card: Card, position: int, turn_id: int, room: Room, *, shows_more: bool, shows_scores: bool
) -> list[Line]:
    hit = card.hit
    lines = [
        _title(card, position, room),
        *_excerpts(card),
        line(dotted(reason_for(hit), *_facts(card)), tags="card small muted"),
    ]
    if shows_more and hit.kind not in _WITHOUT_OFFERS:
        offers = [link("Answer without", AnswerWithout(turn_id, hit.source))]
        if hit.source.is_note:
            offers.append(link("Keep from Claude…", ExcludeNote(hit.source)))
        numbers = dotted(hit.source.shown if hit.source.is_file else "", scores_of(hit) if shows_scores else "")
        lines += [line(numbers, tags="card small muted")] if numbers else []
        lines.append(line(*spaced(offers), tags="card small"))
    return [*boxed("card", lines), GAP]


def _title(card: Card, position: int, room: Room) -> Line:
    # Cited cards come first and in the order of their numbers.
    is_numbered = card.quotes and card.hit.kind != "web"
    number = [*pill(str(position + 1), "tint", radius=9, height=NUMBER_HEIGHT), Run(" ")] if is_numbered else []
    title = shortened(title_of(card.hit), room, room.width - room.measure("MMMMMMMM" if number else "MMMMMM"))
    opens = OpenCard(position)
    name = [icon(icon_of(card.hit), opens), Run(f" {title}", ("ui_bold",), opens, tip=card.hit.label)]
    more = icon("ellipsis", ToggleCard(position), "Answer without this, or exclude it")
    return line(
        *number, *name, "\t", "" if card.hit.kind in _WITHOUT_OFFERS else more, tags="card ends small_bold tight"
    )


def _excerpts(card: Card) -> list[Line]:
    texts = [excerpt(quote, 220) for quote in card.quotes] or [excerpt(card.hit, 130)]
    return [line(text, tags="card ui padded") for text in list(dict.fromkeys(texts))[:QUOTES_SHOWN] if text]


def _facts(card: Card) -> list[str]:
    hit = card.hit
    if hit.kind == "web":
        return [site_of(hit.id)]
    places = [passage.place for passage in card.quotes or [hit] if passage.page]
    subfolder = PurePosixPath(hit.path).parent.name if hit.source.is_note else ""
    return [hit.folder, subfolder, *dict.fromkeys(places), hit.time[:10]]


@dataclass(frozen=True)
class OpenNamed:
    note: Source


class Fold(Enum):
    NOT_CITED = auto()
    # Every card's scores, the notes that were only named, and the exact request.
    DETAILS = auto()


def _details(turn: Turn) -> list[Line]:
    named = [note for aside in turn.asides if aside.kind == "further" for note in aside.named]
    lines = [line("Claude was told only the names of these:", tags="small muted indent1")] if named else []
    lines += [line(link(clipped(note_name(note), 34), OpenNamed(note)), tags="small indent1") for note in named]
    return [*lines, line(link("Show the exact request", ShowRequest(turn.id)), tags="small padded indent1")]


_Action = Fold | ToggleCard | OpenCard | OpenNamed | AnswerWithout | ExcludeNote | ShowRequest


class RecalledView(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Action], object]) -> None:
        super().__init__(parent, style="Panel.TFrame")
        px = context.theme.px
        self._context = context
        self._act = act
        self._turn: Turn | None = None
        self._cards: list[Card] = []

        # The positions of the cards that show their offers.
        self._opened: set[int] = set()
        self._unfolded: set[Fold] = set()

        self.cards = RichText(self, context.theme, self._follow_link, on_panel=True, margin=10)
        self.use_memory = Checkbox(
            self, "Use memory", context.settings.use_memory, self._save_use_memory, style="Panel.TCheckbutton"
        )
        self.use_memory.pack(side="bottom", anchor="w", padx=px(12), pady=px(8))
        self.cards.pack(fill="both", expand=True)

        context.pump.on(SettingsChanged, self, lambda event: self.use_memory.set(event.settings.use_memory))
        context.pump.on(TurnSelected, self, lambda event: self._show(event.turn))
        self.bind("<Configure>", Debounce(self, AFTER_RESIZE_MS, self._draw))
        self._draw()

    def _show(self, turn: Turn | None) -> None:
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
        self._context.set_settings(use_memory=self.use_memory.get())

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
        if not lines and not cards.folded:
            lines = [line("Nothing was relevant enough to send with this question.", tags="ui muted"), GAP]
        if cards.folded:
            were = "was" if len(cards.folded) == 1 else "were"
            fate = "sent, and not cited" if turn.replies or turn.partial else "found"
            lines += self._fold(Fold.NOT_CITED, f"{len(cards.folded):,} more {were} {fate}")
            lines += self._lines_of(cards.folded, turn) if Fold.NOT_CITED in self._unfolded else []
        lines += self._fold(Fold.DETAILS, "Details")
        return lines + _details(turn) if Fold.DETAILS in self._unfolded else lines

    def _lines_of(self, cards: list[Card], turn: Turn) -> list[Line]:
        lines = []
        room = self.cards.room()
        for card in cards:
            position = len(self._cards)
            shows_scores = Fold.DETAILS in self._unfolded
            shows_more = (position in self._opened) != shows_scores
            lines += card_lines(card, position, turn.id, room, shows_more=shows_more, shows_scores=shows_scores)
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
