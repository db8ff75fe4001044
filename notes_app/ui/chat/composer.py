"""The box where questions are typed, with its buttons, its keys, the choice of model and the scope."""

import re
import tkinter as tk
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tkinter import ttk
from typing import Any

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.ui.actions import Action, Command, RemoveFromScope, Scroll
from notes_app.ui.chat.attachment_bar import AttachmentBar
from notes_app.ui.chat.turns import RunningTurn
from notes_app.ui.completion import Completion
from notes_app.ui.context import Context
from notes_app.ui.labels import note_name
from notes_app.ui.messages import LookingAt, OpenSettings, SettingsPage
from notes_app.ui.richtext.lines import clipped
from notes_app.ui.richtext.view import READABLE_WIDTH
from notes_app.ui.toolkit import clipboard, platform
from notes_app.ui.toolkit.bindings import SELECT_ALL, bind_key, delete_selection, focus_next, focus_previous
from notes_app.ui.toolkit.file_choosers import choose_files
from notes_app.ui.toolkit.images import Icon
from notes_app.ui.toolkit.menus import Item, pop_up_below
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import icon_button, with_key
from notes_app.workers.events import SettingsChanged

OFFERED = ("claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5")
_CLAUDE = re.compile(r"claude-(?P<family>[a-z]+)-(?P<version>\d(?:-\d)?)(?:-\d{8})?")

# This many buttons of the scope fit the narrowest window. Others come into view as these are removed.
MAX_BUTTONS = 3
NAME_CHARS = 22
SELECTION_CHARS = 14

MIN_LINES = 1
PLACEHOLDER = "Ask about your notes. @ picks a note, / a saved prompt."
MAX_LINES = 8
SIDE_MARGIN = 28
# This much text fills the box at any width, and counting its wrapped lines would be slow.
_FILLS_THE_BOX_CHARS = 3000
# In Tcl's syntax: the first letter of a word, with the space before it if there is one.
_WORD_START = r"(^|\s)\S"


