"""Turns a search's filters into SQL."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from notes_app.core.hits import Comparison, Filters, number_in
from notes_app.core.sources import MAIN_FOLDER, MAIN_NAME, label_prefix
from notes_app.core.text import fold
from notes_app.core.times import start_of
from notes_app.indexing.database import date_compared_with, is_clear_date
from notes_app.indexing.files import in_folder, length_of_prefix
from notes_app.indexing.space import Space

# A passage has the date of its entry, or else that of its document.
DAY_OF_PASSAGE = "coalesce(p.day, d.day)"
# These sort before every date, and after every date.
_FIRST_DAY = "0"
_LAST_DAY = "9"
_IS_A_DATE = "iso_date(comparable) != ''"


@dataclass
class Conditions:
    """SQL to follow a WHERE on documents `d`, and the values to bind to it."""

    sql: str = ""
    values: list[str | float] = field(default_factory=list)

    def add(self, clause: str, *values: str | float) -> None:
        self.sql += f" AND {clause}"
        self.values += values


def conditions(filters: Filters, *, day: str = "", task_line: str = "0") -> Conditions:
    """`day` is SQL for the date of a part of the document. Without it, a document passes if any entry does.

    `task_line` is SQL for the line of a task, whose own properties then count beside the note's.
    """
    where = Conditions()
    # With a slash at the end of both, "a" matches "a" and "a/b" but not "ab".
    if tag := plain_tag(filters.tag or ""):
        where.add("EXISTS (SELECT 1 FROM tags WHERE document = d.id AND instr(tag || '/', ?) = 1)", tag + "/")
        if day == DAY_OF_PASSAGE or task_line != "0":
            _add_page_tag(where, tag, task_line)
    if filters.folder:
        where.add(in_folder("d.key"), label_prefix(MAIN_FOLDER if filters.folder == MAIN_NAME else filters.folder))
    if under := plain_path(filters.under or ""):
        path = f"substr(d.key, {length_of_prefix('d.key')} + 1)"
        where.add(f"instr(folded({path}) || '/', ?) = 1", fold(under) + "/")
    if filters.project:
        where.add("folded(coalesce(d.project, '')) = ?", fold(filters.project))
    if filters.kind:
        where.add("folded(coalesce(d.kind, '')) = ?", fold(filters.kind))
    if filters.after or filters.before:
        _add_dates(where, filters, day)
    if filters.modified_after:
        where.add("d.time >= ?", start_of(date.fromisoformat(filters.modified_after)))
    if filters.modified_before:
        where.add("d.time < ?", _end_of(filters.modified_before))
    if spans := filters.modified_spans:
        times = [time for first, last in spans for time in (start_of(date.fromisoformat(first)), _end_of(last))]
        where.add(_any_of("d.time >= ? AND d.time < ?", len(spans)), *times)
    for written in filters.where:
        _add_comparison(where, Comparison.parse(written), task_line)
    return where


def _end_of(day: str) -> float:
    return start_of(date.fromisoformat(day)) + timedelta(1).total_seconds()


def _any_of(test: str, times: int) -> str:
    return f"({' OR '.join([f'({test})'] * times)})"


def _add_page_tag(where: Conditions, tag: str, task_line: str) -> None:
    """An export has a note on each page, and a tag is then only that page's."""
    of_the_task = f"(SELECT max(page) FROM passages WHERE document = d.id AND first_line <= {task_line})"
    page = "p.page" if task_line == "0" else of_the_task
    tagged = "SELECT 1 FROM page_tags g WHERE g.document = d.id"
    where.add(
        f"(NOT EXISTS ({tagged}) OR EXISTS ({tagged} AND g.page = {page} AND instr(g.tag || '/', ?) = 1))", f"{tag}/"
    )


def _add_dates(where: Conditions, filters: Filters, day: str) -> None:
    after, before = filters.after or _FIRST_DAY, filters.before or _LAST_DAY
    spans = filters.spans or ((after, before),)
    bounds = [bound for first, last in spans for bound in (max(first, after), min(last, before))]

    def within(day: str) -> str:
        """A month, as YYYY-MM, passes if any of its days does: the tilde sorts after them all."""
        return _any_of(f"{day} != '' AND {day} || '~' >= ? AND {day} <= ?", len(spans))

    of_a_picture = f"d.id IN (SELECT document FROM further_days f WHERE {within('f.day')})"
    if day:
        where.add(f"({within(day)} OR {of_a_picture})", *bounds, *bounds)
    else:
        an_entry = f"EXISTS (SELECT 1 FROM passages e WHERE e.document = d.id AND {within('e.day')})"
        where.add(f"({within('d.day')} OR {an_entry} OR {of_a_picture})", *bounds, *bounds, *bounds)


