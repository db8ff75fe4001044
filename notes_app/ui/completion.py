"""Completes what is being typed: a note after [[, a note or folder after @, and a saved prompt after /."""

import re
import tkinter as tk
from functools import partial
from tkinter import ttk
from typing import NamedTuple

from notes_app.app import NotesApp
from notes_app.core.sources import IN_FOLDER, Source
from notes_app.core.text import fold
from notes_app.ui.context import Context
from notes_app.ui.messages import OpenSource
from notes_app.ui.richtext.choice_list import Choice, ChoiceList
from notes_app.ui.richtext.lines import Run, clipped, dotted, icon, styled
from notes_app.ui.toolkit.bindings import Debounce
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import fitted

SUGGESTIONS = 7
TYPING_PAUSE_MS = 60
PADDING = 6
# The width that a row's margins, icon and gaps take.
AROUND_THE_WORDS = 90
# Each pattern matches the sign that starts a completion, and what has been typed from there to the cursor.
_OPEN_NAME = re.compile(r'(?P<sign>(?<!\S)@(?=[^\s"@]*$)|\[\[)(?P<typed>[^\[\]\n]{0,60})$')
_OPEN_PROMPT = re.compile(r"(?P<sign>/)(?P<typed>[^/\n]{0,40})")
_REST_OF_A_LINK = re.compile(r"[^\[\]|#]{0,60}\]\]")
# This much of the line before the cursor is searched for such a sign.
_LOOK_BACK_CHARS = 80
# In a saved prompt, this stands for the note that is open in the reader.
NOTE_PLACEHOLDER = "{note}"


class NameOffered(NamedTuple):
    icon: str
    name: str
    detail: str
    # The text that replaces the sign and what was typed after it.
    text: str


class Completion:
    """The list of suggestions. While it has any, it lies over the conversation, just above the box's `border`.

    In a note it completes only links, and lies beside the cursor.
    """

    def __init__(
        self, parent: tk.Misc, context: Context, box: tk.Text, border: tk.Widget, in_a_note: Source | None = None
    ) -> None:
        self._in_a_note = in_a_note
        self._panel = ttk.Frame(parent, style="Box.TFrame", padding=context.theme.px(PADDING))
        self.list = ChoiceList(self._panel, context.theme, self.complete)
        self.list.show_scrollbar(False)
        self.list.pack(fill="both", expand=True)
        self._context = context
        self._box = box
        self._border = border
        self.suggestions: list[NameOffered] = []
        self._note_in_reader: Source | None = None
        self.suggest_soon = Debounce(self._panel, TYPING_PAUSE_MS, self._suggest)
        context.pump.on(OpenSource, box, lambda event: self._follow_reader(event.hit.source))

    @property
    def is_open(self) -> bool:
        return bool(self.suggestions)

    def close(self) -> None:
        self.suggestions = []
        self._panel.place_forget()

    def move(self, step: int) -> None:
        """Moves the choice, wrapping round at the ends of the list."""
        self.list.move((self.list.chosen + step) % len(self.suggestions) - self.list.chosen)

    def complete(self) -> bool:
        """Puts the chosen suggestion in place of what was typed. Returns whether there was one."""
        opened = self._opened()
        if not self.is_open or opened is None:
            return False
        self._box.delete(f"insert - {len(opened[0])} chars", "insert")
        before, has_placeholder, after = self.suggestions[self.list.chosen].text.partition(NOTE_PLACEHOLDER)
        self._box.insert("insert", before)
        if has_placeholder and self._note_in_reader:
            self._box.insert("insert", as_mention(self._note_in_reader.label) + after)
        elif has_placeholder:
            # The cursor waits there, and notes are offered.
            self._box.insert("insert", "[[")
            cursor = self._box.index("insert")
            self._box.insert("insert", after)
            self._box.mark_set("insert", cursor)
        elif self._in_a_note:
            rest = _REST_OF_A_LINK.match(self._box.get("insert", "insert lineend"))
            self._box.delete("insert", f"insert + {len(rest[0]) if rest else 0} chars")
        elif not self._box.get("insert").strip(" \n") and self._box.get("insert") != " ":
            self._box.insert("insert", " ")
        self.close()
        self._box.focus_set()
        return True

    def _follow_reader(self, source: Source) -> None:
        if source.is_file:
            self._note_in_reader = source if source.is_note else None

    def _opened(self) -> re.Match[str] | None:
        """A slash counts only at the very start."""
        before_cursor = self._box.get("insert linestart", "insert")
        if self._in_a_note:
            name = _OPEN_NAME.search(before_cursor[-_LOOK_BACK_CHARS:])
            return name if name and name["sign"] == "[[" and not set(name["typed"]) & set("|#") else None
        is_first_line = self._box.compare("insert linestart", "==", "1.0")
        prompt = _OPEN_PROMPT.fullmatch(before_cursor) if is_first_line else None
        return prompt or _OPEN_NAME.search(before_cursor[-_LOOK_BACK_CHARS:])

    def _suggest(self) -> None:
        opened = self._opened()
        if opened is None:
            self.close()
            return
        sign, typed = opened["sign"], opened["typed"]
        if sign == "/":
            prompts = self._context.settings.prompts.items()
            fitting = [(name, text) for name, text in prompts if fold(typed) in fold(name)]
            self._offer([_saved_prompt(name, text) for name, text in fitting])
            return
        app = self._context.app
        find = partial(_notes_for, app, sign, typed, self._in_a_note)
        self._context.pump.call(self._panel, find, self._offer, lambda _: self.close())

    def _offer(self, suggestions: list[NameOffered]) -> None:
        if not suggestions or self._opened() is None:
            self.close()
            return
        self.suggestions = suggestions
        theme = self._context.theme
        room = self._border.winfo_width() - theme.text_px(AROUND_THE_WORDS)
        self.list.chosen = 0
        self.list.offer([_as_choice(each, theme, room) for each in suggestions])
        if self._in_a_note:
            self._place_at_the_cursor(self.list.height_needed() + 2 * theme.px(PADDING))
            return
        room_above = self._border.winfo_rooty() - self._panel.master.winfo_rooty() - theme.px(PADDING)
        height = min(self.list.height_needed() + 2 * theme.px(PADDING), room_above)
        self._panel.place(
            in_=self._border, bordermode="outside", y=-theme.px(4), anchor="sw", relwidth=1, height=height
        )
        self._panel.lift()

    def _place_at_the_cursor(self, height: int) -> None:
        _, top, _, line_height = self._box.bbox("insert") or (0, 0, 0, 0)
        fits_below = top + line_height + height <= self._box.winfo_height() or top < height
        y = top + line_height if fits_below else top - height
        self._panel.place(in_=self._box, bordermode="outside", relx=0.05, relwidth=0.9, y=y, height=height)
        self._panel.lift()


