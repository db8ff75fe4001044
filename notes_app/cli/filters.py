"""The options by which several commands narrow what they look at."""

from datetime import date
from typing import Annotated, Any

import typer

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.period import within
from notes_app.search.questions.understanding import period_named

InFolder = Annotated[str | None, typer.Option(help="One notes folder, by its name.")]
Under = Annotated[str | None, typer.Option(help="A subfolder.")]
Day = Annotated[str | None, typer.Option(help="YYYY-MM-DD, inclusive.")]
PeriodInWords = Annotated[str | None, typer.Option(help='In place of --after and --before, such as "last week".')]
Where = Annotated[list[str] | None, typer.Option(help="KEY=VALUE, KEY<VALUE or KEY>VALUE. It can be repeated.")]


def filters_from(period: str | None, where: list[str] | None, **others: Any) -> Filters:
    """A filter that cannot be parsed is a usage error. The app must be open, since its settings define the week."""
    try:
        filters = Filters(where=tuple(where or ()), **others)
        return within(period_named(period, date.today()), filters) if period else filters
    except NotesError as error:
        raise typer.BadParameter(str(error)) from None
