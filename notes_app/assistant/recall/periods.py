"""Recall for a question about a period: the period's notes in order, or only the ones about the subject."""

import re
from collections import Counter, defaultdict

from notes_app.assistant.context import TurnContext
from notes_app.assistant.recall.excerpts import matching_items
from notes_app.assistant.recall.passages import DOUBTFUL_TOKENS, Selection, choose_passages, is_beyond_chance
from notes_app.assistant.request.budget import cost_of, within_budget
from notes_app.conversations.steps import Aside
from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.text import counted
from notes_app.formats.grids import is_csv
from notes_app.search.questions.understanding import Understood
from notes_app.search.ranking.in_time import TimeRanking, place_of
from notes_app.search.ranking.substance import with_substance

MAX_MATCHING = 60
# A long article that happens to bear a date in the period must not push the diary out.
PASSAGES_PER_ENTRY = 8
PASSAGES_IN_A_SHORT_PERIOD = 40
# A sentence belongs to the template if this share of the entries, and at least this many, contain it.
TEMPLATE_SHARE = 0.8
FEWEST_FOR_A_TEMPLATE = 4
# A file with more passages of rows than this in the period, which is more than a month's calendar, gives only a few.
LONG_TABLE = 35
ROWS_OF_A_LONG_TABLE = 10
_SENTENCE = re.compile(r"[^.!?。\n]+")
# Link targets are ignored, since a template's links to yesterday and tomorrow differ from day to day.
_LINK_TARGET = re.compile(r"\[\[[^\[\]|\n]{1,100}\|")
Entries = list[list[Hit]]


def about_period(context: TurnContext, ranking: TimeRanking, asked: Understood, filters: Filters) -> Selection:
    results = ranking.in_period(asked, MAX_MATCHING, filters)
    is_worth_leaving = results.matching or is_beyond_chance(context, asked.subject or asked.text, results.outside)
    outside = choose_passages(context, asked.text, results.outside).hits if is_worth_leaving else []
    everything = with_substance(hit for hit in context.wanted(results.everything) if hit.author != OWN_ANSWER)
    is_doubtful = bool(asked.subject) and not is_beyond_chance(context, asked.subject, results.matching)
    if results.matching:
        room = min(DOUBTFUL_TOKENS, context.budget.notes) if is_doubtful else context.budget.notes
        inside = _on_the_subject(context, asked, context.wanted(results.matching), room)
    elif asked.about_edits:
        inside = _edited(context, asked, entries_of(everything))
    else:
        inside = _all_that_fits(context, asked, everything)
    left = DOUBTFUL_TOKENS - sum(map(cost_of, inside.hits)) if is_doubtful else context.budget.outside_period
    return inside + Selection(within_budget(outside, min(left, context.budget.outside_period)), runners_up=outside)


def _on_the_subject(context: TurnContext, asked: Understood, matching: list[Hit], room: int) -> Selection:
    sent = within_budget(matching_items(context, asked.subject, matching), room)
    coverage = f"Sent: {counted(len(sent), 'passage')} of that time that seem to be about “{asked.subject}”."
    if len(sent) < len(matching) or len(matching) > MAX_MATCHING // 2:
        coverage += " There may be more."
    return Selection(sent if asked.end else _by_date(sent), [_aside(asked, coverage)], matching)


def _edited(context: TurnContext, asked: Understood, entries: Entries) -> Selection:
    """Sends one passage of each modified note. In a log, the latest entry is the likeliest to be new."""
    openings = list({entry[0].label: entry[0] for entry in entries}.values())
    coverage = f"{counted(len(openings), 'note')} last modified then."
    if openings:
        coverage += " What changed in them is not known, and only a passage of each is sent."
    return Selection(within_budget(openings, context.budget.notes), [_aside(asked, coverage)], openings)


