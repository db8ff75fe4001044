"""The tool that proposes a row for a table."""

from pydantic import Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.tools.edit import OnANote, naming_sources, open_draft, propose
from notes_app.assistant.tools.tool import Effect, Tool, ToolOutput
from notes_app.formats.decoding import clean
from notes_app.proposals.writer import naming


class AppendRow(OnANote):
    """Propose a row for a CSV file or a note's table. The app spells it as the other rows are."""

    values: dict[str, str | int | float | bool | None] = Field(
        description="by column name: text, plain numbers in the column's unit, ISO dates"
    )
    table: str = Field("", description="heading or number, if several fit", coerce_numbers_to_str=True)


def append_row(context: TurnContext, given: AppendRow) -> ToolOutput:
    # The code that types tables is not needed for the first search result.
    from notes_app.notes.writing.rows import with_row

    draft = open_draft(context, given, or_csv=True)
    values = {clean(name): clean(value) if isinstance(value, str) else value for name, value in given.values.items()}
    with naming_sources(draft.source):
        text = draft.text
        with naming(draft.label):
            added = with_row(draft.path, text, values, given.table)
        return propose(context, [draft.with_text(added.text)], f"a row for {draft.label}", added.remark)


APPEND_ROW = Tool("append_row", AppendRow, Effect.PROPOSES, append_row, "Proposing a row for {path}")
