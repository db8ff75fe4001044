"""Turns a burst of calls into one."""

import tkinter as tk
from collections.abc import Callable
from typing import Any


class Debounce:
    """Calling it runs the action once, after things have been quiet for a while. It ends with its widget."""

    def __init__(self, widget: tk.Misc, milliseconds: int, action: Callable[[], object]) -> None:
        self._widget = widget
        self._milliseconds = milliseconds
        self._action = action
        self._timer: str | None = None
        widget.bind("<Destroy>", self._destroyed, add=True)

    def __call__(self, *_: object) -> None:
        self.cancel()
        self.soon()

    @property
    def is_due(self) -> bool:
        return self._timer is not None

    def soon(self, milliseconds: int | None = None) -> None:
        """As calling it, but a call that is already due is not put off."""
        if self._timer is None:
            self._timer = self._widget.after(milliseconds or self._milliseconds, self.now)

    def now(self) -> None:
        self.cancel()
        self._action()

    def cancel(self) -> None:
        if self._timer is not None:
            self._widget.after_cancel(self._timer)
            self._timer = None

    def _destroyed(self, event: "tk.Event[Any]") -> None:
        # A window also gets this event for each of its children.
        if event.widget is self._widget:
            self.cancel()
