"""What a query over tables gave, as a plain value."""

from dataclasses import dataclass
from typing import Any, Literal

from notes_app.core.sources import Source

Cell = float | str | None
Chart = Literal["", "bar", "line"]


@dataclass(frozen=True)
class QueryResult:
    sql: str
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    # Sentences on what could not be read in the columns that the query used.
    warnings: tuple[str, ...] = ()
    # The names of the tables that it read, and every file that those came from.
    tables: tuple[str, ...] = ()
    sources: tuple[Source, ...] = ()
    # One for each column, such as "€", or "" where it is not known. It may be empty.
    units: tuple[str, ...] = ()
    # How many rows of those tables went into it, if they were counted.
    rows_used: int | None = None
    # For a result that is shown under a reply: the id of the hit by which it is cited, and how it is shown.
    id: str = ""
    title: str = ""
    chart: Chart = ""

    def is_numeric(self, column: int) -> bool:
        values = [row[column] for row in self.rows if row[column] is not None]
        return bool(values) and not any(isinstance(value, str) for value in values)

    def lines(self, most_rows: int | None = None) -> list[str]:
        """The names of the columns and then each row, with bars between the cells."""
        return [" | ".join(map(plain_cell, row)) for row in (self.columns, *self.rows[:most_rows])]

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"sources": [source.to_json() for source in self.sources]}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "QueryResult":
        known: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in values.items()
        }
        known["rows"] = tuple(map(tuple, values["rows"]))
        known["sources"] = tuple(Source(**source) for source in values["sources"])
        return cls(**known)


def plain_cell(cell: Cell) -> str:
    return "NULL" if cell is None else " ".join(str(cell).split()).replace("|", "\\|")
