"""Fills in a stored question with what is sent along: recalled hits, attachments, and the fate of earlier proposals."""

from dataclasses import replace

from notes_app.assistant.already_sent import AlreadySent
from notes_app.assistant.attachments import Attached, StoredAttachment, about_earlier, with_the_question
from notes_app.assistant.context import TurnContext
from notes_app.assistant.read_all.tally import Tally
from notes_app.assistant.recall.gather import TOPIC_CHARS, Recalled, gather
from notes_app.assistant.recall.memories import memories_for
from notes_app.assistant.recall.passages import Selection
from notes_app.assistant.recall.scope import about_the_open_note
from notes_app.assistant.request.budget import Budget
from notes_app.assistant.request.history import replayable
from notes_app.assistant.request.prompt import question_blocks
from notes_app.assistant.tables import about_tables_met
from notes_app.assistant.turn_record import TurnRecord
from notes_app.conversations.attachments import StoredPicture, picture_block
from notes_app.conversations.steps import Aside, IsWithheld, Question
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.formats.picture import Picture
from notes_app.formats.table import is_picture
from notes_app.notes.folders import picture_from
from notes_app.proposals.change import ChangeState, NoteChange

# The topic comes from the latest question that was not replaced, looking back this many turns.
TURNS_SEARCHED_FOR_A_TOPIC = 6
MAX_CHANGES_NAMED = 60
# A kept question may be a follow-up, so this many of those before it go with a refresh, without their answers.
QUESTIONS_BEFORE_A_REFRESH = 3
_WORDS = {
    ChangeState.APPLIED: "The user applied",
    ChangeState.REJECTED: "The user rejected",
    ChangeState.UNDONE: "The user applied, and has now undone",
    ChangeState.PROPOSED: "Still undecided, and so not in the notes",
}


def recall_into_question(record: TurnRecord, context: TurnContext, read_all: Tally | None) -> None:
    """Replaces whatever was recalled before. The quotes of a read-all take the place of a search."""
    turn = record.turn()
    question = turn.question
    assert question
    earlier = record.earlier(without=question.omitted)
    asked_before = record.store.questions_before(question.refreshes, QUESTIONS_BEFORE_A_REFRESH)
    topic = asked_before[-1][1][:TOPIC_CHARS] if asked_before else _topic_so_far(record)
    # Without a key no turn is answered, and the passages are all that the user gets, so they are recalled again.
    held = AlreadySent(step for old in earlier.turns if old.replies for step in replayable(old, earlier.is_withheld))
    in_view = (turn.conversation, earlier.turns[0].id if earlier.turns else turn.id)
    context = replace(context, turn=turn, in_view=in_view, held=held)
    if read_all:
        result = read_all.result(earlier.is_withheld, context.budget.tool_round)
        memories = [hit for hit in memories_for(context, question.text).hits if hit not in held]
        recalled = Recalled([*result.hits, *memories], [result.aside], [], topic, question.inherited_scope)
        question = replace(question, reading=result.outcome)
    else:
        recalled = gather(context, question.text, topic, question.inherited_scope, question.filters)
    attached = _attached_to(record, question, context.budget)
    pictures = _pictures_among(context, [source for source in recalled.scope if source not in question.inherited_scope])
    picture_blocks = [picture_block(StoredPicture.of(picture), source) for source, picture in pictures.items()]
    # Attachments come last, so that they stand next to the question.
    in_front = about_the_open_note(context, question.looking_at) if question.looking_at else Selection()
    hits = (*recalled.hits, *in_front.hits, *attached.hits)
    in_attachments = about_tables_met(replace(context, attachments=record.attachments_in_use()), attached.hits)
    decisions = _about_decisions(record, earlier.is_withheld)
    asides = (*recalled.asides, *attached.asides, *in_attachments, *decisions, *in_front.asides)
    asides += _about_refreshing(question, asked_before)
    *evidence, today, asked = question_blocks(question.text, hits, asides)
    question = replace(
        question,
        content=[*evidence, *picture_blocks, *attached.pictures, today, asked],
        recalled=hits,
        asides=asides,
        scope=recalled.scope,
        topic=recalled.topic,
        folder_location=context.settings.folder,
    )
    record.rewrite_question(question, pictures.values())


def _about_refreshing(question: Question, asked_before: list[tuple[int, str]]) -> tuple[Aside, ...]:
    asides = [
        Aside("refresh", f"Before this question, the user had asked: {text[:TOPIC_CHARS]}", (Source.message(id_),))
        for id_, text in asked_before
    ]
    if question.is_unattended:
        asides.append(Aside("refresh", "This is asked on a schedule. Nobody can reply, and you can only read."))
    return tuple(asides)


def _topic_so_far(record: TurnRecord) -> str:
    before = record.store.turns(record.conversation, before=record.turn_id, last=TURNS_SEARCHED_FOR_A_TOPIC)
    for turn in reversed(before):
        if turn.question and not turn.replaced:
            return turn.question.text if turn.question.topic is None else turn.question.topic
    return ""


def _attached_to(record: TurnRecord, question: Question, budget: Budget) -> Attached:
    own = [StoredAttachment(attachment, record.files) for attachment in question.attachments]
    attached = with_the_question([file for file in own if file.source not in question.omitted], budget)
    not_named = question.omitted.union(file.source for file in own)
    attached.asides += about_earlier([file for file in record.attachments_in_use() if file.source not in not_named])
    return attached


def _pictures_among(context: TurnContext, sources: list[Source]) -> dict[Source, Picture]:
    pictures = {}
    for source in sources:
        if is_picture(source.key) and not context.is_withheld(source):
            try:
                pictures[source] = picture_from(context.engine.folders.holding(source), source.key, page=1)
            except NotesError as error:
                context.parts.notify(str(error))
    return pictures


def _about_decisions(record: TurnRecord, is_withheld: IsWithheld) -> list[Aside]:
    """Tells the model what became of its proposals since the last question, except those of replaced turns."""
    changes = record.changes.of_conversation(record.conversation)
    if not changes:
        return []
    first_turn = min(change.origin.turn for change in changes)
    before = record.store.turns(record.conversation, after=first_turn - 1, before=record.turn_id)
    in_use = {turn.id: turn for turn in before if turn.replies and not turn.replaced}
    since = max((turn.steps[0].time for turn in in_use.values()), default=0)
    changes = [change for change in changes if change.origin.turn in in_use]
    news = [change for change in changes if change.is_waiting or (change.decided >= since and not change.dropped_by)]
    news = [change for change in news if not any(map(is_withheld, _sources_of(change)))][-MAX_CHANGES_NAMED:]
    if not news:
        return []
    sentences = ["About your proposals."]
    for state, words in _WORDS.items():
        if named := [_named(change) for change in news if change.state is state]:
            sentences.append(f"{words}: {'; '.join(named)}.")
    if any(change.is_waiting for change in news):
        sentences.append("The tools see those as proposed: revise one with edit_note, or drop it with withdraw_change.")
    return [Aside("changes", " ".join(sentences), tuple(source for change in news for source in _sources_of(change)))]


def _sources_of(change: NoteChange) -> list[Source]:
    """The model chose the names in a change, so they may repeat anything that it had seen."""
    return [*change.named, *sorted(change.drew_on)]


def _named(change: NoteChange) -> str:
    if change.problem and change.state in (ChangeState.PROPOSED, ChangeState.REJECTED):
        return f"{change.summary} (they tried to apply it, and that failed)"
    if change.state is ChangeState.APPLIED and change.is_in_part:
        return f"{change.summary} (only in part, so read the note)"
    return change.summary
