"""What goes with a question about a period: its notes in order, or those of them that are about the subject."""

from collections import defaultdict
from collections.abc import Iterator

from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.recall.passages import choose_passages
from notes_app.assistant.request.budget import cost_of, within_budget
from notes_app.conversations.steps import Aside
from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.text import counted
from notes_app.search.index.stored_hits import joined
from notes_app.search.questions.understanding import Understood
from notes_app.search.ranking.in_time import TimeRanking
from notes_app.search.ranking.substance import with_substance

MAX_MATCHING = 60
# A long article that happens to bear a date in the period must not push the diary out.
PASSAGES_PER_ENTRY = 8
PASSAGES_IN_A_SHORT_PERIOD = 40


def about_period(context: RecallContext, ranking: TimeRanking, asked: Understood, filters: Filters) -> Finding:
    found = ranking.in_period(asked, MAX_MATCHING, filters)
    outside = choose_passages(context, asked.text, found.outside)
    outside = Finding(within_budget(outside.hits, context.budget.notes), runners_up=outside.hits)
    if found.matching:
        matching = context.wanted(found.matching)
        sent = within_budget(matching, context.budget.period)
        hits = sent if asked.end else sorted(sent, key=lambda hit: (hit.time, hit.path, hit.lines))
        coverage = f"Sent: {len(sent)} of its {counted(len(matching), 'passage')} that match “{asked.subject}”."
        return Finding(hits, [_aside(asked, coverage)], matching) + outside

    everything = with_substance(hit for hit in context.wanted(found.everything) if hit.author != OWN_ANSWER)
    entries = _by_entry(everything)
    # A subject that nothing in the period matches may be no subject at all, as in "a rundown of last week".
    room = context.budget.notes if outside.hits and asked.subject else context.budget.period
    chosen = set(_fair_share(entries, room, only_openings=asked.about_edits))
    sent = [hit for hit in everything if id(hit) in chosen]
    # Joining fills gaps with blank lines, which holds only if nothing was left out.
    is_complete = len(sent) == len(everything)
    aside = _aside(asked, _coverage(asked, entries, is_complete=is_complete))
    return Finding(joined(sent, across_blank_lines=len(sent) == len(found.everything)), [aside], everything) + outside


def _by_entry(hits: list[Hit]) -> list[list[Hit]]:
    entries: dict[tuple[str, str], list[Hit]] = defaultdict(list)
    for hit in hits:
        entries[hit.path, hit.time].append(hit)
    return list(entries.values())


def _fair_share(entries: list[list[Hit]], tokens: int, *, only_openings: bool) -> Iterator[int]:
    """The ids of each entry's first passage, then of each one's second, while there is room."""
    if not entries:
        return
    # If even the first passages do not fit, they are taken evenly from the whole period.
    stride = 1 if only_openings else sum(cost_of(entry[0]) for entry in entries) // (tokens or 1) + 1
    depth = max(PASSAGES_PER_ENTRY, PASSAGES_IN_A_SHORT_PERIOD // len(entries))
    for place in range(1 if only_openings or stride > 1 else depth):
        for entry in entries[::stride]:
            if place < len(entry):
                tokens -= cost_of(entry[place])
                if tokens < 0:
                    return
                yield id(entry[place])


def _coverage(asked: Understood, entries: list[list[Hit]], *, is_complete: bool) -> str:
    if asked.about_edits:
        notes = counted(len({entry[0].path for entry in entries}), "note")
        return f"{notes} last modified then; what changed in them is not known. Only their openings are sent."
    if not entries:
        return "No note is dated then."
    if not entries[0][0].time:
        held = f"No note is dated then, but {counted(len(entries), 'undated file')} last modified then."
    else:
        held = f"It has {counted(len(entries), 'dated note or entry', 'dated notes or entries')}."
    if asked.subject:
        held += f" None clearly matches “{asked.subject}”."
    return f"{held} All of it is sent." if is_complete else f"{held} Only part is sent: read_notes gives the rest."


def _aside(asked: Understood, coverage: str) -> Aside:
    period = f"modified {asked.period}" if asked.about_edits else str(asked.period)
    return Aside("period", f"“{asked.period_words}” was taken as {period}. {coverage}", shown=f"Period: {period}")
