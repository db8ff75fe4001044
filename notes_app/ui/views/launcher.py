"""The launcher's panel, over the window. Rows by name come with each key, and the rest once typing pauses."""

import posixpath
import re
import tkinter as tk
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from tkinter import ttk
from typing import Any

from notes_app.core.file_names import shown_name
from notes_app.core.hits import Filters, Hit
from notes_app.core.text import fold
from notes_app.search.name_finder import NamedNote, NameFinder
from notes_app.services.search import NOTES_BY_NAME, NOTES_IN_ALL, Matches, has_filters
from notes_app.ui.context import Context
from notes_app.ui.labels import excerpt, icon_of, title_of, trail
from notes_app.ui.messages import AskAbout, OpenConversation, OpenSource
from notes_app.ui.richtext.choice_list import Choice, ChoiceList
from notes_app.ui.richtext.lines import Run, clipped, dotted, icon
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.forms import Field
from notes_app.ui.toolkit.images import Icon
from notes_app.ui.toolkit.menus import Item, Menu, give_shortcuts, shortcut_as_shown

# How much wider a letter of a row's title is than a letter of its detail.
TITLE_RATIO = 1.25
SNIPPET_CHARS = 160
# This much of a passage stays in front of the word that was typed.
LEAD_CHARS = 24

WIDTH = 640
HEIGHT = 460
TYPING_PAUSE_MS = 140
# These 25 letters give a typical letter's width. Measuring each row at each key would take too many calls into Tk.
TYPICAL_TEXT = "Notes on a House and shed"
COMMANDS_HINT = "Click a command, or type a few of its letters and press Enter"
HINT = f"Enter opens · {platform.MODIFIER_NAME}+Enter asks about it · #tag, in:folder, last week · > commands"


@dataclass(frozen=True)
class LauncherRow:
    section: str
    icon: str
    title: str
    detail: str
    # What choosing the row does: it posts the event, or runs the command.
    target: OpenSource | OpenConversation | Item


def rows_by_name(notes: Sequence[NamedNote], typed: str) -> list[LauncherRow]:
    rows = []
    for note in notes:
        hit = Hit.top_of(note.source)
        # What was typed may be in neither the name nor the title.
        names = [name for name in (note.name, note.title, *note.aliases) if fold(typed) in fold(name)]
        best = min(names, key=lambda name: fold(name).index(fold(typed)), default=note.name)
        also = "" if best == note.name else best
        detail = dotted(_place_of(hit), also)
        rows.append(LauncherRow("Notes" if typed else "Recent notes", icon_of(hit), note.name, detail, OpenSource(hit)))
    return rows


def rows_found(found: Matches, by_name: Sequence[LauncherRow]) -> list[LauncherRow]:
    """The notes that were already found by name keep their place and their words, and gain a snippet."""
    details = {row.target.hit.source: row.detail for row in by_name if isinstance(row.target, OpenSource)}
    filters = _in_words(found.filters)
    section = dotted("Notes", filters) if found.words or filters else "Recent notes"
    rows = []
    for hit in found.notes:
        target = OpenSource(Hit.top_of(hit.source) if hit.why == ("name",) else hit)
        detail = dotted(details.get(hit.source, _place_of(hit)), _snippet(hit, found.words))
        rows.append(LauncherRow(section, icon_of(hit), shown_name(hit.path), detail, target))
    rows += [LauncherRow("Memories", "brain", hit.text, title_of(hit), OpenSource(hit)) for hit in found.memories]
    for conversation, message in found.conversations:
        day = datetime.fromtimestamp(conversation.updated)
        detail = dotted(f"{day.day} {day:%B %Y}", _snippet(message, found.words) if message else "")
        opening = OpenConversation(conversation.id, int(message.id) if message else 0)
        rows.append(LauncherRow("Conversations", "message-square", conversation.title, detail, opening))
    return rows


def command_rows(menus: Sequence[Menu], typed: str) -> list[LauncherRow]:
    """A menu's title and a colon, as its More… types them, give the commands that the menu leaves out."""
    title, colon, rest = typed.partition(":")
    words = fold(rest if colon else typed).split()
    rows = [
        LauncherRow("Commands", "terminal", item.label, dotted(menu.title, shortcut_as_shown(item.shortcut)), item)
        for menu in menus
        for item in menu.entries
        if isinstance(item, Item)
        and not item.native
        and (not colon or (item.rare and fold(menu.title) == fold(title.strip())))
        and all(word in fold(f"{menu.title} {item.label}") for word in words)
    ]
    return sorted(rows, key=lambda row: not fold(row.title).startswith(" ".join(words)))


