"""Completes what is typed in the question box: a note after [[, a note or folder after @, a saved prompt after /."""

import re
import tkinter as tk
from typing import NamedTuple

from notes_app.app import NotesApp
from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.ui.context import Context
from notes_app.ui.richtext.lines import clipped, dotted
from notes_app.ui.toolkit.buttons import fitted
from notes_app.ui.toolkit.debounce import Debounce

SUGGESTIONS = 7
TYPING_PAUSE_MS = 60
# What opens each kind, and what has been typed after that up to the cursor.
_OPEN_NAME = re.compile(r'(?P<sign>(?<!\S)@(?=[^\s"@]*$)|\[\[)(?P<typed>[^\[\]\n]{0,60})$')
_OPEN_PROMPT = re.compile(r"(?P<sign>/)(?P<typed>[^/\n]{0,40})")
# Enough of the line before the cursor to hold one.
_LOOK_BACK_CHARS = 80
# In a saved prompt, the note that is open in the reader.
NOTE_PLACEHOLDER = "{note}"


class Suggestion(NamedTuple):
    shown: str
    # Takes the place of the sign and what follows it.
    text: str


class Completion:
    """The list of suggestions. It shows itself above the box while it has any."""

    def __init__(self, parent: tk.Misc, context: Context, box: tk.Text) -> None:
        self._list = tk.Listbox(
            parent,
            height=0,
            borderwidth=0,
            highlightthickness=0,
            selectborderwidth=0,
            activestyle="none",
            takefocus=False,
            exportselection=False,
        )
        self._context = context
        self._box = box
        self.suggestions: list[Suggestion] = []
        self.note_in_reader: Source | None = None
        self.suggest_soon = Debounce(self._list, TYPING_PAUSE_MS, self._suggest)
        self._list.bind("<ButtonRelease-1>", lambda _: self.complete())
        context.theme.follow(self._list, self._restyle)

    @property
    def is_open(self) -> bool:
        return bool(self.suggestions)

    def close(self) -> None:
        self.suggestions = []
        self._list.delete(0, "end")
        self._list.pack_forget()

    def move(self, step: int) -> None:
        """Round from the last to the first."""
        position = (self._chosen_position() or 0) + step
        self._list.selection_clear(0, "end")
        self._list.selection_set(position % len(self.suggestions))

    def complete(self) -> bool:
        """Puts the chosen suggestion in place of what was typed. Returns whether there was one."""
        position = self._chosen_position()
        opened = self._opened()
        if position is None or opened is None:
            return False
        self._box.delete(self._box.search(opened["sign"], "insert", backwards=True), "insert")
        before, has_placeholder, after = self.suggestions[position].text.partition(NOTE_PLACEHOLDER)
        self._box.insert("insert", before)
        if has_placeholder and self.note_in_reader:
            self._box.insert("insert", as_mention(self.note_in_reader.label) + after)
        elif has_placeholder:
            # The cursor waits there, and notes are offered.
            self._box.insert("insert", "[[")
            cursor = self._box.index("insert")
            self._box.insert("insert", after)
            self._box.mark_set("insert", cursor)
        elif not self._box.get("insert").strip(" \n") and self._box.get("insert") != " ":
            self._box.insert("insert", " ")
        self.close()
        self._box.focus_set()
        return True

    def _restyle(self) -> None:
        theme = self._context.theme
        self._list.configure(
            background=theme.colours.panel,
            foreground=theme.colours.text,
            selectbackground=theme.colours.tint,
            selectforeground=theme.colours.text,
            font=theme.fonts["ui"],
        )

    def _chosen_position(self) -> int | None:
        return next(iter(self._list.curselection()), None)

    def _opened(self) -> re.Match[str] | None:
        """A slash counts only at the very start."""
        before_cursor = self._box.get("insert linestart", "insert")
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
        self._context.pump.call(self._list, lambda: _notes_for(app, sign, typed), self._offer, lambda _: self.close())

    def _offer(self, suggestions: list[Suggestion]) -> None:
        if not suggestions or self._opened() is None:
            self.close()
            return
        self.suggestions = suggestions
        self._list.delete(0, "end")
        face = self._context.theme.fonts["ui"]
        self._list.insert("end", *(fitted(f"  {each.shown}", face, self._box.winfo_width()) for each in suggestions))
        self._list.selection_set(0)
        self._list.pack(side="bottom", fill="x", pady=(0, self._context.theme.px(4)))


def _saved_prompt(name: str, text: str) -> Suggestion:
    return Suggestion(dotted(name, clipped(text.replace(NOTE_PLACEHOLDER, "a note"), 70)), text)


def _notes_for(app: NotesApp, sign: str, typed: str) -> list[Suggestion]:
    """For a worker thread. After @, paths and folders come first, and then what only an alias or a title finds."""
    paths = app.notes.completions(typed, SUGGESTIONS) if sign == "@" else []
    suggestions = [Suggestion(path, as_mention(path)) for path in paths]
    for note in app.finding.names().find(typed, SUGGESTIONS):
        label = note.source.label
        if label not in paths:
            alias = next((name for name in note.aliases if typed and fold(typed) in name), "")
            text = as_mention(label) if sign == "@" else f"[[{app.browsing.link_to(note.source)}]]"
            suggestions.append(Suggestion(dotted(label, alias), text))
    return suggestions[:SUGGESTIONS]


def as_mention(path: str) -> str:
    if any(character.isspace() for character in path):
        return f'@"{path}"'
    return f"@{path}"
