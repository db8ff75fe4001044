"""The settings and the API key."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from notes_app.assistant.parts import Parts
from notes_app.core.errors import NotesError
from notes_app.indexing.vectors.address import Address
from notes_app.storage.api_key import KeyState
from notes_app.storage.settings import NAMES, Settings

if TYPE_CHECKING:
    from notes_app.services.doctor import Check

# The app keeps these for itself.
_INTERNAL = {"version", "window", "known_servers", "added_folders", "former_folders", "followed", "obsidian_answers"}
SETTING_NAMES = frozenset(NAMES) - _INTERNAL


class SettingsService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @property
    def data_folder(self) -> Path:
        return self._parts.paths.data

    @property
    def log_file(self) -> Path:
        return self._parts.paths.log_file

    def read(self) -> Settings:
        """Returns the settings as the file has them now."""
        return self._parts.settings.current

    def change(self, *, based_on: Settings | None = None, **changes: Any) -> Settings:
        """Changes settings, and checks those that can be wrong in ways that their types do not show.

        `based_on` is what the user was shown. Exclusions that have been made elsewhere since then are kept.
        """
        from notes_app.services.folders import FolderService
        from notes_app.services.notes import NotesService

        notes = NotesService(self._parts)
        if store := changes.get("store"):
            Address.parse(store)
        if isinstance(changes.get("monthly_cap"), str):
            changes["monthly_cap"] = _bare_amount(changes["monthly_cap"])
        folder = changes.pop("folder", None)
        if folder and folder != self.read().folder:
            FolderService(self._parts).choose_folder(folder)
        if "exclusions" in changes:
            notes.set_exclusions(changes.pop("exclusions"), based_on.exclusions if based_on else None)
        return self._parts.settings.update(**changes)

    def remember_window(self, state: dict[str, Any]) -> None:
        self._parts.settings.update_unless_damaged(window=self.read().window | state)

    def change_from_text(self, name: str, text: str) -> None:
        """Sets a value from the command line, where every value is text."""
        if name == "exclusions":
            self.change(exclusions=text.split("\n"))
        elif name == "prompts":
            raise NotesError("Saved prompts are edited in the window, or in the settings file.")
        elif name == "monthly_cap" and text == "none":
            self.change(monthly_cap=None)
        else:
            changes: dict[str, Any] = {name: text}
            self.change(**changes)

    def shown(self, name: str | None = None) -> dict[str, Any]:
        """Returns one setting or all, without the password that a server's address may hold."""
        values = self.read().values(only={name} if name else None, without=_INTERNAL)
        if values.get("store"):
            values["store"] = Address.parse(values["store"]).label
        return values

    def key_state(self) -> KeyState:
        return self._parts.key.state()

    def set_key(self, key: str) -> KeyState:
        self._parts.key.set(key)
        return self.key_state()

    def run_checks(self, *, live: bool) -> "list[Check]":
        """Checks the whole installation. With `live`, Claude is asked two questions about a made-up note."""
        from notes_app.services.doctor import Doctor

        return Doctor(self._parts).run_checks(live=live)


def _bare_amount(typed: str) -> str | None:
    """People type "$5", "2,50" and "1,000"."""
    amount = typed.strip().lstrip("$")
    has_thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", amount)
    amount = amount.replace(",", "" if has_thousands else ".").strip()
    if not re.fullmatch(r"\d*\.?\d*", amount):
        raise NotesError("Type the monthly cap as an amount in US dollars, such as 5, or leave it empty.")
    return amount or None
