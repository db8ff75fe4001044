"""Refreshing a kept answer: the question that does it, what it is likely to cost, and what differs afterwards."""

import re
from dataclasses import replace

from notes_app.assistant.api.models import Usage, cost_of
from notes_app.assistant.intents import Ask
from notes_app.assistant.parts import Parts
from notes_app.conversations.attachments import Attaching
from notes_app.conversations.kept_answers import KeptAnswer, KeptAnswers
from notes_app.conversations.turns import Turn, new_conversation_id
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit

ROWS_COMPARED = 200
_SENTENCE_END = re.compile(r"(?<=[^\d][.!?])\s+|(?<=\d\d[.!?])\s+|(?<=[。！？])|\n+")


def question_again(parts: Parts, answer: KeptAnswer) -> Ask:
    """It starts a new conversation, so that no earlier version is sent, and a failure touches none."""
    store = parts.conversations
    KeptAnswers(store).require_in_use(answer.id)
    _remove_failed_versions(parts, answer)
    turn = store.turn(answer.versions[0].conversation, answer.id)
    question = turn.question
    assert question
    return Ask(
        new_conversation_id(),
        question.text,
        attachments=_attachments_used(parts, turn),
        scope=question.inherited_scope,
        filters=question.filters,
        look_for=question.look_for,
        omitted=question.omitted,
        # What was selected then may have changed, so only the note's name goes along.
        looking_at=question.looking_at and Hit.top_of(question.looking_at.source),
        refreshes=answer.id,
    )


def _remove_failed_versions(parts: Parts, answer: KeptAnswer) -> None:
    store = parts.conversations
    for conversation in store.versions_of(answer.id):
        first, *later = store.turns(conversation, last=2)
        if first.is_done or later:
            continue
        lease = parts.leases.for_turn(first.id)
        if not lease.take():
            raise NotesError("That answer was being refreshed already, so no second refresh was started.")
        try:
            store.remove(conversation)
        finally:
            lease.release()


def _attachments_used(parts: Parts, turn: Turn) -> tuple[Attaching, ...]:
    """A fetched page is left out, since Claude reads it afresh."""
    files = parts.conversations.files(turn.conversation)
    used = {hit.source for hit in turn.hits}.union(*(use.sources for use in turn.tool_uses))
    attached = []
    for each in dict.fromkeys(parts.conversations.attachments(turn.conversation, only_in_use=True)):
        if not each.url and (each in turn.attachments or each.source(turn.conversation) in used):
            digests = (each.file, each.text, *(picture.digest for picture in each.pictures))
            attached.append(Attaching(each, tuple(filter(None, map(files.get, digests)))))
    return tuple(attached)


def with_cost(parts: Parts, answer: KeptAnswer) -> KeptAnswer:
    """The estimate is the last version's tokens, at the price of the model that is chosen now."""
    settings = parts.settings.current
    usage = parts.spending.of_turn(answer.latest.turn)
    if settings.local_url or not usage.tokens:
        return answer
    # A read-all is done by the background model, so its recorded cost is the better guess.
    models = parts.spending.models_of(answer.latest.turn)
    cost = usage.cost if settings.model in models else cost_of(settings.model, replace(usage, searches=0))
    cache_lost = cost_of(settings.model, Usage(cache_write=parts.spending.cached_at_first(answer.latest.turn)))
    return replace(answer, cost=(cost or 0) + cache_lost)


def all_said(turn: Turn) -> str:
    """The answer, and then the rows of its tables and charts."""
    rows = (row.replace(" | ", ", ") for result in turn.results for row in result.lines(ROWS_COMPARED)[1:])
    return "\n".join((turn.answer, *rows))


def sentences_only_in(text: str, other: str) -> list[str]:
    def sentences(whole: str) -> list[str]:
        return [" ".join(each.split()) for each in _SENTENCE_END.split(whole) if any(map(str.isalnum, each))]

    known = set(sentences(other))
    return [sentence for sentence in sentences(text) if sentence not in known]
