"""Chooses the passages for an ordinary question, and the further notes that are only named beside them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, pairwise, zip_longest

from notes_app.assistant.context import TurnContext
from notes_app.assistant.overview import about_unread
from notes_app.assistant.recall.excerpts import matching_items
from notes_app.assistant.request.budget import within_budget
from notes_app.assistant.request.prompt import OTHERS_WORDS, SAVED_REPLY
from notes_app.assistant.small_talk import is_an_errand
from notes_app.conversations.steps import Aside
from notes_app.core.hits import CLIPPING, OWN_ANSWER, Filters, Hit
from notes_app.core.relevance import (
    CHANCE,
    CHANCE_OF_ONE_WORD,
    CHANCE_OF_UNKNOWN_WORDS,
    LEAST_SHARE_OF_BEST,
    RELEVANT,
    RELEVANT_TO_AN_ERRAND,
    STILL_RELEVANT,
    WORTH_A_LOOK,
)
from notes_app.core.sources import Source
from notes_app.core.words import STOP_WORDS, plain_prose, words
from notes_app.formats.table import is_picture
from notes_app.search.catalog import Catalog
from notes_app.search.engine import BY_NAME, closed_hit
from notes_app.search.keywords import parse_query
from notes_app.search.listing import title_beside
from notes_app.search.questions.understanding import Understood
from notes_app.search.ranking.in_time import TimeRanking
from notes_app.search.ranking.substance import with_substance

# From a folder or a long note that was mentioned, this many passages are sent even if none seems relevant.
MIN_FROM_A_MENTION = 4
# A search goes this deep, so that there are notes to name beside those that are sent.
CANDIDATES = 100
# When the best passage could be a chance match, only this much is sent, and only this many notes are named.
DOUBTFUL_TOKENS = 840
MAX_DOUBTFUL = 3
MAX_DOUBTFUL_NAMED = 5
MAX_SAVED_REPLIES = 2
MAX_REPEATS = 2
# A note's first few passages keep their rank. Its others follow those of other notes, up to the maximum.
FIRST_FROM_ONE_NOTE = 3
MOST_FROM_ONE_NOTE = 8
MOST_FROM_ONE_FILE = 12
MAX_FURTHER_NOTES = 20
# The rest of an answer may stand in a note that the best one links to, in none of the question's words.
MAX_LINKED = 4
_NAME_CHARS = 80


@dataclass(frozen=True)
class Selection:
    """What one part of recall has chosen to send. gather.py adds the parts up."""

    hits: list[Hit] = field(default_factory=list)
    asides: list[Aside] = field(default_factory=list)
    # Passages that are not sent, and whose notes are worth naming. The likeliest come first.
    runners_up: list[Hit] = field(default_factory=list)

    def __add__(self, other: "Selection") -> "Selection":
        return Selection(self.hits + other.hits, self.asides + other.asides, self.runners_up + other.runners_up)


def about_subject(context: TurnContext, ranking: TimeRanking, query: Understood, filters: Filters) -> Selection:
    results = ranking.ranked(query, CANDIDATES, filters)
    chosen = choose_passages(context, query.text, results, spread=not filters.under)
    if filters.under and len(chosen.hits) < MIN_FROM_A_MENTION:
        candidates = context.wanted(results or ranking.catalog.passages(filters, "in order"))
        chosen = Selection(with_substance(candidates)[:MIN_FROM_A_MENTION], runners_up=candidates)
    return chosen + _unread_files(context, ranking, query, filters)


def _unread_files(context: TurnContext, ranking: TimeRanking, query: Understood, filters: Filters) -> Selection:
    files = ranking.catalog.unread_named_in(query.subject, filters)
    files = [file for file in files if not context.is_withheld(file.source)]
    said = about_unread(files)
    named = tuple(file.source for file in files)
    return Selection(asides=[Aside("unread", said, named, shown=said)] if files else [])


def choose_passages(context: TurnContext, question: str, results: list[Hit], *, spread: bool = True) -> Selection:
    """Chooses enough to answer from, and no padding. `results` has the best first. The budget is applied later."""
    results = context.wanted(results)
    candidates = _saved_replies_last(_with_few_repeats(with_substance(results)))
    # A passage of headings alone is not sent, but its note may be the one that is asked for.
    telling = {(hit.label, hit.lines[0]) for hit in candidates}
    results = [hit for hit in results if (hit.label, hit.lines[0]) in telling or "keyword" in hit.why]
    hits = [hit for hit in candidates if hit.relevance >= STILL_RELEVANT]
    hits = [hit for hit in hits if hit.score >= LEAST_SHARE_OF_BEST * candidates[0].score]
    if is_beyond_chance(context, question, candidates):
        runners_up = [hit for hit in results if hit.relevance >= WORTH_A_LOOK]
        hits = _spread_over_notes(hits) if spread else hits
        return Selection(matching_items(context, question, hits), runners_up=runners_up)
    if context.is_last_word:
        hits = [hit for hit in candidates if hit.relevance >= WORTH_A_LOOK]
    elif is_an_errand(question):
        hits = _holding_a_phrase(context, question, candidates)
    elif all(hit.relevance < RELEVANT for hit in hits):
        hits = [hit for hit in candidates if hit.why[0] in ("latest", "earliest")]
    runners_up = [hit for hit in results if hit.relevance >= STILL_RELEVANT][: MAX_DOUBTFUL + MAX_DOUBTFUL_NAMED]
    few = within_budget(matching_items(context, question, hits[:MAX_DOUBTFUL]), DOUBTFUL_TOKENS)
    return Selection(few, runners_up=runners_up)


def _holding_a_phrase(context: TurnContext, errand: str, hits: list[Hit]) -> list[Hit]:
    """An errand's own words blur its meaning. Two in a row, as "the crate quote" has, still show what it needs."""
    pairs = (" ".join(pair) for pair in pairwise(words(plain_prose(errand))) if STOP_WORDS.isdisjoint(pair))
    texts = [f" {' '.join(words(hit.text))} " for hit in hits]
    held = {pair for pair in pairs if any(f" {pair} " in text for text in texts)}
    # A name that has a page is left to pages.py, which sends the latest notes on it.
    phrases = [f" {pair} " for pair in held if not context.engine.catalog().page_called(pair)]
    return [hit for hit, text in zip(hits, texts, strict=True) if any(phrase in text for phrase in phrases)]


