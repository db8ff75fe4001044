"""Puts together what goes to the model with a question."""

import re
from dataclasses import dataclass, replace

from notes_app.assistant.already_sent import AlreadySent, places_of
from notes_app.assistant.context import TurnContext
from notes_app.assistant.note_text import embedded_in
from notes_app.assistant.overview import describe_notes
from notes_app.assistant.recall.earlier import messages_for
from notes_app.assistant.recall.memories import memories_for
from notes_app.assistant.recall.pages import about_pages_named
from notes_app.assistant.recall.passages import Selection, about_further, about_subject, further_notes, interleaved
from notes_app.assistant.recall.periods import about_period
from notes_app.assistant.recall.scope import WHOLE, in_scope, mentions_in, still_there
from notes_app.assistant.recall.tasks import about_tasks, count_of_due, due_in_period
from notes_app.assistant.recall.topic import queries_for
from notes_app.assistant.request.budget import cost_of, within_budget
from notes_app.assistant.small_talk import needs_no_notes
from notes_app.assistant.tables import about_tables_met, tables_for
from notes_app.conversations.steps import Aside
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.period import within
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.formats.table import is_picture
from notes_app.search.catalog import Catalog
from notes_app.search.questions.understanding import Understood
from notes_app.search.ranking.in_time import TimeRanking

TOPIC_CHARS = 400
# Embeds get this share of the notes' room on top: enough for a few receipts or sections, but no long screenshot.
SHARE_FOR_EMBEDS = 0.25
_TEMPLATE = re.compile("template|vorlage|mod[eè]le|plantilla|шаблон|テンプレート|模板", re.IGNORECASE)
MAX_NAMED = 20
_STILL_INDEXING = Aside(
    "unread",
    "The notes are still being indexed, so some were not searched. Tell the user that.",
    shown="Your notes were still being read, so some were not searched. Ask again in a moment.",
)


@dataclass(frozen=True)
class Recalled:
    hits: list[Hit]
    asides: list[Aside]
    # The best passage of each note that is only named.
    further: list[Hit]
    # What the next question falls back on if it makes no sense alone.
    topic: str
    scope: tuple[Source, ...]


def gather(
    context: TurnContext,
    question: str,
    topic: str = "",
    scope: tuple[Source, ...] = (),
    filters: Filters = NO_FILTERS,
) -> Recalled:
    """`topic` and `scope` are those that the conversation has had so far."""
    ranking = context.engine.time_ranking()
    context, about_filters = _within(context, ranking, filters)
    asked = question
    about_mentions: list[Aside] = []
    if ranking:
        asked, scope, about_mentions = _with_mentions(context, ranking, question, scope)
    context = replace(context, wants_templates=bool(scope or filters.under or _TEMPLATE.search(question)))
    queries = [] if needs_no_notes(asked) else queries_for(asked, topic)

    # "What do you know about me?" is answered by the memories, and by no search.
    if queries and queries[0].about_the_user and not scope and not about_filters:
        queries = []
    selection = Selection(asides=about_filters)
    if ranking:
        selection += _from_notes(context, ranking, queries, scope, filters)
        selection += _embedded(context, selection.hits)
    selection += memories_for(context, queries[0].text if queries else "")
    if context.settings.use_memory and queries and not about_filters:
        selection += Selection(messages_for(context, queries))
    hits, held = _new_and_already_sent(selection.hits, context.held)
    further = []
    if ranking and context.budget.is_roomy:
        further = further_notes(context, ranking.catalog, selection, follow_links=not scope)
    asides = [
        *_overview(context, ranking),
        *(count_of_due(context, ranking.catalog) if ranking else ()),
        *(() if context.is_scanned else (_STILL_INDEXING,)),
        *about_mentions,
        *selection.asides,
        *_about_already_sent(held),
        *about_tables_met(context, [*hits, *held]),
        *about_further(further),
    ]
    return Recalled(hits, asides, further, queries[0].text[:TOPIC_CHARS] if queries else topic, scope)


def _within(context: TurnContext, ranking: TimeRanking | None, filters: Filters) -> tuple[TurnContext, list[Aside]]:
    """A note that fails the filters counts as withheld, so that no link or mention brings it in."""
    if ranking is None or filters == NO_FILTERS:
        return context, []
    passing = frozenset(file.source for file in ranking.catalog.files(filters))
    limit = counted(len(passing), "note") + filters.described()
    said = f"The user has limited this question to {limit}. Your tools find no others."
    if unjudged := ranking.catalog.about_unjudged(filters, lambda source: not context.is_withheld(source)):
        said, limit = f"{said} {unjudged}", f"{limit}. {unjudged}"
    return replace(context, only=passing), [Aside("filters", said, shown=f"Only in {limit}")]


def _with_mentions(
    context: TurnContext, ranking: TimeRanking, question: str, scope: tuple[Source, ...]
) -> tuple[str, tuple[Source, ...], list[Aside]]:
    """A mention that matches nothing is no error, since @ also starts handles and decorators."""
    mentions = mentions_in(question, ranking.catalog)
    mentioned = mentions.sources
    kept = [source for source in still_there(context, ranking.catalog, scope) if source not in mentioned]
    if mentions.problems:
        outcome = "Only the other mentions were searched." if kept or mentioned else "All notes were searched instead."
        context.parts.notify(" ".join([*mentions.problems, outcome]))
    return mentions.rest, (*kept, *mentioned), [_unknown(context, ranking, name) for name in mentions.unknown]


