"""The conversation as it is drawn: stored turns, and the reply that is streaming in."""

import tkinter as tk
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from notes_app.conversations.turns import Turn
from notes_app.services.conversations import PageOfTurns, TurnDetails
from notes_app.ui.actions import Action, FoldedPart, LoadTurns, ResultPart
from notes_app.ui.change_cards import Reviewer
from notes_app.ui.chat.turns import RunningTurn
from notes_app.ui.context import Context
from notes_app.ui.messages import Suggested
from notes_app.ui.richtext.lines import GAP, Line, Room, line, link
from notes_app.ui.richtext.view import RichText, index_of
from notes_app.ui.toolkit.platform import MODIFIER_NAME
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.views.today import suggestion_lines
from notes_app.workers.events import IndexState, SettingsChanged

if TYPE_CHECKING:
    from notes_app.ui.chat.turn_lines import Look


@dataclass(frozen=True)
class _LaidOut:
    """A turn's lines, with all that they were made from."""

    shown: TurnDetails
    look: "Look"
    lines: list[Line]


class Transcript(RichText):
    def __init__(self, parent: tk.Misc, theme: Theme, act: Callable[[Action], object], reviewer: Reviewer) -> None:
        super().__init__(parent, theme, act, margin=28)
        self.keep_readable()
        # A chart would be drawn over the text's own padding as it scrolls by.
        self.text.configure(pady=0)
        self.text.pack_configure(pady=theme.px(8))
        self._reviewer = reviewer
        self._reached_end = True
        # The keys of these three dictionaries are turn ids.
        self._unfolded: dict[int, frozenset[FoldedPart | ResultPart]] = {}
        self._first_rows: dict[int, int] = {}
        self._laid_out: dict[int, _LaidOut] = {}
        # The questions that an empty conversation suggests.
        self.suggestions: list[str] = []

    def draw(self, page: PageOfTurns, running: RunningTurn | None, selected: Turn | None, *, private: bool) -> None:
        room = self.room()
        reaches_end = not page.next_turn
        lines = []
        if page.has_earlier:
            lines += [line(link("Show earlier messages", LoadTurns.EARLIER), tags="small centre padded"), GAP]

        laid_out = {}
        self._first_rows = {}
        for shown in page.shown:
            # The window opens with no turn to draw, and sooner without the Markdown parser.
            from notes_app.ui.chat.turn_lines import Look

            turn_id = shown.turn.id
            look = Look(
                room=room,
                is_last=reaches_end and shown is page.shown[-1],
                is_selected=selected is not None and selected.id == turn_id,
                is_running=running is not None and running.turn_id == turn_id,
                unfolded=self._unfolded.get(turn_id, frozenset()),
                cards=tuple(self._reviewer.state_of(change.id) for change in shown.changes),
            )
            laid_out[turn_id] = self._lay_out(shown, look)
            self._first_rows[turn_id] = len(lines)
            lines += laid_out[turn_id].lines
        self._laid_out = laid_out

        if not reaches_end:
            lines += _offers_of_later_turns()
        elif running:
            lines += _streaming_lines(running, room)

        was_following = self._reached_end and self.at_bottom()
        self._reached_end = reaches_end
        self.show(lines or _empty_conversation(private, self.suggestions, room))
        if was_following and page.shown:
            self.to_bottom()

    def turn_at(self, row: int) -> int | None:
        for turn_id, first_row in reversed(self._first_rows.items()):
            if first_row <= row:
                return turn_id
        return None

    def reveal(self, turn_id: int) -> None:
        if turn_id in self._first_rows:
            self.text.yview(index_of(self._first_rows[turn_id]))

    def toggle_fold(self, turn_id: int, part: FoldedPart | ResultPart) -> None:
        unfolded = self._unfolded.get(turn_id, frozenset())
        self._unfolded[turn_id] = unfolded.symmetric_difference({part})

    def fold_all(self) -> None:
        self._unfolded.clear()

    def _lay_out(self, shown: TurnDetails, look: "Look") -> _LaidOut:
        from notes_app.ui.chat.turn_lines import turn_lines

        before = self._laid_out.get(shown.turn.id)
        if before and before.look == look and (before.shown is shown or before.shown == shown):
            return before
        return _LaidOut(shown, look, turn_lines(shown, look))


def _offers_of_later_turns() -> list[Line]:
    later = link("Show later messages", LoadTurns.LATER)
    latest = link("Go to the latest", LoadTurns.LATEST)
    return [line(later, "    ", latest, tags="small centre padded"), GAP]


def _streaming_lines(running: RunningTurn, room: Room) -> list[Line]:
    from notes_app.ui.richtext import markdown

    lines = []
    if running.streamed:
        lines += markdown.render(running.streamed, room, unfinished=True)
    return [*lines, line(running.status, tags="small muted padded"), GAP]


def _empty_conversation(private: bool, suggestions: list[str], room: Room) -> list[Line]:
    if private:
        title = "A private conversation"
        tips = [
            "Nothing from it is stored or remembered, and it ends when you quit.",
            "Questions still go to the model.",
        ]
    else:
        title = "Ask your notes"
        tips = [
            "Answers cite the lines they rest on.",
            f"Type @ to ask about one note or folder, or press {MODIFIER_NAME}+K to search.",
        ]
    lines = [line() for _ in range(5)]
    lines += [line(title, tags="h1 centre"), GAP]
    lines += [line(tip, tags="ui muted centre") for tip in tips]
    lines += [GAP, GAP]
    return lines + suggestion_lines(suggestions, room, tags="ui centre tight")


class SuggestedQuestions:
    """Supplies the empty conversation with questions that the user's own notes can answer.

    They are looked for again when the count of notes or the settings change, and not at each save.
    """

    def __init__(self, context: Context, transcript: Transcript, redraw: Callable[[], object]) -> None:
        self._context = context
        self._transcript = transcript
        self._redraw = redraw
        self._notes = 0
        context.pump.on(IndexState, transcript, self._index_changed)
        context.pump.on(SettingsChanged, transcript, lambda _: self._load())

    def _index_changed(self, state: IndexState) -> None:
        is_parsing = state.progress is not None and state.progress.stage == "reading"
        if state.notes != self._notes and not is_parsing:
            self._notes = state.notes
            self._load()

    def _load(self) -> None:
        app = self._context.app
        if self._notes:
            self._context.pump.call(
                self._transcript, lambda: app.notes.suggested_questions(), self._show, lambda _: None, slow=True
            )

    def _show(self, questions: list[str]) -> None:
        self._transcript.suggestions = questions
        self._context.pump.send(Suggested(tuple(questions)))
        self._redraw()
