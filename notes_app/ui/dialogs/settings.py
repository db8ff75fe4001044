"""The Settings view with its pages, and the dialog that edits the saved prompts."""

import tkinter as tk
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from tkinter import ttk
from typing import TYPE_CHECKING, Any

from notes_app.core.text import counted
from notes_app.indexing.embedding.models import BOTH, ENGLISH, MULTILINGUAL
from notes_app.memory.memory import Memory
from notes_app.storage.api_key import KeyPlace, KeyState
from notes_app.storage.settings import Settings
from notes_app.ui.appearance import LARGEST_TEXT, SMALLEST_TEXT
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import Dialog, Size, confirm
from notes_app.ui.dialogs.withholding import offer_to_forget
from notes_app.ui.messages import Notice, OpenKeyGuide, OpenSettings, SettingsPage
from notes_app.ui.toolkit import platform
from notes_app.ui.toolkit.file_choosers import choose_folder
from notes_app.ui.toolkit.forms import Checkbox, Field, OpenChoice, Option, TextBox, drop_down, set_enabled
from notes_app.ui.toolkit.menus import Item
from notes_app.ui.toolkit.theme import Theme
from notes_app.ui.toolkit.widgets import ColumnList, ListColumn
from notes_app.ui.workbench import Workbench

if TYPE_CHECKING:
    from notes_app.services.withholding import Impact

KEYS_PAGE = "https://platform.claude.com/settings/keys"
_SEARCH_MODELS = [
    Option("Automatic", "auto"),
    Option("English", ENGLISH),
    Option("Multilingual", MULTILINGUAL),
    Option("Both (slower, may find more)", BOTH),
]


def setup(workbench: Workbench) -> None:
    context = workbench.context
    dialog = workbench.add_dialog("Settings", partial(SettingsDialog, context))
    context.pump.on(OpenSettings, context.root, lambda asked: dialog.show(asked.page))
    if platform.MAC:
        # macOS has the item in its application menu.
        context.root.createcommand("::tk::mac::ShowPreferences", dialog.show)
    else:
        workbench.add_command("File", Item("Settings…", dialog.show, "Mod-comma"), before="Quit")


@dataclass(frozen=True)
class RowButton:
    label: str
    command: Callable[[], object]


class FormPage(ttk.Frame):
    """A row that takes a `setting` starts with the value of that field of `Settings`."""

    def __init__(self, parent: tk.Misc, theme: Theme, settings: Settings) -> None:
        super().__init__(parent, padding=theme.px(14))
        self.columnconfigure(1, weight=1)
        self._theme = theme
        self._settings = settings
        self._getters: dict[str, Callable[[], Any]] = {}

    def values(self) -> dict[str, Any]:
        """The values as entered, by setting. They are validated and converted when they are stored."""
        return {setting: read() for setting, read in self._getters.items()}

    def read_with(self, setting: str, read: Callable[[], Any]) -> None:
        self._getters[setting] = read

    def add_row(self, label: str, widget: tk.Widget, hint: str = "", button: RowButton | None = None) -> ttk.Label:
        """Returns the label that holds the hint."""
        px = self._theme.px
        _, row = self.grid_size()
        ttk.Label(self, text=label).grid(row=row, column=0, sticky="nw", padx=(0, px(14)), pady=(px(11), 0))
        widget.grid(row=row, column=1, columnspan=1 if button else 2, sticky="ew", pady=(px(6), 0))
        if button:
            beside = ttk.Button(self, text=button.label, command=button.command)
            beside.grid(row=row, column=2, sticky="n", padx=(px(6), 0), pady=(px(6), 0))
        hint_label = ttk.Label(self, text=hint, style="Muted.TLabel", wraplength=px(470))
        if hint:
            hint_label.grid(row=row + 1, column=1, columnspan=2, sticky="w")
        return hint_label

    def add_text(self, setting: str, label: str, hint: str = "", button: RowButton | None = None) -> Field:
        value = getattr(self._settings, setting)
        field = Field(self, "" if value is None else str(value))
        self.add_row(label, field, hint, button)
        self.read_with(setting, lambda: field.get().strip())
        return field

    def add_check(self, setting: str, label: str, hint: str = "") -> Checkbox:
        check = Checkbox(self, label, getattr(self._settings, setting))
        self.add_row("", check, hint)
        self.read_with(setting, check.get)
        return check

    def add_drop_down(
        self, setting: str, label: str, values: Sequence[str], hint: str = "", *, editable: bool = False
    ) -> ttk.Combobox:
        box = drop_down(self, values, str(getattr(self._settings, setting)), editable=editable)
        self.add_row(label, box, hint)
        self.read_with(setting, box.get)
        return box


