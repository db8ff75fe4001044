"""The Note pane's Edit side: an editor that saves by itself, and asks only when two versions collide."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.notes.writing.places import format_name
from notes_app.proposals.edit_session import GONE, EditSession, Saved
from notes_app.ui.completion import Completion
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import show_text
from notes_app.ui.labels import trail_to
from notes_app.ui.messages import Notice
from notes_app.ui.richtext.editor import Editor
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.bindings import Debounce, bind_key
from notes_app.ui.toolkit.menus import give_shortcuts, take_keys_first

# A key waits at most this long for a save to start, so that a kill costs less than a second of typing.
SAVE_MS = 400
RETRY_MS = 3000
KEPT = "Your typing is kept by the app, and saving is tried again."
AT_RISK = "Your last typing is only on the screen, and saving is tried again."


class EditPane(ttk.Frame):
    """Every call to the session goes through the pump's ordered worker.

    `whereabouts_changed` is called when the note is renamed, goes missing or is excluded, and when it is back.
    """

    def __init__(
        self,
        parent: tk.Misc,
        context: Context,
        note: Source,
        session: EditSession,
        find: Callable[[], object],
        whereabouts_changed: Callable[[], object],
    ) -> None:
        super().__init__(parent)
        px = context.theme.px
        self._context = context
        self._session = session
        self._whereabouts_changed = whereabouts_changed
        self.note = note
        self.is_within_reach = True
        # Counts the edits, so that a save's result is shown only if nothing was typed meanwhile.
        self._edits = 0
        self._edits_kept = self._edits_written = 0
        self._is_saving = False
        self._is_closing = False
        self._has_failed = False
        self._was_warned = False
        self.save_soon = Debounce(self, SAVE_MS, self._save)
        self._retry_later = Debounce(self, RETRY_MS, self._save)

        head = ttk.Frame(self, padding=(px(18), px(8), px(12), 0))
        head.pack(fill="x")
        self.status = ttk.Label(head, style="Muted.TLabel", text="Saved")
        self.status.pack(side="right")
        self._trail = ttk.Label(head, style="Muted.TLabel", text=trail_to(Hit.top_of(note)))
        self._trail.pack(side="left")
        self._make_the_banner()
        self.editor = Editor(self, context.theme, format_name(note.key), self._edited)
        self.editor.pack(side="bottom", fill="both", expand=True)
        self.editor.set(session.opening_text)
        self.links = Completion(self, context, self.editor.text, self.editor, in_a_note=note)
        self._bind_keys(find)
        # What waited from an earlier day is written now.
        self.save_soon()

    def _make_the_banner(self) -> None:
        px = self._context.theme.px
        self._banner = ttk.Frame(self, style="Banner.TFrame", padding=(px(18), px(6)))
        self.problem = ttk.Label(self._banner, style="Banner.TLabel")
        self.problem.pack(fill="x")
        self._banner.bind("<Configure>", lambda event: self.problem.configure(wraplength=event.width - px(40)))
        self._choices = ttk.Frame(self._banner, style="Banner.TFrame")
        choices: dict[str, Callable[[], object]] = {
            "Keep mine": partial(self._choose, self._session.keep_mine),
            "Use theirs": partial(self._choose, self._session.give_up_mine),
            "Keep both": partial(self._choose, self._keep_both),
            "Show theirs": self._show_theirs,
        }
        self._put_back = ttk.Button(self._banner, text="Save it here again", style="Banner.TButton")
        self._put_back.configure(command=choices["Keep mine"])
        for at, (label, command) in enumerate(choices.items()):
            button = ttk.Button(self._choices, text=label, style="Banner.TButton", command=command)
            button.grid(row=at // 2, column=at % 2, sticky="w")

    def _bind_keys(self, find: Callable[[], object]) -> None:
        text = self.editor.text
        give_shortcuts(self)
        take_keys_first(text)
        bind_key(text, f"<{platform.MODIFIER}-s>", self.save_soon.now)
        bind_key(text, f"<{platform.MODIFIER}-f>", find)
        bind_key(text, "<Return>", partial(self._complete_or, self.editor.new_line))
        bind_key(text, "<Tab>", partial(self._complete_or, partial(self.editor.indent, 1)))
        for key, act in (("Up", partial(self.links.move, -1)), ("Down", partial(self.links.move, 1))):
            text.bind(f"<{key}>", partial(self._for_the_list, act))
        text.bind("<Escape>", partial(self._for_the_list, self.links.close))
        text.bind("<Button-1>", lambda _: self.links.close())
        text.bind("<FocusIn>", lambda _: self.save_soon.soon())
        for sequence in ("<FocusOut>", "<Unmap>", "<Destroy>"):
            text.bind(sequence, lambda _: self._context.background.index.give_way_to_typing(False), add=True)

    def _complete_or(self, act: Callable[[], object]) -> None:
        if not self.links.complete():
            act()

    def _for_the_list(self, act: Callable[[], object], _event: object) -> str | None:
        if not self.links.is_open:
            return None
        act()
        return "break"

    def _edited(self) -> None:
        self._edits += 1
        self._was_warned = False
        self._context.background.index.give_way_to_typing(True)
        self.links.suggest_soon()
        self.save_soon.soon()

    def _save(self) -> None:
        if self._is_saving:
            self.save_soon.soon()
        elif not self._is_closing:
            self._call(self._session.save)

    def _choose(self, choice: Callable[[str], Saved]) -> None:
        self._call(choice)
        self.editor.text.focus_set()

    def _keep_both(self, text: str) -> Saved:
        """Runs on the worker."""
        copy = self._context.app.editing.keep_as_a_copy(self.note, text)
        self._context.pump.post(Notice(f"Your version is now {copy.path}.", passing=True))
        return self._session.give_up_mine(text)

    def _show_theirs(self) -> None:
        show = partial(show_text, self._context, "The note as it is on disk", monospace=True)
        self._context.pump.call(self, self._session.text_on_disk, show)

    def _call(self, save: Callable[[str], Saved], then: Callable[[Saved], object] = lambda _: None) -> None:
        edits = self._edits
        text = self.editor.get()
        self._is_saving = True

        def saved(outcome: tuple[Saved, Source | None]) -> None:
            result, note = outcome
            self._follow(note)
            self._is_saving = self._has_failed = False
            self._edits_kept = edits
            if not result.problem:
                self._edits_written = edits
            # Tk reports an edit only once it is idle, so its own flag is asked too.
            is_current = edits == self._edits and not self.editor.text.edit_modified()
            if result.data is not None and is_current and not self._is_closing:
                self.editor.take_in(result.text)
                self._context.pump.call(self, partial(self._session.adopt, result))
            self._show_state(result.problem and f"{result.problem} {'' if result.needs_choice else KEPT}", result)
            then(result)

        def failed(problem: str) -> None:
            self._is_saving = self._is_closing = False
            self._has_failed = True
            self.editor.text.configure(state="normal")
            self._show_state(f"{problem} {AT_RISK}", Saved())

        self._context.pump.call(self, lambda: (save(text), self._session.look_at_the_note()), saved, failed)

    def _follow(self, note: Source | None) -> None:
        if note != (self.note if self.is_within_reach else None):
            self.note, self.is_within_reach = note or self.note, note is not None
            self._trail.configure(text=trail_to(Hit.top_of(self.note)))
            self._whereabouts_changed()

    def _show_state(self, problem: str, result: Saved) -> None:
        self.status.configure(text="Not saved" if problem else "Saved")
        self.problem.configure(text=problem.strip())
        self._choices.pack_forget()
        self._put_back.pack_forget()
        if not problem:
            self._banner.pack_forget()
            return
        self._banner.pack(fill="x", pady=(self._context.theme.px(6), 0))
        if result.needs_choice:
            choices = self._put_back if result.problem == GONE else self._choices
            choices.pack(anchor="w", pady=(self._context.theme.px(4), 0))
        else:
            self._retry_later()

    def close(self, then: Callable[[], object]) -> None:
        """Saves once more. If the typing can be kept nowhere, the editor stays and `then` is not called."""

        def closed(result: Saved) -> None:
            if result.problem and self._edits != self._edits_written:
                where = "in Changes" if result.problem == GONE else "for the next time that you edit the note"
                said = f"{self.note.shown} is not saved. {result.problem} Your typing is kept {where}."
                self._context.pump.post(Notice(said))
            then()

        self._is_closing = True
        self.editor.text.configure(state="disabled")
        self._call(self._session.save, closed)

    def may_quit(self) -> bool:
        """Queues a last save, which the app waits for. If saves are failing, the first try to quit only warns."""
        self._call(self._session.save)
        if self._has_failed and self._edits != self._edits_kept and not self._was_warned:
            self._was_warned = True
            self._context.pump.post(Notice("Your last typing could not be saved. Copy it, or quit again to lose it."))
            return False
        return True
