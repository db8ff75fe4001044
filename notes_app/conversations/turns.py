"""Conversations, their turns and their summaries, as plain values."""

import os
from dataclasses import dataclass
from enum import StrEnum

from notes_app.conversations.attachments import Attachment
from notes_app.conversations.read_all import ReadAllOutcome
from notes_app.conversations.steps import Aside, Citation, Question, Reply, Step, ToolResults, ToolUse
from notes_app.conversations.web_searches import WebSearch, searches_in
from notes_app.core.errors import Remedy
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.query_result import QueryResult
from notes_app.core.sources import Source

_PRIVATE_PREFIX = "private-"
# An id above that of any turn or step.
AFTER_ALL = 2**62
_ADDING_TOOLS = ("append_to_note", "append_row", "edit_note")


def new_conversation_id(private: bool = False) -> str:
    id_ = os.urandom(6).hex()
    return _PRIVATE_PREFIX + id_ if private else id_


def is_private(conversation: str) -> bool:
    return conversation.startswith(_PRIVATE_PREFIX)


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    updated: float
    imported: bool = False
    pinned: bool = False
    searches_web: bool = False

    @property
    def private(self) -> bool:
        return is_private(self.id)


class TurnState(StrEnum):
    DONE = "done"
    # A crash also leaves a turn in this state.
    RUNNING = "running"
    STOPPED = "stopped"
    # The reply was cut off by the limit on its length.
    CUT = "cut"
    FAILED = "failed"


@dataclass(frozen=True)
class Turn:
    """A question and everything that followed from it."""

    # A turn has the id of its first step.
    id: int
    conversation: str
    steps: tuple[Step, ...]
    state: TurnState = TurnState.DONE
    problem: str = ""
    remedy: Remedy | None = None
    # What had streamed in when the reply ended early. It is never indexed.
    partial: str = ""
    partial_sources: frozenset[Source] = frozenset()
    # The user has asked it anew, so it is shown but no longer sent or recalled.
    replaced: bool = False

    @property
    def is_done(self) -> bool:
        return self.state is TurnState.DONE

    @property
    def was_refused(self) -> bool:
        """A refused turn must leave the history, or the model goes on refusing."""
        return self.remedy is Remedy.REWORD

    @property
    def question(self) -> Question | None:
        """An imported conversation may open with the assistant."""
        first = self.steps[0]
        return first if isinstance(first, Question) else None

    @property
    def opening_text(self) -> str:
        return self.steps[0].text

    @property
    def replies(self) -> list[Reply]:
        return [step for step in self.steps if isinstance(step, Reply)]

    @property
    def answer(self) -> str:
        return "\n\n".join(reply.text for reply in self.replies if reply.text)

    @property
    def citations(self) -> list[Citation]:
        return [citation for reply in self.replies for citation in reply.citations]

    @property
    def has_recalled(self) -> bool:
        """Whether recall has run, even if it found nothing."""
        return self.question is not None and self.question.recalled is not None

    @property
    def recalled(self) -> list[Hit]:
        return list(self.question.recalled or ()) if self.question else []

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return self.question.attachments if self.question else ()

    @property
    def looked_at(self) -> list[Hit]:
        """The pictures and pages that tools showed the model."""
        return [use.looked_at for use in self.tool_uses if use.looked_at]

    @property
    def asides(self) -> tuple[Aside, ...]:
        return self.question.asides if self.question else ()

    @property
    def scope(self) -> tuple[Source, ...]:
        """What the conversation is about after this turn. A note that was named only to be added to is not."""
        if self.question is None:
            return ()
        written_to = {source for use in self.tool_uses if use.name in _ADDING_TOOLS for source in use.named[:1]}
        left = self.question.unscoped | written_to.difference(self.question.inherited_scope)
        return tuple(source for source in self.question.scope if source not in left)

    @property
    def reached_round_limit(self) -> bool:
        """The model had to answer before it had finished looking things up."""
        return self.is_done and any(isinstance(step, ToolResults) and step.is_last_round for step in self.steps)

    @property
    def omitted(self) -> frozenset[Source]:
        return self.question.omitted if self.question else frozenset()

    @property
    def tool_uses(self) -> list[ToolUse]:
        return [use for step in self.steps if isinstance(step, ToolResults) for use in step.uses]

    @property
    def is_refresh(self) -> bool:
        return self.question is not None and bool(self.question.refreshes)

    @property
    def web_searches(self) -> list[WebSearch]:
        return searches_in(self.steps)

    @property
    def results(self) -> list[QueryResult]:
        """The results of queries that the user is shown: those that are cited or charted, or else the last one."""
        results = [use.result for use in self.tool_uses if use.result]
        cited = {citation.hit.id for citation in self.citations if citation.hit.kind == "result"}
        return [result for result in results if result.id in cited or result.chart] or results[-1:]

    @property
    def filters(self) -> Filters:
        return self.question.filters if self.question else NO_FILTERS

    @property
    def reading(self) -> ReadAllOutcome | None:
        return self.question.reading if self.question else None

    @property
    def is_read_all_unfinished(self) -> bool:
        """Whether the turn's read-all is unfinished, even if the turn itself has ended."""
        return self.question is not None and bool(self.question.look_for) and self.reading is None

    @property
    def hits(self) -> list[Hit]:
        return [*self.recalled, *(hit for use in self.tool_uses for hit in use.hits)]


@dataclass(frozen=True)
class Summary:
    """What the model is sent in place of the turns up to `through`."""

    through: int
    text: str
    sources: frozenset[Source]
