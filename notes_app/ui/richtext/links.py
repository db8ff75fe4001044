"""The links in a Text widget: which action each stands for, and reaching them by mouse and keyboard."""

import tkinter as tk
from collections.abc import Hashable
from itertools import count

# Every link has this tag, and beside it one that names its action.
_ANY_LINK = "action"
_FOCUSED = "focused"
_LAST_FOCUSED = "last_focused"


class Links:
    def __init__(self, text: tk.Text) -> None:
        self._text = text
        self._action_of_tag: dict[str, Hashable] = {}
        self._tag_of_action: dict[Hashable, str] = {}
        self._tag_numbers = count()
        self.tips: dict[Hashable, str] = {}

    def tags_for(self, action: Hashable) -> tuple[str, ...]:
        if action not in self._tag_of_action:
            tag = f"action{next(self._tag_numbers)}"
            self._tag_of_action[action] = tag
            self._action_of_tag[tag] = action
        return (_ANY_LINK, self._tag_of_action[action])

    def keep_only(self, actions: set[Hashable]) -> None:
        """Tk keeps a tag after its text has gone."""
        for action in self._tag_of_action.keys() - actions:
            tag = self._tag_of_action.pop(action)
            del self._action_of_tag[tag]
            self.tips.pop(action, None)
            self._text.tag_delete(tag)

    def action_at_point(self, x: int, y: int) -> Hashable | None:
        index = f"@{x},{y}"
        box = self._text.bbox(index)
        if box is None:
            return None
        left, _, width, _ = box
        # Tk gives the nearest character, even for a point far beyond the end of its line.
        if not left <= x <= left + width:
            return None
        return self._action_at(index)

    def focused_action(self) -> Hashable | None:
        focused = self._text.tag_ranges(_FOCUSED)
        if not focused:
            return None
        return self._action_at(str(focused[0]))

    def focused_box(self) -> tuple[int, int, int, int] | None:
        return self._text.bbox(f"{_FOCUSED}.first") if self._text.tag_ranges(_FOCUSED) else None

    def places_of(self, action: Hashable) -> list[str]:
        """Where each link with this action starts."""
        tag = self._tag_of_action.get(action)
        return [str(start) for start in self._text.tag_ranges(tag)[::2]] if tag else []

    def focus_next(self) -> None:
        """With no link focused, this starts at the top of what is in view."""
        focused = self._text.tag_ranges(_FOCUSED)
        start = focused[1] if focused else self._where_it_was("@0,0")
        self._focus(self._text.tag_nextrange(_ANY_LINK, start))

    def focus_previous(self) -> None:
        """With no link focused, this starts at the bottom of what is in view."""
        focused = self._text.tag_ranges(_FOCUSED)
        start = focused[0] if focused else self._where_it_was(f"@0,{self._text.winfo_height()} lineend")
        self._focus(self._text.tag_prevrange(_ANY_LINK, start))

    def drop_focus(self) -> None:
        self._text.tag_remove(_FOCUSED, "1.0", "end")

    def _focus(self, found: tuple[str, ...]) -> None:
        if found:
            start, end = found
            self.drop_focus()
            self._text.tag_add(_FOCUSED, start, end)
            self._text.see(start)
            self._text.mark_set(_LAST_FOCUSED, start)
            self._text.mark_gravity(_LAST_FOCUSED, "left")

    def _where_it_was(self, otherwise: str) -> str:
        """A link that is followed may be drawn anew, or go. The keys then go on from its place."""
        is_in_view = _LAST_FOCUSED in map(str, self._text.mark_names()) and self._text.dlineinfo(_LAST_FOCUSED)
        return _LAST_FOCUSED if is_in_view else otherwise

    def _action_at(self, index: str) -> Hashable | None:
        for tag in self._text.tag_names(index):
            if tag in self._action_of_tag:
                return self._action_of_tag[tag]
        return None
