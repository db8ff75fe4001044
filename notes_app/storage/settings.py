"""The settings, with their defaults and what is valid for each.

They are validated by pydantic's core alone. Importing the rest of pydantic would delay the window.
"""

import json
import os
import re
from collections.abc import Collection
from copy import deepcopy
from pathlib import PurePath
from types import UnionType
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic_core import SchemaValidator, ValidationError, core_schema

from notes_app.core.errors import NotesError
from notes_app.core.period import Hemisphere, WeekStart
from notes_app.core.sources import MAIN_NAME
from notes_app.core.text import fold, well_formed

FORMAT_VERSION = 1
MAX_FOLDER_NAME_CHARS = 60
_UNFIT_FOR_A_FOLDER_NAME = re.compile(r'[/\\:"\x00-\x1f]')

_TIDY = "Tidy a folder"
SAVED_PROMPTS = {
    "Weekly review": "Review last week from my notes: what I did, what I decided, and what is still open.",
    "Open tasks": "What are my open tasks? Put the overdue ones first.",
    "Summarise this note": "Summarise {note} in a few points, and list what is still open in it.",
    _TIDY: (
        "Help me tidy my notes: find broken links, empty notes, notes that nothing links to, duplicates, and tags "
        "that differ only in spelling. Propose the fixes that are beyond doubt, and list the rest. The folder is @"
    ),
}


class Settings(NamedTuple):
    version: int = FORMAT_VERSION
    folder: str | None = None
    # Where each further notes folder is, by its name.
    added_folders: dict[str, str] = {}
    # The name that each folder no longer in use went by, by its location. A main folder's name is empty.
    former_folders: dict[str, str] = {}
    # An exclusion that starts with a folder's name and :// is for that folder alone.
    exclusions: list[str] = []
    # False from when the exclusions could not be read until the user has set or confirmed them.
    exclusions_confirmed: bool = True
    # The exclusions that the app has added, each with the full path of the file that it follows from.
    followed: dict[str, str] = {}
    # By the location of a vault: whether what Obsidian lists under "Excluded files" is excluded here too.
    obsidian_answers: dict[str, bool] = {}
    # Whether keys and passwords go to a model only as placeholders.
    hide_credentials: bool = True
    follow_links: bool = False
    download_cloud_files: bool = False
    read_pictures: bool = True
    # What "last week" and "last summer" mean in a question.
    week_start: WeekStart = "system"
    hemisphere: Hemisphere = "system"
    embedding_model: str = "auto"
    model: str = "claude-sonnet-5-6"
    background_model: str = "claude-haiku-5-5"
    effort: Literal["default", "low", "medium", "high", "xhigh", "max"] = "default"
    workspace: str = ""
    instructions: str = ""
    monthly_cap: float | None = None
    use_memory: bool = True
    extract_memories: bool = True
    history_tokens: int = 60_000
    local_url: str = ""
    local_model: str = ""
    local_context: int = 8192
    profile: str = "default"
    store: str = ""
    known_servers: list[str] = []
    # Saved prompts by name. In the question box, a slash lists them.
    prompts: dict[str, str] = SAVED_PROMPTS
    theme: Literal["system", "light", "dark"] = "system"
    text_size: int = 11
    window: dict[str, Any] = {}
    # What the file holds beside these, perhaps from a later version. It is written back as it came.
    unknown: dict[str, Any] = {}

    @classmethod
    def of(cls, values: dict[str, Any]) -> "Settings":
        """Converts values such as "12" to their setting's type. Raises ValidationError, which is a ValueError."""
        unknown = {name: value for name, value in values.items() if name not in NAMES}
        return cls(**_VALIDATOR.validate_python(values), unknown=unknown)

    def values(self, *, only: Collection[str] | None = None, without: Collection[str] = ()) -> dict[str, Any]:
        """The settings by name, as the file holds them."""
        values = {name: getattr(self, name) for name in NAMES} | self.unknown
        wanted = (name for name in values if name not in without and (only is None or name in only))
        return {name: deepcopy(values[name]) for name in wanted}

    @property
    def has_folder(self) -> bool:
        return bool(self.folder or self.added_folders)

    @property
    def main_name(self) -> str:
        """The main folder's own name, unless an added one has that."""
        name = as_folder_name(PurePath(self.folder or "").name)
        return name if name and fold(name) not in map(fold, self.added_folders) else MAIN_NAME

    def name_of_main_then(self, location: str | None) -> str:
        """The present name of the former main folder at `location`, which may since have become an added folder."""
        return next((name for name, path in self.added_folders.items() if path == location), self.main_name)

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


