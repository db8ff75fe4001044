"""The one context of a turn, which recall and every tool are given."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from notes_app.assistant.already_sent import AlreadySent
from notes_app.assistant.attachments import StoredAttachment, attachments_in_use
from notes_app.assistant.parts import Parts
from notes_app.assistant.request.budget import Budget, within_budget
from notes_app.conversations.kept_answers import KeptAnswers
from notes_app.conversations.steps import IsWithheld
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS, OWN_ANSWER, TEMPLATE, Hit
from notes_app.core.sources import Source
from notes_app.memory.store import Memories
from notes_app.proposals.drafts import Drafts
from notes_app.search.engine import NOTHING_IN_VIEW, InView, SearchEngine
from notes_app.storage.settings import Settings

MAX_HITS = 40


@dataclass(frozen=True)
class TurnContext:
    """A context is specialised with `replace`. Each copy serves one thread, for one recall or one tool call."""

    parts: Parts
    # The settings as they were when the turn began.
    settings: Settings
    budget: Budget = field(default_factory=Budget)
    # A call over MCP has no turn, and neither has the `recall` command.
    turn: Turn | None = None
    # What the request already holds, so that it is not sent twice.
    held: AlreadySent = field(default_factory=AlreadySent)
    in_view: InView = NOTHING_IN_VIEW
    # The notes that pass the user's own filters, if the question has any.
    only: frozenset[Source] | None = None
    # Set by Stop. A thread cannot be killed, so slow work has to look at this.
    stopped: threading.Event = field(default_factory=threading.Event)

    # For recall: Claude cannot search further, so a doubtful passage beats none.
    is_last_word: bool = False
    # False while the window has yet to finish its first look over the folders.
    is_scanned: bool = True
    # For recall: the question asks for a template, or names the notes to search.
    wants_templates: bool = False

    # For tools: the room for one result.
    tokens: int = 0
    shows_pictures: bool = True
    # For tools: the files attached anywhere in the conversation.
    attachments: Sequence[StoredAttachment] = ()
    # For tools: the notes as the waiting proposals would leave them. None where nothing may be proposed.
    drafts: Drafts | None = None

    @property
    def engine(self) -> SearchEngine:
        return self.parts.engine

    @property
    def memories(self) -> Memories:
        return self.parts.memories

    def within(self, turn: Turn) -> "TurnContext":
        """The copy sees the notes that pass the turn's filters, and the attachments of its conversation."""
        only = None
        if turn.filters != NO_FILTERS:
            only = frozenset(file.source for file in self.engine.catalog().files(turn.filters))
        attachments = attachments_in_use(self.parts.store_of(turn.conversation), turn.conversation)
        return replace(self, turn=turn, only=only, attachments=attachments)

    def require_drafts(self) -> Drafts:
        if self.drafts is None:
            raise NotesError("No change can be proposed from here.")
        return self.drafts

    def raise_if_stopped(self) -> None:
        if self.stopped.is_set():
            raise NotesError("The user stopped the reply.")

    def wants(self, source: Source) -> bool:
        """False for what the user asked this turn to do without, by a filter or by name."""
        if self.only is not None and source.is_note and not source.is_folder and source not in self.only:
            return False
        return self.turn is None or source not in self.turn.omitted

    def is_withheld(self, source: Source) -> bool:
        """True for what is excluded, forgotten or not wanted, and for all that drew on it."""
        return self._withholding(source) or not self.wants(source)

    @cached_property
    def _withholding(self) -> IsWithheld:
        return self.engine.withholding(self.turn.omitted if self.turn else ())

    def is_kept_answer(self, hit: Hit) -> bool:
        """A kept answer is no evidence for any other. For a refresh none of Claude's is, since any may repeat it."""
        if hit.author != OWN_ANSWER:
            return False
        return (self.turn is not None and self.turn.is_refresh) or hit.id in self._kept_steps

    @cached_property
    def _kept_steps(self) -> set[str]:
        return KeptAnswers(self.parts.conversations).steps()

    def wanted(self, hits: Iterable[Hit]) -> list[Hit]:
        """The hits that recall may send: none that is withheld, and no template that was not asked for."""
        allowed = (hit for hit in hits if not self.is_withheld(hit.source) and not self.is_kept_answer(hit))
        return [hit for hit in allowed if self.wants_templates or hit.author != TEMPLATE]

    def fit(self, hits: Iterable[Hit], most: int) -> tuple[Hit, ...]:
        """As many of the hits as a tool's result has room for, without those that are withheld."""
        allowed = [hit for hit in hits if not self._withholding(hit.source) and not self.is_kept_answer(hit)]
        return tuple(within_budget(allowed, self.tokens, min(most, MAX_HITS)))
