"""What the selected reply recalled and read, why, and which parts it cited."""

import tkinter as tk
from collections.abc import Callable, Iterator
from tkinter import ttk

from notes_app.conversations.turns import Turn
from notes_app.core.hits import OWN_ANSWER, Hit
from notes_app.ui.chat.turn_lines import cited_sources, excerpt, same_source, source_name
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Check
from notes_app.ui.messages import OpenSource, SettingsChanged
from notes_app.ui.richtext.lines import GAP, Action, Line, Run, clipped, line, link, spaced
from notes_app.ui.richtext.view import RichText

BAR_PIXELS = 150
_SIGNAL_COLOURS = {
    "meaning": "accent",
    "keyword": "green",
    "link": "amber",
    "nearby messages": "violet",
    "recency": "violet",
}


class RecallPane(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Action], object]) -> None:
        super().__init__(parent, style="Panel.TFrame")
        self._context, self._act, px = context, act, context.theme.px
        self._turn: Turn | None = None
        self._hits: list[Hit] = []
        ttk.Label(self, text="Recalled for this answer", style="Heading.Panel.TLabel").pack(
            anchor="w", padx=px(12), pady=(px(12), 0)
        )
        self.use_memory = Check(
            self, "Use memory", context.app.settings.current.use_memory, self._save_choice, "Panel.TCheckbutton"
        )
        self.use_memory.pack(side="bottom", anchor="w", padx=px(12), pady=px(8))
        self.cards = RichText(self, context.theme, self._clicked, panel=True, margin=10)
        self.cards.pack(fill="both", expand=True)
        self.use_memory.lift()
        context.pump.on(SettingsChanged, self, lambda _: self.use_memory.set(context.app.settings.current.use_memory))
        self._draw()

    def _save_choice(self) -> None:
        chosen, app = self.use_memory.get(), self._context.app
        self._context.pump.call(self, lambda: app.configure(use_memory=chosen))

    def show(self, turn: Turn | None) -> None:
        if turn != self._turn:
            same_turn = bool(turn and self._turn and turn.id == self._turn.id)
            self._turn = turn
            self._draw()
            if not same_turn or self.cards.text.yview()[0] < 0.5:
                self.cards.text.yview_moveto(0)

    def _draw(self) -> None:
        turn = self._turn
        if turn is None or "recalled" not in turn.messages[0].record:
            text = "The passages, memories and earlier messages that go to Claude with a question appear here."
            self.cards.show(
                [
                    line(
                        text if turn is None or turn.state != "done" else "Nothing was recalled for this message.",
                        tags="small muted",
                    )
                ]
            )
            return
        cited = cited_sources(turn)
        found = [hit for step in turn.steps if step.name != "remember" for hit in step.hits]
        self._hits, lines = [], []
        drawn: list[Hit] = []
        for title, hits in (
            ("Cited", cited),
            ("Recalled, not cited" if cited else "Recalled", turn.recalled),
            ("Looked up with tools", found),
        ):
            fresh: list[Hit] = []
            for hit in hits:
                is_repeat = any(same_source(hit, known) for known in (*drawn, *fresh))
                if not is_repeat and (hits is cited or not any(_holds(hit, c.passage) for c in turn.citations)):
                    fresh.append(hit)
            lines += [line(title, tags="small_bold muted padded")] if fresh else []
            for hit in fresh:
                quotes = [citation.passage for citation in turn.citations if same_source(citation.hit, hit)]
                # Lines that were read with a tool may have been recalled too, which says why they were found.
                ranked = (
                    other for other in (*turn.recalled, *found) if other.shares and quotes and _holds(other, quotes[0])
                )
                lines += self._card(len(self._hits), hit if hit.shares else next(ranked, hit), quotes)
                drawn.append(hit)
                self._hits.append(quotes[0] if quotes else hit)
        if not lines:
            lines = [line("Nothing was relevant enough to send with this question.", tags="small muted"), GAP]
        self.cards.show([*lines, line(link("Show the exact request", "request", turn.id), tags="small")])

    def _card(self, at: int, hit: Hit, quotes: list[Hit]) -> Iterator[Line]:
        pad = Line((), ("card", "gap"))
        title = " › ".join(filter(None, (source_name(hit), hit.heading.rpartition(" › ")[2])))
        number = [Run(f"\u00a0{at + 1}\u00a0", ("chip",)), Run(" ")] if quotes else []
        yield from (pad, line(*number, link(clipped(title, 70), "open", at, tags="ui_bold"), tags="card ui"))
        for shown in quotes[:3] or [hit]:
            yield line(excerpt(shown, 220 if quotes else 130), tags="card small")
        place = ", ".join(dict.fromkeys(shown.place for shown in quotes or [hit])) if hit.path else ""
        who = "its own earlier answer" if hit.author == OWN_ANSWER else hit.author
        facts = (
            place,
            who,
            hit.time[:10],
            hit.linked_from and f"linked with {hit.linked_from.rpartition('/')[2]}",
            "outdated" * hit.outdated,
        )
        yield line(" · ".join(filter(None, facts)), tags="card small muted")
        yield from self._signals(hit)
        offers = [link("Answer without", "without", at), *[link("Exclude note", "exclude", at)] * bool(hit.path)]
        yield from (line(*spaced(offers), tags="card small"), pad, GAP)

    def _signals(self, hit: Hit) -> Iterator[Line]:
        total, theme = sum(hit.shares.values()), self._context.theme
        shares = [
            (name, hit.shares[name] / total) for name in hit.why if total and hit.shares.get(name, 0) / total >= 0.01
        ]
        labels = [Run(name, ("muted",)) for name in hit.why if name not in hit.shares]
        labels += [Run(f"{name}\u00a0{share:.0%}", (_SIGNAL_COLOURS.get(name, "muted"),)) for name, share in shares]
        spaces = theme.px(BAR_PIXELS) / max(theme.fonts["hair"].measure(" "), 1)
        bars = (
            Run(" " * round(share * spaces), (f"bar_{_SIGNAL_COLOURS.get(name, 'muted')}",)) for name, share in shares
        )
        if shares:
            yield from (line(*bars, tags="card hair"), Line((), ("card", "hair")))
        yield line(*spaced(labels, "  "), tags="card small")

    def _clicked(self, action: Action) -> None:
        assert self._turn
        match action:
            case ("open", at):
                self._context.pump.post(OpenSource(self._hits[at], self._turn.messages[0].record.get("folder")))
            case ("without", at):
                self._act(("without", self._turn.id, self._hits[at].key))
            case ("exclude", at):
                self._act(("exclude", self._hits[at].path))
            case _:
                self._act(action)


def _holds(hit: Hit, quoted: Hit) -> bool:
    return hit.key == quoted.key and quoted.text in hit.text