def _require_an_address(url: str) -> str:
    if url and not re.fullmatch(r"https?://\S+", url):
        raise ValueError("it must look like http://localhost:8080")
    return url


def _require_fit_names(folders: dict[str, str]) -> dict[str, str]:
    for name in folders:
        if not name or name != as_folder_name(name) or fold(name) == MAIN_NAME:
            raise ValueError(
                f'a name has 1 to {MAX_FOLDER_NAME_CHARS} characters, none of / \\ : ", and is not “{MAIN_NAME}”'
            )
    return folders


def _schema_of(kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return core_schema.literal_schema(list(arguments))
    if origin is UnionType:
        return core_schema.nullable_schema(_schema_of(arguments[0]))
    if origin is list:
        return core_schema.list_schema(*map(_schema_of, arguments))
    if origin is dict:
        return core_schema.dict_schema(*map(_schema_of, arguments))
    return {"type": kind.__name__.lower()}


NAMES = tuple(name for name in Settings._fields if name != "unknown")
_FILLED = core_schema.str_schema(min_length=1)
# The schemas of the settings that take less than their type allows.
_NARROWER = {
    "added_folders": core_schema.no_info_after_validator_function(_require_fit_names, _schema_of(dict[str, str])),
    "model": _FILLED,
    "background_model": _FILLED,
    "workspace": core_schema.str_schema(pattern=r"^[A-Za-z0-9_-]*$"),
    "monthly_cap": core_schema.nullable_schema(core_schema.float_schema(ge=0, allow_inf_nan=False)),
    "history_tokens": core_schema.int_schema(ge=1000),
    "local_url": core_schema.no_info_after_validator_function(_require_an_address, core_schema.str_schema()),
    "local_context": core_schema.int_schema(ge=4096),
    "profile": _FILLED,
    "text_size": core_schema.int_schema(ge=8, le=24),
}
_SCHEMAS = {name: _schema_of(Settings.__annotations__[name]) for name in NAMES} | _NARROWER
_VALIDATOR = SchemaValidator(
    core_schema.typed_dict_schema(
        {name: core_schema.typed_dict_field(schema, required=False) for name, schema in _SCHEMAS.items()}
    )
)


def as_folder_name(text: str) -> str:
    return _UNFIT_FOR_A_FOLDER_NAME.sub(" ", well_formed(text))[:MAX_FOLDER_NAME_CHARS].strip()


def _chroma_address(given: str) -> str:
    """The store that CHROMA_HOST and CHROMA_PORT are short for."""
    scheme = "chromas" if given.startswith("https://") else "chroma"
    host, slash, path = given.split("://")[-1].rstrip("/").partition("/")
    if not host.rpartition(":")[2].isdigit():
        default_port = 443 if scheme == "chromas" else 8000
        host += f":{os.environ.get('CHROMA_PORT') or default_port}"
    return f"{scheme}://{host}{slash}{path}"


def values_in(data: bytes, origin: object) -> dict[str, Any]:
    values = json.loads(data)
    if not isinstance(values, dict):
        raise ValueError("not a JSON object")
    version = values.get("version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise NotesError(f"{origin} was written by a newer Notes Assistant and was left untouched. Update the app.")
    # 0.2.0 stored its default prompts, and had no `hide_credentials`. Its users get the newer prompt this once.
    if "hide_credentials" not in values and isinstance(values.get("prompts"), dict):
        values["prompts"].setdefault(_TIDY, SAVED_PROMPTS[_TIDY])
    return values


def parse_settings(data: bytes, origin: object) -> Settings:
    """Raises ValueError for damage, and NotesError for a newer format."""
    return Settings.of(values_in(data, origin))


def describe_invalid(error: ValidationError) -> str:
    return "; ".join(f"{' '.join(map(str, issue['loc'])) or 'input'}: {issue['msg']}" for issue in error.errors())
