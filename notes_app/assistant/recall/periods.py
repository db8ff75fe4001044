"""What goes with a question about a period: its notes in order, or those of them that are about the subject."""

from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.recall.passages import choose_passages
from notes_app.assistant.recall.sampling import Entries, entries_of, fair_share, most_telling_first
from notes_app.assistant.request.budget import cost_of, within_budget
from notes_app.conversations.steps import Aside
from notes_app.core.hits import OWN_ANSWER, Filters, Hit
from notes_app.core.text import counted
from notes_app.search.questions.understanding import Understood
from notes_app.search.ranking.ends import place_of
from notes_app.search.ranking.in_time import InPeriod, TimeRanking
from notes_app.search.ranking.substance import with_substance

MAX_MATCHING = 60
# Of the room, this much is for the passages that come nearest to a subject that none clearly matches.
SHARE_FOR_THE_NEAREST = 1 / 3


def about_period(context: RecallContext, ranking: TimeRanking, asked: Understood, filters: Filters) -> Finding:
    found = ranking.in_period(asked, MAX_MATCHING, filters)
    from_outside = choose_passages(context, asked.text, found.outside).hits
    outside = Finding(within_budget(from_outside, context.budget.outside_period), runners_up=from_outside)
    if found.matching:
        return _on_the_subject(context, asked, context.wanted(found.matching)) + outside
    everything = with_substance(hit for hit in context.wanted(found.everything) if hit.author != OWN_ANSWER)
    if asked.about_edits:
        return _edited(context, asked, entries_of(everything))
    return _all_that_fits(context, asked, found, everything) + outside


def _on_the_subject(context: RecallContext, asked: Understood, matching: list[Hit]) -> Finding:
    sent = within_budget(matching, context.budget.period)
    coverage = f"Sent: {counted(len(sent), 'passage')} of that time that seem to be about “{asked.subject}”."
    if len(sent) < len(matching) or len(matching) > MAX_MATCHING // 2:
        coverage += " There may be more."
    return Finding(sent if asked.end else _by_date(sent), [_aside(asked, coverage)], matching)


def _edited(context: RecallContext, asked: Understood, entries: Entries) -> Finding:
    """Of a log, the latest entry is the likeliest to be new."""
    openings = list({entry[0].label: entry[0] for entry in entries}.values())
    coverage = f"{counted(len(openings), 'note')} last modified then."
    if openings:
        coverage += " What changed in them is not known, and only a passage of each is sent."
    return Finding(within_budget(openings, context.budget.notes), [_aside(asked, coverage)], openings)


def _all_that_fits(context: RecallContext, asked: Understood, found: InPeriod, everything: list[Hit]) -> Finding:
    """A subject that nothing in the period matches may be no subject at all, as in "the gist of last week"."""
    entries = most_telling_first(entries_of(everything))
    room = context.budget.period
    nearest = within_budget(context.wanted(found.nearest), int(room * SHARE_FOR_THE_NEAREST))
    share = fair_share(entries, room)
    is_complete = len(share) == sum(map(len, entries))
    if not is_complete:
        share = [*fair_share(entries, room - sum(map(cost_of, nearest))), *nearest]
    sent = {place_of(hit) for hit in share}
    hits = [hit for hit in everything if place_of(hit) in sent]
    return Finding(hits, [_aside(asked, _coverage(asked, entries, is_complete=is_complete))], everything)


def _by_date(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (hit.time, hit.label, hit.lines))


def _coverage(asked: Understood, entries: Entries, *, is_complete: bool) -> str:
    if not entries:
        return "No note is dated then."
    if not entries[0][0].time:
        held = f"No note is dated then, but {counted(len(entries), 'undated file')} last modified then."
    else:
        held = f"It has {counted(len(entries), 'dated note or entry', 'dated notes or entries')}."
    if asked.subject:
        held += f" None clearly matches “{asked.subject}”."
    if is_complete:
        return f"{held} All of it is sent, but for what a template repeats."
    return f"{held} Only part is sent: read_notes gives the rest."


def _aside(asked: Understood, coverage: str) -> Aside:
    period = f"modified {asked.period}" if asked.about_edits else str(asked.period)
    return Aside("period", f"“{asked.period_words}” was taken as {period}. {coverage}", shown=f"Period: {period}")
