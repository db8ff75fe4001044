"""Keeps what is typed and not yet sent, for each conversation, and sets it aside while a question is edited."""

from dataclasses import dataclass

from notes_app.services.values import Turn, is_private
from notes_app.ui.chat.composer import Composer
from notes_app.ui.context import Context
from notes_app.ui.toolkit.debounce import Debounce

TYPING_PAUSE_MS = 400


@dataclass(frozen=True)
class QuestionEdit:
    turn_id: int
    question: str
    # What was in the box before, and waits behind the edit.
    draft: str


class Draft:
    def __init__(self, context: Context, composer: Composer) -> None:
        self._context = context
        self._composer = composer
        self._conversation = ""
        # Conversations that have no question yet share one draft.
        self.started = False
        # Saving before the stored draft has arrived would overwrite it.
        self._may_save = False
        self.edit: QuestionEdit | None = None
        self._save_soon = Debounce(composer, TYPING_PAUSE_MS, self.save)
        composer.on_edit = self._save_soon

    def switch_to(self, conversation: str, *, started: bool) -> None:
        self.save()
        self._conversation = conversation
        self.started = started
        self._may_save = False
        self.edit = None
        self._composer.set("")
        app = self._context.app

        def arrived(text: str) -> None:
            if conversation == self._conversation:
                self._may_save = True
                self._composer.prepend(text)

        self._context.pump.call(self._composer, lambda: app.conversations.draft(conversation, started=started), arrived)

    def save(self) -> None:
        self._save_soon.cancel()
        if not self._may_save:
            return
        app = self._context.app
        conversation = self._conversation
        started = self.started
        text = self._text_to_keep()
        self._context.pump.call(
            self._composer, lambda: app.conversations.save_draft(conversation, text, started=started)
        )

    def mark_started(self) -> None:
        self.started = True

    def give_back(self, conversation: str, question: str, *, started: bool) -> None:
        """A question that could not be stored goes to the draft that it came from, which may not be on show now."""
        if conversation == self._conversation:
            self.started = started
        both_are_new = not started and not self.started and is_private(conversation) == is_private(self._conversation)
        if conversation == self._conversation or both_are_new:
            self._composer.prepend(question)
            return
        conversations = self._context.app.conversations

        def put_in_front() -> None:
            typed_since = conversations.draft(conversation, started=started)
            text = "\n\n".join(filter(None, (question, typed_since)))
            conversations.save_draft(conversation, text, started=started)

        self._context.pump.call(self._composer, put_in_front)

    def discard(self) -> None:
        """For a conversation that is gone."""
        self._may_save = False

    def begin_edit(self, turn: Turn) -> None:
        self.edit = QuestionEdit(turn.id, turn.opening_text, draft=self._composer.get())
        self._composer.set(self.edit.question)
        self._composer.text.focus_set()

    def clear_box(self) -> None:
        """Empties the box, or ends an edit and brings back what waited behind it."""
        self._composer.set(self.edit.draft if self.edit else "")
        self.edit = None

    def _text_to_keep(self) -> str:
        typed = self._composer.get()
        if self.edit is None:
            return typed
        parts = []
        if typed and typed != self.edit.question:
            parts.append(typed)
        if self.edit.draft:
            parts.append(self.edit.draft)
        return "\n\n".join(parts)
