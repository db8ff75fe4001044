"""The tool that offers the user a reading of all notes. It sends nothing."""

from pydantic import Field

from notes_app.assistant.read_all.plan import Asked, offer_reading
from notes_app.assistant.tools.filters import Filtered
from notes_app.assistant.tools.tool import Effect, Tool, ToolContext, ToolOutput
from notes_app.core.text import counted, well_formed


class ReadEverything(Filtered):
    """Propose that a cheaper model reads all notes that pass the filters, and brings back quotes."""

    look_for: str = Field(min_length=1, description="what it is to quote; it knows nothing of this conversation")


def read_everything(context: ToolContext, given: ReadEverything) -> ToolOutput:
    assert context.settings and context.findings and context.turn
    asked = Asked(well_formed(given.look_for), given.filters().inside(context.turn.filters), context.turn.scope)
    offer = offer_reading(context.engine, context.settings, context.findings, asked)
    remark = (
        f"Proposed, and not started. The user is shown this, and decides: “{offer}” "
        "If they start it, you get the findings with the question anew. For now, say what you know so far."
    )
    return ToolOutput(f"Proposed reading {counted(offer.notes, 'note')}", remark=remark, offer=offer)


READ_EVERYTHING = Tool("read_everything", ReadEverything, Effect.PROPOSES, read_everything)