def _all_that_fits(context: TurnContext, asked: Understood, everything: list[Hit]) -> Selection:
    """A subject that nothing matches gets no sample. It may be no subject, as in "the gist", so a short period goes."""
    in_period = entries_of(everything)
    if asked.subject and sum(map(cost_of, everything)) > DOUBTFUL_TOKENS:
        return Selection(asides=[_aside(asked, _coverage(asked, in_period, "None is sent: read_notes gives them."))])
    entries = most_telling_first(entries_of(_without_long_tables(context, everything)))
    sent = {place_of(hit) for hit in fair_share(entries, context.budget.period)}
    outcome = "Only part is sent: read_notes gives the rest."
    if len(sent) == sum(map(len, entries)) and len(entries) == len(in_period):
        outcome = "All of it is sent, but for what a template repeats."
    hits = [hit for hit in everything if place_of(hit) in sent]
    return Selection(hits, [_aside(asked, _coverage(asked, in_period, outcome))], [] if asked.subject else everything)


def _without_long_tables(context: TurnContext, hits: list[Hit]) -> list[Hit]:
    """A bank's export would crowd the notes out of a long period. A few rows show what it is, and a query has all."""
    rows: dict[str, list[Hit]] = defaultdict(list)
    for hit in hits:
        if context.budget.is_roomy and (is_csv(hit.path) or hit.first_row_line):
            rows[hit.label].append(hit)
    left_out = {
        place_of(hit) for each in rows.values() if len(each) > LONG_TABLE for hit in each[ROWS_OF_A_LONG_TABLE:]
    }
    return [hit for hit in hits if place_of(hit) not in left_out]


def _by_date(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.time, hit.label, hit.lines))


def _coverage(asked: Understood, entries: Entries, outcome: str) -> str:
    if not entries:
        return "No note is dated then."
    if not entries[0][0].time:
        held = f"No note is dated then, but {counted(len(entries), 'undated file')} last modified then."
    else:
        held = f"It has {counted(len(entries), 'dated note or entry', 'dated notes or entries')}."
    if asked.subject:
        held += f" None clearly matches “{asked.subject}”."
    return f"{held} {outcome}"


def _aside(asked: Understood, coverage: str) -> Aside:
    period = f"modified {asked.period}" if asked.about_edits else str(asked.period)
    return Aside("period", f"“{asked.period_words}” was taken as {period}. {coverage}", shown=f"Period: {period}")


def entries_of(hits: list[Hit]) -> Entries:
    """Groups the hits by note and date, keeping their order."""
    entries: dict[tuple[str, str], list[Hit]] = defaultdict(list)
    for hit in hits:
        entries[hit.label, hit.time].append(hit)
    return list(entries.values())


def most_telling_first(entries: Entries) -> Entries:
    """Sorts each entry's passages by how much they say that other days do not, and drops pure template."""
    days_with = Counter(
        sentence for entry in entries for sentence in {each for hit in entry for each in _sentences(hit)}
    )
    template_from = max(FEWEST_FOR_A_TEMPLATE, TEMPLATE_SHARE * len(entries))

    def novelty(hit: Hit) -> float:
        return sum(len(each) / days_with[each] ** 2 for each in _sentences(hit) if days_with[each] < template_from)

    # An entry that is only template may still be all that happened that day.
    return [sorted(list(filter(novelty, entry)) or entry[:1], key=novelty, reverse=True) for entry in entries]


def fair_share(entries: Entries, tokens: int) -> list[Hit]:
    """Takes each entry's first passage, then each one's second, and so on while there is room."""
    if not entries:
        return []
    # If even the first passages do not fit, they are taken evenly from the whole period.
    stride = sum(cost_of(entry[0]) for entry in entries) // max(tokens, 1) + 1
    depth = max(PASSAGES_PER_ENTRY, PASSAGES_IN_A_SHORT_PERIOD // len(entries)) if stride == 1 else 1
    chosen = []
    for place in range(depth):
        for entry in entries[::stride]:
            if place < len(entry) and cost_of(entry[place]) <= tokens:
                tokens -= cost_of(entry[place])
                chosen.append(entry[place])
    return chosen


def _sentences(hit: Hit) -> list[str]:
    lines = [line for line in _LINK_TARGET.sub("", hit.text).split("\n") if not line.startswith("#")]
    return [sentence.strip() for line in lines for sentence in _SENTENCE.findall(line)]
