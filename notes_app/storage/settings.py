"""Preferences, kept as JSON that any process may change."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from notes_app.core.errors import NotesError, Notify, Remedy
from notes_app.storage.files import file_lock, replacing, stamp, write_private

FORMAT_VERSION = 1
UNCONFIRMED = (
    "Your exclusions could not be read from the settings file, so nothing is indexed, sent or served. Check them in "
    "the settings and confirm them there, or list them with `notes-app config exclusions`, add what is missing with "
    "`notes-app exclude`, and run `notes-app config exclusions_confirmed true`."
)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")

    version: int = FORMAT_VERSION
    folder: str | None = None
    exclusions: list[str] = []
    # False from when the exclusions could not be read until the user has set or confirmed them.
    exclusions_confirmed: bool = True
    follow_links: bool = False
    embedding_model: str = "auto"
    model: str = Field(default="claude-sonnet-5-6", min_length=1)
    background_model: str = Field(default="claude-haiku-5-5", min_length=1)
    effort: Literal["default", "low", "medium", "high", "xhigh", "max"] = "default"
    workspace: str = Field(default="", pattern=r"^[A-Za-z0-9_-]*$")
    instructions: str = ""
    monthly_cap: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    use_memory: bool = True
    extract_memories: bool = True
    history_tokens: int = Field(default=60_000, ge=1000)
    local_url: str = Field(default="", pattern=r"^(https?://\S+)?$")
    local_model: str = ""
    local_context: int = Field(default=8192, ge=4096)
    profile: str = Field(default="default", min_length=1)
    store: str = ""
    known_servers: list[str] = []
    theme: Literal["system", "light", "dark"] = "system"
    text_size: int = Field(default=11, ge=8, le=24)
    window: dict[str, Any] = {}

    @property
    def active_profile(self) -> str:
        return os.environ.get("NOTES_APP_PROFILE") or self.profile

    @property
    def active_store(self) -> str:
        if url := os.environ.get("NOTES_APP_STORE"):
            return url
        if host := os.environ.get("CHROMA_HOST"):
            return _chroma_address(host)
        return self.store


def _chroma_address(given: str) -> str:
    """The store that CHROMA_HOST and CHROMA_PORT are short for."""
    scheme = "chromas" if given.startswith("https://") else "chroma"
    host, slash, path = given.split("://")[-1].rstrip("/").partition("/")
    if not host.rpartition(":")[2].isdigit():
        default_port = 443 if scheme == "chromas" else 8000
        host += f":{os.environ.get('CHROMA_PORT') or default_port}"
    return f"{scheme}://{host}{slash}{path}"


def _values_in(data: bytes, origin: object) -> dict[str, Any]:
    values = json.loads(data)
    if not isinstance(values, dict):
        raise ValueError("not a JSON object")
    version = values.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NotesError(f"{origin} was written by a newer Notes Assistant and was left untouched. Update the app.")
    return values


def parse_settings(data: bytes, origin: object) -> Settings:
    """Raises ValueError for damage, and NotesError for a newer format."""
    return Settings.model_validate(_values_in(data, origin))


def describe_invalid(error: ValidationError) -> str:
    return "; ".join(f"{' '.join(map(str, issue['loc'])) or 'input'}: {issue['msg']}" for issue in error.errors())


def _validated(values: dict[str, Any]) -> tuple[Settings, str]:
    """The settings without the values that are not valid, and what was wrong with those."""
    try:
        return Settings.model_validate(values), ""
    except ValidationError as error:
        invalid = {name for issue in error.errors() for name in issue["loc"][:1]}
        kept = {name: value for name, value in values.items() if name not in invalid}
        if invalid & {"exclusions", "exclusions_confirmed"}:
            given = values.get("exclusions")
            patterns = given if isinstance(given, list) else [given]
            kept["exclusions"] = [pattern for pattern in patterns if isinstance(pattern, str)]
            kept["exclusions_confirmed"] = False
        return Settings.model_validate(kept), describe_invalid(error)


class _Loaded(NamedTuple):
    settings: Settings
    # Of the file as it was read.
    signature: object = None
    # Its content, if not all of it could be used.
    damaged: bytes | None = None


class SettingsFile:
    """Reading never changes the file, so a slip made by hand can be mended by hand, and every process meets it."""

    def __init__(self, path: Path, notify: Notify, is_pattern: Callable[[str], bool] = lambda _text: True) -> None:
        self._path = path
        self._notify = notify
        self._is_pattern = is_pattern
        self._loaded = _Loaded(Settings())

    @property
    def current(self) -> Settings:
        """Read afresh when the file changed, so that an exclusion made elsewhere holds at once."""
        return self._load(trust_signature=True).settings

    def require_exclusions(self) -> None:
        """To be called before anything is read from the notes for the index, a model or another assistant."""
        if not self.current.exclusions_confirmed:
            raise NotesError(UNCONFIRMED, remedy=Remedy.OPEN_SETTINGS)

    def _load(self, *, trust_signature: bool) -> _Loaded:
        before = self._loaded
        try:
            info = self._path.stat()
            signature = (info.st_mtime_ns, info.st_size, info.st_ino)
            if trust_signature and signature == before.signature:
                return before
            data = self._path.read_bytes()
        except FileNotFoundError:
            return before
        settings, problem = self._usable_in(data)
        loaded = _Loaded(settings, signature, data if problem else None)
        self._loaded = loaded
        if problem and data != before.damaged:
            self._notify(problem)
        if before.settings.exclusions_confirmed and not settings.exclusions_confirmed:
            self._notify(UNCONFIRMED)
        return loaded

    def _usable_in(self, data: bytes) -> tuple[Settings, str]:
        """The settings, and what is wrong with the file, if anything."""
        try:
            settings, invalid = _validated(_values_in(data, self._path))
        except (ValueError, RecursionError):
            last_known = self._loaded.settings.model_copy(update={"exclusions_confirmed": False})
            return last_known, f"{self._path} is not a valid JSON object, so no setting could be read from it."
        problems = [invalid] if invalid else []
        if refused := [pattern for pattern in settings.exclusions if not self._is_pattern(pattern)]:
            problems += [f"exclusions: {json.dumps(pattern)} is not a pattern" for pattern in refused]
            usable = [pattern for pattern in settings.exclusions if pattern not in refused]
            settings = settings.model_copy(update={"exclusions": usable, "exclusions_confirmed": False})
        if not problems:
            return settings, ""
        return settings, f"Part of {self._path} is not valid and is ignored ({'; '.join(problems)})."

    def update(self, **changes: Any) -> Settings:
        return self.edit(lambda _present: changes)

    def edit(self, changes_to: Callable[[Settings], dict[str, Any]]) -> Settings:
        """No other thread or process changes the settings between those that `changes_to` is given and the write."""
        with file_lock(self._path):
            # Two writes within one tick of the clock can leave the same signature.
            loaded = self._load(trust_signature=False)
            present = loaded.settings
            try:
                changed = Settings.model_validate(present.model_dump() | changes_to(present))
            except ValidationError as error:
                raise NotesError(f"That setting is not valid ({describe_invalid(error)}).") from None
            if loaded.damaged is not None:
                self._keep_aside(loaded.damaged)
            if changed != present or loaded.damaged is not None or not self._path.exists():
                write_private(self._path, json.dumps(changed.model_dump(), indent=2))
                self._loaded = _Loaded(changed)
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
