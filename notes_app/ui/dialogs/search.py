"""Search as you type, over notes, conversations and memories."""

import re
from itertools import groupby
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.core.text import fold
from notes_app.core.words import content_words, plain_prose
from notes_app.ui.chat.turn_lines import source_name
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Field, choice, table
from notes_app.ui.messages import OpenSource
from notes_app.ui.richtext.lines import GAP, Action, Line, Run, clipped, line, link, pieces
from notes_app.ui.richtext.view import RichText, bind_key
from notes_app.ui.toolkit.pump import Debounce

RESULTS = 30
_SCOPES = {"Everything": None, "Notes": "notes", "Conversations": "turns", "Memories": "memories"}
_KIND_NAMES = {"note": "Note", "turn": "Chat", "memory": "Memory"}


class SearchPalette(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Search", (900, 560))
        px = context.theme.px
        self.hits: list[Hit] = []
        self._searching, self._searched = False, ("", "Everything")
        self._open_when_found = False
        top, results = ttk.Frame(self.body), ttk.Frame(self.body)
        top.pack(fill="x", pady=(0, px(10)))
        self.query = Field(
            top, placeholder="Search notes, conversations and memories", changed=Debounce(self, 90, self._search)
        )
        self._scope = choice(top, list(_SCOPES), "Everything")
        self._scope.pack(side="right", padx=(px(8), 0))
        self._scope.bind("<<ComboboxSelected>>", lambda _: self._search())
        self.query.pack(fill="x", expand=True)
        results.pack(side="left", fill="y")
        self.tree = table(results, context.theme, {"Title": 290, "Kind": 66}, headings=False)
        self.preview = RichText(self.body, context.theme, self._open_related)
        self.preview.pack(fill="both", expand=True)
        self.preview.show([line("Type to search. It needs no API key, and Claude is not asked.", tags="ui muted")])
        self.tree.bind("<<TreeviewSelect>>", lambda _: self._preview())
        for widget in (self.query, self.tree):
            bind_key(widget, "<Return>", self._open)
        bind_key(self.tree, "<Double-1>", self._open)
        bind_key(self.query, "<Down>", lambda: self._move(1))
        bind_key(self.query, "<Up>", lambda: self._move(-1))
        self.button("Open", self._open, main=True)
        self.button("Close", self.destroy)
        self.present(self.query)

    def _search(self) -> None:
        """One search runs at a time; whatever was typed meanwhile is searched when it returns."""
        wanted, app = (self.query.get().strip(), self._scope.get()), self.context.app
        if not self._searching and wanted != self._searched:
            self._searching, self._searched = True, wanted
            query, scope = wanted[0], _SCOPES[wanted[1]]
            self.context.pump.call(
                self, lambda: app.library.search_as_typed(query, scope, RESULTS), self._found, self._failed, slow=True
            )

    def _failed(self, problem: str) -> None:
        self._searching = self._open_when_found = False
        self.complain(problem)

    def _found(self, hits: list[Hit]) -> None:
        self._searching, self.hits = False, hits
        self.tree.delete(*self.tree.get_children())
        for number, hit in enumerate(hits):
            title = " › ".join(filter(None, (hit.title, hit.heading))) if hit.path else plain_prose(hit.text)
            self.tree.insert("", "end", str(number), values=(clipped(title, 40), _KIND_NAMES[hit.kind]))
        if hits:
            self.tree.selection_set("0")
        else:
            self.preview.show([line("Nothing found." if self._searched[0] else "", tags="ui muted")])
        self._open() if self._open_when_found else self._search()

    def _chosen(self) -> Hit | None:
        return next((self.hits[int(row)] for row in self.tree.selection()), None)

    def _move(self, step: int) -> None:
        for row in self.tree.selection():
            self.tree.selection_set(following := str(min(max(int(row) + step, 0), len(self.hits) - 1)))
            self.tree.see(following)

    def _preview(self) -> None:
        if not (hit := self._chosen()):
            return
        facts = (f"{hit.path}, {hit.place}" if hit.path else hit.author or hit.role, hit.time[:10], " + ".join(hit.why))
        lines = [
            line(hit.title if hit.path else source_name(hit), tags="h2"),
            line(" · ".join(filter(None, facts)), tags="small muted"),
        ]
        lines += [GAP, *(_marked(row, content_words(self._searched[0])) for row in pieces(hit.text))]
        self.preview.show(lines)
        self.preview.text.yview_moveto(0)

        def add_related(paths: list[str]) -> None:
            if paths and hit is self._chosen():
                related = [line(link(path, path), tags="ui") for path in paths]
                self.preview.show([*lines, GAP, GAP, line("Related notes", tags="small_bold muted"), *related])

        library = self.context.app.library
        if hit.path:
            self.context.pump.call(self, lambda: library.related(hit), add_related, slow=True)

    def _open_related(self, action: Action) -> None:
        self.context.pump.post(OpenSource(Hit("note", "", path=action[0], lines=(1, 1))))

    def _open(self) -> None:
        # Enter may come before the results for the last letters typed.
        self._search()
        self._open_when_found = self._searching
        if not self._searching and (hit := self._chosen()):
            self.context.pump.post(OpenSource(hit))
            self.destroy()


def _marked(text: str, wanted: set[str]) -> Line:
    def matches(part: str) -> bool:
        return fold(part).startswith(tuple(wanted))

    groups = groupby(re.split(r"(\W+)", text), matches)
    return line(*(Run("".join(parts), ("marked",) * found) for found, parts in groups), tags="ui")
