"""Lists, accepts and rejects all that waits for the user's word, whatever its kind."""

from collections.abc import Iterator
from typing import NamedTuple

from notes_app.assistant.intents import Ask
from notes_app.assistant.parts import Parts
from notes_app.assistant.tools.table import CHAT_TOOLS, MCP_ONLY
from notes_app.assistant.tools.tool import ProposalKind
from notes_app.core.errors import NotesError
from notes_app.proposals.proposal import CHANGE, CONTRADICTION, FORGET, MERGE, REMEMBER, Proposal, Proposals
from notes_app.services.changes import ChangeService
from notes_app.services.memories import MemoryService


class Waiting(NamedTuple):
    proposal: Proposal
    kind: ProposalKind


def _changes(parts: Parts) -> Iterator[Proposal]:
    for change in ChangeService(parts).listed():
        origin = change.origin
        yield Proposal(CHANGE, change.summary, id=change.id, conversation=origin.conversation, turn=origin.turn)


def _apply(parts: Parts, proposal: Proposal) -> str:
    ChangeService(parts).apply(proposal.id)
    return f"Applied: {proposal.summary}."


def _suggested_memories(parts: Parts) -> Iterator[Proposal]:
    for suggestion in parts.memories.suggestions():
        memory = suggestion.memory
        # A memory is shown whole, since the user is to vouch for every word.
        summary = f"{_quoted(memory.text)}\nNot remembered yet, since it goes beyond what you wrote."
        if suggestion.replaces:
            summary += f"\nIt would replace {_quoted(suggestion.replaces.text)}"
        conversation = memory.conversation or ""
        yield Proposal(REMEMBER, summary, id=memory.id, conversation=conversation, turn=memory.message or 0)


def _quoted(text: str) -> str:
    return f"“{' '.join(text.split())}”"


def _remember(parts: Parts, proposal: Proposal) -> str:
    MemoryService(parts).accept(proposal.id)
    return "Remembered."


def _stop_using(parts: Parts, proposal: Proposal) -> str:
    MemoryService(parts).archive(proposal.payload["memory"])
    return "That memory is no longer used, and has not been erased."


def _is_in_use(parts: Parts, proposal: Proposal) -> bool:
    return proposal.payload["memory"] not in parts.memories.stopped()


def _are_unchanged(parts: Parts, proposal: Proposal) -> bool:
    then = proposal.payload["memories"]
    return bool(then == {each.id: each.text for each in parts.memories.by_ids(list(then)) if each.status == "active"})


def _merge(parts: Parts, proposal: Proposal) -> str:
    MemoryService(parts).merge(list(proposal.payload["memories"]), proposal.payload["text"])
    return "Merged. The originals are kept."


def _keep_the_newer(parts: Parts, proposal: Proposal) -> str:
    MemoryService(parts).supersede(*proposal.payload["memories"])
    return "The older one is kept, and no longer used."


# A tool brings its own kind along. The rows here are the kinds that need other services, or that no tool proposes.
_KINDS = (
    *(tool.proposes for tool in CHAT_TOOLS + MCP_ONLY if tool.proposes),
    ProposalKind(FORGET, "Stop using a memory?", "Stop using", _stop_using, "Keep it", _is_in_use),
    ProposalKind(MERGE, "Merge these memories?", "Merge", _merge, "Keep apart", _are_unchanged),
    ProposalKind(CONTRADICTION, "These disagree", "Keep the newer", _keep_the_newer, "Keep both", _are_unchanged),
    ProposalKind(
        REMEMBER,
        "Keep a memory?",
        "Remember this",
        _remember,
        waiting=_suggested_memories,
        reject=lambda parts, proposal: MemoryService(parts).reject(proposal.id),
    ),
    ProposalKind(
        CHANGE,
        "Change your notes?",
        "Apply",
        _apply,
        waiting=_changes,
        reject=lambda parts, proposal: ChangeService(parts).reject(proposal.id),
    ),
)
KINDS = {kind.name: kind for kind in _KINDS}


class ProposalService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def waiting(self, conversation: str | None = None, *, changes: bool = True) -> list[Waiting]:
        """Lists all waiting proposals, or those of one conversation. "" stands for those from no conversation.

        A caller that shows changes to notes with their diffs gets those from the changes service instead.
        """
        stores = (self._parts.conversations, self._parts.private_conversations)
        proposals = [each for store in stores for each in Proposals(store.database, store.profile).waiting()]
        for kind in KINDS.values():
            if kind.waiting and (changes or kind.name != CHANGE):
                proposals += kind.waiting(self._parts)
        wanted = [each for each in proposals if conversation in (None, each.conversation) and each.kind in KINDS]
        wanted = [each for each in wanted if not self._has_lapsed(each)]
        if any(each.drew_on for each in wanted):
            # A proposal may repeat an excluded note, and accepting it might send that on.
            is_withheld = self._parts.engine.withholding()
            wanted = [each for each in wanted if not any(map(is_withheld, each.drew_on))]
        return [Waiting(each, KINDS[each.kind]) for each in wanted]

    def made_in(self, conversation: str) -> list[Proposal]:
        """The result includes decided proposals, but no kind that has a table of its own."""
        return self._store_of(conversation).of_conversation(conversation)

    def accept(self, id_: str) -> str | Ask:
        """Says what was done, or gives the question with which the caller is to start a turn."""
        proposal, kind = self._find(id_)
        # One that lapses goes on waiting until its turn has really started.
        if kind.waiting or kind.lapses:
            return kind.accept(self._parts, proposal)
        # The proposal is marked first, so that two windows cannot both carry it out.
        self._mark_decided(proposal)
        try:
            return kind.accept(self._parts, proposal)
        except BaseException:
            self._store_of(proposal.conversation).set_waiting(id_, True)
            raise

    def reject(self, id_: str) -> None:
        proposal, kind = self._find(id_)
        if kind.reject:
            kind.reject(self._parts, proposal)
        else:
            self._mark_decided(proposal)

    def _mark_decided(self, proposal: Proposal) -> None:
        if not self._store_of(proposal.conversation).set_waiting(proposal.id, False):
            raise NotesError("That proposal has just been decided elsewhere.")

    def _find(self, id_: str) -> Waiting:
        for each in self.waiting():
            if each.proposal.id == id_:
                return each
        raise NotesError(f"No proposal {id_} is waiting.")

    def _has_lapsed(self, proposal: Proposal) -> bool:
        kind = KINDS[proposal.kind]
        if not kind.lapses:
            return not kind.still_holds(self._parts, proposal)
        store = self._parts.store_of(proposal.conversation)
        return store.turn_after(proposal.conversation, proposal.turn, skipping=0) is not None

    def _store_of(self, conversation: str) -> Proposals:
        store = self._parts.store_of(conversation)
        return Proposals(store.database, store.profile)
