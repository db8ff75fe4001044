"""Tables as data: listing them, querying them, and finding the rows behind a figure. None of it needs a key."""

from notes_app.assistant.context import TurnContext
from notes_app.assistant.parts import Parts
from notes_app.assistant.tables import tables_for
from notes_app.conversations.turns import Turn
from notes_app.core.hits import NO_FILTERS, Filters
from notes_app.core.query_result import QueryResult
from notes_app.search.tables.query import RowsBehind, rows_behind, run_query
from notes_app.search.tables.table_set import NamedTable, TableSet
from notes_app.services.syncing import catch_up


class TableService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def listed(self, filters: Filters = NO_FILTERS) -> list[NamedTable]:
        """This and `query` are for a caller that does not keep the index current."""
        catch_up(self._parts, notes=True)
        # Without a folder, the catalog's error says more than an empty list would.
        self._parts.engine.catalog()
        return self._parts.upkeep.with_repair(lambda: self._for_the_user().listed(filters))

    def query(self, sql: str) -> QueryResult:
        catch_up(self._parts, notes=True)
        return self._parts.upkeep.with_repair(lambda: run_query(self._for_the_user(), sql).result)

    def rows_behind(
        self, turn: Turn, result: QueryResult, row: int | None = None, column: int | None = None
    ) -> RowsBehind:
        """The rows behind one cell of a result that this turn gave, one of its rows, or all of it."""
        context = TurnContext(self._parts, self._parts.settings.current).within(turn)
        return rows_behind(tables_for(context), result, row, column)

    def _for_the_user(self) -> TableSet:
        return TableSet(self._parts.engine.note_space, self._parts.engine.indexed_folders())
