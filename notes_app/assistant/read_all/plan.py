"""Plans a read-all: which notes it covers, in which batches, and at what expected cost."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from math import ceil
from typing import NamedTuple

from notes_app.assistant.api.models import Usage, cost_of
from notes_app.assistant.recall.scope import mentions_in
from notes_app.assistant.request.budget import tokens_in
from notes_app.conversations.read_all import QuoteCache, ReadAllOffer, Unread
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters, Hit
from notes_app.core.sources import Source
from notes_app.core.text import estimate_tokens
from notes_app.formats.table import NO_TEXT
from notes_app.search.engine import SearchEngine
from notes_app.search.listing import joined
from notes_app.storage.settings import Settings

WHY = "read in full"
MAX_QUESTION_CHARS = 4000
# A model overlooks more in a long request, and a request that is lost costs more.
BATCH_TOKENS = 24_000
# A part is small enough to be quoted whole within one reply.
PART_TOKENS = 4000
BATCHES_AT_ONCE = 4
# The estimate assumes these for each batch: instructions going in, thinking and quotes coming out, and time.
OVERHEAD_TOKENS = 500
OUTPUT_TOKENS = 800
BATCH_SECONDS = 10
LOCAL_TOKENS_A_SECOND = 200


class ReadAllQuery(NamedTuple):
    look_for: str
    filters: Filters
    # The notes and folders that the conversation is about.
    scope: tuple[Source, ...]


@dataclass(frozen=True)
class Part:
    """A note, or a stretch of a long one."""

    hit: Hit
    # The first line and the heading of each of its passages.
    headings: tuple[tuple[int, str], ...]
    digest: str
    tokens: int


Batch = Sequence[Part]


@dataclass(frozen=True)
class Plan:
    look_for: str
    # The day of the question, which the model is told. What is "coming up" or "recent" depends on it.
    day: date
    parts: list[Part]
    # Files that pass the filters, but have no text in the index.
    closed: list[Unread]
    batch_tokens: int
    # The notes and folders that the read-all is limited to, if any.
    within: tuple[Source, ...]
    # The notes that a date filter leaves out for having no date.
    undated: tuple[Source, ...]

    def batches_without(self, done: Collection[str]) -> list[Batch]:
        batches: list[list[Part]] = []
        room = 0
        for part in self.parts:
            if part.digest in done:
                continue
            if part.tokens > room:
                batches.append([])
                room = self.batch_tokens
            batches[-1].append(part)
            room -= part.tokens
        return list(batches)


def check_look_for(look_for: str) -> None:
    if len(look_for) > MAX_QUESTION_CHARS:
        raise NotesError(f"A question for reading everything can have {MAX_QUESTION_CHARS:,} characters at most.")


def plan_read_all(engine: SearchEngine, settings: Settings, asked: ReadAllQuery, day: date, context: int = 0) -> Plan:
    """The text comes from the index, so no PDF is parsed again. `context` is the model's context size, if known."""
    look_for, filters, scope = asked
    check_look_for(look_for)
    engine.folders.require_exclusions()
    catalog = engine.catalog()
    # A folder among the filters overrides the conversation's scope.
    scope = () if filters.folder or filters.under else scope
    mentioned = tuple(dict.fromkeys([*scope, *mentions_in(look_for, catalog).sources]))
    passages = [hit for hit in catalog.passages(filters, WHY) if _is_within(hit.source, mentioned)]
    if not passages:
        raise NotesError(f"No note passes the filters. {catalog.problem_with(filters)}".strip())

    context = context or (settings.local_context if settings.local_url else 0)
    batch_tokens = min(BATCH_TOKENS, context // 3) if context else BATCH_TOKENS
    model = settings.local_model if settings.local_url else settings.background_model
    whole = _with_whole_lines(passages, catalog.cut_lines(longest=batch_tokens // 2))
    task = (look_for, str(day), model)
    parts = [part for run in _runs(whole, min(PART_TOKENS, batch_tokens)) for part in _parts(run, task)]
    closed = [Unread(file.source, file.problem) for file in catalog.unread(filters) if file.problem != NO_TEXT]
    for folder in engine.folders.all():
        closed += [Unread(Source.labelled(label), "not indexed yet") for label in engine.note_indexer.unread(folder)]
    closed = [file for file in closed if _is_within(file.source, mentioned)]
    undated = [file.source for file in catalog.undated(filters) if not file.problem]
    undated = [note for note in undated if _is_within(note, mentioned)]
    return Plan(look_for, day, parts, closed, batch_tokens, mentioned, tuple(undated))


def offer_read_all(engine: SearchEngine, settings: Settings, cache: QuoteCache, asked: ReadAllQuery) -> ReadAllOffer:
    plan = plan_read_all(engine, settings, asked, date.today())
    batches = plan.batches_without(cache.of(part.digest for part in plan.parts))
    notes = len({part.hit.source for part in plan.parts})
    if settings.local_url:
        cost = None
        seconds = sum(_usage_of(batch).tokens for batch in batches) // LOCAL_TOKENS_A_SECOND
    else:
        cost = expected_cost(settings, batches)
        seconds = ceil(len(batches) / BATCHES_AT_ONCE) * BATCH_SECONDS
    read_before = notes - len({part.hit.source for batch in batches for part in batch})
    within = ", ".join(source.label for source in plan.within)
    return ReadAllOffer(asked.look_for, asked.filters, within, notes, read_before, cost, seconds)


def expected_cost(settings: Settings, batches: Collection[Batch]) -> float:
    return sum((cost_of(settings.background_model, _usage_of(batch)) for batch in batches), 0.0)


def as_sent(hit: Hit) -> dict[str, str]:
    facts = {"path": hit.label, "date": hit.time, "page": hit.page_name or str(hit.page or ""), "text": hit.text}
    return {name: value for name, value in facts.items() if value}


def _usage_of(batch: Batch) -> Usage:
    return Usage(input=OVERHEAD_TOKENS + sum(part.tokens for part in batch), output=OUTPUT_TOKENS)


def _is_within(note: Source, mentioned: Sequence[Source]) -> bool:
    """A question or a conversation that names notes or folders is about those alone."""
    return not mentioned or any(
        note == each or (each.is_folder and note.folder == each.folder and note.key.startswith(each.key))
        for each in mentioned
    )


def _with_whole_lines(passages: list[Hit], cut_lines: dict[tuple[str, int], str]) -> Iterator[Hit]:
    """The index cuts a long paragraph into passages, and a quote must not fail for crossing a cut."""
    taken = set()
    for passage in passages:
        first, last = passage.lines
        numbered = dict(enumerate(passage.text.split("\n"), first))
        for number in (first, last) if first != last else (first,):
            place = (passage.label, number)
            if place in taken:
                numbered.pop(number, None)
            elif place in cut_lines:
                numbered[number] = cut_lines[place]
                taken.add(place)
        if numbered:
            yield replace(passage, text="\n".join(numbered.values()), lines=(min(numbered), max(numbered)))


def _runs(passages: Iterable[Hit], tokens: int) -> Iterator[list[Hit]]:
    for _, of_one_note in groupby(passages, lambda hit: (hit.source, hit.page, hit.time)):
        run: list[Hit] = []
        room = tokens
        for passage in of_one_note:
            cost = estimate_tokens(passage.text)
            if run and cost > room:
                yield run
                run = []
                room = tokens
            run.append(passage)
            room -= cost
        yield run


def _parts(run: list[Hit], task: tuple[str, ...]) -> Iterator[Part]:
    """`task` is everything besides the note that the quotes depend on, and so is part of the cache's key."""
    headings = tuple((passage.lines[0], passage.heading) for passage in run)
    for hit in joined(run, across_blank_lines=True):
        sent = as_sent(hit)
        digest = hashlib.sha256(json.dumps([*task, sent]).encode()).hexdigest()[:32]
        yield Part(hit, headings, digest, tokens_in(sent))
