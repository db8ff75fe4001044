"""Where requests go, and how much fits in one."""

import os
from dataclasses import dataclass, field

from notes_app.core.errors import NotesError
from notes_app.storage.api_key import ApiKey, checked_key
from notes_app.storage.settings import Settings

# The smallest context of any current Claude model.
CLAUDE_CONTEXT_TOKENS = 200_000
# The system prompt and the tool definitions, which must never be pushed out.
FIXED_TOKENS = 1900


class NoKey(NotesError):
    pass


@dataclass(frozen=True)
class Endpoint:
    url: str | None
    key: str | None = field(repr=False)
    model: str
    background_model: str
    local: bool

    @classmethod
    def choose(cls, settings: Settings, api_key: ApiKey, typed_key: str = "") -> "Endpoint":
        if settings.local_url and not typed_key:
            model = settings.local_model or "local"
            return cls(settings.local_url.rstrip("/").removesuffix("/v1"), None, model, model, local=True)
        key = checked_key(typed_key or api_key.get() or "")
        if not key:
            raise NoKey(
                "There is no API key yet, so Claude was not asked. Add one in the settings, or set ANTHROPIC_API_KEY."
            )
        return cls(
            os.environ.get("ANTHROPIC_BASE_URL") or None, key, settings.model, settings.background_model, local=False
        )


@dataclass(frozen=True)
class Budget:
    """In tokens."""

    request: int
    reply: int
    history: int
    notes: int
    turns: int
    memories: int
    tool_result: int

    @classmethod
    def of(cls, settings: Settings) -> "Budget":
        if not settings.local_url:
            reply = 32_000
            return cls(
                CLAUDE_CONTEXT_TOKENS - reply, reply, min(settings.history_tokens, 120_000), 2500, 800, 1000, 4000
            )
        reply = min(settings.local_context // 6, 8000)
        room = settings.local_context - reply - FIXED_TOKENS
        history = min(settings.history_tokens, room * 2 // 5)
        shares = (min(room // 4, 2500), min(room // 14, 800), min(room // 14, 1000), min(room // 4, 4000))
        return cls(settings.local_context - reply, reply, history, *shares)
