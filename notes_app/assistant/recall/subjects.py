"""What goes with an ordinary question: the passages that rank best, and what it names."""

import re
from dataclasses import replace

from notes_app.assistant.overview import about_unread
from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.recall.passages import CANDIDATES, MAX_DOUBTFUL, choose_passages
from notes_app.assistant.small_talk import is_an_errand
from notes_app.conversations.steps import Aside
from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.relevance import WHOLE_QUERY_HELD
from notes_app.search.questions.understanding import Understood
from notes_app.search.ranking.in_time import TimeRanking
from notes_app.search.ranking.substance import with_substance

# From a folder or a long note that was mentioned, so many passages go even if none seems relevant.
MIN_FROM_A_MENTION = 4
MAX_NAMES = 3
# Words with capitals, but for the first of the question.
_NAME = re.compile(r"(?<=\w )[A-ZÀ-ÞА-Я][\w-]+(?: [A-ZÀ-ÞА-Я][\w-]*){0,6}")


def about_subject(context: RecallContext, ranking: TimeRanking, query: Understood, filters: Filters) -> Finding:
    found = ranking.ranked(query, CANDIDATES, filters)
    chosen = choose_passages(context, query.text, found, spread=not filters.under)
    if filters.under and len(chosen.hits) < MIN_FROM_A_MENTION:
        candidates = context.wanted(found or ranking.catalog.passages(filters, "in order"))
        chosen = Finding(with_substance(candidates)[:MIN_FROM_A_MENTION], runners_up=candidates)
    elif not filters.under and not is_an_errand(query.text):
        named = [] if filters.folder else _from_notes_named(context, ranking, query, chosen.hits)
        hits = [*chosen.hits[:1], *named, *chosen.hits[1:]] or _holding_the_subject(context, ranking, query, filters)
        chosen = replace(chosen, hits=hits)
    return chosen + _unread_files(context, ranking, query, filters)


def _holding_the_subject(
    context: RecallContext, ranking: TimeRanking, query: Understood, filters: Filters
) -> list[Hit]:
    """ "What did Lindqvist say?" is far in meaning from a day's entry that has his name among much else."""
    if not query.subject or query.subject == query.text:
        return []
    found = with_substance(context.wanted(ranking.search(query.subject, CANDIDATES, filters)))
    return [hit for hit in found if hit.relevance >= WHOLE_QUERY_HELD][:MAX_DOUBTFUL]


def _from_notes_named(context: RecallContext, ranking: TimeRanking, query: Understood, sent: list[Hit]) -> list[Hit]:
    """A name such as June or "The Day After Tomorrow" is too common to rank its own note first."""
    notes = dict.fromkeys(map(ranking.catalog.note_named, _NAME.findall(query.text)[:MAX_NAMES]))
    missing = [note for note in notes if note and note not in {hit.source for hit in sent}]
    best = [hit for note in missing for hit in with_substance(ranking.search(query.text, 1, Filters.only(note)))]
    return [replace(hit, why=("named", *hit.why)) for hit in context.wanted(best) if hit.author != OWN_ANSWER]


def _unread_files(context: RecallContext, ranking: TimeRanking, query: Understood, filters: Filters) -> Finding:
    files = ranking.catalog.unread_named_in(query.subject, filters)
    files = [file for file in files if not context.is_withheld(file.source)]
    said = about_unread(files)
    named = tuple(file.source for file in files)
    return Finding(asides=[Aside("unread", said, named, shown=said)] if files else [])
