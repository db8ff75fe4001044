"""The open conversation: it carries out actions, starts turns, and draws them as their events come."""

import time
import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from tkinter import ttk
from typing import assert_never

from notes_app.assistant.events import Ended, Stored, TurnEvent
from notes_app.assistant.intents import Ask, AskAgain, Intent, Retry
from notes_app.conversations.turns import Turn, is_private, new_conversation_id
from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.ui import actions
from notes_app.ui.actions import AnswerAction, Command, LoadTurns, RefreshAnswer
from notes_app.ui.change_cards import ChangeAction, Reviewer
from notes_app.ui.chat.composer import Composer
from notes_app.ui.chat.transcript import SuggestedQuestions, Transcript
from notes_app.ui.chat.turns import Paging, RunningTurns
from notes_app.ui.chat.unsent import UnsentQuestion
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import confirm
from notes_app.ui.kept_answers import act_on_answer
from notes_app.ui.messages import CardsChanged, Flash, Notice, ShowView, TurnSelected
from notes_app.ui.proposal_cards import Decide, decide
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.bindings import Debounce, accept_drops
from notes_app.ui.toolkit.widgets import stepped
from notes_app.workers.events import DataChanged, NotStarted, SettingsChanged

# How soon the view is redrawn after an action, an event or a resize, and during a countdown.
AFTER_ACTION_MS = 1
AFTER_EVENT_MS = 40
AFTER_RESIZE_MS = 150
COUNTDOWN_MS = 250
# A reply that is costly to draw is drawn less often: the pause is this many times as long as the drawing took.
REST_RATIO = 3
WAIT_FOR_THE_REPLY = "Wait for this reply, or stop it first"