def as_choice(row: LauncherRow, typed: str, letters: int) -> Choice:
    name = clipped(row.title, int(letters / TITLE_RATIO))
    left = letters - int(len(name) * TITLE_RATIO) - 3
    title = _with_words_in_bold(f"  {name}", typed, ())
    detail = _with_words_in_bold(f"   {clipped(row.detail, left) if left > 0 else ''}", typed, ("small", "muted"))
    return Choice([icon(row.icon), *title, *detail], row.section)


def _in_words(filters: Filters) -> str:
    place = trail(filters.folder or "", *(filters.under or "").split("/"))
    days = filters.days_in_words() if filters.has_dates else ""
    return dotted(f"#{filters.tag}" if filters.tag else "", place, days)


def _place_of(hit: Hit) -> str:
    return trail(hit.folder, *posixpath.dirname(hit.path).split("/"))


def _snippet(hit: Hit, words: str) -> str:
    text = excerpt(hit, 2000)
    places = [text.lower().find(word) for word in words.lower().split()]
    start = min((place for place in places if place >= 0), default=0)
    if start > LEAD_CHARS:
        space = text.find(" ", start - LEAD_CHARS, start)
        text = "…" + text[space + 1 if space >= 0 else start :]
    return clipped(text, SNIPPET_CHARS)


def _with_words_in_bold(text: str, typed: str, tags: tuple[str, ...]) -> list[Run]:
    words = sorted(typed.removeprefix(">").split(), key=len, reverse=True)
    parts = re.split(rf"\b({'|'.join(map(re.escape, words))})", text, flags=re.IGNORECASE) if words else [text]
    bold = "small_bold" if "small" in tags else "ui_bold"
    return [Run(part, (*tags, bold) if at % 2 else tags) for at, part in enumerate(parts) if part]


