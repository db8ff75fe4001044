"""The cards of the sources pane: which a turn has, and how each reads."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from notes_app.core.hits import OWN_ANSWER, Hit
from notes_app.services.values import Turn
from notes_app.ui.actions import AnswerWithout, ExcludeNote
from notes_app.ui.citation_numbers import cited_passages, same_passage
from notes_app.ui.labels import excerpt, source_name, trail
from notes_app.ui.richtext.lines import GAP, Line, Run, clipped, dotted, line, link, spaced, styled
from notes_app.ui.toolkit.theme import Theme

QUOTES_SHOWN = 3
BAR_PIXELS = 150
SMALLEST_SHARE_SHOWN = 0.01
_SIGNAL_COLOURS = {
    "meaning": "accent",
    "keyword": "green",
    "link": "amber",
    "nearby messages": "violet",
    "recency": "violet",
}


@dataclass(frozen=True)
class OpenCard:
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


def sections_of(turn: Turn) -> list[Section]:
    """A passage has one card, in the first section that fits it. Empty sections are left out."""
    looked_up = [hit for use in turn.tool_uses if use.name != "remember" for hit in use.hits]
    cited = cited_passages(turn)
    recalled_only = _not_yet_shown([hit for hit in turn.recalled if not hit.source.is_attachment], cited, turn)
    looked_up_only = _not_yet_shown(looked_up, cited + recalled_only, turn)
    found = [*turn.recalled, *looked_up]
    seen = _pictures_seen(turn)
    sections = [
        Section("Cited", [_cited_card(hit, turn, found) for hit in cited]),
        Section("Looked at", [Card(hit) for hit in seen]),
        Section("Attached", [Card(hit) for hit in _attached_and_not_shown(turn, cited + seen)]),
        Section("Recalled, not cited" if cited else "Recalled", [Card(hit) for hit in recalled_only]),
        Section("Looked up with tools", [Card(hit) for hit in looked_up_only]),
    ]
    return [section for section in sections if section.cards]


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


def card_lines(card: Card, position: int, turn_id: int, theme: Theme) -> list[Line]:
    padding = line(tags="card gap")
    return [
        padding,
        _title(card, position),
        *_excerpts(card),
        *_facts(card),
        *_why_found(card.hit, theme),
        _offers(card.hit, turn_id),
        padding,
        GAP,
    ]


def _title(card: Card, position: int) -> Line:
    innermost_heading = card.hit.heading.rpartition(" › ")[2]
    title = link(clipped(trail(source_name(card.hit), innermost_heading), 70), OpenCard(position), tags="ui_bold")
    if not card.quotes:
        return line(title, tags="card ui")
    # Cited cards come first and in the order of their numbers.
    number = styled(f"\u00a0{position + 1}\u00a0", "chip")
    return line(number, " ", title, tags="card ui")


def _excerpts(card: Card) -> list[Line]:
    if not card.hit.text:
        return []
    if not card.quotes:
        return [line(excerpt(card.hit, 130), tags="card small")]
    return [line(excerpt(quote, 220), tags="card small") for quote in card.quotes[:QUOTES_SHOWN]]


def _facts(card: Card) -> list[Line]:
    hit = card.hit
    facts = []
    if hit.source.is_file and (hit.text or hit.page):
        places = [passage.place for passage in card.quotes or [hit]]
        facts.append(", ".join(dict.fromkeys(places)))
    facts.append("its own earlier answer" if hit.author == OWN_ANSWER else hit.author)
    facts.append(hit.when)
    if hit.linked_from:
        facts.append(f"linked with {PurePosixPath(hit.linked_from).name}")
    if hit.outdated:
        facts.append("outdated")
    return [line(dotted(*facts), tags="card small muted")] if any(facts) else []


def _why_found(hit: Hit, theme: Theme) -> list[Line]:
    """Each signal's share of the score, as a bar and in words."""
    labels = [styled(signal, "muted") for signal in hit.why if signal not in hit.shares]
    # The bar is made of coloured spaces in the smallest font.
    spaces_in_bar = theme.px(BAR_PIXELS) / max(theme.fonts["hair"].measure(" "), 1)
    bar: list[Run] = []
    for signal, share in _shares(hit).items():
        colour = _SIGNAL_COLOURS.get(signal, "muted")
        labels.append(styled(f"{signal}\u00a0{share:.0%}", colour))
        bar.append(styled(" " * round(share * spaces_in_bar), f"bar_{colour}"))
    words = line(*spaced(labels, "  "), tags="card small")
    if not bar:
        return [words]
    return [line(*bar, tags="card hair"), line(tags="card hair"), words]


def _shares(hit: Hit) -> dict[str, float]:
    """From 0 to 1, by signal, the strongest first."""
    total = sum(hit.shares.values())
    if not total:
        return {}
    shares = {signal: hit.shares.get(signal, 0) / total for signal in hit.why}
    return {signal: share for signal, share in shares.items() if share >= SMALLEST_SHARE_SHOWN}


def _offers(hit: Hit, turn_id: int) -> Line:
    offers = [link("Answer without", AnswerWithout(turn_id, hit.source))]
    if hit.source.is_note:
        offers.append(link("Exclude note", ExcludeNote(hit.source)))
    return line(*spaced(offers), tags="card small")
