"""Tracks what a request already contains, so that no passage is sent twice."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from notes_app.conversations.steps import Aside, Question, Step, ToolResults
from notes_app.conversations.web_searches import count_results
from notes_app.core.hits import Hit
from notes_app.core.sources import Source


class AlreadySent:
    def __init__(self, steps: Iterable[Step] = ()) -> None:
        """`steps` must be in the form in which they are sent, with withheld parts removed."""
        self._texts: dict[Source, list[str]] = defaultdict(list)
        self.asides: list[Aside] = []
        self._steps = list(steps)
        for step in self._steps:
            if isinstance(step, Question):
                self.add(step.recalled or ())
                self.asides += step.asides
            elif isinstance(step, ToolResults) and not step.condensed:
                self.add(hit for use in step.uses for hit in use.hits)

    def add(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            self._texts[hit.source].append(hit.text)

    def texts_of_others(self) -> Iterator[str]:
        """Yields every text that the model has seen, except memories and the user's own messages."""
        for step in self._steps:
            if isinstance(step, Question):
                yield from (aside.text for aside in step.asides)
                hits = list(step.recalled or ())
            elif isinstance(step, ToolResults):
                yield from (block["content"] for block in step.content if isinstance(block.get("content"), str))
                hits = [hit for use in step.uses for hit in use.hits]
            else:
                yield step.text
                continue
            yield from (hit.text for hit in hits if hit.kind != "memory" and hit.role != "user")

    @property
    def has_web_results(self) -> bool:
        """Their text is encrypted, so `texts_of_others` lacks it."""
        return count_results(self._steps) > 0

    def has_read_proposed(self, note: Source) -> bool:
        """Whether a tool may have returned the note's draft. Such a result names the note but has no hit from it."""
        uses = (use for step in self._steps if isinstance(step, ToolResults) for use in step.uses)
        reads = (use for use in uses if use.name in ("read_note", "read_notes") and note in use.named)
        return any(all(hit.source != note for hit in use.hits) for use in reads)

    def has_some_of(self, source: Source) -> bool:
        return source in self._texts

    def __contains__(self, hit: Hit) -> bool:
        """A passage that was edited after it was sent does not count as sent."""
        return any(hit.text in text for text in self._texts.get(hit.source, ()))


def places_of(hits: Iterable[Hit]) -> str:
    """Lists where the hits are, as in "a.md (lines 1–4, line 9); b.pdf (page 2)"."""
    places: dict[str, dict[str, None]] = defaultdict(dict)
    for hit in hits:
        places[hit.label][hit.place] = None
    return "; ".join(f"{path} ({', '.join(in_note)})" for path, in_note in places.items())
