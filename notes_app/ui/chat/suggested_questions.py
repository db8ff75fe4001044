"""Keeps the empty conversation supplied with questions that the user's own notes can answer."""

from collections.abc import Callable

from notes_app.ui.chat.transcript import Transcript
from notes_app.ui.context import Context
from notes_app.workers.events import IndexState, SettingsChanged


class SuggestedQuestions:
    """They are looked for again when the count of notes or the settings change, and not at each save."""

    def __init__(self, context: Context, transcript: Transcript, redraw: Callable[[], object]) -> None:
        self._context = context
        self._transcript = transcript
        self._redraw = redraw
        self._notes = 0
        context.pump.on(IndexState, transcript, self._index_changed)
        context.pump.on(SettingsChanged, transcript, lambda _: self._load())

    def _index_changed(self, state: IndexState) -> None:
        is_reading = state.progress is not None and state.progress.stage == "reading"
        if state.notes != self._notes and not is_reading:
            self._notes = state.notes
            self._load()

    def _load(self) -> None:
        app = self._context.app
        if self._notes:
            self._context.pump.call(
                self._transcript, lambda: app.browsing.suggested_questions(), self._show, lambda _: None, slow=True
            )

    def _show(self, questions: list[str]) -> None:
        self._transcript.suggestions = questions
        self._redraw()
