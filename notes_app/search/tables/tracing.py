"""Finds the rows behind a figure, by running its query again with one more column, which lists them.

A traced query counts only if its other columns come out as before. So where tracing would change the meaning, as
under DISTINCT, no rows are named rather than wrong ones.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from itertools import count
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from notes_app.formats.note import LINE_COLUMN, Unreadable

_PREFIX = "_rows"
# A row is listed as its line plus its table's place times this.
_LINES_PER_TABLE = 10**9
_OTHER_AGGREGATES = ("total",)
_RANKINGS = (exp.RowNumber, exp.Rank, exp.DenseRank)
Run = Callable[[str], tuple[list[str], list[tuple[Any, ...]], object]]


def lines_behind(
    run: Run, sql: str, tables: Sequence[str], rows: Sequence[tuple[Any, ...]], row: int | None, column: int | None
) -> dict[str, list[int]] | None:
    """By table, the lines behind one cell of the result, or behind all of it. None if they cannot be told."""
    try:
        query = sqlglot.parse_one(sql, dialect="sqlite")
        _Tracer(tables, is_for_a_cell=column is not None).trace(query, column)
        names, traced, _ = run(query.sql(dialect="sqlite"))
    except (SqlglotError, Unreadable, RecursionError):
        return None
    shown = [at for at, name in enumerate(names) if not name.startswith(_PREFIX)]
    if [tuple(each[at] for at in shown) for each in traced] != list(rows):
        return None
    listed = ",".join(str(each[-1] or "") for each in (traced if row is None else traced[row : row + 1]))
    lines: dict[str, list[int]] = {table: [] for table in tables}
    for number in sorted({int(each) for each in listed.split(",") if each}):
        lines[tables[number // _LINES_PER_TABLE]].append(number % _LINES_PER_TABLE)
    return lines


class _Tracer:
    def __init__(self, tables: Sequence[str], *, is_for_a_cell: bool) -> None:
        self._is_for_a_cell = is_for_a_cell
        self._places = {name: place * _LINES_PER_TABLE for place, name in enumerate(tables)}
        self._numbers = count()
        # By the name of each WITH clause that has been traced, the name of its new column.
        self._common: dict[str, str] = {}

    def trace(self, query: exp.Expr, column: int | None = None, name: str = "") -> str:
        """Adds the column at the end of the query's own, and returns its name."""
        name = name or f"{_PREFIX}{next(self._numbers)}"
        for common in query.ctes if isinstance(query, exp.Query) else ():
            # A recursive one makes a series, such as the months of a year, and no rows of a file stand behind that.
            is_recursive = any(table.name == common.alias for table in common.this.find_all(exp.Table))
            if common.this.find(exp.Table) and not is_recursive:
                self._common[common.alias.lower()] = inner = self.trace(common.this)
                if common.args["alias"].columns:
                    common.args["alias"].append("columns", exp.to_identifier(inner))
        if isinstance(query, exp.SetOperation):
            for side in (query.this, query.expression):
                self.trace(side, column, name)
        elif isinstance(query, exp.Subquery):
            self.trace(query.this, column, name)
        elif isinstance(query, exp.Select):
            query.append("expressions", exp.alias_(self._listing(query, column), name))
        else:
            raise SqlglotError("This kind of query is not traced.")
        return name

    def _listing(self, select: exp.Select, column: int | None) -> exp.Expr:
        figures = select.expressions
        is_grouped = bool(select.args.get("group")) or any(map(_aggregates_in, figures))
        if column is not None and not select.is_star:
            figures = figures[column : column + 1]
        if any(not isinstance(each.this, _RANKINGS) for figure in figures for each in figure.find_all(exp.Window)):
            raise SqlglotError("A window takes in other rows than the figure's own.")
        if self._is_for_a_cell and len(set(filter(None, map(_choice_of, figures)))) > 1:
            raise SqlglotError("The figures take different rows, and it is not known which one the cell uses.")
        clauses = [select.args.get("from_"), *select.args.get("joins", ())]
        own = _joined([self._rows_of(clause.this) for clause in clauses if clause])
        if is_grouped:
            aggregates = [each for figure in figures for each in _aggregates_in(figure)]
            conditions = [
                _condition_of(each) or (_filled(each) if self._is_for_a_cell else None) for each in aggregates
            ]
            if conditions and all(conditions):
                own = exp.case().when(exp.or_(*filter(None, conditions)), own)
            own = exp.Anonymous(this="group_concat", expressions=[own])
        inner = [each for figure in figures for each in figure.find_all(exp.Subquery) if each.parent_select is select]
        return _joined([own, *(self._rows_in(each.this.copy()) for each in inner)])

    def _rows_of(self, source: exp.Expr) -> exp.Expr:
        if isinstance(source, exp.Subquery):
            return exp.column(self.trace(source.this))
        name, alias = source.name.lower(), exp.to_identifier(source.alias_or_name, quoted=True)
        if name in self._common:
            return exp.column(self._common[name], alias)
        if isinstance(source, exp.Table) and name in self._places:
            return exp.Paren(this=exp.column(LINE_COLUMN, alias) + self._places[name])
        return exp.null()

    def _rows_in(self, query: exp.Expr) -> exp.Expr:
        listing = exp.Anonymous(this="group_concat", expressions=[exp.column(self.trace(query))])
        return exp.select(listing).from_(exp.Subquery(this=query)).subquery()


