"""The open conversation: it starts turns, follows their events, and keeps the draft."""

import json
import time
import tkinter as tk
from collections.abc import Callable
from dataclasses import replace
from tkinter import ttk
from typing import NamedTuple

from notes_app.assistant.events import Activity, Ended, Stored, Streamed, TurnEvent
from notes_app.assistant.turn import TurnRun
from notes_app.conversations.store import PRIVATE_PREFIX, new_conversation_id
from notes_app.conversations.turns import Turn
from notes_app.core.hits import Hit
from notes_app.services.conversations import TURNS_AFTER, Emit, Page, Shown
from notes_app.ui.chat.composer import Composer
from notes_app.ui.chat.transcript import Live, Transcript
from notes_app.ui.context import Context
from notes_app.ui.dialogs import dialog as dialogs
from notes_app.ui.messages import Flash, Notice, OpenSettings, OpenSource, SettingsChanged
from notes_app.ui.richtext.lines import Action
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.pump import Debounce
from notes_app.workers.background import DataChanged, NotStarted

TURNS_PER_PAGE = 10
REDRAW_MS = 40
# The draft of a conversation that has no question yet is kept under this name.
UNSTARTED = ""


class _Edit(NamedTuple):
    turn: int
    question: str
    # What was in the box before, and waits behind the edit.
    draft: str


