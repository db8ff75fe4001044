"""The cards of the sources pane: which a turn has, and how each reads."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from notes_app.core.hits import Hit
from notes_app.services.values import Turn
from notes_app.ui.actions import AnswerWithout, ExcludeNote
from notes_app.ui.citation_numbers import cited_passages, same_passage
from notes_app.ui.labels import excerpt, icon_of, title_of
from notes_app.ui.panes.reasons import reason_for, scores_of
from notes_app.ui.richtext.lines import GAP, Line, Run, boxed, dotted, icon, line, link, pill, spaced
from notes_app.ui.richtext.room import Room, shortened

QUOTES_SHOWN = 3
# Of a reply that cites nothing.
BEST_SHOWN = 4
NUMBER_HEIGHT = 20


@dataclass(frozen=True)
class OpenCard:
    position: int


@dataclass(frozen=True)
class ToggleCard:
    position: int


@dataclass(frozen=True)
class Card:
    hit: Hit
    # The parts of it that the reply cites.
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
    # The most relevant first.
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
    rest = [Card(hit) for hit in others if hit.kind != "memory"]
    shown_uncited = 0 if cited else BEST_SHOWN
    sections = [
        Section("Cited", [_cited_card(hit, turn, found) for hit in cited]),
        Section("Looked at", [Card(hit) for hit in seen]),
        Section("Attached", [Card(hit) for hit in _attached_and_not_shown(turn, cited + seen)]),
        Section("Best matches", rest[:shown_uncited]),
        Section("Memories", [Card(hit) for hit in others if hit.kind == "memory"]),
    ]
    return Cards([section for section in sections if section.cards], rest[shown_uncited:])


def _pictures_seen(turn: Turn) -> list[Hit]:
    """Those that came with the question, and those that a tool showed."""
    attached = [each.source(turn.conversation) for each in turn.attachments if each.pictures]
    tops = [replace(Hit.top_of(source), why=("attached",)) for source in attached if source not in turn.omitted]
    # A turn that failed at once may never have sent them.
    seen = [*tops, *turn.looked_at] if turn.replies else turn.looked_at
    return list({(hit.source, hit.page): hit for hit in seen}.values())


def _attached_and_not_shown(turn: Turn, shown: list[Hit]) -> list[Hit]:
    """One card for a file, however many pages it has."""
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


def card_lines(card: Card, position: int, turn_id: int, room: Room, *, shows_more: bool) -> list[Line]:
    hit = card.hit
    lines = [
        _title(card, position, room),
        *_excerpts(card),
        line(dotted(reason_for(hit), *_facts(card)), tags="card small muted"),
    ]
    if shows_more:
        offers = [link("Answer without", AnswerWithout(turn_id, hit.source))]
        if hit.source.is_note:
            offers.append(link("Exclude note", ExcludeNote(hit.source)))
        numbers = dotted(hit.source.shown if hit.source.is_file else "", scores_of(hit))
        lines += [line(numbers, tags="card small muted")] if numbers else []
        lines.append(line(*spaced(offers), tags="card small"))
    return [*boxed("card", lines), GAP]


def _title(card: Card, position: int, room: Room) -> Line:
    # Cited cards come first and in the order of their numbers.
    number = [*pill(str(position + 1), "tint", radius=9, height=NUMBER_HEIGHT), Run(" ")] if card.quotes else []
    title = shortened(title_of(card.hit), room, room.width - room.measure("MMMMMMMM" if number else "MMMMMM"))
    opens = OpenCard(position)
    name = [icon(icon_of(card.hit), opens), Run(f" {title}", ("ui_bold",), opens, tip=card.hit.label)]
    more = icon("ellipsis", ToggleCard(position), "Scores, answer without, exclude")
    return line(*number, *name, "\t", more, tags="card ends small_bold tight")


def _excerpts(card: Card) -> list[Line]:
    texts = [excerpt(quote, 220) for quote in card.quotes] or [excerpt(card.hit, 130)]
    return [line(text, tags="card ui padded") for text in list(dict.fromkeys(texts))[:QUOTES_SHOWN] if text]


def _facts(card: Card) -> list[str]:
    hit = card.hit
    places = [passage.place for passage in card.quotes or [hit] if passage.page]
    subfolder = PurePosixPath(hit.path).parent.name if hit.source.is_note else ""
    return [hit.folder, subfolder, *dict.fromkeys(places), hit.time[:10]]
