"""The limits of a query, and the few things that are done to its text."""

import re
from collections.abc import Iterable

MAX_SECONDS = 10
MAX_MEMORY_BYTES = 500_000_000
MAX_ROWS = 10_000
# Of a whole result.
MAX_CHARS = 2_000_000
MAX_SQL_CHARS = 20_000

_TOKEN = re.compile(
    r"""'(?:[^']|'')*+' | --[^\n]* | /\*.*?(?:\*/|$)
    | "(?P<quoted>(?:[^"]|"")*+)" | `(?P<ticked>[^`]*+)` | \[(?P<bracketed>[^\]]*+)\] | (?P<word>\w+) | (?P<slash>/)""",
    re.VERBOSE | re.DOTALL,
)
_DATE = re.compile(r"\d{1,4}([-./])\d{1,2}\1\d{1,4}")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def names_in(sql: str) -> set[str]:
    """Every word that may name a table, in lower case."""
    return {found[found.lastgroup].lower() for found in _TOKEN.finditer(sql) if found.lastgroup}


def texts_in(sql: str) -> list[str]:
    """The query's string literals, without their quotes."""
    return [found[0][1:-1].replace("''", "'") for found in _TOKEN.finditer(sql) if found[0][0] == "'"]


def as_run(sql: str) -> str:
    """Closes two ways in which SQLite gives a wrong figure in silence.

    It takes a misspelt "name" for a string, which sums to 0, but never a `name`. And it makes 3 of 7/2.
    """

    def replaced(found: re.Match[str]) -> str:
        if found["quoted"] is not None:
            return "`" + found["quoted"].replace('""', '"').replace("`", "``") + "`"
        return "*1.0/" if found["slash"] else found[0]

    return _TOKEN.sub(replaced, sql)


def _spelt(column: str) -> str:
    return rf"""(?:\w+\.)?["`\[]?(?<!\w){re.escape(column)}(?!\w)["`\]]?"""


def adds_to_another(sql: str, column: str, others: Iterable[str]) -> bool:
    """Whether the bare column is added to or taken from one of the others, or a function or a bracket."""
    own, other = _spelt(column), "|".join(map(_spelt, others))
    pattern = rf"{own}\s*[-+]\s*(?:{other}|\w*\s*\()|(?:{other}|\))\s*[-+]\s*{own}"
    return re.search(pattern, sql, re.IGNORECASE) is not None


def ranks_by(sql: str, column: str) -> bool:
    """Whether a column stands directly in a minimum, a maximum, an order or a comparison of size."""
    name = _spelt(column)
    pattern = rf"(?:\b(?:min|max)\s*\(|\border\s+by|(?<!<)>=?|<=?)\s*{name}|{name}\s*(?:<(?!>)|>|between\b)"
    return re.search(pattern, sql, re.IGNORECASE) is not None


def misspelt_date(sql: str) -> str | None:
    """The first text that looks like a date, but would not compare as one."""
    return next((text for text in texts_in(sql) if _DATE.fullmatch(text) and not _ISO_DATE.fullmatch(text)), None)


def does_arithmetic_on(sql: str, column: str) -> bool:
    """Whether a column stands directly in a sum, an average, a cast or a product."""
    name = _spelt(column)
    pattern = (
        rf"\b(?:sum|avg|total|abs|round|cast)\s*\(\s*-?{name}|{name}\s*[*/+]|(?<!select)(?<!select )[*/+]\s*{name}"
    )
    return re.search(pattern, sql, re.IGNORECASE) is not None
