"""The box where questions are typed, with @ completion."""

import re
import tkinter as tk
from collections.abc import Callable
from tkinter import ttk
from typing import Any

from notes_app.ui.context import Context
from notes_app.ui.richtext.view import bind_key
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.pump import Debounce

MIN_LINES, MAX_LINES = 2, 8
SUGGESTIONS = 7
_OPEN_MENTION = re.compile(r'(?<!\S)@([^\s"@]{0,60})$')


class Composer(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[tuple[str]], object]) -> None:
        px = context.theme.px
        super().__init__(parent, padding=(px(20), px(4), px(20), px(12)))
        self._context, self._act, self._running = context, act, False
        self.on_edit: Callable[[], object] = lambda: None
        self._hint = ttk.Label(self, style="Muted.TLabel")
        self._suggestions = tk.Listbox(
            self, height=0, borderwidth=0, highlightthickness=0, activestyle="none", takefocus=False
        )
        self._box = tk.Frame(self, highlightthickness=px(1))
        self._box.pack(side="bottom", fill="x")
        self.text = tk.Text(
            self._box, height=MIN_LINES, width=10, wrap="word", undo=True, borderwidth=0, highlightthickness=0
        )
        self.send_button = ttk.Button(
            self._box, text="Send", style="Accent.TButton", command=lambda: act(("stop" if self._running else "send",))
        )
        self.pause_button = ttk.Button(self._box, text="Pause", command=lambda: act(("pause",)))
        self.send_button.pack(side="right", anchor="s", padx=px(8), pady=px(8))
        self.text.pack(side="left", fill="both", expand=True, padx=px(10), pady=px(8))
        self._placeholder = ttk.Label(self.text, text="Ask about your notes…", cursor="xterm", padding=0, borderwidth=0)
        self._placeholder.bind("<Button-1>", lambda _: self.text.focus_set())
        self._suggest = Debounce(self, 60, self._look_for_mention)
        context.theme.follow(self, self._restyle)
        self._bind_events()
        self._edited()

    def _restyle(self) -> None:
        theme, c = self._context.theme, self._context.theme.colours
        self._box.configure(background=c.page, highlightbackground=c.border, highlightcolor=c.accent)
        self.text.configure(background=c.page, font=theme.fonts["body"], **theme.field_options())
        self._placeholder.configure(foreground=c.muted, font=theme.fonts["body"])
        self._suggestions.configure(
            background=c.panel, foreground=c.text, selectbackground=c.tint, selectforeground=c.text
        )
        self._suggestions.configure(font=theme.fonts["ui"], selectborderwidth=0, exportselection=False)

    def _bind_events(self) -> None:
        text = self.text
        text.bind("<<Modified>>", lambda _: self._edited() if text.edit_modified() else None)
        bind_key(text, "<Return>", lambda: self._complete() or self._act(("send",)))
        bind_key(text, "<Shift-Return>", self._new_line)
        bind_key(text, "<Tab>", lambda: None if self._complete() else (text.tk_focusNext() or text).focus_set())
        bind_key(text, "<<PrevWindow>>", lambda: (text.tk_focusPrev() or text).focus_set())
        bind_key(text, "<Escape>", lambda: self._offer([]) if self._suggestions.size() else self._act(("escape",)))
        bind_key(text, f"<{platform.MODIFIER}-a>", lambda: text.tag_add("sel", "1.0", "end-1c"))
        bind_key(text, "<Prior>", lambda: self._act(("page up",)))
        bind_key(text, "<Next>", lambda: self._act(("page down",)))
        bind_key(text, f"<{'Option' if platform.MAC else 'Control'}-BackSpace>", self._delete_word)
        text.bind("<Up>", lambda event: self._move(-1))
        text.bind("<Down>", lambda event: self._move(1))
        # X11 alone pastes beside the selection instead of over it.
        text.bind("<<Paste>>", lambda _: text.delete("sel.first", "sel.last") if text.tag_ranges("sel") else None)
        self._suggestions.bind("<ButtonRelease-1>", lambda _: self._complete())

    def take_key(self, event: "tk.Event[Any]") -> None:
        """Typing that starts elsewhere lands here."""
        if event.char and event.char.isprintable() and not int(event.state) & platform.COMMAND_MODIFIERS:
            self.text.focus_set()
            self.text.insert("insert", event.char)

    def _delete_word(self) -> None:
        start = self.text.search(r"(^|\s)\S", "insert - 1c", "1.0", backwards=True, regexp=True) or "1.0"
        self.text.delete(f"{start} + {int(self.text.get(start).isspace())}c", "insert")

    def _new_line(self) -> None:
        self.text.insert("insert", "\n")
        self.text.see("insert")

    def get(self) -> str:
        return self.text.get("1.0", "end-1c")

    def set(self, value: str) -> None:
        self.text.delete("1.0", "end")
        self.text.insert("1.0", value)
        self.text.edit_reset()

    def show_state(self, *, running: bool, paused: bool, hint: str) -> None:
        self._running = running
        self.send_button.configure(text="Stop" if running else "Send")
        self.pause_button.configure(text="Resume" if paused else "Pause")
        if running:
            self.pause_button.pack(side="right", anchor="s", pady=self._context.theme.px(8), after=self.send_button)
        else:
            self.pause_button.pack_forget()
        self._hint.configure(text=hint)
        self._hint.pack(anchor="w") if hint else self._hint.pack_forget()

    def _edited(self) -> None:
        self.text.edit_modified(False)
        value = self.get()
        self._placeholder.place_forget() if value else self._placeholder.place(x=self._context.theme.px(2), y=0)
        rows: Any = (
            self.text.tk.call(self.text, "count", "-update", "-displaylines", "1.0", "end")
            if 0 < len(value) < 3000
            else len(value)
        )
        self.text.configure(height=min(max(int(rows), MIN_LINES), MAX_LINES))
        self._suggest()
        self.on_edit()

    def _typed_mention(self) -> re.Match[str] | None:
        return _OPEN_MENTION.search(self.text.get("insert linestart", "insert")[-80:])

    def _look_for_mention(self) -> None:
        if not (found := self._typed_mention()):
            self._offer([])
            return
        library, typed = self._context.app.library, found[1]
        self._context.pump.call(
            self, lambda: library.catalog().completions(typed, SUGGESTIONS), self._offer, lambda _: self._offer([])
        )

    def _offer(self, paths: list[str]) -> None:
        listbox = self._suggestions
        listbox.delete(0, "end")
        if paths and self._typed_mention():
            listbox.insert("end", *(f"  {path}" for path in paths))
            listbox.selection_set(0)
            listbox.pack(side="bottom", fill="x", pady=(0, self._context.theme.px(4)))
        else:
            listbox.pack_forget()

    def _move(self, step: int) -> str | None:
        listbox = self._suggestions
        if not listbox.size():
            if step < 0 and not self.get():
                self._act(("edit last",))
                return "break"
            return None
        chosen = ((listbox.curselection() or (0,))[0] + step) % listbox.size()
        listbox.selection_clear(0, "end")
        listbox.selection_set(chosen)
        return "break"

    def _complete(self) -> bool:
        found, chosen = self._typed_mention(), self._suggestions.curselection()
        if not found or not chosen:
            return False
        path = self._suggestions.get(chosen[0])[2:]
        self.text.delete(self.text.search("@", "insert", backwards=True), "insert")
        self.text.insert("insert", f'@"{path}" ' if re.search(r"\s", path) else f"@{path} ")
        self._offer([])
        self.text.focus_set()
        return True
