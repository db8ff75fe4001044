"""Tracks what a read-all has covered and quoted, and turns that into hits and a remark for Claude."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from notes_app.assistant.read_all.plan import Batch, Part, Plan
from notes_app.assistant.recall.passages import interleaved
from notes_app.assistant.request.budget import tokens_in
from notes_app.assistant.request.prompt import hit_block
from notes_app.conversations.read_all import PartQuotes, ReadAllOutcome, Unread
from notes_app.conversations.steps import Aside, IsWithheld
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted

MAX_NOTES_NAMED = 30
NOT_REACHED = "the reading was stopped before it"


@dataclass(frozen=True)
class ReadAllResult:
    hits: list[Hit]
    aside: Aside
    outcome: ReadAllOutcome


@dataclass
class Tally:
    plan: Plan
    # The quotes of each part that has been read, by the part's digest.
    quotes: dict[str, PartQuotes]
    omitted: frozenset[Source] = frozenset()
    _why_not_read: dict[str, str] = field(default_factory=dict)

    def give_up(self, batch: Batch, why: str) -> None:
        self._why_not_read.update((part.digest, why[:1].lower() + why[1:]) for part in batch)

    def progress(self) -> str:
        notes = {part.hit.label for part in self.plan.parts}
        left = {part.hit.label for part in self.plan.parts if part.digest not in self.quotes}
        findings = sum(len(each.lines) for each in self.quotes.values())
        return f"Read {len(notes) - len(left):,} of {counted(len(notes), 'note')} · {counted(findings, 'finding')}"

    def result(self, is_withheld: IsWithheld, tokens: int) -> ReadAllResult:
        """A note counts as read only if all its parts were."""
        parts = [part for part in self.plan.parts if not is_withheld(part.hit.source)]
        missed = {
            part.hit.source: self._why_not_read.get(part.digest, NOT_REACHED)
            for part in parts
            if part.digest not in self.quotes
        }
        unread = [Unread(source, why) for source, why in missed.items()]
        unread += [file for file in self.plan.closed if not is_withheld(file.source)]
        read = [(part, self.quotes[part.digest]) for part in parts if part.digest in self.quotes]
        by_part = [list(_hits_in(part, quotes)) for part, quotes in read]
        sent, left_out = _those_that_fit(by_part, tokens)
        outcome = ReadAllOutcome(
            notes_read=len({part.hit.source for part in parts}) - len(missed),
            unread=tuple(unread),
            findings=len(sent) + len(left_out),
            dropped=sum(quotes.dropped for _, quotes in read),
            left_out=len(left_out),
        )
        undated = sum(not is_withheld(note) for note in self.plan.undated)
        return ReadAllResult(sent, _aside(outcome, left_out, undated), outcome)


def _hits_in(part: Part, quotes: PartQuotes) -> Iterator[Hit]:
    """Hits take their text from the note, never from the model. Quotes that touch share a hit."""
    spans: list[tuple[int, int]] = []
    for first, last in quotes.lines:
        if spans and first <= spans[-1][1] + 1:
            spans[-1] = (spans[-1][0], max(last, spans[-1][1]))
        else:
            spans.append((first, last))
    lines = part.hit.text.split("\n")
    offset = part.hit.lines[0]
    for first, last in spans:
        heading = next((name for line, name in reversed(part.headings) if line <= offset + first), "")
        text = "\n".join(lines[first : last + 1])
        yield replace(part.hit, text=text, lines=(offset + first, offset + last), heading=heading, relevance=1)


def _those_that_fit(by_part: list[list[Hit]], tokens: int) -> tuple[list[Hit], list[Hit]]:
    """Splits the hits into sent and left out, in the notes' order. Each part gets one in before any gets a second."""
    chosen = set()
    for hit in interleaved(by_part):
        cost = tokens_in(hit_block(hit))
        if cost <= tokens:
            tokens -= cost
            chosen.add(id(hit))
    hits = [hit for hits in by_part for hit in hits]
    return [hit for hit in hits if id(hit) in chosen], [hit for hit in hits if id(hit) not in chosen]


def _aside(outcome: ReadAllOutcome, left_out: list[Hit], undated: int) -> Aside:
    total = counted(outcome.notes_read + len(outcome.unread), "note")
    sentences = [
        f"The user had another model read the notes in full for this question. It read {outcome.notes_read:,} of "
        f"{total}, and found {counted(outcome.findings, 'passage')}, which stand above as the notes have them. "
        "Answer from them in full, leave out those that are beside the point, and cite each that you use. "
        "Read a note if a passage is unclear. Say how many notes were read."
    ]
    unread = outcome.unread[:MAX_NOTES_NAMED]
    if unread:
        names = "; ".join(f"{file.source.label} ({file.why})" for file in unread)
        more = f"; and {len(outcome.unread) - len(unread):,} more" if len(outcome.unread) > len(unread) else ""
        sentences.append(f"Say that these were not: {names}{more}.")
    if undated:
        sentences.append(f"Say that the filter by date left out {counted(undated, 'note')} with no date.")
    crowded_out = list(dict.fromkeys(hit.source for hit in left_out))[:MAX_NOTES_NAMED]
    if crowded_out:
        sentences.append(
            f"There was no room for {len(left_out):,} of the passages, so say that the answer is incomplete and that "
            f"a narrower filter would help. Some are in: {', '.join(source.label for source in crowded_out)}."
        )
    return Aside("reading", " ".join(sentences), (*(file.source for file in unread), *crowded_out), shown=str(outcome))