class SettingsDialog(Dialog):
    def __init__(self, context: Context, first_page: SettingsPage = SettingsPage.NOTES) -> None:
        super().__init__(context, "Settings", Size(width=680))
        self._settings = context.settings
        self._pages: dict[SettingsPage, FormPage] = {}
        self._tabs = ttk.Notebook(self.body)
        self._tabs.pack(fill="both", expand=True)
        self._tabs.enable_traversal()
        self._fill_notes(self._add_page(SettingsPage.NOTES))
        self._fill_claude(self._add_page(SettingsPage.CLAUDE))
        self._fill_memory(self._add_page(SettingsPage.MEMORY))
        self._fill_appearance(self._add_page(SettingsPage.APPEARANCE))
        self._fill_other_assistants(self._add_page(SettingsPage.OTHER_ASSISTANTS))
        self._fill_advanced(self._add_page(SettingsPage.ADVANCED))
        self._values_at_start = self._values()
        self._tabs.select(self._pages[first_page])
        self.button("Save", self._save, main=True)
        self.button("Cancel", self.destroy)
        # Having no key, or no connection, is no cause for complaint yet.
        context.pump.call(self, context.app.asking.list_models, self._offer_models, failed=lambda _: None, slow=True)
        self.present(focus=self.key if first_page is SettingsPage.CLAUDE else self._tabs)

    def dismiss(self) -> None:
        if self._changes() or self.key.get():
            confirm(self.context, "Unsaved changes", "Close the settings without saving?", "Discard", self.destroy)
        else:
            self.destroy()

    def _add_page(self, name: SettingsPage) -> FormPage:
        page = FormPage(self._tabs, self.context.theme, self._settings)
        self._tabs.add(page, text=name.value)
        self._pages[name] = page
        return page

    def _fill_notes(self, page: FormPage) -> None:
        choose = RowButton("Choose…", lambda: choose_notes_folder(self, self.folder))
        self.folder = page.add_text("folder", "Main folder", "File › Notes folders adds further ones.", button=choose)

        self.exclusions = TextBox(page, self.context.theme, "\n".join(self._settings.exclusions), height=5)
        hint = "One folder or file a line, such as private/ or Diary. These are never read, listed or sent."
        if name := next(iter(self._settings.added_folders), ""):
            hint += f" For one folder alone, write {name}://private/."
        page.add_row("Exclusions", self.exclusions, hint)
        page.read_with("exclusions", lambda: self.exclusions.value().splitlines())
        if not self._settings.exclusions_confirmed:
            hint = "They could not be read from the settings file. Nothing is sent until you confirm them."
            self.exclusions_confirmed = page.add_check("exclusions_confirmed", "These are all my exclusions", hint)

        hint = "Claude gets a placeholder, and you see the real value in its replies."
        page.add_check("hide_credentials", "Keep passwords and keys on this computer", hint)
        page.add_check("download_cloud_files", "Download files that are only in the cloud, to read them")
        page.add_check("read_pictures", "Read the text in pictures and scans, on this computer")

    def _fill_claude(self, page: FormPage) -> None:
        key_row = ttk.Frame(page)
        self.key = Field(key_row, placeholder="Paste a new key", show="•")
        self._remove_key_button = ttk.Button(key_row, text="Remove…", command=self._remove_key, state="disabled")
        self._remove_key_button.pack(side="right", anchor="n", padx=(self.context.theme.px(6), 0))
        self.key.pack(fill="x", expand=True)
        # The space keeps the hint's row until its text arrives.
        self.key_note = page.add_row("API key", key_row, " ", RowButton("Test", self._test_key))
        self.context.pump.call(self, self.context.app.settings.key_state, self._show_key_state)

        page.add_row("", key_buttons(page, self.context))

        self.model = page.add_drop_down("model", "Model", [self._settings.model], editable=True)

        instructions = TextBox(page, self.context.theme, self._settings.instructions, height=4)
        page.add_row("Instructions", instructions, "These go with every question.")
        page.read_with("instructions", instructions.value)

        hint = "In US dollars. Once the estimated cost reaches it, nothing more is sent. Empty for none."
        self.monthly_cap = page.add_text("monthly_cap", "Monthly cap", hint)

    def _fill_advanced(self, page: FormPage) -> None:
        hint = "Only for a key that is not scoped to one workspace. It starts with wrkspc_."
        self.workspace = page.add_text("workspace", "Workspace ID", hint)
        hint = "How long Claude thinks. More costs more."
        page.add_drop_down("effort", "Effort", ["default", "low", "medium", "high", "xhigh", "max"], hint)
        page.add_text("profile", "Profile", "Each has its own conversations and memories, from the next start on.")
        hint = "It gets your memories and search data: chroma://host:port, qdrant://host:port or postgresql://…"
        page.add_text("store", "Database server", hint)
        model = OpenChoice(page, _SEARCH_MODELS, self._settings.embedding_model)
        page.add_row("Search model", model, "Or type the name or folder of a sentence-transformers model.")
        page.read_with("embedding_model", model.value)
        hint = "Ollama or llama.cpp, such as http://localhost:8080. It takes Claude's place."
        page.add_text("local_url", "Local model's address", hint)
        self.local_model = page.add_drop_down("local_model", "Local model", [], editable=True)
        page.add_text("local_context", "Its context, in tokens", "How much text it can take in at once.")
        page.add_check("follow_links", "Follow symbolic links, also out of the folder")

    def _fill_memory(self, page: FormPage) -> None:
        page.add_check("use_memory", "Use memory", "Memories and earlier conversations go with your questions.")
        hint = "“Remember that…” works either way."
        page.add_check("extract_memories", "Pick up things worth remembering after each reply", hint)

    def _fill_appearance(self, page: FormPage) -> None:
        self.theme = page.add_drop_down("theme", "Theme", ["system", "light", "dark"])
        sizes = [str(size) for size in range(SMALLEST_TEXT, LARGEST_TEXT + 1)]
        self.text_size = page.add_drop_down("text_size", "Text size", sizes)
        self.week_start = page.add_drop_down("week_start", "Week starts on", ["system", "monday", "sunday", "saturday"])
        page.add_drop_down("hemisphere", "Your hemisphere", ["system", "northern", "southern"])

    def _fill_other_assistants(self, page: FormPage) -> None:
        app = self.context.app
        hint = "Open the .mcpb file of this release, or add this to claude_desktop_config.json."
        self._add_text_to_copy(
            page, "Claude Desktop", lambda: app.other_assistants.claude_desktop_config(), hint, height=9
        )
        hint = "Run this once. After mcp, --propose lets them propose changes, and --read-only stores nothing."
        self._add_text_to_copy(page, "Claude Code", lambda: app.other_assistants.claude_code_command(), hint, height=3)

    def _add_text_to_copy(self, page: FormPage, label: str, read: Callable[[], str], hint: str, height: int) -> None:
        theme = self.context.theme
        box = TextBox(page, theme, "", height)
        box.configure(state="disabled", font=theme.fonts["code"], wrap="char")
        page.add_row(label, box, hint, RowButton("Copy", lambda: self.context.copy(box.value())))
        self.context.pump.call(self, read, box.show_read_only)

    def _offer_models(self, models: list[str]) -> None:
        """A typed key is tried on Claude, even while a local server is set."""
        if self._settings.local_url and not self.key.get().strip():
            self.local_model.configure(values=models)
        else:
            self.model.configure(values=models)

    def _show_key_state(self, key: KeyState) -> None:
        self.key_note.configure(text=key.description, style="Muted.TLabel")
        set_enabled(self._remove_key_button, key.place in (KeyPlace.KEYRING, KeyPlace.FILE))

    def _remove_key(self) -> None:
        context = self.context

        def remove() -> None:
            context.perform(lambda: context.app.settings.set_key(""), then=self._show_key_state, asker=self)

        text = "The key is removed from this computer. It stays valid until you revoke it at platform.claude.com."
        confirm(context, "Remove the API key", text, "Remove", remove)

    def _test_key(self) -> None:
        app = self.context.app
        typed = self.key.get().strip()
        workspace = self.workspace.get().strip()

        def works(models: list[str]) -> None:
            self._offer_models(models)
            self.key_note.configure(text=f"It works: {counted(len(models), 'model')} to choose from.")

        def fails(problem: str) -> None:
            self.key_note.configure(text=problem, style="Problem.TLabel")

        self.key_note.configure(text="Testing…", style="Muted.TLabel")
        self.context.pump.call(self, lambda: app.asking.list_models(typed, workspace), works, fails, slow=True)

    def _values(self) -> dict[str, Any]:
        values = {}
        for page in self._pages.values():
            values.update(page.values())
        return values

    def _changes(self) -> dict[str, Any]:
        """Only what was changed here is stored, so that a change made elsewhere meanwhile is not undone."""
        return {name: value for name, value in self._values().items() if value != self._values_at_start[name]}

    def _save(self) -> None:
        changes = self._changes()
        added = [line for line in changes.get("exclusions", []) if line not in self._settings.exclusions]
        # Patterns for another folder cannot be tried on this one.
        if not added or "folder" in changes:
            self._store(changes)
            return

        def ask_if_needed(impact: "Impact") -> None:
            store = partial(self._store, changes, impact.memories)
            if impact.replies:
                confirm(self.context, "New exclusions", str(impact), "Exclude", store)
            else:
                store()

        withholding = self.context.app.withholding
        self.context.pump.call(
            self, lambda: withholding.if_excluded(added), ask_if_needed, self.show_problem, slow=True
        )

    def _store(self, changes: dict[str, Any], related: Sequence[Memory] = ()) -> None:
        context = self.context
        key = self.key.get().strip()

        def store() -> None:
            context.app.settings.change(based_on=self._settings, **changes)
            if key:
                store_key(context, key)

        self.submit(store, then=lambda: offer_to_forget(context, related), changes_settings=True)


