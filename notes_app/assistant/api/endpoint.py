"""Where requests go: to Claude, or to a local model's server."""

import os
import re
from dataclasses import dataclass, field

from notes_app.core.errors import NotesError, Remedy
from notes_app.storage.api_key import ApiKey, checked_key
from notes_app.storage.settings import Settings

DEFAULT_URL = "https://api.anthropic.com"
_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")


class NoKey(NotesError):
    pass


@dataclass(frozen=True)
class Endpoint:
    # None means the SDK's default address.
    url: str | None
    key: str | None = field(repr=False)
    model: str
    background_model: str
    local: bool
    # A key that is not scoped to one workspace needs this.
    workspace: str = ""

    @property
    def server_name(self) -> str:
        """The name is capitalised, to start a sentence."""
        return "The local model server" if self.local else "Claude"

    @property
    def remedy(self) -> Remedy:
        """Opens the settings where this endpoint's model is chosen."""
        return Remedy.OPEN_ADVANCED if self.local else Remedy.OPEN_SETTINGS

    @property
    def shown_url(self) -> str:
        """The address without any credentials of a gateway."""
        return _CREDENTIALS.sub("", self.url or DEFAULT_URL).partition("?")[0]

    @classmethod
    def choose(cls, settings: Settings, api_key: ApiKey, typed_key: str = "") -> "Endpoint":
        """A typed key is one that the user is trying out, and has not saved."""
        if settings.local_url and not typed_key:
            url = settings.local_url.rstrip("/").removesuffix("/v1")
            model = settings.local_model or "local"
            return cls(url, key=None, model=model, background_model=model, local=True)
        key = checked_key(typed_key or api_key.get() or "")
        if not key:
            raise NoKey(
                "There was no API key, so Claude was not asked. Add one in the settings, which say how, and retry.",
                remedy=Remedy.OPEN_SETTINGS,
            )
        workspace = _workspace_in_environment() or settings.workspace
        url_set = os.environ.get("ANTHROPIC_BASE_URL") or None
        return cls(url_set, key, settings.model, settings.background_model, local=False, workspace=workspace)


def _workspace_in_environment() -> str:
    workspace = os.environ.get("ANTHROPIC_WORKSPACE_ID", "").strip()
    if not re.fullmatch(r"[\w-]*", workspace, re.ASCII):
        raise NotesError("ANTHROPIC_WORKSPACE_ID has spaces or unusual characters in it. Set it again.")
    return workspace
