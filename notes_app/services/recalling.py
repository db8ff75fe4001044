"""Recall by itself, to show what would be sent. It needs no key."""

from notes_app.assistant.recall.finding import RecallContext
from notes_app.assistant.recall.gather import Recalled, gather
from notes_app.assistant.request.budget import Budget
from notes_app.core.text import well_formed
from notes_app.services.parts import Parts

__all__ = ["Recalled", "RecallingService"]


class RecallingService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def for_a_new_conversation(self, question: str) -> Recalled:
        """With the room that Claude has. A local model may get less."""
        parts = self._parts

        def recall() -> Recalled:
            context = RecallContext(
                parts.engine,
                parts.memories,
                Budget(),
                is_withheld=parts.engine.withholding(),
                use_memory=parts.settings.current.use_memory,
                notify=parts.notify,
            )
            return gather(context, well_formed(question).strip())

        return parts.upkeep.with_repair(recall)
