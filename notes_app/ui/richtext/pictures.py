"""The pictures in a Text widget: icons, the round ends of boxes and buttons, and photos."""

import tkinter as tk

from notes_app.ui.richtext.lines import Edge, Picture
from notes_app.ui.toolkit.images import Box
from notes_app.ui.toolkit.theme import Theme

EDGE_RADIUS = 9


class Pictures:
    def __init__(self, text: tk.Text, theme: Theme, *, on_panel: bool) -> None:
        self._text = text
        self._theme = theme
        self._on_panel = on_panel
        # Tk's names for those that are this widget's own.
        self._photos: dict[str, str] = {}
        self._edges: dict[Edge, str] = {}
        self._edges_drawn_for: object = None

    def name_of(self, picture: Picture) -> str:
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
