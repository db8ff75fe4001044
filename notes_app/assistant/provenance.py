"""Works out what a reply drew on, so that excluding or forgetting a source can withhold the reply too.

It errs towards too much: that costs an old reply's place in later requests, where too little is a leak.
"""

from notes_app.assistant.citations import Sent
from notes_app.assistant.tools.reading import READ_NOTE
from notes_app.conversations.steps import Reply
from notes_app.conversations.turns import Turn
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.words import content_words, telling_phrases


def drawn_on(reply: Reply, sent: Sent, turn: Turn, previous: Turn | None) -> set[Source]:
    """`turn` is the reply's own, as it stood before the reply."""
    hits = [citation.hit for citation in reply.citations]
    hits += _echoed(reply, turn.opening_text, sent)
    hits += [hit for use in turn.tool_uses if use.name == READ_NOTE.name for hit in use.hits]
    sources = {source for hit in hits for source in hit.rests_on}
    sources.update(note for note in turn.notes_seen if note.key in reply.text)
    if not reply.calls_tools and not reply.citations:
        # An answer that cites nothing may rest on anything that was found for it, or on the answer before.
        sources |= turn.notes_seen | notes_carried_by(previous)
    return sources


def notes_carried_by(turn: Turn | None) -> set[Source]:
    """Those that the turn's last step drew on."""
    if turn is None:
        return set()
    return {source for source in turn.steps[-1].sources if source.is_note}


def _echoed(reply: Reply, question: str, sent: Sent) -> list[Hit]:
    """The hits that the reply repeats or names without citing them."""
    accounted_for = "\n".join([question, *(citation.hit.text for citation in reply.citations)])
    new_phrases = telling_phrases(reply.text) - telling_phrases(accounted_for)
    new_words = content_words(reply.text) - content_words(accounted_for)

    def is_echoed(hit: Hit) -> bool:
        if new_phrases & telling_phrases(hit.text):
            return True
        # A memory is so short that one word may be all of it.
        if hit.kind == "memory" and new_words & content_words(hit.text):
            return True
        return any(source.key in reply.text for source in hit.rests_on if source.is_note)

    return [hit for hit in sent if hit and is_echoed(hit)]
