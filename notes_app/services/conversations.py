"""Reading and managing conversations, stored and private ones alike. asking.py adds turns to them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from notes_app.assistant.api.models import Usage
from notes_app.assistant.api.spending import Spending
from notes_app.assistant.parts import Parts
from notes_app.conversations.attachments import Attaching
from notes_app.conversations.kept_answers import KeptAnswer, KeptAnswers
from notes_app.conversations.scrubbing import load_request
from notes_app.conversations.turns import AFTER_ALL, Conversation, Turn, is_private
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.locations import typed_location
from notes_app.core.progress import OnProgress, ignore
from notes_app.core.sources import Source
from notes_app.formats.slow_text import TextCache
from notes_app.formats.table import slow_reader_of
from notes_app.memory.memory import Memory
from notes_app.proposals.change import NoteChange, visible
from notes_app.proposals.proposal import Proposals
from notes_app.services.syncing import erase_traces, share_memories
from notes_app.storage.database import NO_LIMIT

if TYPE_CHECKING:
    from notes_app.importers.chats import Imported
    from notes_app.notes.cited_passage import Located
    from notes_app.services.proposals import Waiting


# A page that is opened at an old message goes on for so many turns after it.
TURNS_AFTER = 7
_WARNED = "warned of web search"
_ABOUT_WEB_SEARCH = (
    "Claude writes the search queries, and they may hold words from your notes. They go through Anthropic to a search "
    "provider. Each one is shown under the reply, and costs a cent plus the text that it finds."
)


@dataclass(frozen=True)
class TurnDetails:
    """A turn with what it cost and what was remembered from it."""

    turn: Turn
    usage: Usage = field(default_factory=Usage)
    remembered: tuple[Memory, ...] = ()
    # What the model is sent in place of this turn and all before it.
    summary: str = ""
    changes: tuple[NoteChange, ...] = ()
    # All else of this turn that waits for the user's word.
    proposals: "tuple[Waiting, ...]" = ()
    # The kept answer that this turn is a version of, and the text of the version before.
    kept: KeptAnswer | None = None
    answer_before: str = ""


@dataclass(frozen=True)
class PageOfTurns:
    shown: tuple[TurnDetails, ...] = ()
    has_earlier: bool = False
    exists: bool = False
    # The first turn after these, unless they reach the end.
    next_turn: int = 0
    searches_web: bool = False


def _draft_name(conversation: str, started: bool) -> str:
    """Conversations that have no question yet share one draft, since each gets a new id."""
    return conversation if started else ""


class ConversationService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def recent(self, limit: int = NO_LIMIT, containing: str = "") -> list[Conversation]:
        """Lists private conversations first, and then the newest."""
        stores = (self._parts.private_conversations, self._parts.conversations)
        return [conversation for store in stores for conversation in store.recent(limit, containing)]

    def pinned(self) -> list[Conversation]:
        return self._parts.conversations.pinned()

    def set_pinned(self, conversation: str, pinned: bool) -> None:
        self._parts.conversations.set_pinned(conversation, pinned)

    def set_searches_web(self, conversation: str, is_on: bool) -> None:
        self._parts.store_of(conversation).set_searches_web(conversation, is_on)

    def web_search_warning(self) -> str:
        """What the user is to be told before the first web search. It is empty once they have been."""
        return "" if self._parts.database.meta(_WARNED) else _ABOUT_WEB_SEARCH

    def mark_warned_of_web_search(self) -> None:
        self._parts.database.set_meta(_WARNED, "yes")

    def find(self, conversation: str) -> Conversation | None:
        return self._parts.store_of(conversation).find(conversation)

    def get(self, conversation: str) -> Conversation:
        return self._parts.store_of(conversation).get(conversation)

    def turns(self, conversation: str) -> list[Turn]:
        return self._parts.store_of(conversation).turns(conversation)

    def page(self, conversation: str, count: int, around: int = 0) -> PageOfTurns:
        """The last turns, or those that end a few turns after the step `around`."""
        # Imported here, since it loads the tools, which listing conversations does not need.
        from notes_app.services.proposals import ProposalService

        store = self._parts.store_of(conversation)
        next_turn = store.turn_after(conversation, around, TURNS_AFTER) if around else None
        # One more than is wanted tells whether there are earlier ones.
        turns = store.turns(conversation, before=next_turn or AFTER_ALL, last=count + 1)
        summaries = {summary.through: summary.text for summary in store.summaries(conversation)}
        memories = [each for each in self._parts.memories.from_conversation(conversation) if each.status != "waiting"]
        proposals = ProposalService(self._parts).waiting(conversation, changes=False)
        changes = self.changes_in(conversation)
        shown = []
        for turn in turns[-count:]:
            remembered = tuple(memory for memory in memories if memory.message == turn.id)
            proposed = tuple(change for change in changes if change.origin.turn == turn.id)
            waiting = tuple(each for each in proposals if each.proposal.turn == turn.id)
            shown.append(
                TurnDetails(turn, self.usage_of(turn), remembered, summaries.get(turn.id, ""), proposed, waiting)
            )
        found = store.find(conversation)
        searches_web = found is not None and found.searches_web
        return PageOfTurns(
            tuple(self._with_kept_answers(conversation, shown)),
            len(turns) > count,
            found is not None,
            next_turn or 0,
            searches_web,
        )

    def kept_from(self, conversation: str) -> list[KeptAnswer]:
        """The kept answers that are deleted with the conversation."""
        answers = KeptAnswers(self._parts.conversations).in_conversation(conversation)
        return [answer for answer in answers if answer.versions[0].conversation == conversation]

    def _with_kept_answers(self, conversation: str, shown: list[TurnDetails]) -> list[TurnDetails]:
        store = self._parts.conversations
        details = {each.turn.id: each for each in shown}
        for answer in KeptAnswers(store).in_conversation(conversation):
            from notes_app.assistant.kept.refreshing import all_said, with_cost

            for before, version in pairwise((None, *answer.versions)):
                if version and version.conversation == conversation and version.turn in details:
                    text = all_said(store.turn(before.conversation, before.turn)) if before else ""
                    kept = with_cost(self._parts, answer)
                    details[version.turn] = replace(details[version.turn], kept=kept, answer_before=text)
        return list(details.values())

    def usage_of(self, turn: Turn) -> Usage:
        store = self._parts.store_of(turn.conversation)
        return Spending(store.database, store.profile).of_turn(turn.id)

    def sent_request(self, conversation: str, turn_id: int, *, with_pictures: bool = True) -> dict[str, Any] | None:
        """The last request of a turn, exactly as it was sent. Without pictures, each has its size and digest."""
        # Imported here, since it loads the API's client, which a search does not need.
        from notes_app.assistant.request.pictures import filled_in

        store = self._parts.store_of(conversation)
        request = load_request(store.database, conversation, turn_id)
        return filled_in(request, store.files(conversation)) if request and with_pictures else request

    def draft(self, conversation: str, *, started: bool = True) -> str:
        return self._parts.store_of(conversation).draft(_draft_name(conversation, started))

    def save_draft(self, conversation: str, text: str, *, started: bool = True) -> None:
        self._parts.store_of(conversation).save_draft(_draft_name(conversation, started), text)

    def scope(self, conversation: str) -> tuple[Source, ...]:
        """The notes and folders that the next question will be about."""
        return next((turn.scope for turn in self._parts.store_of(conversation).turns(conversation, last=1)), ())

    def remove_from_scope(self, conversation: str, sources: Collection[Source]) -> None:
        self._parts.store_of(conversation).remove_from_scope(conversation, sources)

    def rename(self, conversation: str, title: str) -> None:
        self._parts.store_of(conversation).rename(conversation, title)

    def as_markdown(self, conversation: str) -> str:
        from notes_app.conversations.export import conversation_markdown

        return conversation_markdown(self.get(conversation).title, self.turns(conversation))

    def export(self, conversation: str, file: Path) -> None:
        from notes_app.conversations.export import export_attachments

        file.write_text(self.as_markdown(conversation), "utf-8")
        export_attachments(self._parts.store_of(conversation), conversation, file)

    def changes_in(self, conversation: str) -> list[NoteChange]:
        """Lists the oldest first. A change from a private conversation is stored with the others once it is applied."""
        stores = (self._parts.changes, self._parts.private_changes)
        changes = [change for store in stores for change in store.of_conversation(conversation)]
        return visible(sorted(changes, key=lambda change: change.created), self._parts.engine.withholding)

    def changes_waiting(self) -> int:
        """How many cards wait in the Changes view: all changes, and the proposals that have no conversation."""
        parts = self._parts
        changes = visible([*parts.changes.waiting(), *parts.private_changes.waiting()], parts.engine.withholding)
        others = Proposals(parts.database, parts.memories.profile).waiting()
        return len(changes) + sum(not proposal.conversation for proposal in others)

    def memories_only_from(self, conversation: str) -> list[Memory]:
        """Returns the memories that are forgotten if the conversation is deleted."""
        return self._parts.forgetting.memories_only_from(conversation)

    def delete(self, conversation: str, *, with_memories: bool = True) -> list[Memory]:
        """Deletes it from the index and the snapshots too. Returns the memories that went with it."""
        self.get(conversation)
        if is_private(conversation):
            self._parts.private_conversations.remove(conversation)
            return []
        # Another machine may have pinned or edited one of its memories, which then stays.
        share_memories(self._parts)
        forgotten = self._parts.forgetting.delete_conversation(conversation, with_memories=with_memories)
        erase_traces(self._parts)
        share_memories(self._parts)
        return forgotten

    def read_attachment(self, file: str | Path) -> Attaching:
        """Stores nothing, and may take seconds, so the window must not wait for it. A refusal names the file."""
        from notes_app.assistant import attachments

        location = typed_location(file)
        return attachments.from_file(location, self._text_cache_for(location.name))

    def read_pasted(self, name: str, data: bytes) -> Attaching:
        """Reads the bytes as a picture if the name is that of one, and otherwise as text."""
        from notes_app.assistant import attachments

        return attachments.from_bytes(name, data, self._text_cache_for(name))

    def _text_cache_for(self, name: str) -> TextCache | None:
        folders = self._parts.engine.folders
        reader = slow_reader_of(name)
        return folders.text_cache if reader and folders.is_switched_on(reader) else None

    def locate_in_attachment(self, hit: Hit) -> "Located":
        from notes_app.assistant.attachments import attachment_of
        from notes_app.notes.cited_passage import Located, locate_in

        try:
            note = attachment_of(self._parts.store_of(hit.conversation), hit).note()
        except NotesError as error:
            return Located(problem=str(error))
        return locate_in(note, hit) if note else Located()

    def name_for_a_copy(self, hit: Hit) -> str:
        from notes_app.assistant.attachments import attachment_of

        return attachment_of(self._parts.store_of(hit.conversation), hit).attachment.file_name

    def save_copy(self, hit: Hit, file: Path) -> None:
        from notes_app.assistant.attachments import attachment_of

        file.write_bytes(attachment_of(self._parts.store_of(hit.conversation), hit).copy())

    def import_chats(self, path: str | Path, on_progress: OnProgress = ignore) -> "Imported":
        """Stores an export's new messages. Indexing then gives them their vectors."""
        # Imported here, so that a search does not wait for the importers.
        from notes_app.importers.importer import Importer

        return Importer(self._parts.conversations).run(typed_location(path), on_progress)
