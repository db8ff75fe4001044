"""Keeps the settings as JSON that any process, or the user by hand, may change or spoil."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import ValidationError

from notes_app.core.errors import NotesError, Notify, Remedy
from notes_app.core.period import choose_calendar
from notes_app.storage.files import file_lock, replacing, stamp, write_private
from notes_app.storage.settings import Settings, describe_invalid, parse_settings, values_in

UNCONFIRMED = (
    "Your exclusions could not be read from the settings file, so nothing is indexed, sent or served. Mend the file, "
    "or check them in the settings and confirm them there. From a terminal, list them with `notes-app config "
    "exclusions`, add what is missing with `notes-app exclude`, and run `notes-app config exclusions_confirmed true`."
)
# A slip in one of these settings must not send notes to another server, or spend more, than the user meant.
_GUARDS_ON_SENDING = frozenset({"local_url", "monthly_cap"})

# Checks by the name of a setting. Each says whether a text, or one text of a list, can be understood.
Checks = Mapping[str, Callable[[str], bool]]


class _Loaded(NamedTuple):
    settings: Settings
    # The file's time, size and inode when it was read.
    signature: object = None
    # The file's content, if not all of it could be used.
    damaged: bytes | None = None
    invalid_names: frozenset[str] = frozenset()


class SettingsFile:
    """Reading never changes the file, so a slip made by hand can be mended by hand, and every process meets it.

    What cannot be read from it is taken from a copy of its last valid content.
    """

    def __init__(self, path: Path, notify: Notify, checks: Checks) -> None:
        self._path = path
        self._last_valid_path = path.with_name(f"{path.name}.last-valid")
        self._notify = notify
        self._checks = checks
        self._loaded = _Loaded(Settings())

    @property
    def current(self) -> Settings:
        """The file is read afresh when it has changed, so that an exclusion made elsewhere holds at once."""
        return self._load(trust_signature=True).settings

    @property
    def is_damaged(self) -> bool:
        return self._load(trust_signature=True).damaged is not None

    @property
    def is_fit_for_sending(self) -> bool:
        loaded = self._load(trust_signature=True)
        return loaded.settings.exclusions_confirmed and not loaded.invalid_names & _GUARDS_ON_SENDING

    def require_exclusions(self) -> None:
        """Call this before anything is read from the notes for the index, a model or another assistant."""
        if not self.current.exclusions_confirmed:
            raise NotesError(UNCONFIRMED, remedy=Remedy.OPEN_EXCLUSIONS)

    def require_fit_for_sending(self) -> None:
        self.require_exclusions()
        if names := self._load(trust_signature=True).invalid_names & _GUARDS_ON_SENDING:
            raise NotesError(
                f"Nothing is sent while {' or '.join(sorted(names))} is not valid in {self._path}. "
                "Mend the file, or check the settings and save them.",
                remedy=Remedy.OPEN_SETTINGS,
            )

    def _load(self, *, trust_signature: bool) -> _Loaded:
        before = self._loaded
        try:
            info = self._path.stat()
            signature = (info.st_mtime_ns, info.st_size, info.st_ino)
            if trust_signature and signature == before.signature:
                return before
            loaded = self._usable_in(self._path.read_bytes())._replace(signature=signature)
        except FileNotFoundError:
            loaded = self._in_place_of_missing_file()
        self._adopt(loaded)
        if before.settings.exclusions_confirmed and not loaded.settings.exclusions_confirmed:
            self._notify(UNCONFIRMED)
        return loaded

    def _adopt(self, loaded: _Loaded) -> None:
        self._loaded = loaded
        choose_calendar(loaded.settings.week_start, loaded.settings.hemisphere)

    def _in_place_of_missing_file(self) -> _Loaded:
        if self._loaded.signature == "missing" or not self._last_valid_path.exists():
            return self._loaded
        self._notify(
            f"{self._path} is missing, so the last valid settings apply. "
            f"To start afresh, without your exclusions, delete {self._last_valid_path.name} too."
        )
        return _Loaded(self._last_valid(), signature="missing")

    def _usable_in(self, data: bytes) -> _Loaded:
        last_valid = self._last_valid()
        try:
            values = values_in(data, self._path)
        except (ValueError, RecursionError) as error:
            self._tell_once(data, f"{self._path} is not valid JSON ({error}), so the last valid settings apply.")
            return _Loaded(last_valid._replace(exclusions_confirmed=False), damaged=data)

        faults = self._faults_in(values)
        if "exclusions" not in values and last_valid.exclusions:
            faults["exclusions"] = "it is missing or misspelt"
        if not faults:
            settings = Settings.of(values)
            if settings != last_valid:
                self._keep_as_last_valid(settings)
            return _Loaded(settings)

        described = "; ".join(f"{name}: {fault}" for name, fault in faults.items())
        self._tell_once(data, f"Part of {self._path} is not valid ({described}), so its last valid value applies.")
        usable = values | last_valid.values(only=set(faults))
        if faults.keys() & {"exclusions", "exclusions_confirmed"}:
            patterns = [*last_valid.exclusions, *self._patterns_among(values.get("exclusions"))]
            usable |= {"exclusions": list(dict.fromkeys(patterns)), "exclusions_confirmed": False}
        return _Loaded(Settings.of(usable), damaged=data, invalid_names=frozenset(faults))

    def _tell_once(self, data: bytes, problem: str) -> None:
        if data != self._loaded.damaged:
            self._notify(problem)

    def _faults_in(self, values: dict[str, Any]) -> dict[str, str]:
        """What is wrong, by the name of the setting."""
        faults = {}
        try:
            Settings.of(values)
        except ValidationError as error:
            faults = {str(name): issue["msg"] for issue in error.errors() for name in issue["loc"][:1]}
        for name, is_valid in self._checks.items():
            # The text is not quoted, since an address may hold a password.
            if not all(map(is_valid, _texts_in(values.get(name)))):
                faults.setdefault(name, "it holds something that cannot be understood")
        return faults

    def _patterns_among(self, given: object) -> list[str]:
        return list(filter(self._checks["exclusions"], _texts_in(given)))

    def _last_valid(self) -> Settings:
        try:
            return parse_settings(self._last_valid_path.read_bytes(), self._last_valid_path)
        except (OSError, ValueError):
            return self._loaded.settings

    def _keep_as_last_valid(self, settings: Settings) -> None:
        # A read-only or full disk must not keep the settings from being read.
        with suppress(OSError):
            write_private(self._last_valid_path, _as_json(settings))

    def update(self, **changes: Any) -> Settings:
        return self.edit(lambda _present: changes)

    def update_unless_damaged(self, **changes: Any) -> None:
        """Stores what the app notes by itself, which is no reason to overwrite a file that the user may be mending."""
        if not self.is_damaged:
            self.update(**changes)

    def edit(self, changes_to: Callable[[Settings], dict[str, Any]]) -> Settings:
        """Holds a lock, so that no one else changes the settings between the call of `changes_to` and the write."""
        with file_lock(self._path):
            # Two writes within one tick of the clock can leave the same signature.
            loaded = self._load(trust_signature=False)
            present = loaded.settings
            try:
                changed = Settings.of(present.values() | changes_to(present))
            except ValidationError as error:
                raise NotesError(f"That setting is not valid ({describe_invalid(error)}).") from None
            if loaded.damaged is not None:
                self._keep_aside(loaded.damaged)
            if changed != present or loaded.damaged is not None or not self._path.exists():
                write_private(self._path, _as_json(changed))
                self._keep_as_last_valid(changed)
                self._adopt(_Loaded(changed))
        return changed

    def _keep_aside(self, content: bytes) -> None:
        aside = self._path.with_name(f"{self._path.name}.damaged-{stamp()}")
        with replacing(aside) as scratch:
            scratch.write_bytes(content)
        self._notify(f"The settings file has been written anew. What it held is kept as {aside}.")

    def set_exclusions(self, patterns: Sequence[str], based_on: Sequence[str] | None) -> None:
        """`patterns` was made by editing `based_on`, and what others have changed since then stands.

        With no `based_on` it is the user's whole list, which also confirms it.
        """
        if based_on is None:
            self.update(exclusions=list(patterns), exclusions_confirmed=True)
            return

        def merged(present: Settings) -> dict[str, Any]:
            kept = [pattern for pattern in patterns if pattern in present.exclusions or pattern not in based_on]
            added_since = [pattern for pattern in present.exclusions if pattern not in (*based_on, *kept)]
            return {"exclusions": [*kept, *added_since]}

        self.edit(merged)


def _texts_in(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item]


def _as_json(settings: Settings) -> str:
    return json.dumps(settings.values(), indent=2)
