"""The ways in which the user starts a reading of all notes from the open conversation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import assert_never

from notes_app.core.hits import Filters
from notes_app.services.values import Ask, Intent, Retry, StartReading, Turn
from notes_app.ui import actions
from notes_app.ui.chat.composer import Composer
from notes_app.ui.chat.draft import Draft
from notes_app.ui.context import Context
from notes_app.ui.dialogs.read_everything import ReadEverythingDialog


@dataclass(frozen=True)
class ReadingStarter:
    context: Context
    composer: Composer
    draft: Draft
    # Says whether the turn could start.
    start: Callable[[Intent], bool]

    def act(self, action: actions.ReadingAction, conversation: str, last: Turn | None) -> None:
        match action:
            case actions.ReadEverything():
                self._ask_first(conversation, last)
            case actions.BeginReading():
                self.start(StartReading(conversation))
            case actions.AnswerFromWhatWasRead():
                self.start(Retry(conversation, ends_reading=True))
            case _:
                assert_never(action)

    def _ask_first(self, conversation: str, last: Turn | None) -> None:
        typed = self.composer.get().strip()

        def begin(question: str, filters: Filters) -> None:
            has_started = self.start(Ask(conversation, question, filters=filters, look_for=question))
            if has_started and typed == question and not self.composer.attachment_bar.attachments:
                self.draft.clear_box()
                self.draft.save()

        question = typed or (last.opening_text if last else "")
        ReadEverythingDialog(self.context, conversation, question, begin)