class LauncherPanel(ttk.Frame):
    def __init__(self, context: Context, menus: Sequence[Menu]) -> None:
        theme = context.theme
        px = theme.px
        super().__init__(context.root, style="Box.TFrame", padding=px(6))
        # The panel's border must stand out from whatever lies below.
        self.state(["focus"])
        self._context = context
        self._menus = menus
        self._names: NameFinder | None = None
        self.rows: list[LauncherRow] = []
        self._letters_in_a_row = 0
        self._tallest = 0
        # The text that the rows are the full result for, and the one that is being searched for.
        self._found_for: str | None = None
        self._searching_for: str | None = None
        self._opens_when_found = False
        self._focus_before = ""
        self._search_soon = Debounce(self, TYPING_PAUSE_MS, self._search)
        # Tk reports an edit before it has made it.
        self._follow_typing = Debounce(self, 1, self._typed)

        top = ttk.Frame(self, padding=(px(8), px(2)))
        top.pack(fill="x")
        ttk.Label(top, image=theme.images[Icon("search")]).pack(side="left")
        self.query = Field(
            top, "", "Search notes, memories and conversations", self._follow_typing.soon, style="Bare.TEntry"
        )
        self.query.pack(fill="x", expand=True)
        ttk.Frame(self, style="Rule.TFrame", height=px(1)).pack(fill="x", pady=(px(2), 0))
        self._hint = ttk.Label(self, text=HINT, style="Muted.TLabel", padding=(px(10), px(4)))
        self._hint.pack(side="bottom", fill="x")
        self.list = ChoiceList(self, theme, self._open_chosen)
        self.list.pack(fill="both", expand=True)

        give_shortcuts(self)
        bind_key(self.query, "<Return>", self._open)
        bind_key(self.query, f"<{platform.MODIFIER}-Return>", self._ask_about)
        bind_key(self.query, "<Escape>", self.close)
        for key, step in (("Down", 1), ("Tab", 1), ("Up", -1), ("Next", 8), ("Prior", -8)):
            bind_key(self.query, f"<{key}>", partial(self.list.move, step))
        context.root.bind("<Button-1>", lambda event: self._close_if_outside(str(event.widget)), add=True)
        self.query.bind("<FocusOut>", lambda _: self._close_if_outside(str(self.tk.call("focus"))), add=True)
        context.root.bind("<Configure>", self._follow_the_window, add=True)

    @property
    def is_open(self) -> bool:
        return bool(self.winfo_manager())

    def open(self, typed: str = "") -> None:
        if not self.is_open:
            self._focus_before = str(self.tk.call("focus"))
        self._found_for = None
        self.query.set(typed)
        self._place()
        self.lift()
        # Until the panel is on the screen, the next keys would still go to where the focus was.
        self.update_idletasks()
        self.query.focus_set()
        self._typed()
        app = self._context.app
        self._context.pump.call(self, lambda: app.searches.names(), self._names_arrived, slow=True)

    def close(self) -> None:
        self._search_soon.cancel()
        self._opens_when_found = False
        self.place_forget()
        self.tk.call("catch", ("focus", self._focus_before))

    def _place(self) -> None:
        theme = self._context.theme
        root = self._context.root
        top = min(theme.px(70), root.winfo_height() // 10)
        width = min(theme.text_px(WIDTH), root.winfo_width() - theme.px(24))
        self._letters_in_a_row = (width - theme.px(70)) * 100 // max(theme.fonts["small"].measure(TYPICAL_TEXT * 4), 1)
        self._hint.configure(wraplength=width - theme.px(32))
        self._tallest = min(theme.text_px(HEIGHT), root.winfo_height() - 2 * top)
        self.place(relx=0.5, y=top, anchor="n", width=width, height=self._tallest)

    def _fit_the_rows(self) -> None:
        """The panel shrinks only once all the rows have come, so that it does not jump with each key."""
        may_shrink = self._found_for is not None
        if not self.is_open or (self.winfo_height() == self._tallest and not may_shrink):
            return
        needed = self.winfo_reqheight() - self.list.winfo_reqheight() + self.list.height_needed()
        if may_shrink or needed > self.winfo_height():
            self.place_configure(height=min(needed, self._tallest))
        self.list.show_scrollbar(needed > self._tallest)

    def _follow_the_window(self, event: "tk.Event[Any]") -> None:
        if event.widget is self._context.root and self.is_open:
            self._place()
            self._fit_the_rows()

    def _close_if_outside(self, widget: str) -> None:
        is_outside = self.is_open and widget and not widget.startswith(str(self))
        if is_outside and str(self.tk.call("winfo", "class", widget)) != "Menu":
            self._focus_before = widget
            self.close()

    def _names_arrived(self, names: NameFinder) -> None:
        if names is not self._names:
            self._names = names
            if self.is_open and self._found_for is None:
                self._typed()

    def _typed(self) -> None:
        self._follow_typing.cancel()
        typed = self.query.get().strip()
        if typed == self._found_for:
            return
        self._found_for = None
        self.list.chosen = 0
        self._hint.configure(text=COMMANDS_HINT if typed.startswith(">") else HINT)
        if typed.startswith(">"):
            self._found_for = typed
            self._show(command_rows(self._menus, typed[1:]))
        else:
            self._show(self._rows_by_name(typed))
            self._search_soon()
        self.list.to_top()

    def _rows_by_name(self, typed: str) -> list[LauncherRow]:
        if self._names is None or has_filters(typed):
            return []
        return rows_by_name(self._names.find(typed, NOTES_BY_NAME if typed else NOTES_IN_ALL), typed)

    def _search(self) -> None:
        """One search runs at a time. What was typed meanwhile is searched when it returns."""
        typed = self.query.get().strip()
        if self._searching_for is not None or typed == self._found_for or not self.is_open:
            return
        self._searching_for = typed
        app = self._context.app

        def ended(rows: list[LauncherRow], problem: str = "") -> None:
            self._searching_for = None
            if typed != self.query.get().strip():
                self._search()
                return
            self._found_for = typed
            self._show(rows, problem)
            if self._opens_when_found:
                self._open()

        def arrived(found: Matches) -> None:
            ended(rows_found(found, self._rows_by_name(typed)))

        self._context.pump.call(self, lambda: app.searches.find(typed), arrived, partial(ended, []), slow=True)

    def _show(self, rows: list[LauncherRow], problem: str = "") -> None:
        self.rows = rows
        typed = self.query.get().strip()
        nothing = problem or ("Nothing found." if self._found_for == typed else "Searching…")
        self.list.offer([as_choice(row, typed, self._letters_in_a_row) for row in rows], nothing)
        self._fit_the_rows()

    def _open(self) -> None:
        """Enter may come before the rows for the last letters have."""
        if self._follow_typing.is_due:
            self._typed()
        self._opens_when_found = not self.rows and self._found_for is None
        if self.rows:
            self._open_chosen()

    def _open_chosen(self) -> None:
        row = self.rows[self.list.chosen]
        self.close()
        if isinstance(row.target, Item):
            row.target.command()
        elif isinstance(row.target, OpenSource):
            self._context.pump.send(replace(row.target, takes_focus=True))
        else:
            self._context.pump.post(row.target)

    def _ask_about(self) -> None:
        target = self.rows[self.list.chosen].target if self.rows else None
        if isinstance(target, OpenSource) and target.hit.source.is_note:
            self.close()
            self._context.pump.post(AskAbout(target.hit.source))