def key_buttons(parent: tk.Misc, context: Context, style: str = "TButton") -> ttk.Frame:
    """A row of buttons for someone who has no key."""
    commands = {
        "Get a key…": lambda: context.open_url(KEYS_PAGE),
        "Use Claude Desktop instead…": lambda: context.pump.send(OpenKeyGuide()),
    }
    row = ttk.Frame(parent)
    for label, command in commands.items():
        ttk.Button(row, text=label, style=style, command=command).pack(side="left", padx=(0, context.theme.px(6)))
    return row


def choose_notes_folder(parent: tk.Misc, field: Field) -> None:
    choose_folder(parent, "Choose your notes folder", field.set)


def store_key(context: Context, key: str) -> None:
    """Stores the key and tells the user where it went. Call this on a worker thread."""
    stored = context.app.settings.set_key(key)
    context.pump.post(Notice(stored.description, passing=True))


class SavedPromptsDialog(Dialog):
    def __init__(self, context: Context) -> None:
        super().__init__(context, "Saved prompts", Size(560, 460), modal=True)
        px = context.theme.px
        # The name and text of each prompt, by its row in the table.
        self._prompts: dict[str, tuple[str, str]] = {}
        self._row = ""
        self.table = ColumnList(self.body, context.theme, [ListColumn("Name", 300)], headings=False)
        self.name = Field(self.body, placeholder="Name")
        self.name.pack(fill="x", pady=px(8))
        self.text = TextBox(self.body, context.theme, "", height=5)
        self.text.pack(fill="x")
        ttk.Label(self.body, text="{note} stands for the note in the reader.", style="Muted.TLabel").pack(anchor="w")
        self.left_button("Add", lambda: self._add("New prompt", ""))
        self.left_button("Remove", self._remove)
        self.button("Save", self._save, main=True)
        self.button("Cancel", self.destroy)
        self.table.bind("<<TreeviewSelect>>", lambda _: self._show(self.table.selected_row() or ""))
        for name, text in context.settings.prompts.items():
            self._add(name, text)
        self.table.selection_set(self.table.get_children()[:1])
        self.present(focus=self.name)

    def _add(self, name: str, text: str) -> None:
        row = self.table.insert("", "end", values=(name,))
        self._prompts[row] = (name, text)
        self.table.selection_set(row)

    def _remove(self) -> None:
        if self._prompts.pop(self._row, None):
            self.table.delete(self._row)
            self._show("")
            self.table.selection_set(self.table.get_children()[:1])

    def _keep_what_is_typed(self) -> None:
        if self._row in self._prompts:
            self._prompts[self._row] = (self.name.get().strip(), self.text.value().strip())
            self.table.item(self._row, values=(self.name.get(),))

    def _show(self, row: str) -> None:
        self._keep_what_is_typed()
        self._row = row
        name, text = self._prompts.get(row, ("", ""))
        self.name.set(name)
        self.text.replace("1.0", "end", text)

    def _save(self) -> None:
        self._keep_what_is_typed()
        written = [(name, text) for name, text in self._prompts.values() if text]
        if not self._row and self.text.value().strip():
            written.append((self.name.get().strip(), self.text.value().strip()))
        prompts = dict(written)
        if len(prompts) < len(written) or "" in prompts:
            self.show_problem("Give each prompt a name of its own.")
            return
        app = self.context.app
        self.submit(lambda: app.settings.change(prompts=prompts), changes_settings=True)
