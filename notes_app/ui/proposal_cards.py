"""The card of a proposal, and what its buttons do. A change to notes has a card with its diff, in change_cards.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from notes_app.assistant.intents import Ask
from notes_app.proposals.proposal import FORGET
from notes_app.ui.context import Context
from notes_app.ui.messages import Flash
from notes_app.ui.richtext.lines import GAP, Line, Run, boxed, button, line, plain, styled
from notes_app.workers.events import DataChanged

if TYPE_CHECKING:
    from notes_app.services.proposals import Waiting


@dataclass(frozen=True)
class Decide:
    proposal_id: str
    accept: bool


@dataclass(frozen=True)
class AskToForget:
    """Forgetting is for good, so its card opens the dialog that says what it will withhold."""

    memory_id: str


def text_card(title: str, buttons: list[Run], text: str) -> list[Line]:
    heading = line(styled(title, "ui_bold"), "\t", *buttons, tags="card ends ui tight")
    return [*boxed("card", [heading, *plain(text, "card ui padded")]), GAP]


def proposal_card(waiting: "Waiting") -> list[Line]:
    proposal, kind = waiting
    accept = AskToForget(proposal.payload["memory"]) if kind.name == FORGET else Decide(proposal.id, accept=True)
    buttons = [*button("Discard", Decide(proposal.id, accept=False)), *button(kind.accept_label, accept, main=True)]
    return text_card(kind.title, buttons, proposal.summary)


def decide(context: Context, action: Decide, start_turn: Callable[[Ask], object]) -> None:
    app = context.app

    def accepted(outcome: str | Ask) -> None:
        context.pump.post(DataChanged())
        if isinstance(outcome, Ask):
            start_turn(outcome)
        else:
            context.pump.post(Flash(outcome.removesuffix(".")))

    if action.accept:
        context.pump.call(context.root, lambda: app.proposals.accept(action.proposal_id), accepted, slow=True)
    else:
        context.change_data(lambda: app.proposals.reject(action.proposal_id))
