"""Works out what a reply drew on, so that excluding or forgetting a source can withhold the reply too.

It errs towards too much: that costs an old reply's place in later requests, where too little is a leak.
"""

from collections.abc import Sequence

from notes_app.conversations.turns import Citation, Turn
from notes_app.core.hits import Hit
from notes_app.core.words import content_words, telling_phrases


def echoed(reply: str, question: str, citations: Sequence[Citation], sent: Sequence[Hit | None]) -> list[Hit]:
    """The sources that the reply repeats or names without citing them."""
    accounted_for = "\n".join((question, *(citation.hit.text for citation in citations)))
    phrases, single_words = (
        telling_phrases(reply) - telling_phrases(accounted_for),
        content_words(reply) - content_words(accounted_for),
    )
    return [
        hit
        for hit in sent
        if hit
        and (
            not phrases.isdisjoint(telling_phrases(hit.text))
            # A memory is so short that one word may be all of it.
            or (hit.kind == "memory" and not single_words.isdisjoint(content_words(hit.text)))
            or any(path in reply for path in hit.paths)
        )
    ]


def drawn_on(
    reply: str,
    citations: Sequence[Citation],
    sent: Sequence[Hit | None],
    turn: Turn,
    previous: Turn | None,
    *,
    final: bool,
) -> tuple[set[str], list[dict[str, str]]]:
    """The paths of the notes, and the memories and messages as a record keeps them."""
    hits = [citation.hit for citation in citations] + echoed(reply, turn.messages[0].text, citations, sent)
    hits += [hit for step in turn.steps if step.name == "read_note" for hit in step.hits]
    paths = {path for hit in hits for path in hit.paths}
    paths |= {path for path in turn.paths_seen if path in reply}
    if final and not citations:
        paths |= turn.paths_seen.union(previous.messages[-1].sources if previous else ())
    return paths, [{"kind": kind, "id": id_} for kind, id_ in sorted({(hit.kind, hit.id) for hit in hits if hit.id})]