class Composer(ttk.Frame):
    def __init__(self, parent: tk.Misc, context: Context, act: Callable[[Action], object]) -> None:
        px = context.theme.px
        super().__init__(parent, padding=(px(SIDE_MARGIN), px(4), px(SIDE_MARGIN), px(14)))
        self._theme = context.theme
        self._pump = context.pump
        self._act = act
        self._reply_is_running = False
        self.on_edit: Callable[[], object] = lambda: None

        self._hint = ttk.Label(self, style="Muted.TLabel")
        self._border = ttk.Frame(self, style="Box.TFrame", padding=px(8))
        self._border.pack(side="bottom", fill="x")
        self.text = tk.Text(
            self._border, height=MIN_LINES, width=10, wrap="word", undo=True, borderwidth=0, highlightthickness=0
        )
        # On X11, a selection made here would otherwise end the one in the open note.
        self.text.configure(exportselection=False)
        self._placeholder = ttk.Label(self.text, cursor="xterm", padding=0, borderwidth=0)
        buttons = ttk.Frame(self._border)
        buttons.pack(side="bottom", fill="x")
        theme = context.theme
        attach = icon_button(buttons, theme, "paperclip", with_key("Attach files", "Mod-u"), self.choose_attachments)
        attach.pack(side="left")
        self.globe = icon_button(buttons, theme, "globe", "", lambda: act(Command.TOGGLE_WEB_SEARCH))
        self.globe.pack(side="left")
        self.model = ModelButton(buttons, context)
        self._pause_button = icon_button(buttons, theme, "pause", "", lambda: act(Command.PAUSE_OR_RESUME))
        self._send_button = icon_button(buttons, theme, "arrow-up", "", self._send_or_stop, "Send.TButton")
        self._send_button.pack(side="right", padx=(px(4), 0))
        self.model.pack(side="right")
        self.chip = OpenNoteChip(buttons, context, before=self.model, removed=self.text.focus_set)
        self.text.pack(side="top", fill="x", padx=px(6), pady=px(5))
        self.scope_bar = ScopeBar(self._border, theme, act)
        self.attachment_bar = AttachmentBar(self._border, context, above=buttons)
        self.mentions = Completion(parent, context, self.text, self._border)

        context.theme.follow(self, self._restyle)
        self._bind_events()
        self.show_buttons(None)
        self._edited()

    def get(self) -> str:
        return self.text.get("1.0", "end-1c")

    def set(self, value: str) -> None:
        self.text.delete("1.0", "end")
        self.text.insert("1.0", value)
        self.text.edit_reset()

    def prepend(self, value: str) -> None:
        """Inserts at the start, for a draft that arrives after the user has begun to type."""
        self.text.insert("1.0", value)

    def add(self, words: str) -> None:
        """Appends the words, and puts the cursor after them."""
        self.text.insert("end", f" {words}" if self.get()[-1:].strip() else words)
        self.text.mark_set("insert", "end")
        self.text.focus_set()

    def choose_attachments(self) -> None:
        choose_files(self, "Attach files", self.attach)

    def attach(self, files: list[Path]) -> None:
        self.attachment_bar.add_files(files)
        self.text.focus_set()

    def take_key(self, event: "tk.Event[Any]") -> None:
        """Typing that starts elsewhere lands here."""
        if event.char and event.char.isprintable() and not platform.is_shortcut(int(event.state)):
            self.text.focus_set()
            self.text.insert("insert", event.char)

    def show_buttons(self, running: RunningTurn | None) -> None:
        self._reply_is_running = running is not None
        images = self._theme.images
        if running is None:
            self._send_button.configure(text="Send (Enter)", image=images[Icon("arrow-up", "on_accent")])
            self._pause_button.pack_forget()
            return
        self._send_button.configure(text="Stop (Esc)", image=images[Icon("square", "on_accent")])
        label, icon = ("Resume", "play") if running.pause_wanted else ("Pause", "pause")
        self._pause_button.configure(text=with_key(label, "Mod-p"), image=images[Icon(icon)])
        self._pause_button.pack(side="right", after=self._send_button)

    def show_web_search(self, is_on: bool) -> None:
        self.globe.configure(
            text="Web search is on. Click to switch it off" if is_on else "Let this conversation search the web",
            image=self._theme.images[Icon("globe", "accent" if is_on else "muted")],
            style="ChosenIcon.TButton" if is_on else "Icon.TButton",
        )

    def show_hint(self, *, editing: bool, private: bool) -> None:
        if editing:
            self._hint.configure(text="Editing a question. What came after it will be set aside. Esc cancels.")
        elif private:
            self._hint.configure(text="Private: nothing here is stored.")
        else:
            self._hint.pack_forget()
            return
        self._hint.pack(anchor="w")

    def _restyle(self) -> None:
        theme = self._theme
        colours = theme.colours
        self.text.configure(background=colours.page, font=theme.fonts["body"], **theme.field_options())
        self._placeholder.configure(foreground=colours.muted, font=theme.fonts["body"])

    def _bind_events(self) -> None:
        text = self.text
        self._placeholder.bind("<Button-1>", lambda _: text.focus_set())
        text.bind("<<Modified>>", lambda _: self._modified_flag_changed())
        text.bind("<FocusIn>", lambda _: self._border.state(["focus"]))
        text.bind("<FocusOut>", lambda _: self._border.state(["!focus"]))
        text.bind("<Configure>", lambda _: self._fit_placeholder())
        self.bind("<Configure>", self._keep_under_the_conversation)
        text.bind("<<Paste>>", lambda _: self._paste())
        self.attachment_bar.bind("<<AttachmentRemoved>>", lambda _: text.focus_set())
        text.bind("<Up>", lambda _: self._up())
        text.bind("<Down>", lambda _: self._down())
        bind_key(text, "<Return>", self._enter)
        bind_key(text, "<Shift-Return>", self._new_line)
        bind_key(text, "<Tab>", self._tab)
        bind_key(text, "<<PrevWindow>>", lambda: focus_previous(text))
        bind_key(text, "<Escape>", self._escape)
        bind_key(text, SELECT_ALL, lambda: text.tag_add("sel", "1.0", "end-1c"))
        bind_key(text, "<Prior>", lambda: self._act(Scroll(pages=-1)))
        bind_key(text, "<Next>", lambda: self._act(Scroll(pages=1)))
        bind_key(text, f"<{platform.WORD_MODIFIER}-BackSpace>", self._delete_word)

    def _fit_placeholder(self) -> None:
        fits = self._theme.fonts["body"].measure(PLACEHOLDER) < self.text.winfo_width() - 4
        self._placeholder.configure(text=PLACEHOLDER if fits else PLACEHOLDER.partition(".")[0])

    def _keep_under_the_conversation(self, event: "tk.Event[Any]") -> None:
        px = self._theme.px
        margin = max((event.width - self._theme.text_px(READABLE_WIDTH)) // 2, px(SIDE_MARGIN))
        self.configure(padding=(margin, px(4), margin, px(14)))

    def _send_or_stop(self) -> None:
        self._act(Command.STOP if self._reply_is_running else Command.SEND)

    def _enter(self) -> None:
        if not self.mentions.complete():
            self._act(Command.SEND)

    def _tab(self) -> None:
        if not self.mentions.complete():
            focus_next(self.text)

    def _escape(self) -> None:
        if self.mentions.is_open:
            self.mentions.close()
        else:
            self._act(Command.ESCAPE)

    def _up(self) -> str | None:
        """Unless this returns "break", Tk goes on to move the cursor."""
        if self.mentions.is_open:
            self.mentions.move(-1)
            return "break"
        if not self.get():
            self._act(Command.EDIT_LAST)
            return "break"
        return None

    def _down(self) -> str | None:
        if self.mentions.is_open:
            self.mentions.move(1)
            return "break"
        return None

    def _new_line(self) -> None:
        self.text.insert("insert", "\n")
        self.text.see("insert")

    def _delete_word(self) -> None:
        start = self.text.search(_WORD_START, "insert - 1c", "1.0", backwards=True, regexp=True) or "1.0"
        if self.text.get(start).isspace():
            start = f"{start} + 1c"
        self.text.delete(start, "insert")

    def _paste(self) -> str | None:
        """Unless this returns "break", Tk goes on to paste the clipboard's text."""
        offer = clipboard.offer_in(self.text)
        if offer:
            self._pump.call(self, offer.fetch, lambda copied: self._pasted(copied, offer.text), slow=True)
            if not offer.text:
                return "break"
        # X11 alone pastes beside the selection instead of over it.
        delete_selection(self.text)
        return None

    def _pasted(self, copied: clipboard.Copied, text_meanwhile: str) -> None:
        if isinstance(copied, bytes):
            self.attachment_bar.add_picture(copied)
        elif copied:
            start = f"insert - {len(text_meanwhile)} chars"
            if self.text.get(start, "insert") == text_meanwhile:
                self.text.delete(start, "insert")
            self.attach(copied)

    def _modified_flag_changed(self) -> None:
        # Tk also sends the event when `_edited` clears the flag.
        if self.text.edit_modified():
            self._edited()

    def _edited(self) -> None:
        self.text.edit_modified(False)
        value = self.get()
        if value:
            self._placeholder.place_forget()
        else:
            self._placeholder.place(x=self._theme.px(2), y=0)
        self.text.configure(height=self._lines_for(value))
        self.mentions.suggest_soon()
        self.on_edit()

    def _lines_for(self, value: str) -> int:
        if not value:
            return MIN_LINES
        if len(value) >= _FILLS_THE_BOX_CHARS:
            return MAX_LINES
        # `Text.count` returns different types in different versions of Python.
        wrapped_lines = int(self.text.tk.call(self.text, "count", "-update", "-displaylines", "1.0", "end"))
        return min(max(wrapped_lines, MIN_LINES), MAX_LINES)


def model_name(model: str) -> str:
    if named := _CLAUDE.fullmatch(model):
        return f"{named['family'].capitalize()} {named['version'].replace('-', '.')}"
    return clipped(model, 22)


class ModelButton(ttk.Button):
    def __init__(self, parent: tk.Misc, context: Context) -> None:
        image = context.theme.images[Icon("chevron-down", size=14)]
        super().__init__(parent, image=image, compound="right", style="Menu.TButton", command=self._offer)
        self._context = context
        context.pump.on(SettingsChanged, self, lambda _: self._draw())
        self._draw()

    def choices(self) -> list[Item]:
        settings = self._context.settings
        models = () if settings.local_url else dict.fromkeys((*OFFERED, settings.model))
        page = SettingsPage.ADVANCED if settings.local_url else SettingsPage.CLAUDE
        others = Item("More in the settings…", lambda: self._context.pump.post(OpenSettings(page)))
        return [
            *(Item(model_name(model), partial(self._context.set_settings, model=model)) for model in models),
            others,
        ]

    def _draw(self) -> None:
        settings = self._context.settings
        self.configure(
            text=model_name((settings.local_model or "Local model") if settings.local_url else settings.model)
        )

    def _offer(self) -> None:
        pop_up_below(self, self._context.theme, self.choices())


class OpenNoteChip(ttk.Button):
    """Shows that the open note's name and selection go with the question. A click leaves them out."""

    def __init__(self, parent: tk.Misc, context: Context, before: tk.Misc, removed: Callable[[], object]) -> None:
        """In a narrow window it takes the room of the widget `before`, since what is sent must never be hidden."""
        self._before = before
        self._after_removing = removed
        icon = context.theme.images[Icon("file-text", size=14)]
        super().__init__(parent, image=icon, compound="left", style="Quiet.TButton", command=self._remove)
        self.looking_at: Hit | None = None
        # A chip that was removed comes back with another note or another selection.
        self._removed: Hit | None = None
        context.pump.on(LookingAt, self, lambda event: self._show(event.hit))

    def _remove(self) -> None:
        self._removed = self.looking_at or self._removed
        self._show(None)
        self._after_removing()

    def _show(self, hit: Hit | None) -> None:
        removed = self._removed
        if hit and removed and hit.source == removed.source and hit.text in ("", removed.text):
            hit = None
        self.looking_at = hit
        if hit is None:
            self.pack_forget()
            return
        self._removed = None
        name = clipped(note_name(hit.source).removesuffix(".md"), NAME_CHARS)
        lines = hit.lines[1] - hit.lines[0] + 1
        selected = f", {lines:,} lines selected" if lines > 1 else f", “{clipped(hit.text, SELECTION_CHARS)}”"
        self.configure(text=f" {name}{selected if hit.text else ''}  ×")
        self.pack(side="left", before=self._before)


class ScopeBar(ttk.Frame):
    """The notes and folders that the conversation is about, each with a button that removes it."""

    def __init__(self, parent: tk.Misc, theme: Theme, act: Callable[[Action], object]) -> None:
        super().__init__(parent)
        self._theme = theme
        self._act = act
        self._scope: tuple[Source, ...] = ()

    def show(self, scope: tuple[Source, ...]) -> None:
        """With no scope, the bar is hidden."""
        if scope == self._scope:
            return
        self._scope = scope
        for child in self.winfo_children():
            child.destroy()
        if not scope:
            self.pack_forget()
            return
        ttk.Label(self, text="Only in", style="Muted.TLabel").pack(side="left")
        if len(scope) > 1:
            self._button(f"Remove all {len(scope)}", scope).pack(side="right")
        for source in scope[-MAX_BUTTONS:]:
            name = note_name(source)
            self._button(f"{clipped(name, NAME_CHARS)}  ×", (source,)).pack(side="left", padx=(self._theme.px(6), 0))
        self.pack(side="bottom", fill="x", pady=(0, self._theme.px(4)))

    def _button(self, text: str, sources: tuple[Source, ...]) -> ttk.Button:
        remove = partial(self._act, RemoveFromScope(sources))
        return ttk.Button(self, text=text, style="Quiet.TButton", width=0, command=remove)
