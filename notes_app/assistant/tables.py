"""Which tables a turn may query, and what the model is told of those that its passages stand in."""

from collections.abc import Sequence

from notes_app.assistant.context import TurnContext
from notes_app.conversations.steps import Aside
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import estimate_tokens
from notes_app.search.tables.table_set import TableSet

MAX_TABLES_IN_FULL = 4
MAX_TABLES_MET = 12
# Of the room for one tool result. The first table is described whatever its width.
_SHARE_OF_ROOM = 0.1


def tables_for(context: TurnContext) -> TableSet:
    engine = context.engine
    attached = {file.source: note for file in context.attachments if (note := file.note())}
    return TableSet(
        engine.note_space,
        engine.indexed_folders(),
        attached=[(source, table) for source, note in attached.items() for table in note.tables],
        wants=context.wants,
    )


def about_tables_met(context: TurnContext, hits: Sequence[Hit]) -> list[Aside]:
    """So that one query can follow at once. A model with a small context has no such tool."""
    if not context.budget.is_roomy or not any(hit.source.is_file for hit in hits):
        return []
    met = [table for table in tables_for(context).met_by(hits)[:MAX_TABLES_MET] if table.is_worth_a_query]
    told = "".join(context.held.texts_of_others()) if met else ""
    lines: list[str] = []
    named: list[Source] = []
    for table in met:
        line = table.described(in_brief=len(lines) >= MAX_TABLES_IN_FULL)
        if line not in told and table.described() not in told:
            if lines and estimate_tokens("".join([*lines, line])) > context.budget.tool_result * _SHARE_OF_ROOM:
                break
            lines.append(line)
            named += table.sources
    said = "\n".join(["Those passages may hold only some rows of these tables. query_tables has them all:", *lines])
    return [Aside("tables", said, tuple(dict.fromkeys(named)))] if lines else []
