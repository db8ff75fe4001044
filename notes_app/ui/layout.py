"""The three columns of the main window, and when the side ones are hidden."""

import tkinter as tk
from dataclasses import dataclass

from notes_app.services.startup import PaneState, WindowState
from notes_app.ui.toolkit.theme import Theme

SIDEBAR_WIDTH = 240
RIGHT_WIDTH = 310
WIDE_TAB_WIDTH = 440
# Below these widths of the window, a side pane makes way for the conversation.
SIDEBAR_NEEDS = 880
RIGHT_NEEDS = 660
NARROWEST_SIDE = 150
NARROWEST_CONVERSATION = 240
# A wide tab takes no room that would leave the conversation less than this.
ROOMY_CONVERSATION = 380


@dataclass(eq=False)
class SidePane:
    widget: tk.Widget
    needs_width: int
    hidden_by_user: bool
    # Whether the window is too narrow for this pane. None until the window has a size.
    cramped: bool | None = None


class Layout:
    sidebar: SidePane
    right: SidePane

    def __init__(self, parent: tk.Misc, theme: Theme) -> None:
        self.panes = tk.PanedWindow(parent, borderwidth=0, sashwidth=theme.px(1), sashpad=0, opaqueresize=True)
        self._theme = theme
        # The text size that the side panes' widths suit.
        self._text_size = theme.size
        # The right pane's width before a wide tab widened it.
        self._width_before_widening: int | None = None
        # The wide tab got less room than it wants, so the pane grows with the window.
        self._is_squeezed = False
        # While the right pane has the whole window: the side panes as they were.
        self._before_everything: dict[SidePane, PaneState] = {}

    def arrange(self, sidebar: tk.Widget, conversation: tk.Widget, right: tk.Widget, state: WindowState) -> None:
        """Adds the three columns. They are children of `panes`, so they cannot be passed to the constructor."""
        self.sidebar = SidePane(sidebar, SIDEBAR_NEEDS, state.sidebar.hidden)
        self.right = SidePane(right, RIGHT_NEEDS, state.sources.hidden)
        self._conversation = conversation
        self._add_side(sidebar, state.sidebar.width or SIDEBAR_WIDTH)
        self.panes.add(conversation, minsize=self._theme.px(NARROWEST_CONVERSATION), stretch="always")
        self._add_side(right, state.sources.width or RIGHT_WIDTH)
        self._theme.follow(self.panes, self._restyle)
        self.panes.bind("<Configure>", lambda _: self._make_room())

    @property
    def has_right_everything(self) -> bool:
        return bool(self._before_everything)

    def give_right_everything(self, is_wanted: bool) -> None:
        """Gives the right pane the whole window, or puts the other two back."""
        if is_wanted == self.has_right_everything:
            return
        right = self.right.widget
        if is_wanted:
            self._before_everything = {pane: self.state_of(pane) for pane in (self.sidebar, self.right)}
            self._width_before_everything = self._width_of(self.right)
        else:
            self._before_everything = {}
            self.panes.paneconfigure(right, width=self._width_before_everything)
        self.panes.paneconfigure(right, stretch="always" if is_wanted else "never")
        self.panes.paneconfigure(self._conversation, hide=is_wanted)
        is_hidden = is_wanted or bool(self.sidebar.cramped) or self.sidebar.hidden_by_user
        self.panes.paneconfigure(self.sidebar.widget, hide=is_hidden)

    def toggle(self, pane: SidePane) -> None:
        self.give_right_everything(False)
        if pane.widget.winfo_ismapped():
            pane.hidden_by_user = True
            self.panes.paneconfigure(pane.widget, hide=True)
        else:
            self.reveal(pane)

    def reveal(self, pane: SidePane) -> None:
        if pane is self.sidebar:
            self.give_right_everything(False)
        pane.hidden_by_user = False
        self.panes.paneconfigure(pane.widget, hide=False)
        # A narrow window has room for one side pane at a time.
        if self.sidebar.cramped:
            other = self.right if pane is self.sidebar else self.sidebar
            self.panes.paneconfigure(other.widget, hide=True)

    def widen_right(self, is_wanted: bool) -> None:
        pane = self.right
        if not is_wanted:
            self.give_right_everything(False)
        if is_wanted and self._width_before_widening is None:
            self._width_before_widening = self._width_of(pane)
            self._widen(self._width_before_widening)
        elif not is_wanted and self._width_before_widening is not None:
            self.panes.paneconfigure(pane.widget, width=self._width_before_widening)
            self._width_before_widening = None

    def state_of(self, pane: SidePane) -> PaneState:
        if self.has_right_everything:
            return self._before_everything[pane]
        if not pane.widget.winfo_ismapped():
            return PaneState(pane.hidden_by_user)
        enlargement = self._theme.text_px(100) / 100
        width = (pane is self.right and self._width_before_widening) or pane.widget.winfo_width()
        return PaneState(pane.hidden_by_user, width=round(width / enlargement))

    def _widen(self, at_least: int) -> None:
        has_sidebar = not self.sidebar.cramped and not self.sidebar.hidden_by_user
        sidebar = self._width_of(self.sidebar) if has_sidebar else 0
        spare = self.panes.winfo_width() - sidebar - self._theme.text_px(ROOMY_CONVERSATION)
        wanted = self._theme.text_px(WIDE_TAB_WIDTH)
        self._is_squeezed = spare < wanted
        self.panes.paneconfigure(self.right.widget, width=max(at_least, min(wanted, spare)))

    def _add_side(self, widget: tk.Widget, width: int) -> None:
        self.panes.add(
            widget, minsize=self._theme.px(NARROWEST_SIDE), stretch="never", width=self._theme.text_px(width)
        )

    def _restyle(self) -> None:
        self.panes.configure(background=self._theme.colours.border)
        if self._theme.size == self._text_size:
            return
        for pane in (self.sidebar, self.right):
            self.panes.paneconfigure(pane.widget, width=self._width_of(pane) * self._theme.size // self._text_size)
        self._text_size = self._theme.size
        self._make_room()

    def _width_of(self, pane: SidePane) -> int:
        if pane.widget.winfo_ismapped():
            return pane.widget.winfo_width()
        return int(self.panes.panecget(pane.widget, "width"))

    def _make_room(self) -> None:
        """Acts only as the window crosses a pane's limit, so that a pane revealed in a narrow window stays."""
        if self.has_right_everything:
            return
        for pane in (self.sidebar, self.right):
            cramped = self.panes.winfo_width() < self._theme.text_px(pane.needs_width)
            if cramped != pane.cramped:
                pane.cramped = cramped
                self.panes.paneconfigure(pane.widget, hide=cramped or pane.hidden_by_user)
        if self._width_before_widening is not None and self._is_squeezed:
            self._widen(self._width_before_widening)
