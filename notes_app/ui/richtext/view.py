"""A read-only, selectable text with links. It is given whole documents and redraws only what differs."""

import tkinter as tk
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import count
from tkinter import ttk
from typing import Any

from notes_app.ui.richtext.lines import MAX_INDENT, Action, Line
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.theme import Theme

READING_WIDTH = 820


class RichText(ttk.Frame):
    def __init__(
        self,
        parent: tk.Misc,
        theme: Theme,
        act: Callable[[Action], object] = lambda _: None,
        *,
        panel: bool = False,
        margin: int = 14,
    ) -> None:
        prefix = "Panel." * panel
        super().__init__(parent, style=prefix + "TFrame")
        self._theme, self._act, self._panel, self._margin = theme, act, panel, margin
        self.lines: Sequence[Line] = []
        self.on_line_clicked: Callable[[int], object] = lambda _: None
        self.on_hover: Callable[[Action], object] = lambda _: None
        self._actions: dict[str, Action] = {}
        self._tag_of: dict[Action, str] = {}
        self._tag_numbers = count()
        self._tab_tags: set[str] = set()
        self.text = tk.Text(
            self,
            wrap="word",
            state="disabled",
            borderwidth=0,
            highlightthickness=theme.px(1),
            takefocus=True,
            width=10,
            height=4,
        )
        self.text.configure(cursor="arrow", pady=theme.px(8), padx=theme.px(margin))
        scrollbar = ttk.Scrollbar(self, command=self.text.yview, style=prefix + "Vertical.TScrollbar")
        self.text.configure(yscrollcommand=scrollbar.set)
        scrollbar.pack(side="right", fill="y")
        self.text.pack(fill="both", expand=True)
        theme.follow(self, self._restyle)
        self._bind_events()

    def _bind_events(self) -> None:
        text = self.text
        text.bind("<Button-1>", lambda _: text.focus_set())
        text.bind("<ButtonRelease-1>", self._clicked)
        text.bind("<Motion>", self._pointed)
        text.bind("<FocusOut>", lambda _: text.tag_remove("focused", "1.0", "end"))
        keys: dict[str, Callable[[], object]] = {
            "<Tab>": lambda: (text.tk_focusNext() or text).focus_set(),
            "<<PrevWindow>>": lambda: (text.tk_focusPrev() or text).focus_set(),
            "<Right>": lambda: self._focus_link(forwards=True),
            "<Left>": lambda: self._focus_link(forwards=False),
            "<Return>": self._follow_focused,
            "<space>": self._follow_focused,
            "<Up>": lambda: text.yview_scroll(-3, "units"),
            "<Down>": lambda: text.yview_scroll(3, "units"),
            "<Home>": lambda: text.yview_moveto(0),
            "<End>": self.to_bottom,
            f"<{platform.MODIFIER}-a>": lambda: text.tag_add("sel", "1.0", "end"),
        }
        for sequence, work in keys.items():
            bind_key(text, sequence, work)

    def keep_readable(self) -> None:
        """In a wide window, lines stay short enough to read. In a shrinking one, the end stays in view."""

        def centre(event: "tk.Event[Any]") -> None:
            # The text itself still has its old size.
            if self.text.yview()[0] and self.at_bottom():
                self.after_idle(self.to_bottom)
            spare = event.width - self._theme.text_px(READING_WIDTH)
            self.text.configure(padx=max(spare // 2, self._theme.px(self._margin)))

        self.bind("<Configure>", centre)

    def _restyle(self) -> None:
        text, c, fonts, px = self.text, self._theme.colours, self._theme.fonts, self._theme.px
        text.configure(
            background=c.panel if self._panel else c.page, font=fonts["body"], spacing2=px(3), spacing3=px(3)
        )
        ground = text.cget("background")
        text.configure(**self._theme.field_options(), highlightbackground=ground, highlightcolor=c.muted)

        def box(colour: str, margin: int) -> dict[str, Any]:
            margins = {"lmargin1": px(margin), "lmargin2": px(margin), "rmargin": px(margin)}
            return {"background": colour, "lmargincolor": colour, "rmargincolor": colour, **margins}

        # Later tags win over earlier ones.
        tags: dict[str, dict[str, Any]] = {}
        step = fonts["body"].measure("00. ")
        for depth in range(1, MAX_INDENT + 1):
            tags[f"indent{depth}"] = {"lmargin1": step * depth, "lmargin2": step * depth}
            tags[f"item{depth}"] = {
                "lmargin1": step * (depth - 1) + px(4),
                "lmargin2": step * depth,
                "tabs": (step * depth,),
            }
        tags |= {
            name: {"font": fonts[name]}
            for name in ("ui", "small", "bold", "italic", "bold_italic", "ui_bold", "small_bold")
        }
        tags |= {
            "quote": {"foreground": c.muted, "lmargin1": px(14), "lmargin2": px(14)},
            "bubble": box(c.raised, 12),
            "card": box(c.page if self._panel else c.panel, 10),
            "warning": box(c.mark, 12),
            "table": box(c.panel, 10),
            "table_head": {**box(c.raised, 10), "font": fonts["bold"]},
            "listing": {**box(c.raised, 12), "lmargin2": px(56), "spacing3": px(1), "spacing2": 0},
            "source": {"font": fonts["code"], "lmargin2": fonts["code"].measure("000000"), "spacing3": px(1)},
            "code": {"font": fonts["code"]},
            "code_span": {"font": fonts["code"], "foreground": c.violet},
            "h1": {"font": fonts["h1"], "spacing1": px(6)},
            "h2": {"font": fonts["h2"], "spacing1": px(5)},
            "h3": {"font": fonts["bold"], "spacing1": px(3)},
            "padded": {"spacing1": px(4), "spacing3": px(4)},
            "centre": {"justify": "center"},
            "right": {"justify": "right"},
            "struck": {"overstrike": True},
            "marked": {"background": c.mark, "lmargincolor": c.mark},
            **{
                name: {"foreground": getattr(c, name)}
                for name in ("muted", "danger", "accent", "green", "amber", "violet")
            },
            **{
                f"bar_{name}": {"background": getattr(c, name)}
                for name in ("muted", "accent", "green", "amber", "violet")
            },
            "link": {"foreground": c.accent},
            "url": {"foreground": c.accent, "underline": True},
            "chip": {"foreground": c.accent, "background": c.tint, "font": fonts["small"]},
            "gap": {"font": fonts["gap"], "spacing1": 0, "spacing3": 0},
            "hair": {"font": fonts["hair"], "spacing1": 0, "spacing3": 0},
            "rule": {"background": c.border},
            "focused": {"underline": True, "background": c.tint},
        }
        for name, options in tags.items():
            text.tag_configure(name, **options)
        text.tag_raise("sel")

    def at_bottom(self) -> bool:
        return self.text.dlineinfo("end-1c") is not None

    def to_bottom(self) -> None:
        self.text.yview("end")

    def show(self, lines: Sequence[Line]) -> None:
        old, start, tail = self.lines, 0, 0
        shared = min(len(old), len(lines))
        while start < shared and old[start] == lines[start]:
            start += 1
        while tail < shared - start and old[-1 - tail] == lines[-1 - tail]:
            tail += 1
        self.lines = lines
        if start == len(old) == len(lines):
            return
        if not start and not tail:
            for action in self._tag_of.keys() - {run.action for line in lines for run in line.runs}:
                self.text.tag_delete(tag := self._tag_of.pop(action))
                del self._actions[tag]
        # Lines that stay are left alone, which keeps the reader's place and selection.
        changes = SequenceMatcher(None, old[start : len(old) - tail], lines[start : len(lines) - tail]).get_opcodes()
        self.text.configure(state="normal")
        for kind, first, last, new_first, new_last in reversed(changes):
            if kind != "equal":
                self.text.delete(f"{start + first + 1}.0", f"{start + last + 1}.0")
                self._insert(start + first, lines[start + new_first : start + new_last])
        self.text.configure(state="disabled")

    def _insert(self, row: int, lines: Sequence[Line]) -> None:
        """Tags go in with the text, in one call: columns are unreliable around emoji, and each call costs."""
        chunks: list[Any] = []
        for line in lines:
            self._define_tabs(line.tags)
            for run in line.runs:
                tags = (*line.tags, *run.tags, *(("action", self._action_tag(run.action)) if run.action else ()))
                chunks += (run.text.replace("\0", "").replace("\n", " "), tags)
            chunks += ("\n", line.tags)
        if chunks:
            self.text.insert(f"{row + 1}.0", *chunks)

    def _define_tabs(self, tags: tuple[str, ...]) -> None:
        for tag in tags:
            if tag.startswith("tabs:") and tag not in self._tab_tags:
                self._tab_tags.add(tag)
                self.text.tag_configure(tag, tabs=tuple(tag.split(":")[1:]))

    def _action_tag(self, action: Action) -> str:
        if action not in self._tag_of:
            self._tag_of[action] = f"action{next(self._tag_numbers)}"
            self._actions[self._tag_of[action]] = action
        return self._tag_of[action]

    def _action_of(self, index: str) -> Action | None:
        return next((self._actions[tag] for tag in self.text.tag_names(index) if tag in self._actions), None)

    def _action_at(self, event: "tk.Event[Any]") -> Action | None:
        index = f"@{event.x},{event.y}"
        box = self.text.bbox(index)
        return self._action_of(index) if box and box[0] <= event.x <= box[0] + box[2] else None

    def _pointed(self, event: "tk.Event[Any]") -> None:
        action = self._action_at(event)
        self.text.configure(cursor="hand2" if action else "xterm")
        if action:
            self.on_hover(action)

    def _clicked(self, event: "tk.Event[Any]") -> None:
        if self.text.tag_ranges("sel"):
            return
        action = self._action_at(event)
        self.on_line_clicked(int(self.text.index(f"@{event.x},{event.y}").split(".")[0]) - 1)
        if action:
            self._act(action)

    def _focus_link(self, *, forwards: bool) -> None:
        text, focused = self.text, self.text.tag_ranges("focused")
        if forwards:
            found = text.tag_nextrange("action", focused[1] if focused else "@0,0")
        else:
            found = text.tag_prevrange("action", focused[0] if focused else f"@0,{text.winfo_height()} lineend")
        if found:
            text.tag_remove("focused", "1.0", "end")
            text.tag_add("focused", *found)
            text.see(found[0])

    def _follow_focused(self) -> None:
        focused = self.text.tag_ranges("focused")
        if focused and (action := self._action_of(str(focused[0]))):
            self._act(action)


def bind_key(widget: tk.Misc, sequence: str, work: Callable[[], object]) -> None:
    """Binds a key so that the widget's own meaning for it does not also apply."""

    def handle(_: object) -> str:
        work()
        return "break"

    for variant in {sequence, sequence.replace("Return", "KP_Enter")}:
        widget.bind(variant, handle)
