"""The tools that search the notes: search_notes and find_text."""

from collections import Counter
from dataclasses import replace
from datetime import date
from functools import partial

from pydantic import Field

from notes_app.assistant.already_sent import places_of
from notes_app.assistant.context import MAX_HITS, TurnContext
from notes_app.assistant.overview import about_unread
from notes_app.assistant.request.budget import within_budget
from notes_app.assistant.tools.filters import (
    UNDATED,
    Filtered,
    Strings,
    beyond_the_limit,
    left_out,
    not_indexed,
    outside_users_filters,
    paging,
    without_text,
)
from notes_app.assistant.tools.tool import Effect, Tool, ToolOutput
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters, Hit
from notes_app.core.period import within
from notes_app.core.relevance import LEAST_SHARE_OF_BEST, RELEVANT, STILL_RELEVANT
from notes_app.core.sources import Source
from notes_app.core.text import counted, well_formed
from notes_app.search.engine import fused
from notes_app.search.exact_text import Match
from notes_app.search.questions.understanding import Understood, understand
from notes_app.search.ranking.substance import with_substance

MAX_WORDINGS = 8
# This many hits are returned even if they look like chance: a query in another language may find no better.
MAX_DOUBTFUL = 2
MAX_NOTES_COUNTED = 30


class SearchNotes(Filtered):
    """Search the notes by keywords and meaning. Returns the best passages. Quote a phrase to favour it."""

    query: str = Field(min_length=1)
    also: Strings = Field([], max_length=MAX_WORDINGS, description="other wordings or languages, fused into one list")
    limit: int = Field(8, ge=1)


def search_notes(context: TurnContext, given: SearchNotes) -> ToolOutput:
    context.engine.folders.require_some()
    queries = list(dict.fromkeys(query for query in (given.query, *given.also) if query.strip()))
    filters = given.filters()
    asked = _as_understood(context, given)
    # The period of the first wording holds for the others.
    for_others = within(asked.period, filters, by_modification=asked.about_edits) if asked and asked.period else filters
    lists = [
        context.engine.search_notes(each, MAX_HITS, filters if each == given.query else for_others) for each in queries
    ]
    matching = fused([_without_padding(hits) for hits in lists])
    wanted = [hit for hit in matching if context.wants(hit.source)]
    held = [hit for hit in wanted[: given.limit] if hit in context.held]
    hits = context.fit((hit for hit in wanted if hit not in context.held), given.limit)
    named = [hit.source for hit in held]

    remarks = [f"“{asked.period_words}” was taken as {asked.period}."] if asked and asked.period else []
    if held:
        remarks.append(f"Among the best too, and sent earlier: {places_of(held)}.")
    if not wanted:
        remarks.append(given.with_reason("No passage matches.", context))
    elif max(hit.relevance for hit in wanted) < RELEVANT:
        remarks.append("None is a close match.")
    omissions = beyond_the_limit(len(wanted) - len(hits) - len(held), "passage", "limit")
    omissions += outside_users_filters(context, (hit.source for hit in matching), "passage")
    if asked and for_others.has_dates:
        undated = _undated_matches(context, [asked.subject, *given.also], filters) - {hit.source for hit in wanted}
        omissions += left_out(context, undated, "matching note", UNDATED)
    remarks.append(omissions.strip())
    if asked:
        unread = context.engine.catalog().unread_named_in(" ".join(queries), filters)
        unread = [file for file in unread if context.wants(file.source)]
        remarks.append(about_unread(unread))
        named += [file.source for file in unread]
    summary = "Searched " + ", ".join(f"“{query}”" for query in queries or [given.query])
    return ToolOutput(summary, hits, " ".join(filter(None, remarks)), tuple(named))


SEARCH_NOTES = Tool("search_notes", SearchNotes, Effect.READS, search_notes, "Searching for “{query}”")


def _as_understood(context: TurnContext, given: SearchNotes) -> Understood | None:
    """Returns None while no folder is indexed."""
    ranking = context.engine.time_ranking()
    return ranking.as_meant(understand(given.query, date.today()), given.filters()) if ranking else None


def _undated_matches(context: TurnContext, queries: list[str], filters: Filters) -> set[Source]:
    ranking = context.engine.time_ranking()
    assert ranking
    lists = [ranking.search(query, MAX_HITS, filters.without_dates()) for query in queries if query.strip()]
    return {hit.source for hits in lists for hit in hits if not hit.time and hit.relevance >= RELEVANT}


def _without_padding(hits: list[Hit]) -> list[Hit]:
    hits = with_substance(hits) or hits
    least_score = LEAST_SHARE_OF_BEST * hits[0].score if hits else 0
    close = [hit for hit in hits if hit.score >= least_score and hit.relevance >= STILL_RELEVANT]
    return close or hits[:MAX_DOUBTFUL]


class FindText(Filtered):
    """Find every line that holds this exact text, newest first, with their count. It is not a pattern."""

    text: str = Field(min_length=1)
    match_case: bool = False
    offset: int = Field(0, ge=0)


def find_text(context: TurnContext, given: FindText) -> ToolOutput:
    if not given.text.strip() or "\n" in given.text:
        raise NotesError("Give some text from a single line.")
    filters = given.filters()
    find = partial(context.engine.catalog().matches, well_formed(given.text), match_case=given.match_case)
    passing = find(filters)
    matches = [match for match in passing if context.wants(match.line.source)]
    page = matches[given.offset : given.offset + MAX_HITS]
    while len(page) > 1 and len(within_budget(_in_context(page), context.tokens)) < len(_in_context(page)):
        page.pop()

    notes = {match.line.source for match in matches}
    total = f"{counted(len(matches), 'line')} in {counted(len(notes), 'note')}."
    remark = total + paging(given.offset, len(page), len(matches)) if matches else given.with_reason(total, context)
    if filters.has_dates:
        # An undated picture may have passed, by the date of a note that embeds it.
        passed = {(match.line.source, match.line.lines) for match in passing}
        lines = [match.line for match in find(filters.without_dates())]
        undated = [line.source for line in lines if not line.time and (line.source, line.lines) not in passed]
        remark += left_out(context, undated, "line", UNDATED)
    remark += outside_users_filters(context, (match.line.source for match in passing), "line")
    remark += without_text(context, filters) + not_indexed(context)
    beyond = Counter(match.line.source for match in matches[given.offset + len(page) :])
    named = list(beyond)[:MAX_NOTES_COUNTED]
    if named and not given.offset:
        remark += " The next are in: " + ", ".join(f"{source.label} ({beyond[source]})" for source in named)
        remark += f", and {counted(len(beyond) - len(named), 'more note')}" if len(beyond) > len(named) else ""
    return ToolOutput(
        f"Looked for “{given.text}”", tuple(_in_context(page)), remark, () if given.offset else tuple(named)
    )


FIND_TEXT = Tool("find_text", FindText, Effect.READS, find_text, "Looking for “{text}”")


def _in_context(matches: list[Match]) -> list[Hit]:
    """Matches whose lines touch share a hit."""
    hits: list[Hit] = []
    for hit in (match.in_context for match in matches):
        last = hits[-1] if hits else None
        is_alike = last is not None and (last.source, last.time, last.page) == (hit.source, hit.time, hit.page)
        if last and is_alike and last.lines[0] <= hit.lines[0] <= last.lines[1] + 1:
            new_lines = hit.text.split("\n")[last.lines[1] + 1 - hit.lines[0] :]
            end = max(last.lines[1], hit.lines[1])
            hits[-1] = replace(last, text="\n".join([last.text, *new_lines]), lines=(last.lines[0], end))
        else:
            hits.append(hit)
    return hits
