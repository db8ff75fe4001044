"""Kept answers: keeping, listing, checking, refreshing and dropping them. Only refreshing needs a key."""

from notes_app.assistant.intents import Ask
from notes_app.assistant.kept.refreshing import question_again, with_cost
from notes_app.assistant.parts import Parts
from notes_app.conversations.kept_answers import KeptAnswer, KeptAnswers
from notes_app.conversations.turns import is_private
from notes_app.core.errors import NotesError
from notes_app.services.syncing import erase_traces


class AnswerService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._kept = KeptAnswers(parts.conversations)

    def listed(self) -> list[KeptAnswer]:
        """The reasons are those of the last `check`."""
        return [with_cost(self._parts, answer) for answer in self._kept.all()]

    def get(self, id_: int) -> KeptAnswer:
        return with_cost(self._parts, self._kept.get(id_))

    def check(self) -> bool:
        """Brings the reasons up to date with the index, and says whether any changed. It may load the search model."""
        if not self._parts.database.value("SELECT 1 FROM kept_answers"):
            return False
        from notes_app.assistant.kept.watching import check_answers

        before = self._parts.database.last_change()
        self._parts.upkeep.with_repair(lambda: check_answers(self._parts))
        return self._parts.database.last_change() != before

    def keep(self, conversation: str, turn_id: int | None = None) -> KeptAnswer:
        """With no turn, it keeps the conversation's last reply."""
        if is_private(conversation):
            raise NotesError("Nothing of a private conversation is stored, so its answers cannot be kept.")
        store = self._parts.conversations
        store.get(conversation)
        turns = [store.turn(conversation, turn_id)] if turn_id else store.turns(conversation)
        answered = [turn for turn in turns if turn.is_done and turn.answer and not turn.replaced]
        id_ = self._kept.keep((answered or turns)[-1])
        self.check()
        return self.get(id_)

    def rename(self, id_: int, title: str) -> None:
        self._kept.rename(id_, title)

    def schedule(self, id_: int, every: str) -> None:
        self._kept.schedule(id_, every)

    def drop(self, id_: int, *, with_versions: bool = False) -> None:
        """The reply that was kept stays in its conversation. Later versions stay too, unless they are to be deleted."""
        self._kept.get(id_)
        with self._parts.database.write():
            self._kept.drop(id_)
            for conversation in self._parts.conversations.versions_of(id_) if with_versions else ():
                self._parts.forgetting.delete_conversation(conversation, with_memories=False)
        erase_traces(self._parts)

    def question_again(self, id_: int) -> Ask:
        """The caller starts the turn, whose reply becomes the latest version."""
        asked = question_again(self._parts, self._kept.get(id_))
        self._kept.set_problem(id_, "")
        return asked

    def refresh_due(self) -> dict[int, str]:
        """Returns the answers that it tried to refresh, each with its problem or ""."""
        from notes_app.jobs.schedules import refresh_due
        from notes_app.services.asking import run_to_end

        return run_to_end(refresh_due(self._parts))