def _add_comparison(where: Conditions, comparison: Comparison, task_line: str) -> None:
    """Of a list, one item that passes is enough. With != none may be equal."""
    # A note's tags and its date count as properties, wherever it has them from.
    stated = f"""SELECT 1 FROM (
        SELECT key, comparable, number FROM properties WHERE document = d.id AND task_line IN (0, {task_line})
        UNION ALL SELECT 'tags', tag, NULL FROM tags WHERE document = d.id
        UNION ALL SELECT 'date', d.day, NULL WHERE d.day != '') WHERE key = ?"""
    test, values = _test_for(comparison)
    if comparison.operator == "!=":
        where.add(f"EXISTS ({stated})", comparison.name)
        where.add(f"NOT EXISTS ({stated} AND {test})", comparison.name, *values)
    else:
        where.add(f"EXISTS ({stated} AND {test})", comparison.name, *values)


def _test_for(comparison: Comparison) -> tuple[str, list[str | float]]:
    """SQL on one value of a property. For != it is the test for equality."""
    value = comparison.value
    operator = comparison.operator.replace("!=", "=")
    wanted = date_compared_with(value, operator)
    if not wanted:
        return _test_of_number_or_text(value, operator)
    # Cut to the same length, a time on some day is that day. "Someday" is neither before nor after it.
    as_date = f"substr(iso_date(comparable), 1, {len(wanted)}) {operator} ?"
    if is_clear_date(value):
        return f"{_IS_A_DATE} AND {as_date}", [wanted]
    otherwise, values = _test_of_number_or_text(value, operator)
    return f"iif(is_clear_date(comparable), {as_date}, {otherwise})", [wanted, *values]


def _test_of_number_or_text(value: str, operator: str) -> tuple[str, list[str | float]]:
    number = number_in(value)
    if operator != "=":
        return (f"comparable {operator} ?", [value]) if number is None else (f"number {operator} ?", [number])
    if number is not None and value.replace(".", "").isdecimal():
        return "(comparable = ? OR (number = ? AND NOT comparable GLOB '*[^0-9.]*'))", [value, number]
    # Logseq writes a list as "a, b".
    return "instr(', ' || comparable || ',', ', ' || ? || ',')", [value]


def unjudged_by(condition: str, filters: Filters) -> Conditions | None:
    """Selects the notes that pass the other filters, and have a value that this condition cannot compare.

    Returns None if the condition compares text, which any value is.
    """
    comparison = Comparison.parse(condition)
    if date_compared_with(comparison.value, comparison.operator) and is_clear_date(comparison.value):
        is_comparable = _IS_A_DATE
    elif comparison.operator not in ("=", "!=") and number_in(comparison.value) is not None:
        is_comparable = f"(number IS NOT NULL OR {_IS_A_DATE})"
    else:
        return None
    where = conditions(replace(filters, where=tuple(other for other in filters.where if other != condition)))
    stated = "SELECT 1 FROM properties WHERE document = d.id AND key = ?"
    where.add(f"EXISTS ({stated} AND NOT {is_comparable})", comparison.name)
    return where


def plain_tag(typed: str) -> str:
    """Returns the bare tag in #tag, Bear's #two words# or Logseq's #[[two words]]."""
    return " ".join(fold(typed).strip('#/ []"').split())


def plain_path(typed: str) -> str:
    parts = typed.replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def selection(space: Space, filters: Filters) -> list[int] | None:
    """The passages that pass the filters, or None if there is no filter."""
    where = conditions(filters, day=DAY_OF_PASSAGE)
    if not where.sql:
        return None
    return space.index.column(
        f"SELECT p.id FROM documents d JOIN passages p ON document = d.id WHERE d.space = ? {where.sql}",
        space.name,
        *where.values,
    )
