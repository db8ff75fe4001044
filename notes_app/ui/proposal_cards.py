"""The card of a proposal, and what its buttons do. A change to notes has a card with its diff, in change_cards.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from notes_app.assistant.intents import Ask
from notes_app.proposals.proposal import FORGET
from notes_app.ui.context import Context
from notes_app.ui.richtext.lines import GAP, Line, Run, boxed, button, line, plain, styled

if TYPE_CHECKING:
    from notes_app.services.proposals import Waiting


@dataclass(frozen=True)
class Decide:
    proposal_id: str
    accept: bool


@dataclass(frozen=True)
class AskToForget:
    """Erasing is for good, so its button opens the dialog that says what it will withhold."""

    memory_id: str


def text_card(title: str, buttons: list[Run], text: str) -> list[Line]:
    heading = line(styled(title, "ui_bold"), "\t", *buttons, tags="card ends ui tight")
    return [*boxed("card", [heading, *plain(text, "card ui padded")]), GAP]


def proposal_card(waiting: "Waiting") -> list[Line]:
    proposal, kind = waiting
    buttons = button(kind.reject_label, Decide(proposal.id, accept=False))
    if kind.name == FORGET:
        buttons += button("Erase…", AskToForget(proposal.payload["memory"]))
    buttons += button(kind.accept_label, Decide(proposal.id, accept=True), main=True)
    return text_card(kind.title, buttons, proposal.summary)


def decide(context: Context, action: Decide, start_turn: Callable[[Ask], object]) -> None:
    app = context.app

    if action.accept:
        context.perform(
            lambda: app.proposals.accept(action.proposal_id),
            lambda outcome: outcome.removesuffix(".") if isinstance(outcome, str) else "",
            then=lambda outcome: start_turn(outcome) if isinstance(outcome, Ask) else None,
        )
    else:
        context.perform(lambda: app.proposals.reject(action.proposal_id))