class ChatView(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, reviewer: Reviewer) -> None:
        super().__init__(parent)
        self._context = context
        self.conversation = ""
        # The turn whose sources show. With none chosen it is the last.
        self._chosen_turn: int | None = None
        # Whether a conversation that is not stored yet may search the web. A stored one knows that itself.
        self._will_search_web = False
        # The views that can stand in for an empty conversation, and the name of the one that is to.
        self._homes: dict[str, tk.Widget] = {}
        self._home = ""
        self._turns = RunningTurns()
        self._paging = Paging(self, context, self._turns, self._leave_deleted)
        self._redraw = Debounce(self, AFTER_EVENT_MS, self._draw)
        self._pause_ms = AFTER_EVENT_MS

        self._reviewer = reviewer
        self.transcript = Transcript(self, context.theme, self.act, self._reviewer)
        self.composer = Composer(self, context, self.act)
        self.draft = UnsentQuestion(context, self.composer)
        SuggestedQuestions(context, self.transcript, self._redraw)
        self.composer.pack(side="bottom", fill="x")
        self.transcript.pack(fill="both", expand=True)

        self.transcript.on_line_clicked = lambda row: self._choose(self.transcript.turn_at(row))
        self.composer.text.bind("<Key>", lambda _: context.background.turns.get_ready(), add=True)
        self.transcript.text.bind("<Key>", self.composer.take_key)
        accept_drops(context.pump, [self, self.transcript.text, self.composer.text], self.composer.attach)
        self.bind("<Configure>", lambda _: self._redraw.soon(AFTER_RESIZE_MS))
        context.pump.on(TurnEvent, self, self._turn_event)
        context.pump.on(NotStarted, self, self._not_started)
        context.pump.on(DataChanged, self, lambda _: self._paging.load(self._draw))
        context.pump.on(CardsChanged, self, lambda _: self._redraw.soon(AFTER_ACTION_MS))
        # An exclusion takes changes out of sight.
        context.pump.on(SettingsChanged, self, lambda _: self._paging.load(self._draw))

    @property
    def running(self) -> bool:
        return self._turns.running_in(self.conversation) is not None

    def new(self, *, private: bool = False, home: str = "") -> None:
        self.open(new_conversation_id(private), started=False, home=home)

    def add_home(self, name: str, widget: tk.Widget) -> None:
        self._homes[name] = widget
        # Tab follows the order of stacking.
        widget.lower(self.composer)
        pages = [child.text for child in widget.winfo_children() if isinstance(child, RichText)]
        for page in pages:
            page.bind("<Key>", self.composer.take_key)
        accept_drops(self._context.pump, [widget, *pages], self.composer.attach)

    def _show_home(self, name: str) -> None:
        self._home = name
        wanted = self._homes.get(name, self.transcript)
        if not wanted.winfo_manager():
            for other in (self.transcript, *self._homes.values()):
                other.pack_forget()
            wanted.pack(fill="both", expand=True)

    def open(self, conversation: str, message: int = 0, *, started: bool = True, home: str = "") -> None:
        self._show_home(home)
        self.draft.switch_to(conversation, started=started)
        self.conversation = conversation
        self._will_search_web = False
        self._chosen_turn = None
        self.transcript.fold_all()
        self._load_at(message)

    def act(self, action: actions.Action) -> None:
        if isinstance(action, actions.TurnAction):
            self._change_turn(action)
        elif isinstance(action, actions.ViewAction):
            self._change_view(action)
        elif isinstance(action, Decide):
            decide(self._context, action, self._start_accepted)
        elif isinstance(action, AnswerAction):
            act_on_answer(self._context, action)
        elif isinstance(action, ChangeAction):
            self._reviewer.act(action)
        else:
            # Imported here, since it loads the Markdown parser, which sending a question does not need.
            from notes_app.ui.chat.reply_actions import use_reply

            use_reply(self._context, self.conversation, self._paging.current(), action)
        self._redraw.soon(AFTER_ACTION_MS)

    def start_new(self, intent: Intent) -> bool:
        """Starts a turn that does not come from the box. Returns False if another is running."""
        is_free = not self.running
        self._paging.want_one_more()
        self._start(intent)
        return is_free

    def _start_accepted(self, asked: Ask) -> None:
        # The user may have opened another conversation while the proposal was being accepted.
        if asked.conversation != self.conversation:
            self.open(asked.conversation)
        self.start_new(asked)

    def act_on_selected(self, action_for: Callable[[int], actions.Action]) -> None:
        if turn := self._selected_turn():
            self.act(action_for(turn.id))

    def select_neighbour(self, step: int) -> None:
        if turn := self._selected_turn():
            ids = [item.turn.id for item in self._paging.current().shown]
            neighbour = ids[stepped(ids.index(turn.id), step, len(ids))]
            self._choose(neighbour)
            self.transcript.reveal(neighbour)

    def _change_turn(self, action: actions.TurnAction) -> None:
        match action:
            case Command.SEND:
                self._send()
            case Command.ESCAPE if self.draft.edit:
                self.draft.clear_box()
            case Command.STOP | Command.ESCAPE:
                self._context.background.turns.stop_turn(self.conversation)
            case Command.PAUSE_OR_RESUME:
                self._pause_or_resume()
            case Command.RETRY_LAST | Command.EDIT_LAST if self._paging.stops_short:
                # The user has not seen the last turn yet.
                self._load_at(0)
            case Command.RETRY_LAST:
                self._retry()
            case Command.EDIT_LAST:
                self._edit(self._last_turn())
            case actions.EditQuestion(turn_id):
                self._edit(next(item.turn for item in self._paging.current().shown if item.turn.id == turn_id))
            case actions.Suggest(question):
                self.composer.add(question)
            case actions.AnswerWithout(turn_id, source):
                self._answer_again(turn_id, source)
            case Command.CONTINUE:
                self.start_new(Ask(self.conversation, "Continue."))
            case Command.OFFER_READ_ALL:
                self._offer_read_all()
            case Command.ANSWER_FROM_WHAT_WAS_READ:
                self.start_new(Retry(self.conversation, ends_read_all=True))
            case Command.TOGGLE_WEB_SEARCH:
                self._toggle_web_search()
            case actions.RemoveFromScope(sources):
                self._remove_from_scope(sources)
            case _:
                assert_never(action)

    def _change_view(self, action: actions.ViewAction) -> None:
        match action:
            case LoadTurns.EARLIER:
                self._paging.want_earlier()
                self._paging.load(self._draw)
            case LoadTurns.LATER:
                if self._paging.stops_short:
                    self._paging.want_later()
                    self._paging.load(self._draw)
            case LoadTurns.LATEST:
                if self._paging.stops_short:
                    self._load_at(0)
            case actions.Scroll(pages):
                self.transcript.text.yview_scroll(pages, "pages")
            case actions.ToggleFold(turn_id, part):
                self.transcript.toggle_fold(turn_id, part)
            case actions.ShowSources(turn_id):
                self._choose(turn_id)
                self._context.pump.post(ShowView("Recalled"))
            case _:
                assert_never(action)

    def _send(self) -> None:
        question = self.composer.get()
        attachments = self.composer.attachment_bar.attachments
        if self.composer.attachment_bar.is_parsing:
            self._context.pump.post(Flash("The question will go once its attachments have been read"))
            self.composer.attachment_bar.when_parsed(self._send)
            return
        if not question.strip():
            if attachments:
                self._context.pump.post(Flash("Type a question to go with the attachments"))
            return
        replacing = self.draft.edit.turn_id if self.draft.edit else None
        if not self.running:
            self._paging.want_one_more()
            self.draft.clear_box()
            self.draft.save()
        self._start(Ask(self.conversation, question, replacing, attachments, looking_at=self.composer.chip.looking_at))

    def _offer_read_all(self) -> None:
        from notes_app.ui.dialogs.read_all import ReadAllDialog

        conversation = self.conversation
        typed = self.composer.get().strip()
        last = self._last_turn()

        def begin(question: str, filters: Filters) -> None:
            has_started = self.start_new(Ask(conversation, question, filters=filters, look_for=question))
            if has_started and typed == question and not self.composer.attachment_bar.attachments:
                self.draft.clear_box()
                self.draft.save()

        ReadAllDialog(self._context, conversation, typed or (last.opening_text if last else ""), begin)

    @property
    def _searches_web(self) -> bool:
        page = self._paging.current()
        return page.searches_web if page.exists else self._will_search_web

    def _toggle_web_search(self) -> None:
        context = self._context
        conversations = context.app.conversations
        conversation = self.conversation
        is_on = not self._searches_web

        def store() -> None:
            conversations.set_searches_web(conversation, is_on)
            if is_on:
                conversations.mark_warned_of_web_search()

        def switch() -> None:
            if conversation == self.conversation:
                self._will_search_web = is_on
                self._paging.show_web_search(is_on)
                self.composer.text.focus_set()
            context.perform(store, slow=False)

        def warn_first(warning: str) -> None:
            if warning:
                confirm(context, "Search the web?", warning, "Switch it on", switch)
            else:
                switch()

        if is_on:
            context.pump.call(self, conversations.web_search_warning, warn_first)
        else:
            switch()

    def _retry(self) -> None:
        last = self._last_turn()
        if last is None:
            return
        if last.is_done:
            self._answer_again(last.id, None)
        else:
            self._start(Retry(self.conversation))

    def _answer_again(self, turn_id: int, without: Source | None) -> None:
        """A kept answer gets a new version, where another reply is replaced."""
        kept = next((item.kept for item in self._paging.current().shown if item.turn.id == turn_id), None)
        if kept and without is None:
            self.act(RefreshAnswer(kept))
        else:
            self._start(AskAgain(self.conversation, turn_id, without=without))

    def _edit(self, turn: Turn | None) -> None:
        if turn and not self.running and not self.draft.edit:
            self.draft.begin_edit(turn)

    def _remove_from_scope(self, sources: tuple[Source, ...]) -> None:
        if self.running:
            self._context.pump.post(Flash(WAIT_FOR_THE_REPLY))
            return
        conversations = self._context.app.conversations
        conversation = self.conversation
        self._context.perform(lambda: conversations.remove_from_scope(conversation, sources))
        self.composer.text.focus_set()

    def _pause_or_resume(self) -> None:
        if running := self._turns.running_in(self.conversation):
            running.pause_wanted = not running.pause_wanted
            self._context.background.turns.pause_turn(self.conversation, running.pause_wanted)

    def _start(self, intent: Intent) -> None:
        if self.running:
            self._context.pump.post(Flash(WAIT_FOR_THE_REPLY))
            return
        if self._paging.stops_short:
            self._load_at(0)
        # A switch that is still on its way to the database must hold for this question already.
        if isinstance(intent, Ask) and (self._paging.current().exists or not self.draft.started):
            intent = replace(intent, searches_web=self._searches_web)
        typed = intent if isinstance(intent, Ask) else None
        self._turns.begin(self.conversation, unsent=typed, is_first_question=not self.draft.started)
        self.draft.mark_started()
        self._show_home("")
        self._chosen_turn = None
        self._context.background.turns.start_turn(intent)
        self._draw()
        self.transcript.to_bottom()

    def _turn_event(self, event: TurnEvent) -> None:
        if not self._turns.follow(event):
            return
        # The list of conversations changes when a question is stored, and again when its turn ends.
        is_new_question = isinstance(event, Stored) and not event.turn.has_recalled
        if is_new_question or isinstance(event, Ended):
            self._context.pump.post(DataChanged())
        if event.conversation == self.conversation:
            self._redraw.soon(self._pause_ms)

    def _not_started(self, event: NotStarted) -> None:
        abandoned = self._turns.abandon(event.conversation)
        if abandoned and (unsent := abandoned.unsent):
            started = not abandoned.is_first_question
            self.draft.give_back(event.conversation, unsent.question, unsent.attachments, started=started)
        self._context.pump.post(Notice(event.problem))
        self._redraw()

    def _load_at(self, message: int) -> None:
        """Loads the turns around a message and scrolls to it, or with 0, to the end."""

        def loaded() -> None:
            turn_id = self._paging.turn_holding(message)
            if turn_id is None:
                self._draw()
                self.transcript.to_bottom()
            else:
                self._chosen_turn = turn_id
                self._draw()
                self.transcript.reveal(turn_id)

        self._paging.reset(self.conversation, around=message)
        self._paging.load(loaded)

    def _leave_deleted(self) -> None:
        self.draft.discard()
        self.new(home="Today")

    def _choose(self, turn_id: int | None) -> None:
        if turn_id is not None:
            self._chosen_turn = turn_id
            self._redraw.soon(AFTER_ACTION_MS)

    def _last_turn(self) -> Turn | None:
        shown = self._paging.current().shown
        return shown[-1].turn if shown else None

    def _selected_turn(self) -> Turn | None:
        for item in self._paging.current().shown:
            if item.turn.id == self._chosen_turn:
                return item.turn
        return self._last_turn()

    def _draw(self) -> None:
        began = time.monotonic()
        running = self._turns.running_in(self.conversation)
        is_counting_down = running is not None and running.seconds_to_wait > 0
        selected = self._selected_turn()
        private = is_private(self.conversation)
        # The buttons come first, so that they are right even if the transcript cannot be drawn.
        self.composer.show_buttons(running)
        self.composer.show_web_search(self._searches_web)
        self.composer.show_hint(editing=self.draft.edit is not None, private=private)
        last = None if self._paging.stops_short else self._last_turn()
        self.composer.scope_bar.show(last.scope if last else ())
        self.transcript.draw(self._paging.current(), running, selected, private=private)
        self._context.pump.send(TurnSelected(self.conversation, selected, self._home))
        took_ms = (time.monotonic() - began) * 1000
        self._pause_ms = max(AFTER_EVENT_MS, round(took_ms * REST_RATIO))
        if is_counting_down:
            self._redraw.soon(COUNTDOWN_MS)
