"""The searches and the complete lists behind an answer, in a form that can be run again without a model."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from pydantic import ValidationError

from notes_app.assistant.recall.scope import mentions_in
from notes_app.assistant.recall.tasks import tasks_meant
from notes_app.assistant.tools.lists import ListNotes, ListTasks
from notes_app.assistant.tools.read import ReadNotes
from notes_app.assistant.tools.search import FindText, SearchNotes
from notes_app.conversations.blocks import Block, tool_calls_in
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS, OWN_ANSWER, TEMPLATE, Filters, Hit
from notes_app.core.period import Period, within
from notes_app.search.catalog import Catalog
from notes_app.search.questions.understanding import period_named, understand
from notes_app.search.ranking.in_time import TimeRanking

# A search is run this deep, so that what climbs a few places is not taken for new.
DEPTH = 40
QUOTES_CHARS = 500


@dataclass(frozen=True)
class Lookup:
    """Two kinds are ranked. The others are complete, so any difference in what they give counts."""

    kind: Literal["search", "like its quotes", "passages", "lines", "notes", "tasks", "tasks asked for"]
    filters: Filters = NO_FILTERS
    # The query, the cited lines, the exact text, the question about tasks, or the arguments of list_tasks as JSON.
    text: str = ""

    @property
    def is_ranked(self) -> bool:
        return self.kind in ("search", "like its quotes")

    def run(self, ranking: TimeRanking, day: date) -> list[Hit]:
        """`day` is when the answer was written, from which words such as "this week" are counted."""
        hits = self._hits(ranking, ranking.catalog, day)
        return [hit for hit in hits if hit.author not in (OWN_ANSWER, TEMPLATE)]

    def _hits(self, ranking: TimeRanking, catalog: Catalog, day: date) -> list[Hit]:
        match self.kind:
            case "search":
                return ranking.ranked(ranking.as_meant(understand(self.text, day), self.filters), DEPTH, self.filters)
            case "like its quotes":
                return ranking.search(self.text, DEPTH, self.filters)
            case "passages":
                return catalog.passages(self.filters, "")
            case "lines":
                return [match.line for match in catalog.matches(self.text, self.filters)]
            case "notes":
                files = (file for file in catalog.files(self.filters) if not file.is_saved_reply)
                return [replace(Hit.top_of(file.source), title=file.title) for file in files]
            case "tasks":
                given = ListTasks.model_validate_json(self.text)
                period = period_named(given.period, day) if given.period else None
                return [task.hit for task in catalog.tasks(self.filters, given.status, given.due_before, period)]
            case "tasks asked for":
                asked = ranking.as_meant(understand(self.text, day), self.filters)
                return [task.hit for task in tasks_meant(catalog, asked, self.filters)]


def lookups_behind(turn: Turn, ranking: TimeRanking) -> list[Lookup]:
    lookups = list(_of_the_question(turn, ranking))
    for call in _calls(turn):
        # A call that failed gave the answer nothing.
        with suppress(ValidationError, NotesError):
            lookups += _of_a_call(call, day_of_answer(turn))
    # "Tom has paid" outdates "Tom owes 420", though no search for "who owes me" finds it.
    if quotes := "\n".join(dict.fromkeys(each.quote for each in turn.citations if each.hit.source.is_note)):
        lookups.append(Lookup("like its quotes", text=quotes[:QUOTES_CHARS]))
    return [replace(each, filters=each.filters.inside(turn.filters)) for each in dict.fromkeys(lookups)]


def day_of_answer(turn: Turn) -> date:
    return date.fromtimestamp(turn.steps[0].time)


def _calls(turn: Turn) -> list[Block]:
    return [call for reply in turn.replies for call in tool_calls_in(reply.content)]


def _as_searched(turn: Turn) -> str:
    """The topic is the question with what it leans on. A period that was relative is written out there."""
    question = turn.question
    assert question
    return question.topic or question.text


def _of_the_question(turn: Turn, ranking: TimeRanking) -> Iterator[Lookup]:
    assert turn.question
    text = mentions_in(_as_searched(turn), ranking.catalog).rest.strip()
    asked = ranking.as_meant(understand(text, day_of_answer(turn)), turn.filters)
    sent_whole = {hit.source for hit in turn.recalled if hit.why == ("mentioned",)}
    for source in turn.question.scope or [None]:
        filters = Filters.only(source) if source else NO_FILTERS
        if source in sent_whole:
            yield Lookup("passages", filters)
        elif asked.tasks:
            yield Lookup("tasks asked for", filters, text)
        elif asked.period and not any(hit.shares for hit in turn.recalled if hit.source.is_note and "date" in hit.why):
            yield Lookup("passages", within(asked.period, filters, by_modification=asked.about_edits))
        if asked.subject and source not in sent_whole:
            yield Lookup("search", filters, text)


def _of_a_call(call: Block, day: date) -> list[Lookup]:
    arguments = {name: value for name, value in call["input"].items() if name != "period"}
    period = str(call["input"].get("period", ""))

    def dated(filters: Filters) -> Filters:
        return within(period_named(period, day), filters) if period else filters

    match call["name"]:
        case "search_notes":
            search = SearchNotes.model_validate(arguments)
            return [Lookup("search", dated(search.filters()), query) for query in (search.query, *search.also)]
        case "find_text":
            find = FindText.model_validate(arguments)
            return [Lookup("lines", dated(find.filters()), find.text)]
        case "list_notes" if call["input"]:
            return [Lookup("notes", dated(ListNotes.model_validate(arguments).filters()))]
        case "read_notes" if call["input"] and not arguments.get("paths"):
            return [Lookup("passages", dated(ReadNotes.model_validate(arguments).filters()))]
        case "list_tasks":
            tasks = ListTasks.model_validate(call["input"])
            return [Lookup("tasks", ListTasks.model_validate(arguments).filters(), tasks.model_dump_json())]
    return []


def periods_in(turn: Turn, day: date) -> dict[str, Period]:
    """The periods that the question and the calls name, by their words, as they are understood on that day."""
    arguments = (call["input"].get(name) for call in _calls(turn) for name in ("query", "period"))
    texts = (turn.opening_text, _as_searched(turn), *(each for each in arguments if isinstance(each, str)))
    asked = (understand(text, day) for text in texts)
    return {each.period_words: each.period for each in asked if each.period and not each.is_doubtful}


def period_that_has_moved(turn: Turn, today: date) -> tuple[str, Period] | None:
    before = periods_in(turn, day_of_answer(turn))
    for words, now in periods_in(turn, today).items():
        # "Since March" only grows, and what comes into it shows as something new.
        if words in before and (now.first != before[words].first or now.first == date.min and now != before[words]):
            return words, now
    return None