def _aggregates_in(figure: exp.Expr) -> list[exp.Expr]:
    """Those of the figure's own SELECT. One that is a window function does not make the query a grouped one."""
    return [
        each
        for each in figure.walk(prune=lambda node: isinstance(node, exp.Subquery))
        if isinstance(each, exp.AggFunc) or (isinstance(each, exp.Anonymous) and each.name.lower() in _OTHER_AGGREGATES)
        if not isinstance(each.parent, exp.Window) and not (isinstance(each, exp.Min | exp.Max) and each.expressions)
    ]


def _condition_of(aggregate: exp.Expr) -> exp.Expr | None:
    """Which of a group's rows the aggregate takes, as in a sum of only the negative amounts. None if it takes all."""
    if isinstance(aggregate.parent, exp.Filter):
        condition: exp.Expr = aggregate.parent.expression.this.copy()
        return condition
    argument = _argument_of(aggregate)
    if argument is None or not argument.find(exp.Case, exp.If, exp.Predicate):
        return None
    # A zero adds nothing to a sum, but it counts in an average.
    is_a_sum = isinstance(aggregate, exp.Sum | exp.Anonymous)
    return exp.Paren(this=argument.copy()).neq(0) if is_a_sum else _filled(aggregate)


def _argument_of(aggregate: exp.Expr) -> exp.Expr | None:
    argument = aggregate.expressions[0] if isinstance(aggregate, exp.Anonymous) else aggregate.this
    if isinstance(argument, exp.Distinct):
        argument = argument.expressions[0]
    return None if isinstance(argument, exp.Star | exp.Order) else argument


def _filled(aggregate: exp.Expr) -> exp.Expr | None:
    """An aggregate passes over empty cells, such as the credits of all the rows that are debits."""
    argument = _argument_of(aggregate)
    return None if argument is None else exp.Paren(this=argument.copy()).is_(exp.null()).not_()


def _choice_of(figure: exp.Expr) -> frozenset[exp.Expr | None]:
    """What decides which rows a figure takes. It is empty for a plain column."""
    return frozenset([*map(_condition_of, _aggregates_in(figure)), *figure.find_all(exp.Subquery)])


def _joined(lists: list[exp.Expr]) -> exp.Expr:
    if len(lists) < 2:
        return lists[0] if lists else exp.null()
    texts: list[exp.Expr] = [exp.Coalesce(this=each, expressions=[exp.Literal.string("")]) for each in lists]
    return reduce(
        lambda left, right: exp.DPipe(this=exp.DPipe(this=left, expression=exp.Literal.string(",")), expression=right),
        texts,
    )


def units_of(sql: str, units: Mapping[str, str], width: int) -> list[str]:
    """The unit of each of the result's columns that only picks, adds or averages values of one unit."""
    try:
        query = sqlglot.parse_one(sql, dialect="sqlite")
    except (SqlglotError, RecursionError):
        return []
    if not isinstance(query, exp.Select) or query.is_star or len(query.expressions) != width:
        return []
    keeping = (exp.Alias, exp.Sum, exp.Avg, exp.Min, exp.Max, exp.Abs, exp.Round, exp.Neg, exp.Paren, exp.Filter)
    found = []
    for figure in query.expressions:
        while isinstance(figure, keeping):
            figure = figure.this
        found.append(units.get(figure.name.lower(), "") if isinstance(figure, exp.Column) else "")
    # An inner query may have given the name of a column to something else.
    renamed = {alias.alias.lower() for alias in query.find_all(exp.Alias) if alias.parent is not query}
    return [] if renamed & units.keys() else found
