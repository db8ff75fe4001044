"""The arguments by which several tools narrow what they look at."""

from datetime import date
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from notes_app.assistant.tools.tool import Arguments, ToolContext
from notes_app.core.hits import Filters
from notes_app.core.period import within
from notes_app.search.questions.understanding import period_named


def _as_list(given: Any) -> Any:
    """Models write one item as a string, and conditions as a mapping."""
    if isinstance(given, dict):
        return [f"{name}={value}" for name, value in given.items()]
    return list(filter(None, [given])) if isinstance(given, str) else given


Strings = Annotated[list[str], BeforeValidator(_as_list)]


class Dated(Arguments):
    after: str = Field("", description="YYYY-MM-DD, inclusive")
    before: str = Field("", description="YYYY-MM-DD, inclusive")
    period: str = Field("", description='in place of both, such as "last week"')

    def filters(self) -> Filters:
        """From whichever of the arguments are filters, a subclass's too."""
        filters = Filters(**{name: value for name, value in self if value and name in Filters.__dataclass_fields__})
        return within(period_named(self.period, date.today()), filters) if self.period else filters


class Filtered(Dated):
    folder: str = Field("", description="one of several notes folders, by name")
    tag: str = ""
    under: str = Field("", description="a subfolder, or one note")
    where: Strings = Field([], description='properties: "status=open", "rating>3"')
    modified_after: str = Field("", description="YYYY-MM-DD; goes by the file, not the note's date")

    def with_reason(self, nothing_found: str, context: ToolContext) -> str:
        """Else a misspelt folder would be taken for proof that the notes do not hold the answer."""
        filters = self.filters()
        if filters.after and filters.before and filters.after > filters.before:
            return f"{nothing_found} `after` is later than `before`."
        undated = "Undated notes pass no filter by date; try modified_after." if filters.has_dates else ""
        return f"{nothing_found} {context.engine.problem_with(filters) or undated}".rstrip()


def paging(offset: int, shown: int, total: int) -> str:
    if total and offset >= total:
        return f" Offset {offset} is past the end."
    if shown in (0, total):
        return ""
    end = offset + shown
    onward = f" For more, use offset {end}." if end < total else ""
    return f" These are {offset + 1} to {end}.{onward}"
