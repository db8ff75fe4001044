"""The tool that proposes a read-all. It sends nothing until the user accepts."""

from dataclasses import asdict

from pydantic import Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.intents import Ask
from notes_app.assistant.parts import Parts
from notes_app.assistant.read_all.plan import ReadAllQuery, offer_read_all
from notes_app.assistant.tools.filters import Filtered
from notes_app.assistant.tools.tool import Effect, ProposalKind, Tool, ToolOutput
from notes_app.conversations.read_all import QuoteCache
from notes_app.core.hits import Filters
from notes_app.core.text import counted, well_formed
from notes_app.proposals.proposal import READ_ALL, Proposal


class ReadEverything(Filtered):
    """Propose that a cheaper model reads all notes that pass the filters, and brings back quotes."""

    look_for: str = Field(min_length=1, description="what it is to quote; it knows nothing of this conversation")


def read_everything(context: TurnContext, given: ReadEverything) -> ToolOutput:
    turn = context.turn
    assert turn, "only the chat offers this tool"
    asked = ReadAllQuery(well_formed(given.look_for), given.filters().inside(turn.filters), turn.scope)
    cache = QuoteCache(context.parts.store_of(turn.conversation).database)
    offer = offer_read_all(context.engine, context.settings, cache, asked)
    remark = (
        f"Proposed, and not started. The user is shown this, and decides: “{offer}” "
        "If they start it, you get the findings with the question anew. For now, say what you know so far."
    )
    proposal = Proposal(READ_ALL, f"To look for: {offer.look_for}\n{offer}", asdict(offer))
    return ToolOutput(f"Proposed reading {counted(offer.notes, 'note')}", remark=remark, proposal=proposal)


def _start_read_all(parts: Parts, proposal: Proposal) -> Ask:
    """The question stays the user's own words. The model's words go to the background model alone."""
    turn = parts.store_of(proposal.conversation).turn(proposal.conversation, proposal.turn)
    return Ask(
        turn.conversation,
        turn.opening_text,
        filters=Filters(**proposal.payload["filters"]),
        look_for=proposal.payload["look_for"],
        omitted=turn.omitted,
    )


READ_EVERYTHING = Tool(
    "read_everything",
    ReadEverything,
    Effect.PROPOSES,
    read_everything,
    "Counting the notes to read",
    proposes=ProposalKind(READ_ALL, "Read everything?", "Start reading", _start_read_all, lapses=True),
)
