"""A read-only, selectable text with links. It is given whole documents and redraws only what differs."""

import tkinter as tk
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import count
from tkinter import ttk
from typing import Any

from notes_app.ui.richtext.lines import Edge, EmbeddedCanvas, Line, Picture, Room
from notes_app.ui.richtext.tags import define_tags, place_right_end, tab_stops_of
from notes_app.ui.toolkit.bindings import SELECT_ALL, bind_key, focus_next, focus_previous
from notes_app.ui.toolkit.images import Box, Icon
from notes_app.ui.toolkit.menus import give_shortcuts
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import Tooltip

# Every link has this tag, and beside it one that names its action.
_ANY_LINK = "action"
_FOCUSED = "focused"
_LAST_FOCUSED = "last_focused"

EDGE_RADIUS = 9

READABLE_WIDTH = 760
ROOM_STEP = 20
LEAST_ROOM = 200
# A change to this few lines is redrawn whole, since a diff would save nothing.
FEW_LINES = 3
_STAND_IN_TAG = "picture"


class RichText(ttk.Frame):
    """`act` is given the action of each link that is followed."""

    def __init__(
        self,
        parent: tk.Misc,
        theme: Theme,
        act: Callable[[Any], object] = lambda _: None,
        *,
        on_panel: bool = False,
        margin: int = 14,
    ) -> None:
        style_prefix = "Panel." if on_panel else ""
        super().__init__(parent, style=f"{style_prefix}TFrame")
        self.theme = theme
        self.lines: Sequence[Line] = []
        self.on_line_clicked: Callable[[int], object] = lambda _: None
        self._act = act
        self._on_panel = on_panel
        self._margin = margin
        self._tab_stop_tags: set[str] = set()
        self.embedded: dict[EmbeddedCanvas, tk.Canvas] = {}
        # The size is an argument only so that it is part of the cache's key.
        self._cached_width = lru_cache(maxsize=5000)(lambda text, _size: theme.fonts["body"].measure(text))
        self.text = tk.Text(
            self,
            wrap="word",
            state="disabled",
            cursor="arrow",
            borderwidth=0,
            highlightthickness=theme.px(1),
            takefocus=True,
            width=10,
            height=4,
            padx=theme.px(margin),
            pady=theme.px(8),
        )
        self.links = Links(self.text)
        self._pictures = Pictures(self.text, theme, on_panel=on_panel)
        self.tooltip = Tooltip(self.text, theme)
        self.scrollbar = ttk.Scrollbar(self, command=self.text.yview, style=f"{style_prefix}Vertical.TScrollbar")
        self.text.configure(yscrollcommand=self.scrollbar.set)
        self.scrollbar.pack(side="right", fill="y")
        self.text.pack(fill="both", expand=True)
        theme.follow(self, self._restyle)
        self.text.bind("<Configure>", lambda _: self._follow_width())
        self.text.bind("<<WidgetViewSync>>", lambda _: self._measure_what_tk_missed())
        self._bind_mouse()
        self._bind_keys()

    def show(self, lines: Sequence[Line]) -> None:
        """Lines that stay are left alone, which keeps the reader's place and selection."""
        old = self.lines
        self.lines = lines
        same_at_start = _count_same(old, lines)
        if same_at_start == len(old) == len(lines):
            return
        same_at_end = _count_same(reversed(old[same_at_start:]), reversed(lines[same_at_start:]))
        if same_at_start == 0 and same_at_end == 0:
            self.links.keep_only({run.action for line in lines for run in line.runs})
        old_middle = old[same_at_start : len(old) - same_at_end]
        new_middle = lines[same_at_start : len(lines) - same_at_end]
        self._rewrite(same_at_start, old_middle, new_middle)
        if self._pictures.has_photos:
            self._pictures.keep_only_photos({run.picture for line in lines for run in line.runs})

    def destroy(self) -> None:
        super().destroy()
        self._pictures.delete_all()

    def room(self) -> Room:
        """The room's width changes in steps, so that not every resize lays out everything again."""
        width = max(self._pictures.room(), LEAST_ROOM)
        return Room(width - width % ROOM_STEP, self.theme.size, self._width_of)

    def _width_of(self, text: str) -> int:
        return self._cached_width(text, self.theme.size)

    def at_bottom(self) -> bool:
        return self.text.dlineinfo("end-1c") is not None

    def to_bottom(self) -> None:
        self.text.yview("end")

    def to_top(self) -> None:
        self.text.yview_moveto(0)

    def share_scrolled_past(self) -> float:
        return self.text.yview()[0]

    def keep_readable(self) -> None:
        """In a wide window, lines stay short enough to read. In a shrinking one, the end stays in view."""
        self.bind("<Configure>", self._resized)

    def _resized(self, event: "tk.Event[Any]") -> None:
        # The text itself still has its old size.
        if self.share_scrolled_past() > 0 and self.at_bottom():
            self.after_idle(self.to_bottom)
        spare = event.width - self.theme.text_px(READABLE_WIDTH)
        self.text.configure(padx=max(spare // 2, self.theme.px(self._margin)))
        self._follow_width()

    def _follow_width(self) -> None:
        self._pictures.follow_the_widget()
        place_right_end(self.text, self.theme, self._pictures.room())
        for widget in self.embedded.values():
            widget.configure(width=self._inside_of_a_card())

    def _inside_of_a_card(self) -> int:
        return max(self._pictures.room() - 2 * self.theme.px(12), 1)

    def _measure_what_tk_missed(self) -> None:
        """Tk measures lines in the background, and skips some if the text changes meanwhile. Scrollbars then err."""
        if not self.tk.call(self.text, "pendingsync"):
            self.text.count("1.0", "end", "update", "ypixels")

    def _restyle(self) -> None:
        theme = self.theme
        ground = theme.colours.panel if self._on_panel else theme.colours.page
        self.text.configure(
            background=ground,
            highlightbackground=ground,
            highlightcolor=ground,
            font=theme.fonts["body"],
            spacing2=theme.px(3),
            spacing3=theme.px(3),
            **theme.field_options(),
        )
        define_tags(self.text, theme, on_panel=self._on_panel)
        self._follow_width()

    def _rewrite(self, first_row: int, old: Sequence[Line], new: Sequence[Line]) -> None:
        self.text.configure(state="normal")
        # Changes are made from the bottom up, so that the rows of the changes still to come do not move.
        for kind, old_start, old_end, new_start, new_end in reversed(_steps_between(old, new)):
            if kind != "equal":
                self.text.delete(index_of(first_row + old_start), index_of(first_row + old_end))
                self._insert(first_row + old_start, new[new_start:new_end])
        self.text.configure(state="disabled")
        # Tk destroys a widget with its line, and Python's half of it has to follow.
        for key in [key for key, widget in self.embedded.items() if not widget.winfo_exists()]:
            self.embedded.pop(key).destroy()

    def _insert(self, row: int, lines: Sequence[Line]) -> None:
        """Tags go in with the text, in one call: columns are unreliable around emoji, and each call costs."""
        texts_and_tags: list[Any] = []
        pictures = []
        for line in lines:
            self._define_tab_stops(line.tags)
            for run in line.runs:
                tags = line.tags + run.tags
                if run.action is not None:
                    tags += self.links.tags_for(run.action)
                    self.links.tips[run.action] = run.tip or self.links.tips.get(run.action, "")
                if run.picture:
                    pictures.append((run.picture, tags))
                    texts_and_tags += [" ", _STAND_IN_TAG]
                    continue
                # Tk loses what follows a NUL, and a line feed would put the rows out of step with `self.lines`.
                texts_and_tags += [run.text.replace("\0", "").replace("\n", " "), tags]
            texts_and_tags += ["\n", line.tags]
        if texts_and_tags:
            self.text.insert(index_of(row), *texts_and_tags)
        self._insert_pictures(row, pictures)

    def _insert_pictures(self, row: int, pictures: list[tuple[Picture, tuple[str, ...]]]) -> None:
        """Each picture takes the place of a stand-in, whose index Tk can be asked for."""
        index = index_of(row)
        for picture, tags in pictures:
            index = next(iter(self.text.tag_nextrange(_STAND_IN_TAG, index)))
            # An image between two characters gets the tags that both have.
            self.text.replace(index, f"{index} + 1 indices", "  ", tags)
            if isinstance(picture, EmbeddedCanvas):
                self.text.window_create(f"{index} + 1 indices", window=self._embed(picture))
            else:
                self.text.image_create(f"{index} + 1 indices", image=self._pictures.name_of(picture), align="center")
            self.text.delete(f"{index} + 2 indices")
            self.text.delete(index)

    def _embed(self, wanted: EmbeddedCanvas) -> tk.Canvas:
        if earlier := self.embedded.get(wanted):
            earlier.destroy()
        widget: tk.Canvas = wanted.make(self.text, self.theme, self._act)
        widget.configure(width=self._inside_of_a_card())
        bind_key(widget, "<Escape>", self.text.focus_set)
        give_shortcuts(widget)
        self.embedded[wanted] = widget
        return widget

    def _define_tab_stops(self, tags: tuple[str, ...]) -> None:
        for tag in tags:
            if tag not in self._tab_stop_tags and (stops := tab_stops_of(tag)):
                self._tab_stop_tags.add(tag)
                self.text.tag_configure(tag, tabs=tuple(stops))

    def _bind_mouse(self) -> None:
        self.text.bind("<Button-1>", lambda _: self._pressed())
        self.text.bind("<ButtonRelease-1>", self._clicked)
        # By the second click of a pair, Apply may have turned into Undo, or another card may have moved there.
        self.text.bind("<Double-ButtonRelease-1>", lambda _: None)
        self.text.bind("<Motion>", self._pointed)

    def _bind_keys(self) -> None:
        text = self.text
        text.bind("<FocusOut>", lambda _: self.links.drop_focus(), add=True)
        # The focus ring shows only when the keyboard brought the focus.
        text.bind("<<TraverseIn>>", lambda _: text.configure(highlightcolor=self.theme.colours.accent))
        text.bind("<FocusOut>", lambda _: text.configure(highlightcolor=text.cget("background")), add=True)
        bind_key(text, "<Tab>", lambda: focus_next(text))
        bind_key(text, "<<PrevWindow>>", lambda: focus_previous(text))
        bind_key(text, "<Right>", lambda: self._move_focus(self.links.focus_next))
        bind_key(text, "<Left>", lambda: self._move_focus(self.links.focus_previous))
        bind_key(text, "<Return>", self._follow_focused_link)
        bind_key(text, "<space>", self._follow_focused_link)
        bind_key(text, "<Up>", lambda: text.yview_scroll(-3, "units"))
        bind_key(text, "<Down>", lambda: text.yview_scroll(3, "units"))
        bind_key(text, "<Home>", self.to_top)
        bind_key(text, "<End>", self.to_bottom)
        bind_key(text, SELECT_ALL, lambda: text.tag_add("sel", "1.0", "end"))

    def _pointed(self, event: "tk.Event[Any]") -> None:
        action = self.links.action_at_point(event.x, event.y)
        if action is None:
            self.text.configure(cursor="xterm")
        else:
            self.text.configure(cursor="hand2")
        self._offer_tip(action, self.text.bbox(f"@{event.x},{event.y}"))

    def _pressed(self) -> None:
        self.tooltip.hide()
        if str(self.text.cget("takefocus")) != "0":
            self.text.focus_set()

    def _move_focus(self, move: Callable[[], None]) -> None:
        move()
        self._offer_tip(self.links.focused_action(), self.links.focused_box())

    def _offer_tip(self, action: object, box: tuple[int, int, int, int] | None) -> None:
        if box and (tip := self.links.tips.get(action)):
            x, y, _, height = box
            self.tooltip.offer(tip, x, y, y + height)
        else:
            self.tooltip.hide()

    def _clicked(self, event: "tk.Event[Any]") -> None:
        was_selecting = bool(self.text.tag_ranges("sel"))
        if was_selecting:
            return
        action = self.links.action_at_point(event.x, event.y)
        self.on_line_clicked(row_of(self.text.index(f"@{event.x},{event.y}")))
        if action is not None and not isinstance(action, EmbeddedCanvas):
            self._act(action)

    def _follow_focused_link(self) -> None:
        action = self.links.focused_action()
        if isinstance(action, EmbeddedCanvas):
            self.tk.call("tk::TabToWindow", str(self.embedded[action]))
        elif action is not None:
            self._act(action)


class Links:
    """The links in a Text widget: which action each stands for, and reaching them by mouse and keyboard."""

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


class Pictures:
    """The pictures in a Text widget: icons, the round ends of boxes and buttons, and photos."""

    def __init__(self, text: tk.Text, theme: Theme, *, on_panel: bool) -> None:
        self._text = text
        self._theme = theme
        self._on_panel = on_panel
        # Tk's names for the images that belong to this widget alone.
        self._photos: dict[str, str] = {}
        self._edges: dict[Edge, str] = {}
        self._edges_drawn_for: object = None

    def name_of(self, picture: Icon | Box | Edge | str) -> str:
        images = self._theme.images
        if isinstance(picture, str):
            if picture not in self._photos:
                self._photos[picture] = images.new()
                images.draw(self._photos[picture], picture)
            return self._photos[picture]
        if isinstance(picture, Edge):
            if picture not in self._edges:
                self._edges[picture] = images.new()
                self._draw_edge(picture)
            return self._edges[picture]
        return images[picture]

    @property
    def has_photos(self) -> bool:
        return bool(self._photos)

    def keep_only_photos(self, shown: set[object]) -> None:
        for photo in self._photos.keys() - shown:
            self._theme.images.delete(self._photos.pop(photo))

    def delete_all(self) -> None:
        self.keep_only_photos(set())
        while self._edges:
            self._theme.images.delete(self._edges.popitem()[1])

    def follow_the_widget(self) -> None:
        """All boxes of a colour share two edges, so a new width costs the same however many there are."""
        state = (self.room(), self._theme.colours)
        if state != self._edges_drawn_for:
            self._edges_drawn_for = state
            for edge in self._edges:
                self._draw_edge(edge)

    def room(self) -> int:
        text = self._text
        frame = sum(text.winfo_pixels(text.cget(option)) for option in ("padx", "highlightthickness"))
        return max(text.winfo_width() - 2 * frame, 1)

    def _draw_edge(self, edge: Edge) -> None:
        card, ground = ("page", "panel") if self._on_panel else ("panel", "page")
        if edge.side == "rule":
            box = Box(edge.colour, 0, 1, radius=0, ground=edge.colour)
        else:
            fill = card if edge.colour == "card" else edge.colour
            box = Box(fill, 0, EDGE_RADIUS, EDGE_RADIUS, ground=ground, part=edge.side)
        images = self._theme.images
        images.draw(self._edges[edge], images.box_in_pixels(box, (self.room(), self._theme.px(box.height))))


def index_of(row: int) -> str:
    """Tk's index for the start of a row. Rows count from 0, and Tk's lines from 1."""
    return f"{row + 1}.0"


def row_of(index: str) -> int:
    line_number, _column = index.split(".")
    return int(line_number) - 1


def _steps_between(old: Sequence[Line], new: Sequence[Line]) -> list[tuple[str, int, int, int, int]]:
    """Uses RapidFuzz, since difflib gives up on frequent lines such as gaps, and would redraw a whole reply."""
    if min(len(old), len(new)) <= FEW_LINES:
        return [("replace", 0, len(old), 0, len(new))]
    from rapidfuzz.distance import Indel

    return list(Indel.opcodes(old, new).as_list())


def _count_same(old: Iterable[Line], new: Iterable[Line]) -> int:
    """The number of lines before the first that differs."""
    same = 0
    for old_line, new_line in zip(old, new, strict=False):
        if old_line != new_line:
            break
        same += 1
    return same