def _as_choice(suggestion: NameOffered, theme: Theme, room: int) -> Choice:
    name = fitted(suggestion.name, theme.fonts["ui"], room)
    detail = fitted(suggestion.detail, theme.fonts["small"], room - theme.fonts["ui"].measure(name))
    return Choice([icon(suggestion.icon), Run(f"  {name}"), styled(f"   {detail}", "small muted")])


def _for_a_path(label: str, alias: str, text: str) -> NameOffered:
    place, _, name = label.removesuffix("/").rpartition("/")
    kind = "folder" if label.endswith("/") else "file-text"
    return NameOffered(kind, name.removesuffix(".md") or label, dotted(place.rstrip(":/"), alias), text)


def _saved_prompt(name: str, text: str) -> NameOffered:
    return NameOffered("terminal", name, clipped(text.replace(NOTE_PLACEHOLDER, "a note"), 120), text)


def _notes_for(app: NotesApp, sign: str, typed: str, in_a_note: Source | None) -> list[NameOffered]:
    """Runs on a worker thread. After @, paths and folders come before what only an alias or a title finds."""
    paths = app.notes.completions(typed, SUGGESTIONS) if sign == "@" else []
    suggestions = [_for_a_path(path, "", as_mention(path)) for path in paths]
    for note in app.searches.names().find(typed, SUGGESTIONS):
        label = note.source.label
        # A link in a note cannot lead into another notes folder.
        if label not in paths and (in_a_note is None or in_a_note.folder == note.source.folder):
            alias = next((name for name in note.aliases if typed and fold(typed) in name), "")
            name = app.notes.link_to(note.source)
            text = as_mention(label) if sign == "@" else f"[[{name.rpartition(IN_FOLDER)[2] if in_a_note else name}]]"
            suggestions.append(_for_a_path(label, alias, text))
    return suggestions[:SUGGESTIONS]


def as_mention(path: str) -> str:
    if any(character.isspace() for character in path):
        return f'@"{path}"'
    return f"@{path}"
