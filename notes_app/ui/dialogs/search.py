"""Search as you type, over notes, conversations and memories."""

import re
from dataclasses import dataclass
from itertools import groupby
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.core.words import content_words, plain_prose
from notes_app.services.values import Settings
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size
from notes_app.ui.labels import path_and_place, source_name, trail
from notes_app.ui.messages import OpenSource
from notes_app.ui.richtext.lines import GAP, Line, Run, clipped, dotted, line, link, pieces, styled
from notes_app.ui.richtext.view import RichText
from notes_app.ui.toolkit.debounce import Debounce
from notes_app.ui.toolkit.forms import Choice, Field, Option
from notes_app.ui.toolkit.keys import bind_key
from notes_app.ui.toolkit.table import Column, Table, stepped

RESULTS = 30
TYPING_PAUSE_MS = 90
_KIND_NAMES = {"note": "Note", "turn": "Chat", "memory": "Memory"}
# Splitting by this keeps what is between the words.
_BETWEEN_WORDS = re.compile(r"(\W+)")


@dataclass(frozen=True)
class _Where:
    scope: str | None = None
    folder: str | None = None


@dataclass(frozen=True)
class _Search:
    query: str
    where: _Where


@dataclass(frozen=True)
class _OpenRelated:
    note: Source


class SearchDialog(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Search", Size(900, 560))
        px = context.theme.px
        self._hits: list[Hit] = []
        self._last_search = _Search("", _Where())
        self._searching = False
        self._open_when_found = False

        top = ttk.Frame(self.body)
        top.pack(fill="x", pady=(0, px(10)))
        search_soon = Debounce(self, TYPING_PAUSE_MS, self._search)
        self.query = Field(top, placeholder="Search notes, conversations and memories", changed=search_soon)
        self._scope = Choice(top, _places(context.settings), changed=self._search)
        self._scope.pack(side="right", padx=(px(8), 0))
        self.query.pack(fill="x", expand=True)
        left = ttk.Frame(self.body)
        left.pack(side="left", fill="y")
        self.table = Table(left, context.theme, [Column("Title", 290), Column("Kind", 66)], headings=False)
        self.preview = RichText(self.body, context.theme, self._open_related)
        self.preview.pack(fill="both", expand=True)
        self.preview.show([line("Type to search. It needs no API key, and Claude is not asked.", tags="ui muted")])
        self.button("Open", self._open, main=True)
        self.button("Close", self.destroy)

        self._bind_events()
        self.present(focus=self.query)

    def _bind_events(self) -> None:
        self.table.bind("<<TreeviewSelect>>", lambda _: self._show_preview())
        bind_key(self.table, "<Return>", self._open)
        bind_key(self.table, "<Double-1>", self._open)
        bind_key(self.query, "<Return>", self._open)
        bind_key(self.query, "<Down>", lambda: self._move(1))
        bind_key(self.query, "<Up>", lambda: self._move(-1))

    def _search(self) -> None:
        """One search runs at a time; whatever was typed meanwhile is searched when it returns."""
        search = _Search(self.query.get().strip(), self._scope.value())
        if self._searching or search == self._last_search:
            return
        self._searching = True
        self._last_search = search
        app = self.context.app
        self.context.pump.call(
            self,
            lambda: app.searches.as_typed(search.query, search.where.scope, RESULTS, search.where.folder),
            self._found,
            self._failed,
            slow=True,
        )

    def _failed(self, problem: str) -> None:
        self._searching = False
        self._open_when_found = False
        self.complain(problem)

    def _found(self, hits: list[Hit]) -> None:
        self._searching = False
        self._hits = hits
        self.table.clear()
        for position, hit in enumerate(hits):
            self.table.insert("", "end", str(position), values=(_row_title(hit), _KIND_NAMES[hit.kind]))
        if hits:
            self.table.selection_set("0")
        elif self._last_search.query:
            self.preview.show([line("Nothing found.", tags="ui muted")])
        else:
            self.preview.show([line()])
        if self._open_when_found:
            self._open()
        else:
            self._search()

    def _chosen(self) -> Hit | None:
        row = self.table.selected_row()
        return None if row is None else self._hits[int(row)]

    def _move(self, step: int) -> None:
        row = self.table.selected_row()
        if row is not None:
            neighbour = str(stepped(int(row), step, len(self._hits)))
            self.table.selection_set(neighbour)
            self.table.see(neighbour)

    def _show_preview(self) -> None:
        hit = self._chosen()
        if hit is None:
            return
        lines = _preview_lines(hit, self._last_search.query)
        self.preview.show(lines)
        self.preview.to_top()

        def add_related(notes: list[Source]) -> None:
            if notes and hit is self._chosen():
                self.preview.show(lines + _related_lines(notes))

        app = self.context.app
        if hit.source.is_note:
            self.context.pump.call(self, lambda: app.searches.related(hit), add_related, slow=True)

    def _open_related(self, action: _OpenRelated) -> None:
        self.context.pump.post(
            OpenSource(Hit("note", "", folder=action.note.folder, path=action.note.key, lines=(1, 1)))
        )

    def _open(self) -> None:
        # Enter may come before the results for the last letters typed.
        self._search()
        self._open_when_found = self._searching
        if not self._searching and (hit := self._chosen()):
            self.context.pump.post(OpenSource(hit))
            self.destroy()


def _places(settings: Settings) -> list[Option[_Where]]:
    folders = [settings.main_name] if settings.folder else []
    folders += settings.added_folders
    return [
        Option("Everything", _Where()),
        Option("Notes", _Where("notes")),
        *(Option(f"Notes in {name}", _Where("notes", name)) for name in folders if len(folders) > 1),
        Option("Conversations", _Where("turns")),
        Option("Memories", _Where("memories")),
    ]


def _row_title(hit: Hit) -> str:
    if hit.source.is_note:
        return clipped(trail(hit.folder, hit.title, hit.heading), 40)
    return clipped(plain_prose(hit.text), 40)


def _preview_lines(hit: Hit, query: str) -> list[Line]:
    if hit.source.is_note:
        title = hit.title
        origin = path_and_place(hit)
    else:
        title = source_name(hit)
        origin = hit.author or hit.role
    facts = dotted(origin, hit.when, " + ".join(hit.why))
    wanted = tuple(content_words(query))
    passage = [_with_words_marked(row, wanted) for row in pieces(hit.text)]
    return [line(title, tags="h2"), line(facts, tags="small muted"), GAP, *passage]


def _related_lines(notes: list[Source]) -> list[Line]:
    links = [line(link(note.label, _OpenRelated(note)), tags="ui") for note in notes]
    return [GAP, GAP, line("Related notes", tags="small_bold muted"), *links]


def _with_words_marked(text: str, wanted: tuple[str, ...]) -> Line:
    """Marks each word that starts with one of those wanted."""
    runs = []
    for is_wanted, parts in groupby(_BETWEEN_WORDS.split(text), lambda part: fold(part).startswith(wanted)):
        stretch = "".join(parts)
        runs.append(styled(stretch, "marked") if is_wanted else Run(stretch))
    return line(*runs, tags="ui")
