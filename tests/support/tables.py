"""Tables as the parser makes them, and a small ledger."""

import json

from notes_app.formats.data_tables import add_tables
from notes_app.formats.markdown import read_markdown
from notes_app.formats.note import Note

SPENDING = """\
Date,Payee,Category,Amount
2025-11-28,Corner Bistro,Eating out,€18.00
2025-12-03,Corner Bistro,Eating out,€31.50
2025-12-08,Noodle Bar,Eating out,€18.20
2025-12-12,Corner Bistro,Eating out,€64.00
2025-12-15,Acme Energy,Bills,"€1,120.00"
2025-12-17,Station Café,Eating out,pending
2025-12-31 19:30,Corner Bistro,Eating out,€22.70
Total,,,"€1,274.40"
"""


def with_tables(text, name="a.csv"):
    note = read_markdown(text) if name.endswith(".md") else Note(text)
    add_tables(note, name)
    return note


def columns_of(table):
    """Its values by the name of their column."""
    return dict(zip((column.name for column in table.columns), json.loads(table.data)[1:], strict=True))


def only_table(text, name="a.csv"):
    (table,) = with_tables(text, name).tables
    return table


def warnings_of(table):
    return [*table.warnings, *(warning for column in table.columns for warning in column.warnings)]