class ChatView(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context) -> None:
        super().__init__(parent)
        self._context, self._app, self._pump = context, context.app, context.pump
        self.on_turn_selected: Callable[[Turn | None], object] = lambda _: None
        self.conversation = new_conversation_id()
        self._page = Page()
        self._started = self._draft_loaded = False
        self._wanted_turns, self._pace = TURNS_PER_PAGE, REDRAW_MS
        # The message that the page is built around, while it stops short of the end.
        self._around = 0
        self._selected: int | None = None
        self._editing: _Edit | None = None
        self._live: dict[str, Live] = {}
        # Newer than the page, until it is loaded again.
        self._latest: dict[str, Turn] = {}
        self._unsent: dict[str, str] = {}
        self.transcript = Transcript(self, context.theme, self.act)
        self.composer = Composer(self, context, self.act)
        self.composer.pack(side="bottom", fill="x")
        self.transcript.pack(fill="both", expand=True)
        self.transcript.on_line_clicked = lambda row: self.select(self.transcript.turn_at(row))
        # A link's text can hide where it leads, so pointing at it shows the address.
        self.transcript.on_hover = lambda action: (
            self._pump.post(Flash(action[1][:150])) if action[0] == "url" else None
        )
        self.transcript.text.bind("<Key>", self.composer.take_key)
        self._redraw = Debounce(self, REDRAW_MS, self._draw)
        self.composer.on_edit = self._keep_draft = Debounce(self, 400, self.save_draft)
        self.bind("<Configure>", lambda _: self._redraw.soon(150))
        self._pump.on(TurnEvent, self, self._turn_event)
        self._pump.on(NotStarted, self, self._not_started)
        self._pump.on(DataChanged, self, lambda _: self._load())
        self._pump.on(SettingsChanged, self, lambda _: self._redraw())

    @property
    def running(self) -> bool:
        return self.conversation in self._live

    def new(self, *, private: bool = False) -> None:
        self.open(new_conversation_id(private), started=False)

    def open(self, conversation: str, message: int = 0, *, started: bool = True) -> None:
        self.save_draft()
        self.conversation, self._started, self._draft_loaded = conversation, started, False
        self._page, self._selected, self._editing, self._wanted_turns = Page(), None, None, TURNS_PER_PAGE
        self._around = message
        self.transcript.unfolded.clear()
        self.composer.set("")
        store, name = self._app.chat.store_of(conversation), conversation if started else UNSTARTED

        def restore(draft: str) -> None:
            if conversation == self.conversation:
                self._draft_loaded = True
                self.composer.text.insert("1.0", draft)

        self._pump.call(self, lambda: store.draft(name), restore)
        self._load(first=True)

    def save_draft(self) -> None:
        self._keep_draft.cancel()
        if self._draft_loaded:
            store, name = self._app.chat.store_of(self.conversation), self.conversation if self._started else UNSTARTED
            text = self.composer.get()
            if self._editing:
                changed = text if text != self._editing.question else ""
                text = "\n\n".join(filter(None, (changed, self._editing.draft)))
            self._pump.call(self, lambda: store.save_draft(name, text))

    def _load(self, *, first: bool = False) -> None:
        conversation, count, around, chat = self.conversation, self._wanted_turns, self._around, self._app.chat
        settled, message = self._latest.get(conversation), around if first else 0

        def arrived(page: Page) -> None:
            if (conversation, around) != (self.conversation, self._around):
                return
            if self._started and not page.exists and not self.running and self._page.exists:
                self._draft_loaded = False
                self.new()
                return
            if (
                not self.running
                and (not page.shown or page.shown[-1].turn.state != "running")
                and settled is self._latest.get(conversation)
            ):
                self._latest.pop(conversation, None)
            self._page, self._around = page, around if page.next_turn else 0
            target = next(
                (item.turn.id for item in page.shown if any(m.id == message for m in item.turn.messages)), None
            )
            self._selected = target or self._selected
            self._draw()
            if first:
                self.transcript.reveal(target) if target else self.transcript.to_bottom()

        self._pump.call(self, lambda: chat.page(conversation, count, around), arrived)

    def _go_to_end(self) -> None:
        self._page, self._around, self._wanted_turns = Page(), 0, TURNS_PER_PAGE
        self._load(first=True)

    def _shown(self) -> list[Shown]:
        shown, latest = list(self._page.shown), self._latest.get(self.conversation)
        if self._page.next_turn:
            return shown
        if latest and (not shown or latest.id > shown[-1].turn.id):
            shown.append(Shown(latest))
        elif latest and latest.id == shown[-1].turn.id and (self.running or shown[-1].turn.state == "running"):
            shown[-1] = replace(shown[-1], turn=latest)
        return shown

    def _draw(self) -> None:
        began, shown, live = time.monotonic(), self._shown(), self._live.get(self.conversation)
        selected = next(
            (item.turn for item in shown if item.turn.id == self._selected), shown[-1].turn if shown else None
        )
        private = self.conversation.startswith(PRIVATE_PREFIX)
        self.transcript.draw(replace(self._page, shown=tuple(shown)), live, selected.id if selected else None, private)
        hint = (
            "Editing your last question. Esc cancels."
            if self._editing
            else "Private: nothing here is stored." * private
        )
        self.composer.show_state(running=bool(live), paused=bool(live and live.paused), hint=hint)
        self.on_turn_selected(selected)
        # A reply that is costly to draw is drawn less often.
        self._pace = max(REDRAW_MS, round((time.monotonic() - began) * 3000))
        if live and live.wait_ends > began:
            self._redraw.soon(250)

    def _turn_event(self, event: TurnEvent) -> None:
        live = self._live.get(event.conversation)
        # A stopped turn's worker may still speak after the next turn has begun.
        if live is None or (live.turn.id != event.turn_id if live.turn else not isinstance(event, Stored)):
            return
        if isinstance(event, Stored):
            live.turn = self._latest[event.conversation] = event.turn
            live.streamed = ""
            self._unsent.pop(event.conversation, None)
        elif isinstance(event, Streamed):
            live.streamed += event.text
        elif isinstance(event, Activity):
            live.activity, live.wait_ends = event.text, event.seconds and time.monotonic() + event.seconds
        if isinstance(event, Ended):
            del self._live[event.conversation]
        if isinstance(event, Ended) or (isinstance(event, Stored) and "recalled" not in event.turn.messages[0].record):
            self._pump.post(DataChanged())
        if event.conversation == self.conversation:
            self._redraw.soon(self._pace)

    def _not_started(self, event: NotStarted) -> None:
        self._live.pop(event.conversation, None)
        self._pump.post(Notice(event.problem))
        self.composer.text.insert("1.0", self._unsent.pop(event.conversation, ""))
        self._redraw()

    def _begin(self, start: Callable[[Emit], TurnRun]) -> None:
        if self.running:
            self._pump.post(Flash("Wait for this reply, or stop it first"))
            return
        if self._around:
            self._go_to_end()
        self._live[self.conversation] = Live()
        self._started, self._selected = True, None
        self._context.background.begin(self.conversation, start)
        self._draw()
        self.transcript.to_bottom()

    def _send(self) -> None:
        question, conversation, chat = self.composer.get(), self.conversation, self._app.chat
        if not question.strip():
            return
        replacing, _, draft = self._editing or (None, "", "")
        if not self.running:
            self._unsent[conversation], self._editing = question, None
            self._wanted_turns += 1
            self.composer.set(draft)
            self.save_draft()
        self._begin(lambda emit: chat.ask(conversation, question, emit, replacing=replacing))

    def select(self, turn: int | None) -> None:
        if turn is not None:
            self._selected = turn
            self._redraw.soon(1)

    def select_neighbour(self, step: int) -> None:
        if ids := [item.turn.id for item in self._shown()]:
            at = ids.index(self._selected) if self._selected in ids else len(ids) - 1
            self.select(chosen := ids[min(max(at + step, 0), len(ids) - 1)])
            self.transcript.reveal(chosen)

    def _item(self, turn: int) -> Shown:
        return next(item for item in self._shown() if item.turn.id == turn)

    def act_on_selected(self, name: str) -> None:
        if shown := self._shown():
            self.act((name, self._selected or shown[-1].turn.id))

    def act(self, action: Action) -> None:
        conversation, chat, background = self.conversation, self._app.chat, self._context.background
        match action:
            case ("send",):
                self._send()
            case ("escape",) if self._editing:
                self.composer.set(self._editing.draft)
                self._editing = None
            case ("stop" | "escape",):
                background.stop_turn(conversation)
            case ("pause",) if live := self._live.get(conversation):
                live.paused = not live.paused
                background.pause_turn(conversation, live.paused)
            case ("latest" | "retry" | "edit last", *_) if self._around:
                self._go_to_end()
            case ("later",) if self._around:
                self._around = self._page.next_turn
                self._wanted_turns = len(self._page.shown) + TURNS_AFTER + 1
                self._load()
            case ("retry",) if (shown := self._shown()) and shown[-1].turn.state == "done":
                self._begin(lambda emit: chat.again(conversation, shown[-1].turn.id, emit))
            case ("retry",) if self._shown():
                self._begin(lambda emit: chat.retry(conversation, emit))
            case ("without", turn, key):
                self._begin(lambda emit: chat.again(conversation, turn, emit, without=key))
            case ("edit" | "edit last", *_) if not self.running and not self._editing and self._shown():
                last = self._shown()[-1].turn
                self._editing = _Edit(last.id, last.messages[0].text, self.composer.get())
                self.composer.set(self._editing.question)
                self.composer.text.focus_set()
            case ("earlier",):
                self._wanted_turns += 2 * TURNS_PER_PAGE
                self._load()
            case ("fold", turn, part):
                self.transcript.unfolded ^= {(turn, part)}
            case ("select", turn):
                self.select(turn)
                self.event_generate("<<ShowSources>>")
            case ("page up" | "page down" as direction,):
                self.transcript.text.yview_scroll(-1 if direction == "page up" else 1, "pages")
            case _:
                self._use(action)
        self._redraw.soon(1)

    def _use(self, action: Action) -> None:
        """Actions that leave the conversation as it is."""
        context, conversation, chat, post = self._context, self.conversation, self._app.chat, self._pump.post
        match action:
            case ("citation" | "recalled" as kind, turn_id, number):
                turn = self._item(turn_id).turn
                hit = turn.citations[number].passage if kind == "citation" else turn.recalled[number]
                post(OpenSource(hit, turn.messages[0].record.get("folder")))
            case ("memory", id_):
                post(OpenSource(Hit("memory", "", id=id_)))
            case ("url", url):
                self._pump.call(self, lambda: platform.open_link(url), slow=True)
            case ("copy code", code):
                context.copy(code)
            case ("copy", turn_id):
                context.copy(self._item(turn_id).turn.answer or self._item(turn_id).turn.partial)
            case ("save", turn_id):
                self._pump.call(
                    self,
                    lambda: chat.save_as_note(conversation, turn_id),
                    lambda path: post(Flash(f"Saved as {path.name}")),
                )
            case ("summary", turn_id):
                dialogs.show_text(context, "Summary sent in place of earlier turns", self._item(turn_id).summary)
            case ("request", turn_id):
                self._pump.call(
                    self, lambda: chat.store_of(conversation).request(conversation, turn_id), self._show_request
                )
            case ("exclude", path):
                dialogs.confirm_exclusion(context, path)
            case ("settings",):
                post(OpenSettings("Claude"))

    def _show_request(self, request: object) -> None:
        missing = (
            "No request is kept for this reply: none was sent, or it held something that has been forgotten since."
        )
        text = json.dumps(request, indent=2, ensure_ascii=False) if request else missing
        dialogs.show_text(self._context, "The last request of this reply", text, monospace=True)