def is_beyond_chance(context: TurnContext, question: str, hits: list[Hit]) -> bool:
    """Something in any folder is a little like any question, above all a short one, or one whose words no note has."""
    best = max((hit.relevance for hit in hits), default=0)
    if is_an_errand(question):
        return best >= RELEVANT_TO_AN_ERRAND
    terms = [term for term in parse_query(context.engine.note_space, question).terms if not term.is_phrase]
    unknown = sum(term.rarity for term in terms if not term.passages) / (sum(term.rarity for term in terms) or 1)
    return best >= max(RELEVANT, CHANCE + (CHANCE_OF_ONE_WORD + CHANCE_OF_UNKNOWN_WORDS * unknown) / max(len(terms), 2))


def interleaved(lists: Iterable[list[Hit]]) -> list[Hit]:
    """Takes one hit from each list in turn."""
    return [hit for hit in chain.from_iterable(zip_longest(*lists)) if hit]


def _spread_over_notes(hits: list[Hit]) -> list[Hit]:
    """Each dated entry of a log or a table counts as a note, up to a limit for its file."""
    taken: Counter[str | tuple[str, str]] = Counter()
    ahead: list[Hit] = []
    behind: list[Hit] = []
    for hit in hits:
        taken.update([hit.label, (hit.label, hit.time)])
        if taken[hit.label] <= MOST_FROM_ONE_FILE and taken[hit.label, hit.time] <= MOST_FROM_ONE_NOTE:
            (ahead if taken[hit.label, hit.time] <= FIRST_FROM_ONE_NOTE else behind).append(hit)
    return ahead + behind


def _with_few_repeats(hits: list[Hit]) -> list[Hit]:
    """A template can put the same lines into a hundred notes."""
    seen: Counter[str] = Counter()
    kept = []
    for hit in hits:
        seen[hit.text] += 1
        if seen[hit.text] <= MAX_REPEATS:
            kept.append(hit)
    return kept


def _saved_replies_last(hits: list[Hit]) -> list[Hit]:
    """Saved replies come last, so that they never crowd out the notes that they were made from."""
    saved_replies = [hit for hit in hits if hit.author == OWN_ANSWER]
    return [hit for hit in hits if hit.author != OWN_ANSWER] + saved_replies[:MAX_SAVED_REPLIES]


def further_notes(context: TurnContext, catalog: Catalog, selection: Selection, *, follow_links: bool) -> list[Hit]:
    """Returns the best passage of each note worth naming. A note reached only by a link gets a hit without text."""
    sent = {hit.source for hit in selection.hits}
    ranked: dict[Source, Hit] = {}
    for hit in selection.runners_up:
        if hit.source not in sent:
            ranked.setdefault(hit.source, hit)
    likeliest = list(ranked)[: MAX_FURTHER_NOTES - MAX_LINKED]
    linked = _linked_with_the_best(context, catalog, selection) if follow_links else {}
    in_order = [source for source in ranked if source in linked] + list(linked)
    by_link = [source for source in dict.fromkeys(in_order) if source not in sent and source not in likeliest]
    chosen = list(dict.fromkeys([*likeliest, *by_link[:MAX_LINKED], *ranked]))[:MAX_FURTHER_NOTES]
    return [ranked.get(source) or linked[source] for source in chosen]


def _linked_with_the_best(context: TurnContext, catalog: Catalog, selection: Selection) -> dict[Source, Hit]:
    """Returns the notes that embed a chosen picture, then the notes that the best note links to."""
    found_notes = list(dict.fromkeys(hit.source for hit in selection.hits if hit.source.is_note and hit.shares))
    if not found_notes:
        return {}
    notes = [note for each in found_notes if is_picture(each.key) for note in catalog.links(each).backlinks]
    notes += catalog.links(found_notes[0]).links
    closed = {file.source: closed_hit(file) for file in catalog.unread_among(notes)}
    linked = [
        closed.get(note) or Hit("note", "", title=catalog.title_of(note), folder=note.folder, path=note.key)
        for note in notes
    ]
    return {hit.source: hit for hit in context.wanted(linked)}


def about_further(further: list[Hit]) -> list[Aside]:
    if not further:
        return []
    lines = ["Further notes that may bear on it, the likeliest first. Read one before you rely on it."]
    for hit in further:
        name = " › ".join(filter(None, (title_beside(hit.path, hit.title), hit.heading.rpartition(" › ")[2])))
        date_or_author = {OWN_ANSWER: SAVED_REPLY, CLIPPING: OTHERS_WORDS}.get(hit.author, hit.time)
        details = [name[:_NAME_CHARS], "" if date_or_author in f"{hit.path} {name}" else date_or_author]
        if BY_NAME in hit.why:
            details.append(hit.text)
        lines.append(" · ".join([hit.label, *filter(None, details)]))
    return [Aside("further", "\n".join(lines), tuple(hit.source for hit in further))]
