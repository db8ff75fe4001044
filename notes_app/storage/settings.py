"""Preferences, kept as JSON that any process may change."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from notes_app.core.errors import NotesError, Notify
from notes_app.storage.files import file_lock, set_aside, write_private

FORMAT_VERSION = 1


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow")

    version: int = FORMAT_VERSION
    folder: str | None = None
    exclusions: list[str] = []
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


def parse_settings(data: bytes, origin: object) -> Settings:
    """Raises ValueError for damage, and NotesError for a newer format."""
    values = json.loads(data)
    version = values.get("version") if isinstance(values, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NotesError(f"{origin} was written by a newer Notes Assistant and was left untouched. Update the app.")
    return Settings.model_validate(values)


def describe_invalid(error: ValidationError) -> str:
    return "; ".join(f"{' '.join(map(str, issue['loc'])) or 'input'}: {issue['msg']}" for issue in error.errors())


class SettingsFile:
    def __init__(self, path: Path, notify: Notify) -> None:
        self._path = path
        self._notify = notify
        self._loaded: tuple[object, Settings] = (None, Settings())

    @property
    def current(self) -> Settings:
        """Read afresh when the file changed, so that an exclusion made elsewhere holds at once."""
        try:
            info = self._path.stat()
            signature = (info.st_mtime_ns, info.st_size, info.st_ino)
            if signature != self._loaded[0]:
                self._loaded = (signature, parse_settings(self._path.read_bytes(), self._path))
        except FileNotFoundError:
            pass
        except ValueError as error:
            cause = describe_invalid(error) if isinstance(error, ValidationError) else "not valid JSON"
            self._notify(
                f"The settings file was unreadable ({cause}) and has been set aside as {set_aside(self._path)}. "
                "Check the notes folder and your exclusions in the settings."
            )
        return self._loaded[1]

    def update(self, **changes: Any) -> Settings:
        with file_lock(self._path):
            current = self.current
            try:
                changed = Settings.model_validate(current.model_dump() | changes)
            except ValidationError as error:
                raise NotesError(f"That setting is not valid ({describe_invalid(error)}).") from None
            if changed != current or not self._path.exists():
                write_private(self._path, json.dumps(changed.model_dump(), indent=2))
                self._loaded = (None, changed)
        return changed
