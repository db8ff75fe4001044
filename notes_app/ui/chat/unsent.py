"""Keeps what is typed or attached and not yet sent, for each conversation, and sets it aside during an edit.

The text is stored. Attachments wait in memory, since a draft that is never sent has no conversation to go with.
"""

from dataclasses import dataclass

from notes_app.conversations.attachments import Attaching
from notes_app.conversations.turns import Turn, is_private
from notes_app.ui.chat.attachment_bar import Pending
from notes_app.ui.chat.composer import Composer
from notes_app.ui.context import Context
from notes_app.ui.toolkit.bindings import Debounce

TYPING_PAUSE_MS = 400


@dataclass(frozen=True)
class QuestionEdit:
    turn_id: int
    question: str
    # What was in the box before, and waits behind the edit.
    draft: str
    draft_attachments: list[Pending]
    # The attachments of the question that is being edited.
    attachments: list[Pending]


class UnsentQuestion:
    def __init__(self, context: Context, composer: Composer) -> None:
        self._context = context
        self._composer = composer
        self._bar = composer.attachment_bar
        # The attachments of the drafts that are not shown.
        self._set_aside: dict[tuple[str, bool], list[Pending]] = {}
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
        self._set_aside[_draft_key(self._conversation, self.started)] = self._attachments_to_keep()
        self._bar.show(self._set_aside.pop(_draft_key(conversation, started), []))
        self._conversation = conversation
        self.started = started
        self._may_save = False
        self.edit = None
        self._composer.set("")
        app = self._context.app

        def arrived(text: str) -> None:
            if conversation == self._conversation:
                self._may_save = True
                # A question that went meanwhile leaves the shared draft to the next new conversation.
                self._composer.prepend(text if started == self.started else "")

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

    def give_back(self, conversation: str, question: str, attachments: tuple[Attaching, ...], *, started: bool) -> None:
        """A question that could not be stored goes to the draft that it came from, which may not be on show now."""
        if conversation == self._conversation:
            self.started = started
        both_are_new = not started and not self.started and is_private(conversation) == is_private(self._conversation)
        returned = [Pending.ready(attaching) for attaching in attachments]
        if conversation == self._conversation or both_are_new:
            self._composer.prepend(question)
            self._bar.show(returned + self._bar.pending)
            return
        key = _draft_key(conversation, started)
        self._set_aside[key] = returned + self._set_aside.get(key, [])
        conversations = self._context.app.conversations

        def put_in_front() -> None:
            typed_since = conversations.draft(conversation, started=started)
            text = "\n\n".join(filter(None, (question, typed_since)))
            conversations.save_draft(conversation, text, started=started)

        self._context.pump.call(self._composer, put_in_front)

    def discard(self) -> None:
        """Drops the draft of a conversation that has been deleted."""
        self._may_save = False
        self.edit = None
        self._bar.show([])

    def begin_edit(self, turn: Turn) -> None:
        attached = [Pending.ready(Attaching(attachment)) for attachment in turn.attachments if not attachment.url]
        self.edit = QuestionEdit(turn.id, turn.opening_text, self._composer.get(), self._bar.pending, attached)
        self._bar.show(attached)
        self._composer.set(self.edit.question)
        self._composer.text.focus_set()

    def clear_box(self) -> None:
        """Empties the box, or ends an edit and brings back what waited behind it."""
        self._composer.set(self.edit.draft if self.edit else "")
        self._bar.show(self.edit.draft_attachments if self.edit else [])
        self.edit = None

    def _attachments_to_keep(self) -> list[Pending]:
        if self.edit is None:
            return self._bar.pending
        added = [each for each in self._bar.pending if each not in self.edit.attachments]
        return added + self.edit.draft_attachments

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


def _draft_key(conversation: str, started: bool) -> tuple[str, bool]:
    return conversation if started else "", is_private(conversation)
