"""Which of a conversation's stored steps may be sent again, and in what form."""

from dataclasses import replace
from itertools import dropwhile

from notes_app.assistant.intents import QuestionTooLong
from notes_app.assistant.request.budget import tokens_in
from notes_app.assistant.request.prompt import CONDENSED
from notes_app.conversations.blocks import WITHHELD, text_block, tool_calls_in
from notes_app.conversations.pictures import without_pictures
from notes_app.conversations.steps import IsWithheld, Question, Reply, Step, ToolResults
from notes_app.conversations.turns import Turn, TurnState
from notes_app.core.errors import NotesError

INTERRUPTED = "This call was interrupted and has no result."
NO_ROOM = "[Left out for lack of room. Ask again if it is needed.]"


def replayable(turn: Turn, is_withheld: IsWithheld) -> list[Step]:
    """The turn's steps as they may be sent now, with every tool call answered."""
    steps = [_as_condensed(step.without(is_withheld)) for step in turn.steps]
    if turn.question is None:
        steps.insert(0, Question(content=[text_block("(The conversation begins.)")]))
    elif turn.question.hidden:
        steps[0] = Question(content=[text_block(WITHHELD)])
    question, *rest = steps

    # Results count too, and take their calls with them, since a call's arguments may name what it went on to find.
    withheld = [step for step in turn.steps if not isinstance(step, Question) and is_step_withheld(step, is_withheld)]
    if withheld:
        # Rounds that came after a source was withheld never saw it, so they stay.
        last_withheld = withheld[-1].id
        rest = list(dropwhile(lambda step: step.id <= last_withheld or not isinstance(step, Reply), rest))
        if turn.is_done and not rest:
            rest = [Reply(content=[text_block(WITHHELD)])]
    steps = _with_calls_answered([question, *rest])
    if _may_send_partial(turn, is_withheld):
        steps.append(Reply(content=[text_block(turn.partial)], sources=turn.partial_sources))
    return steps


def _as_condensed(step: Step) -> Step:
    if not isinstance(step, ToolResults) or not step.condensed:
        return step
    first, *others = [
        block | {"content": CONDENSED} if block["type"] == "tool_result" else block
        for block in without_pictures(step.content)
    ]
    return replace(step, content=[first | {"content": f"{CONDENSED}\n{step.condensed}"}, *others])


def is_step_withheld(step: Step, is_withheld: IsWithheld) -> bool:
    return step.hidden or any(map(is_withheld, step.sources))


def _with_calls_answered(steps: list[Step]) -> list[Step]:
    """Stop or a crash can leave calls without results, which the API refuses."""
    complete: list[Step] = []
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        complete.append(step)
        if isinstance(step, Reply) and step.calls_tools and not isinstance(following, ToolResults):
            results = [
                {"type": "tool_result", "tool_use_id": call["id"], "content": INTERRUPTED, "is_error": True}
                for call in tool_calls_in(step.content)
            ]
            complete.append(ToolResults(content=results))
    return complete


def _may_send_partial(turn: Turn, is_withheld: IsWithheld) -> bool:
    """What came before Stop or the length limit is sent, so that "go on" makes sense."""
    if turn.state not in (TurnState.STOPPED, TurnState.CUT) or not turn.partial.strip():
        return False
    return not any(map(is_withheld, turn.partial_sources))


def fitted(earlier: list[list[Step]], current: list[Step], tokens: int) -> list[Step]:
    """The last resort when even a summarised history is too long.

    The evidence in earlier turns goes first, then those turns, and only then the evidence of the turn in hand.
    What is attached to the question in hand never goes.
    """
    excess = sum(map(_size, [*earlier, current])) - tokens
    kept = []
    for turn in earlier:
        steps, excess = _with_less_evidence(turn, excess, lambda _source: True)
        kept.append(steps)
    while excess > 0 and kept:
        excess -= _size(kept.pop(0))
    current, excess = _with_less_evidence(current, excess, lambda source: not source.is_attachment)
    if excess > 0 and isinstance(current[0], Question) and current[0].attachments:
        names = ", ".join(attachment.name for attachment in current[0].attachments)
        raise NotesError(f"With {names}, the question is too long for the model's context. Edit it, and attach less.")
    if excess > 0:
        raise QuestionTooLong
    return [step for turn in (*kept, current) for step in turn]


def _with_less_evidence(steps: list[Step], excess: int, may_go: IsWithheld) -> tuple[list[Step], int]:
    """Takes the evidence out of one step after another while there is an excess. Returns what is left of it too."""
    lighter = []
    for step in steps:
        if excess > 0:
            size_before = tokens_in(step.content)
            step = _without_evidence(step, may_go)
            excess -= size_before - tokens_in(step.content)
        lighter.append(step)
    return lighter, excess


def _without_evidence(step: Step, may_go: IsWithheld) -> Step:
    if not isinstance(step, ToolResults):
        return step.without(may_go)
    content = [block | {"content": NO_ROOM} if block["type"] == "tool_result" else block for block in step.content]
    return replace(step, content=without_pictures(content), uses=())


def _size(steps: list[Step]) -> int:
    return sum(tokens_in(step.content) for step in steps)
