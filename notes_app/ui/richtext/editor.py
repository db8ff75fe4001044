"""A plain text editor for Markdown, text and Org: light highlighting, undo, and lists that continue."""

import re
import tkinter as tk
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from os.path import commonprefix
from tkinter import ttk

from notes_app.formats.decoding import tidy
from notes_app.notes.writing.merge import differences
from notes_app.ui.richtext.tags import define_tags
from notes_app.ui.richtext.view import row_of
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import SELECT_ALL, Debounce, bind_key, delete_selection, focus_next, focus_previous
from notes_app.ui.toolkit.theme import Theme

# Tk lays a whole line out anew at each key, so typing in a longer one would lag.
LONGEST_LINE = 50_000
HIGHLIGHT_MS = 30
# Highlighting stops this far into a line.
HIGHLIGHTED_CHARS = 2000
_ITEM = re.compile(r"(?P<indent>[ \t]*)(?:(?P<bullet>[-*+>])|(?P<number>\d{1,9})(?P<stop>[.)])) (?P<box>\[.\] )?")
_LINKS = r"(?P<link>\[\[[^\[\]]{1,300}(?:\]\[[^\[\]]{1,300})?\]\]|\]\([^()\s]{1,500}\)|https?://\S+|(?<!\S)#[^\s#]+)"
_MARKS = r"(?P<muted>^[ \t]*(?:[-*+>]|\d+[.)]) (?:\[.\] )?)"
# The name of each group is the tag that its text gets.
_MARKDOWN = re.compile(
    rf"(?P<h1>^# .*)|(?P<h2>^## .*)|(?P<h3>^#{{3,6}} .*)"
    rf"|(?P<bold>\*\*[^*]+\*\*)|(?P<code_span>`[^`]+`)|{_MARKS}|{_LINKS}"
)
_ORG = re.compile(rf"(?P<h2>^\* .*)|(?P<h3>^\*+ .*)|{_MARKS}|{_LINKS}")
_TEXT = re.compile(f"{_MARKS}|{_LINKS}")
_PATTERNS = {"Markdown": _MARKDOWN, "Org": _ORG}


