"""The dialog that starts a read-all of the notes that pass some filters, and shows its cost first."""

import re
from collections.abc import Callable
from datetime import date
from tkinter import ttk

from notes_app.conversations.read_all import ReadAllOffer
from notes_app.core.hits import Filters, condition_from_words
from notes_app.core.period import within
from notes_app.search.questions.understanding import period_named
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import Field, TextBox, add_row, set_enabled

TYPING_PAUSE_MS = 300
HOW_IT_WORKS = "A cheaper model reads every note and quotes what bears on your question. Claude answers from that."


class ReadAllDialog(Dialog):
    """`start` is given the question and the filters."""

    def __init__(
        self,
        context: Context,
        conversation: str,
        question: str,
        start: Callable[[str, Filters], object],
    ) -> None:
        super().__init__(context, "Read everything", modal=True)
        theme = context.theme
        self._conversation = conversation
        self._start = start
        # The offer whose estimate is shown. No other can be started.
        self._offer: ReadAllOffer | None = None
        self._estimates_begun = 0
        self._estimate_soon = Debounce(self, TYPING_PAUSE_MS, self._estimate)

        wrap = theme.text_px(500)
        ttk.Label(self.body, text=HOW_IT_WORKS, style="Muted.TLabel", wraplength=wrap).grid(columnspan=2, sticky="w")
        self.question = TextBox(self.body, theme, question, height=3)
        self.under = Field(self.body, "", "All notes", self._edited, width=46)
        self.tag = Field(self.body, "", "Any", self._edited)
        self.period = Field(self.body, "", "Any time, or such as “last year”", self._edited)
        self.where = Field(self.body, "", "Any, or such as “status is open, rating above 3”", self._edited)
        rows = {"Question": self.question, "Folder": self.under, "Tag": self.tag, "Period": self.period}
        for label, widget in (*rows.items(), ("Properties", self.where)):
            add_row(self.body, theme, label, widget)
        self.estimate = ttk.Label(self.body, wraplength=wrap)
        self.estimate.grid(columnspan=2, sticky="w", pady=(theme.px(10), 0))
        self._start_button = self.button("Start reading", self._begin, main=True)
        self.button("Cancel", self.destroy)

        self.question.edit_modified(False)
        self.question.bind("<<Modified>>", lambda _: self._question_edited())
        bind_key(self.question, "<Return>", self._start_button.focus_set)
        self._edited()
        self.present(focus=self.question)

    def _question_edited(self) -> None:
        if self.question.edit_modified():
            self.question.edit_modified(False)
            self._edited()

    def _edited(self) -> None:
        self._estimates_begun += 1
        self._show(None, "Counting…")
        self._estimate_soon()

    def _estimate(self) -> None:
        this_one = self._estimates_begun
        app = self.context.app
        conversation = self._conversation
        question = self.question.value()
        typed = [field.get().strip() for field in (self.under, self.tag, self.period, self.where)]

        def arrived(offer: ReadAllOffer | None, said: str) -> None:
            if this_one == self._estimates_begun:
                self._show(offer, said)

        self.context.pump.call(
            self,
            lambda: app.asking.offer_read_all(conversation, question, _filters(*typed)),
            lambda offer: arrived(offer, str(offer)),
            lambda problem: arrived(None, problem),
            slow=True,
        )

    def _show(self, offer: ReadAllOffer | None, said: str) -> None:
        self._offer = offer
        self.estimate.configure(text=said)
        set_enabled(self._start_button, offer is not None and bool(offer.look_for))

    def _begin(self) -> None:
        if offer := self._offer:
            self.destroy()
            self._start(offer.look_for, offer.filters)


def _filters(under: str, tag: str, period: str, where: str) -> Filters:
    # The comma in "due<March 4, 2026" starts no new condition.
    conditions = tuple(filter(None, map(str.strip, re.split(r",(?! *\d{4} *(?:,|$))", where))))
    filters = Filters(under=under or None, tag=tag or None, where=tuple(map(condition_from_words, conditions)))
    return within(period_named(period, date.today()), filters) if period else filters