def _unknown(context: TurnContext, ranking: TimeRanking, name: str) -> Aside:
    near = ranking.catalog.notes_named_like(name)
    named = tuple(source for source in near if not context.is_withheld(source))
    similar = f" Similar names: {', '.join(source.label for source in named)}." if named else ""
    said = f"No note that can be read is named “{name}”.{similar}"
    return Aside("unknown", said, named, shown=said)


def _from_notes(
    context: TurnContext, ranking: TimeRanking, queries: list[Understood], scope: tuple[Source, ...], filters: Filters
) -> Selection:
    if not scope:
        searched = _searched(context, ranking, [(query, filters) for query in queries])
        pages = about_pages_named(context, ranking.catalog, ranking.as_meant(queries[-1], filters)) if queries else []
        return searched + Selection(pages)
    whole, to_search = in_scope(context, list(scope))
    searches = [
        (query, filters.inside(Filters.only(source)))
        for source in to_search
        for query in queries or [Understood(source.label, subject=source.label)]
    ]
    selection = _searched(context, ranking, searches)
    mentioned = [replace(hit, why=("mentioned", *hit.why)) for hit in selection.hits]
    return whole + replace(selection, hits=mentioned)


def _searched(context: TurnContext, ranking: TimeRanking, searches: list[tuple[Understood, Filters]]) -> Selection:
    """Periods and tasks each have a budget of their own. Ranked passages share one."""
    complete = Selection()
    ranked = []
    for query, filters in searches:
        query = ranking.as_meant(query, filters)
        if query.tasks:
            complete += about_tasks(context, ranking.catalog, query, filters)
            if query.subject:
                ranked.append(about_subject(context, ranking, Understood(query.subject, query.subject), filters))
        elif query.period:
            complete += about_period(context, ranking, query, filters)
            complete += due_in_period(context, ranking.catalog, query, filters)
            inside = within(query.period, filters, by_modification=query.about_edits)
            complete += _photos_among(context, ranking.catalog, inside)
        else:
            ranked.append(about_subject(context, ranking, query, filters))
    hits = within_budget(interleaved(each.hits for each in ranked), context.budget.notes)
    asides = list(dict.fromkeys(aside for each in ranked for aside in each.asides))
    return complete + Selection(hits, asides, interleaved(each.runners_up for each in ranked))


def _embedded(context: TurnContext, hits: list[Hit]) -> Selection:
    """What a named note embeds is part of that note, and shares its room."""
    whole = [hit for hit in hits if hit.why == (WHOLE,)]
    left_of_theirs = context.budget.whole_notes - sum(map(cost_of, whole)) if whole else 0
    room = left_of_theirs + context.budget.notes * SHARE_FOR_EMBEDS
    embedded = embedded_in(context.engine, hits, room, lambda source: not context.is_withheld(source))
    return Selection(embedded.hits, [Aside("further", embedded.remark, embedded.left_out)] if embedded.remark else [])


def _new_and_already_sent(hits: list[Hit], held: AlreadySent) -> tuple[list[Hit], list[Hit]]:
    """Each new passage is taken once, though two parts of recall may have chosen the same lines."""
    chosen = AlreadySent()
    new = []
    for hit in hits:
        if hit not in held and hit not in chosen:
            chosen.add([hit])
            new.append(hit)
    return new, [hit for hit in hits if hit in held and hit.source.is_note and hit.why != (WHOLE,)]


def _overview(context: TurnContext, ranking: TimeRanking | None) -> list[Aside]:
    """The overview is sent once in a conversation and never updated, so that edits do not cost the prompt cache."""
    has_one = any(aside.kind == "overview" for aside in context.held.asides)
    if ranking is None or has_one or not context.budget.is_roomy:
        return []
    stamp = context.engine.withholding().overview
    return [Aside("overview", describe_notes(ranking.catalog.overview(), tables_for(context)), (stamp,))]


def _about_already_sent(held: list[Hit]) -> list[Aside]:
    if not held:
        return []
    said = f"Relevant too, and sent earlier in this conversation: {places_of(held)}."
    shown = f"{counted(len(held), 'passage')} from earlier in this conversation not sent again"
    return [Aside("held", said, tuple(dict.fromkeys(hit.source for hit in held)), shown=shown)]


def _photos_among(context: TurnContext, catalog: Catalog, filters: Filters) -> Selection:
    """Names the photos without text, which no passage would reveal."""
    photos = [file.source for file in catalog.unread(filters) if is_picture(file.path)]
    photos = [photo for photo in photos if not context.is_withheld(photo)]
    if not photos:
        return Selection()
    named = tuple(photos[:MAX_NAMED])
    rest = " list_notes names the rest." if len(photos) > len(named) else ""
    labels = ", ".join(photo.label for photo in named)
    said = f"Also of that time, {counted(len(photos), 'picture')} without text: {labels}."
    return Selection(asides=[Aside("unread", said + rest, named)])
