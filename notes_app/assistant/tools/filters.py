"""The arguments by which several tools narrow what they look at, and the words for what they leave out.

Each of those remarks starts with a space, or is empty. They give counts and no names, and come from the catalog,
which holds nothing of an excluded note.
"""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from notes_app.assistant.context import TurnContext
from notes_app.assistant.tools.tool import Arguments
from notes_app.core.hits import Filters
from notes_app.core.period import within
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.formats.table import NO_TEXT
from notes_app.search.questions.understanding import period_named


def _as_list(given: Any) -> Any:
    """Models write one item as a string, and conditions as a mapping."""
    if isinstance(given, dict):
        return [f"{name}={value}" for name, value in given.items()]
    return list(filter(None, [given])) if isinstance(given, str) else given


Strings = Annotated[list[str], BeforeValidator(_as_list)]
UNDATED = "for having no date (ask without dates, or with modified_after)"


class Dated(Arguments):
    after: str = Field("", description="YYYY-MM-DD, inclusive")
    before: str = Field("", description="YYYY-MM-DD, inclusive")
    period: str = Field("", description='in place of both, such as "last week"')

    def filters(self) -> Filters:
        """Builds the filters from every argument that is named like one, a subclass's included."""
        filters = Filters(**{name: value for name, value in self if value and name in Filters.__dataclass_fields__})
        return within(period_named(self.period, date.today()), filters) if self.period else filters


class Filtered(Dated):
    folder: str = Field("", description="one of several notes folders, by name")
    tag: str = ""
    under: str = Field("", description="a subfolder, or one note")
    where: Strings = Field([], description='properties: "status=open", "rating>3"')
    modified_after: str = Field("", description="YYYY-MM-DD; goes by the file, not the note's date")

    def caveat(self, context: TurnContext) -> str:
        return context.engine.about_unjudged(self.filters(), context.wants) if self.where else ""

    def with_reason(self, nothing_found: str, context: TurnContext) -> str:
        """Adds why the filters match nothing, so that a misspelt folder is not taken for a lack of notes."""
        filters = self.filters()
        if filters.after and filters.before and filters.after > filters.before:
            return f"{nothing_found} `after` is later than `before`."
        return f"{nothing_found} {context.engine.problem_with(filters)}".rstrip()


def paging(offset: int, shown: int, total: int) -> str:
    if total and offset >= total:
        return f" Offset {offset} is past the end."
    if shown in (0, total):
        return ""
    end = offset + shown
    onward = f" For more, use offset {end}." if end < total else ""
    return f" These are {offset + 1} to {end}.{onward}"


def left_out(context: TurnContext, sources: Iterable[Source], noun: str, why: str) -> str:
    """`sources` has the note of each match that was left out."""
    return _left_out(sum(map(context.wants, sources)), noun, why)


def outside_users_filters(context: TurnContext, sources: Iterable[Source], noun: str) -> str:
    """`sources` has the note of each match. What the user chose to answer without is not even counted."""
    omitted = context.turn.omitted if context.turn else frozenset()
    count = sum(not context.wants(source) and source not in omitted for source in sources)
    return _left_out(count, noun, "by the filters that the user put on this question")


def without_text(context: TurnContext, filters: Filters) -> str:
    """Such files may hold matches that nothing can find. A photo that is known to have no text holds none."""
    files = [file.source for file in context.engine.catalog().unread(filters) if file.problem != NO_TEXT]
    return left_out(context, files, "file", "for having no readable text (list_notes names them)")


def not_indexed(context: TurnContext) -> str:
    """Counts all files that wait for indexing, since it is not known yet which filters they pass."""
    engine = context.engine
    labels = [label for folder in engine.folders.all() for label in engine.note_indexer.unread(folder)]
    return left_out(context, map(Source.labelled, labels), "file", "as not indexed yet")


def beyond_the_limit(count: int, noun: str, limit: str) -> str:
    """A ranked search looks only so deep, so the count is a minimum. `limit` is the name of the tool's argument."""
    more = counted(count, f"more {noun}")
    return f" Left out for `{limit}` or for room: at least {more}, ranked lower." if count > 0 else ""


def _left_out(count: int, noun: str, why: str) -> str:
    return f" Left out {why}: {counted(count, noun)}." if count else ""
