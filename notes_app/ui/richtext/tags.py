"""What each tag of a styled line looks like. Where two set the same option, the one defined later wins."""

import tkinter as tk
from collections.abc import Iterable
from typing import Any

from notes_app.ui.richtext.lines import MAX_INDENT
from notes_app.ui.toolkit.theme import Theme

_TAB_STOPS_PREFIX = "tabs:"


def define_tags(text: tk.Text, theme: Theme, *, on_panel: bool) -> None:
    _define_indents(text, theme, "", 0)
    for name in ("ui", "small", "bold", "italic", "bold_italic", "ui_bold", "small_bold"):
        text.tag_configure(name, font=theme.fonts[name])
    _define_boxes(text, theme, on_panel)
    _define_indents(text, theme, "_in_box", theme.px(12))
    _define_text_styles(text, theme)
    _define_colours(text, theme)
    _define_links(text, theme)
    _define_diffs(text, theme)
    _define_spacers(text, theme)
    text.tag_configure("found", background=theme.colours.accent, foreground=theme.colours.on_accent)
    text.tag_configure("focused", underline=True, foreground=theme.colours.accent, background=theme.colours.tint)
    text.tag_raise("sel")


def tab_stops_tag(stops: Iterable[int]) -> str:
    """Each table has its own tab stops, so they are spelt out in the name of their tag."""
    return _TAB_STOPS_PREFIX + ":".join(str(stop) for stop in stops)


def tab_stops_of(tag: str) -> list[str]:
    """The tab stops that a tag's name spells out. Empty for any other kind of tag."""
    if not tag.startswith(_TAB_STOPS_PREFIX):
        return []
    return tag.removeprefix(_TAB_STOPS_PREFIX).split(":")


def _define_indents(text: tk.Text, theme: Theme, suffix: str, start: int) -> None:
    step = theme.fonts["body"].measure("00. ")
    for depth in range(1, MAX_INDENT + 1):
        margin = start + step * depth
        bullet = margin - step + theme.px(4)
        text.tag_configure(f"indent{depth}{suffix}", lmargin1=margin, lmargin2=margin)
        text.tag_configure(f"item{depth}{suffix}", lmargin1=bullet, lmargin2=margin, tabs=(margin,))


def _define_boxes(text: tk.Text, theme: Theme, on_panel: bool) -> None:
    colours = theme.colours
    px = theme.px

    def box(name: str, colour: str, margin: int, **more: Any) -> None:
        text.tag_configure(name, background=colour, lmargincolor=colour, rmargincolor=colour)
        text.tag_configure(name, lmargin1=px(margin), lmargin2=px(margin), rmargin=px(margin))
        if more:
            text.tag_configure(name, **more)

    box("quote", colours.raised, 12)
    box("bubble", colours.raised, 12)
    box("card", colours.page if on_panel else colours.panel, 12)
    box("warning", colours.mark, 12)
    box("added", colours.added, 12)
    box("removed", colours.removed, 12)
    box("chosen", colours.tint, 12)
    box("unchosen", colours.page, 12)
    box("listing", colours.raised, 12, lmargin2=px(56), spacing2=0, spacing3=px(1))
    step = theme.fonts["body"].measure("00. ")
    for depth in range(1, MAX_INDENT + 1):
        text.tag_configure(f"inset{depth}", lmargin1=px(12) + step * depth, lmargin2=px(56) + step * depth)


def _define_text_styles(text: tk.Text, theme: Theme) -> None:
    fonts = theme.fonts
    px = theme.px
    text.tag_configure("source", font=fonts["code"], lmargin2=fonts["code"].measure("000000"), spacing3=px(1))
    text.tag_configure("code", font=fonts["code"])
    text.tag_configure("code_span", font=fonts["code"], foreground=theme.colours.violet)
    text.tag_configure("h1", font=fonts["h1"], spacing1=px(6))
    text.tag_configure("h2", font=fonts["h2"], spacing1=px(5))
    text.tag_configure("h3", font=fonts["bold"], spacing1=px(3))
    text.tag_configure("padded", spacing1=px(4), spacing3=px(4))
    text.tag_configure("centre", justify="center")
    text.tag_configure("right", justify="right")
    text.tag_configure("footnote", font=fonts["small"], foreground=theme.colours.muted, offset=px(3))
    text.tag_configure("struck", overstrike=True)
    text.tag_configure("highlight", background=theme.colours.mark)
    text.tag_configure("marked", background=theme.colours.mark, lmargincolor=theme.colours.mark)


def _define_colours(text: tk.Text, theme: Theme) -> None:
    for name in ("muted", "danger", "accent", "green", "amber", "violet"):
        colour = getattr(theme.colours, name)
        text.tag_configure(name, foreground=colour)


def _define_links(text: tk.Text, theme: Theme) -> None:
    colours = theme.colours
    text.tag_configure("link", foreground=colours.accent)
    text.tag_configure("broken", foreground=colours.muted, underline=True, underlinefg=colours.danger)
    text.tag_configure("url", foreground=colours.accent, underline=True)
    text.tag_configure("chip", foreground=colours.accent, background=colours.tint, font=theme.fonts["small_bold"])
    text.tag_configure("site", foreground=colours.muted, background=colours.raised, font=theme.fonts["small"])
    text.tag_configure("on_border", background=colours.border)
    text.tag_configure("on_raised", background=colours.raised)
    text.tag_configure("on_tint", background=colours.tint, foreground=colours.accent)
    text.tag_configure("on_accent", background=colours.accent, foreground=colours.on_accent)


def _define_diffs(text: tk.Text, theme: Theme) -> None:
    code = theme.fonts["code"]
    # A line that wraps goes on under its text, and not under its sign.
    text.tag_configure("diff", font=code, lmargin2=theme.px(12) + code.measure("+ "), spacing1=theme.px(2))
    text.tag_configure("added_word", background=theme.colours.added_word)
    text.tag_configure("removed_word", background=theme.colours.removed_word)


def place_right_end(text: tk.Text, theme: Theme, room: int) -> None:
    """In a line with the tag "ends", what follows a tab stands at the right."""
    text.tag_configure("ends", tabs=(max(room - theme.px(13), 1), "right"))


def _define_spacers(text: tk.Text, theme: Theme) -> None:
    text.tag_configure("gap", font=theme.fonts["gap"], spacing1=0, spacing3=0)
    text.tag_configure("hair", font=theme.fonts["hair"], spacing1=0, spacing3=0)
    text.tag_configure("tight", spacing1=0, spacing2=0, spacing3=0)
    text.tag_configure("edge", wrap="none")
