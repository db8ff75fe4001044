"""The numbers that a reply's chips and the cards in the sources pane share."""

from notes_app.core.hits import Hit
from notes_app.services.values import Turn


def same_passage(one: Hit, other: Hit) -> bool:
    """Two searches can find one passage, with different scores."""
    return one.source == other.source and one.lines == other.lines and one.text == other.text


def cited_passages(turn: Turn) -> list[Hit]:
    """Each once, in the order of their numbers."""
    passages: list[Hit] = []
    for citation in turn.citations:
        if not any(same_passage(citation.hit, known) for known in passages):
            passages.append(citation.hit)
    return passages


def number_of(hit: Hit, cited: list[Hit]) -> int:
    return next(number for number, passage in enumerate(cited, start=1) if same_passage(passage, hit))