class Editor(ttk.Frame):
    """`format_name` is as in the table of formats. `edited` is called after each change of the text."""

    def __init__(
        self, parent: tk.Misc, theme: Theme, format_name: str, edited: Callable[[], object] = lambda: None
    ) -> None:
        super().__init__(parent)
        self._theme = theme
        self._pattern = _PATTERNS.get(format_name, _TEXT)
        self._edited = edited
        self._wanted = ""
        self.text = tk.Text(self, wrap="word", undo=True, width=10, height=4, borderwidth=0, highlightthickness=0)
        self._scrollbar = ttk.Scrollbar(self, command=self.text.yview)
        self._scrollbar.pack(side="right", fill="y")
        self.text.pack(fill="both", expand=True)
        self._highlight_soon = Debounce(self, HIGHLIGHT_MS, self._highlight)
        self.text.configure(yscrollcommand=self._scrolled, padx=theme.px(18), pady=theme.px(8))
        theme.follow(self, self._restyle)
        self._bind_keys()

    def get(self) -> str:
        return self.text.get("1.0", "end-1c")

    def set(self, value: str) -> None:
        self.text.replace("1.0", "end", value)
        self.text.edit_reset()
        self.text.edit_modified(False)
        self._highlight_soon.soon()

    def take_in(self, value: str) -> None:
        """Rewrites only what differs, so that the cursor and the view stay. It is one step of Undo."""
        text = self.text
        old, new = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (self.get(), value))
        text.configure(autoseparators=False)
        text.edit_separator()
        for start, end, new_start, new_end in reversed(differences(old, new)):
            before, after = "".join(old[start:end]), "".join(new[new_start:new_end])
            head = len(commonprefix([before, after]))
            tail = len(commonprefix([before[head:][::-1], after[head:][::-1]]))
            first, last = (self._index_in(start + 1, before, at) for at in (head, len(before) - tail))
            # Text that arrives at the cursor goes after it, so that a line added below does not take it along.
            text.mark_gravity("insert", "left" if first == last else "right")
            text.replace(first, last, after[head : len(after) - tail])
        text.mark_gravity("insert", "right")
        text.edit_separator()
        text.configure(autoseparators=True)
        text.edit_modified(False)
        self._highlight_soon.soon()

    def selection(self) -> tuple[str, tuple[int, int]]:
        """Returns the selected words, and their first and last line."""
        if not self.text.tag_ranges("sel"):
            return "", (1, 1)
        first, last = map(self._line_of, ("sel.first", "sel.last - 1c"))
        return self.text.get("sel.first", "sel.last").strip(), (first, last)

    def line_at_top(self) -> int:
        return self._line_of("@0,0")

    def go_to(self, line_number: int) -> None:
        self.text.mark_set("insert", f"{line_number}.0")
        self.text.yview(f"{line_number}.0")

    def show_found(self, wanted: str, line_number: int, column: int = 0) -> None:
        """Marks the words wherever they are in view. With a line, it also goes to those that start at the column."""
        self._wanted = wanted
        self.text.tag_remove("match", "1.0", "end")
        if line_number:
            line = self.text.get(f"{line_number}.0", f"{line_number}.end")
            start, end = (self._index(line_number, line, at) for at in (column, column + len(wanted)))
            self.text.tag_remove("sel", "1.0", "end")
            self.text.tag_add("match", start, end)
            self.text.mark_set("insert", start)
            self.text.see("insert")
        self._highlight()

    def select_the_match(self) -> None:
        """This waits until Find closes, since on X11 it would take the selection from Find's own field."""
        if match := self.text.tag_ranges("match"):
            self.text.tag_add("sel", *match[:2])

    def _restyle(self) -> None:
        theme = self._theme
        self.text.configure(spacing2=theme.px(3), spacing3=theme.px(3))
        self.text.configure(background=theme.colours.page, font=theme.fonts["body"], **theme.field_options())
        self.text.configure(tabs=(theme.fonts["body"].measure("0000"),), tabstyle="wordprocessor")
        define_tags(self.text, theme, on_panel=False)
        # The match at which Find stands must stand out from the others.
        self.text.tag_configure("match", background=theme.colours.accent, foreground=theme.colours.on_accent)
        self.text.tag_configure("found", background=theme.colours.mark, foreground="")

    def _bind_keys(self) -> None:
        text = self.text
        text.bind("<<Modified>>", lambda _: self._modified())
        bind_key(text, "<<Paste>>", self._paste)
        # Tk would undo all that was typed since the cursor last moved.
        text.bind("<space>", lambda _: text.edit_separator())
        bind_key(text, "<Return>", self.new_line)
        bind_key(text, "<Tab>", partial(self.indent, 1))
        bind_key(text, "<<PrevWindow>>", partial(self.indent, -1))
        bind_key(text, "<Control-Tab>", lambda: focus_next(text))
        bind_key(text, SELECT_ALL, lambda: text.tag_add("sel", "1.0", "end-1c"))
        bind_key(text, f"<{platform.MODIFIER}-y>", lambda: text.event_generate("<<Redo>>"))
        bind_key(text, f"<{platform.WORD_MODIFIER}-BackSpace>", self._delete_word)

    def _modified(self) -> None:
        # Tk also sends the event when the flag is cleared.
        if self.text.edit_modified():
            self.text.edit_modified(False)
            self._highlight_soon.soon()
            self._edited()

    def _paste(self) -> None:
        """Tk would keep Windows' line ends, and on X11 paste beside the selection instead of over it."""
        with suppress(tk.TclError):
            pasted = tidy(self.clipboard_get())
            self.text.edit_separator()
            delete_selection(self.text)
            self.text.insert("insert", pasted)
            self.text.edit_separator()
            self.text.see("insert")

    def _delete_word(self) -> None:
        line = self.text.get("insert linestart", "insert")
        start = len(re.sub(r"(?:\w+|[^\w\s]+)?\s*$", "", line[-HIGHLIGHTED_CHARS:])) + len(line[:-HIGHLIGHTED_CHARS])
        self.text.delete(self._index(self._line_of("insert"), line, start) if line else "insert-1c", "insert")

    def new_line(self) -> None:
        """Continues a list, with the next number or an empty box. On an empty item it ends the list."""
        text = self.text
        delete_selection(text)
        text.edit_separator()
        before = text.get("insert linestart", "insert")
        item = _ITEM.match(before)
        if item and self._pattern is _ORG and before.startswith("*"):
            item = None
        if item and item[0] == text.get("insert linestart", "insert lineend"):
            text.delete("insert linestart", "insert")
        elif item:
            mark = item["bullet"] or f"{int(item['number']) + 1}{item['stop']}"
            text.insert("insert", f"\n{item['indent']}{mark} {'[ ] ' * bool(item['box'])}")
        else:
            text.insert("insert", "\n" + before.removesuffix(before.lstrip(" \t")))
        text.see("insert")

    def indent(self, step: int) -> None:
        """Moves a list item, or the selected lines, in or out. Elsewhere Tab types a tab, and Shift+Tab leaves."""
        text = self.text
        ends = ("sel.first", "sel.last-1c") if text.tag_ranges("sel") else ("insert", "insert")
        first, last = map(self._line_of, ends)
        if first == last and not _ITEM.match(text.get(f"{first}.0", f"{first}.end")):
            if step > 0:
                text.insert("insert", "\t")
            else:
                focus_previous(text)
            return
        # A list that is indented with spaces stays so.
        spaced = re.search(r"^ {2,4}(?=[-*+\d])", text.get(f"{first}.0 - 50 lines", f"{last}.end"), re.MULTILINE)
        unit = spaced[0] if spaced else "\t"
        for row in range(first, last + 1):
            if step > 0:
                text.insert(f"{row}.0", unit)
            elif there := re.match(rf"\t| {{1,{len(unit.expandtabs(4))}}}", text.get(f"{row}.0", f"{row}.end")):
                text.delete(f"{row}.0", f"{row}.{there.end()}")

    def _scrolled(self, top: float, bottom: float) -> None:
        self._scrollbar.set(top, bottom)
        self._highlight_soon.soon()

    def _highlight(self) -> None:
        """Only the lines in view are looked at, so a key costs the same in a note of any size."""
        text = self.text
        first, last = self.line_at_top(), self._line_of(f"@0,{text.winfo_height()}")
        wanted = re.compile(f"(?P<found>{re.escape(self._wanted)})", re.IGNORECASE)
        ranges: dict[str, list[str]] = {tag: [] for tag in (*self._pattern.groupindex, "found")}
        for row, line in enumerate(text.get(f"{first}.0", f"{last}.end").split("\n"), first):
            for pattern in (self._pattern, wanted) if self._wanted else (self._pattern,):
                for found in pattern.finditer(line, 0, HIGHLIGHTED_CHARS):
                    ranges[found.lastgroup or ""] += (self._index(row, line, end) for end in found.span())
        for tag, indices in ranges.items():
            # Tagging again what is tagged already would have Tk scroll, and call this once more.
            there = [str(each) for each in text.tag_ranges(tag) if first <= self._line_of(str(each)) <= last]
            if there != indices:
                text.tag_remove(tag, f"{first}.0", f"{last}.end + 1c")
                if indices:
                    text.tag_add(tag, *indices)

    def _line_of(self, index: str) -> int:
        return row_of(self.text.index(index)) + 1

    def _index_in(self, first_row: int, lines: str, at: int) -> str:
        last = lines[:at].rpartition("\n")[2]
        return self._index(first_row + lines.count("\n", 0, at), last, len(last))

    def _index(self, row: int, line: str, column: int) -> str:
        """Tk 8.6 counts an emoji as two characters."""
        return f"{row}.{column if line.isascii() else self.tk.call('string', 'length', line[:column])}"
