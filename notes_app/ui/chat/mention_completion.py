"""Completes a note or folder after an @ in the question box."""

import re
import tkinter as tk

from notes_app.ui.context import Context
from notes_app.ui.toolkit.debounce import Debounce

SUGGESTIONS = 7
TYPING_PAUSE_MS = 60
# An @ at the start of a word, with what has been typed after it up to the cursor.
_OPEN_MENTION = re.compile(r'(?<!\S)@(?P<typed>[^\s"@]{0,60})$')
# Enough of the line before the cursor to hold one.
_LOOK_BACK_CHARS = 80


class MentionCompletion:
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
        self._paths: list[str] = []
        self.suggest_soon = Debounce(self._list, TYPING_PAUSE_MS, self._suggest)
        self._list.bind("<ButtonRelease-1>", lambda _: self.complete())
        context.theme.follow(self._list, self._restyle)

    @property
    def is_open(self) -> bool:
        return bool(self._paths)

    def close(self) -> None:
        self._paths = []
        self._list.delete(0, "end")
        self._list.pack_forget()

    def move(self, step: int) -> None:
        """Round from the last to the first."""
        position = (self._chosen_position() or 0) + step
        self._list.selection_clear(0, "end")
        self._list.selection_set(position % len(self._paths))

    def complete(self) -> bool:
        """Puts the chosen path in place of what was typed. Returns whether there was one."""
        position = self._chosen_position()
        if position is None or self._typed() is None:
            return False
        self._box.delete(self._box.search("@", "insert", backwards=True), "insert")
        self._box.insert("insert", _as_mention(self._paths[position]) + " ")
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

    def _typed(self) -> str | None:
        """What follows the @, or None if the cursor is not in a mention."""
        before_cursor = self._box.get("insert linestart", "insert")
        found = _OPEN_MENTION.search(before_cursor[-_LOOK_BACK_CHARS:])
        return found["typed"] if found else None

    def _suggest(self) -> None:
        typed = self._typed()
        if typed is None:
            self.close()
            return
        app = self._context.app
        self._context.pump.call(
            self._list,
            lambda: app.notes.completions(typed, SUGGESTIONS),
            self._offer,
            lambda _: self.close(),
        )

    def _offer(self, paths: list[str]) -> None:
        if not paths or self._typed() is None:
            self.close()
            return
        self._paths = paths
        self._list.delete(0, "end")
        self._list.insert("end", *(f"  {path}" for path in paths))
        self._list.selection_set(0)
        self._list.pack(side="bottom", fill="x", pady=(0, self._context.theme.px(4)))


def _as_mention(path: str) -> str:
    if any(character.isspace() for character in path):
        return f'@"{path}"'
    return f"@{path}"
