"""The settings."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from tkinter import ttk
from typing import Any

from notes_app.core.text import counted
from notes_app.search.embedding.models import BOTH, ENGLISH, MULTILINGUAL
from notes_app.services.mcp_setup import claude_code_command, claude_desktop_config
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Check, Dialog, Field, TextBox, choice, confirm
from notes_app.ui.dialogs.file_choosers import choose_folder
from notes_app.ui.messages import Notice, SettingsChanged

_MODEL_NAMES = {
    "Automatic": "auto",
    "English": ENGLISH,
    "Multilingual": MULTILINGUAL,
    "Both (slower, may find more)": BOTH,
}


class SettingsDialog(Dialog):
    def __init__(self, context: Context, page: str) -> None:
        super().__init__(context, "Settings", (680, 0))
        self._settings = context.app.settings.current
        self._readers: dict[str, Callable[[], Any]] = {}
        self.fields: dict[str, Any] = {}
        self._book = ttk.Notebook(self.body)
        self._book.pack(fill="both", expand=True)
        self._book.enable_traversal()
        builders = {
            "Notes": self._notes,
            "Claude": self._claude,
            "Local model": self._local,
            "Memory": self._memory,
            "Appearance": self._appearance,
            "Other assistants": self._assistants,
        }
        for name, build in builders.items():
            self._page = ttk.Frame(self._book, padding=context.theme.px(14))
            self._page.columnconfigure(1, weight=1)
            self._book.add(self._page, text=name)
            build()
        self._at_start = self._values()
        self._book.select(list(builders).index(page))
        self.button("Save", self.save, main=True)
        self.button("Cancel", self.destroy)
        context.pump.call(self, context.background.list_models, self._offer_models, lambda _: None, slow=True)
        self.present(self.key if page == "Claude" else self._book)

    def _row(
        self, label: str, widget: tk.Widget, hint: str = "", button: tuple[str, Callable[[], object]] | None = None
    ) -> ttk.Label:
        page, px = self._page, self.context.theme.px
        row = page.grid_size()[1]
        ttk.Label(page, text=label).grid(row=row, column=0, sticky="nw", padx=(0, px(14)), pady=(px(11), 0))
        widget.grid(row=row, column=1, columnspan=1 if button else 2, sticky="ew", pady=(px(6), 0))
        if button:
            ttk.Button(page, text=button[0], command=button[1]).grid(
                row=row, column=2, sticky="n", padx=(px(6), 0), pady=(px(6), 0)
            )
        note = ttk.Label(page, text=hint, style="Muted.TLabel", wraplength=px(470))
        if hint:
            note.grid(row=row + 1, column=1, columnspan=2, sticky="w")
        return note

    def _add(
        self, name: str, label: str, widget: Any, hint: str = "", read: Callable[[], Any] | None = None, **options: Any
    ) -> None:
        self.fields[name], self._readers[name] = widget, read or widget.get
        self._row(label, widget, hint, **options)

    def _text(self, name: str, label: str, hint: str = "", **options: Any) -> None:
        value = getattr(self._settings, name)
        field = Field(self._page, "" if value is None else str(value))
        self._add(name, label, field, hint, lambda: field.get().strip(), **options)

    def _check(self, name: str, label: str, hint: str = "") -> None:
        self._add(name, "", Check(self._page, label, getattr(self._settings, name)), hint)

    def _choice(self, name: str, label: str, values: list[str], hint: str = "", *, editable: bool = False) -> None:
        self._add(name, label, choice(self._page, values, str(getattr(self._settings, name)), editable=editable), hint)

    def _notes(self) -> None:
        self._text("folder", "Folder", button=("Choose…", lambda: choose_folder(self, self.fields["folder"].set)))
        patterns = TextBox(self._page, self.context.theme, "\n".join(self._settings.exclusions), 5)
        hint = "One gitignore-style pattern a line, such as private/. What matches is never indexed, read or sent."
        self._add("exclusions", "Exclusions", patterns, hint, lambda: patterns.value().splitlines())
        self._check("follow_links", "Follow symbolic links, also out of the folder")
        current = self._settings.embedding_model
        model = choice(
            self._page,
            list(_MODEL_NAMES),
            next((k for k, v in _MODEL_NAMES.items() if v == current), current),
            editable=True,
        )
        hint = "Or type any sentence-transformers model's name or folder. A change re-embeds in the background."
        self._add(
            "embedding_model", "Search model", model, hint, lambda: _MODEL_NAMES.get(model.get(), model.get().strip())
        )

    def _claude(self) -> None:
        self.key = Field(self._page, placeholder="Paste a new key", show="•")
        self.key_note = self._row("API key", self.key, self.context.app.key.describe(), ("Test", self.test_key))
        self._choice("model", "Model", [self._settings.model], editable=True)
        self._choice("effort", "Effort", ["default", "low", "medium", "high", "xhigh", "max"])
        instructions = TextBox(self._page, self.context.theme, self._settings.instructions, 4)
        self._add("instructions", "Instructions", instructions, "These go with every question.", instructions.value)
        self._text(
            "monthly_cap",
            "Monthly cap",
            "In US dollars, by estimate; empty for none. Models with no known price do not count.",
        )

    def _local(self) -> None:
        hint = (
            "A server that speaks the Messages API, such as http://localhost:8080. It takes Claude's place "
            "and gets no key."
        )
        self._text("local_url", "Address", hint)
        self._choice("local_model", "Model", [], editable=True)
        self._text("local_context", "Context size", "In tokens, as the server was started with.")

    def _memory(self) -> None:
        self._check("use_memory", "Recall memories and earlier conversations")
        self._check(
            "extract_memories",
            "Pick up things worth remembering after each reply",
            "“Remember that…” works either way.",
        )
        self._text(
            "profile",
            "Profile",
            "Each profile has its own conversations and memories. A change applies at the next start.",
        )
        hint = (
            "Empty keeps everything here. With chroma://host:port, qdrant://host:port or postgresql://…, that "
            "server gets the vectors and the memories."
        )
        self._text("store", "Server", hint)

    def _appearance(self) -> None:
        self._choice("theme", "Theme", ["system", "light", "dark"])
        self._choice("text_size", "Text size", [str(size) for size in range(8, 25)])

    def _assistants(self) -> None:
        app = self.context.app
        for label, text, height, hint in (
            ("Claude Desktop", claude_desktop_config(app), 9, "Add this to claude_desktop_config.json."),
            (
                "Claude Code",
                claude_code_command(app),
                3,
                "Run this once. Add --read-only after mcp to keep others from storing memories.",
            ),
        ):
            box = TextBox(self._page, self.context.theme, text, height)
            box.configure(state="disabled", font=self.context.theme.fonts["code"], wrap="char")
            self._row(label, box, hint, ("Copy", partial(self.context.copy, text)))

    def _offer_models(self, models: list[str]) -> None:
        is_local = self._settings.local_url and not self.key.get().strip()
        self.fields["local_model" if is_local else "model"].configure(values=models)

    def test_key(self) -> None:
        typed, background = self.key.get().strip(), self.context.background

        def works(models: list[str]) -> None:
            self._offer_models(models)
            self.key_note.configure(text=f"It works: {counted(len(models), 'model')} to choose from.")

        self.key_note.configure(text="Testing…", style="Muted.TLabel")
        self.context.pump.call(
            self,
            lambda: background.list_models(typed),
            works,
            lambda problem: self.key_note.configure(text=problem.partition(" Check it in")[0], style="Problem.TLabel"),
            slow=True,
        )

    def _values(self) -> dict[str, Any]:
        values = {name: read() for name, read in self._readers.items()}
        return values | {"monthly_cap": values["monthly_cap"].lstrip("$").replace(",", ".") or None}

    def dismiss(self) -> None:
        if self._values() == self._at_start and not self.key.get():
            self.destroy()
        else:
            confirm(
                self.context,
                "Unsaved changes",
                "Close the settings without saving?",
                "Discard",
                lambda _: self.destroy(),
            )

    def save(self) -> None:
        # Only what was changed here, so that a change made elsewhere meanwhile is not undone.
        changes = {name: value for name, value in self._values().items() if value != self._at_start[name]}
        app, key, post = self.context.app, self.key.get().strip(), self.context.pump.post

        def store() -> None:
            app.configure(**changes)
            if key:
                app.key.set(key)
                post(Notice(app.key.describe(), passing=True))
            post(SettingsChanged())

        self.context.pump.call(self, store, lambda _: self.destroy(), self.complain, slow=True)
