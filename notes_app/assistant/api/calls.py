"""The one way to the model: it applies the monthly cap and records what each call used."""

import json
import re
from collections.abc import Callable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from notes_app.assistant.api import client
from notes_app.assistant.api.endpoint import Budget, Endpoint
from notes_app.assistant.api.spending import Spending, Usage, dollars
from notes_app.core.errors import NotesError
from notes_app.storage.api_key import ApiKey
from notes_app.storage.settings import SettingsFile

# The background model thinks first, so a small limit could end before any text.
BACKGROUND_MAX_TOKENS = 8000
Shape = TypeVar("Shape", bound=BaseModel)


class BadReply(NotesError):
    """The server works, but this one reply was of no use."""


class Gateway:
    def __init__(self, settings: SettingsFile, key: ApiKey, spending: Spending) -> None:
        self._settings, self._key, self._spending = settings, key, spending

    def endpoint(self, typed_key: str = "") -> Endpoint:
        return Endpoint.choose(self._settings.current, self._key, typed_key)

    async def send(
        self,
        endpoint: Endpoint,
        request: dict[str, Any],
        turn: int | None = None,
        private: Spending | None = None,
        on_text: Callable[[str], None] = lambda text: None,
        on_wait: Callable[[str, float], None] | None = None,
    ) -> client.Reply:
        cap = self._settings.current.monthly_cap
        if cap is not None and not endpoint.local and (self._spending.this_month().cost or 0) >= cap:
            raise NotesError(
                f"This month's cap of {dollars(cap)} is reached, so nothing was sent. Raise it in the settings."
            )

        def record(usage: Usage) -> None:
            # A private turn's cost counts towards the month, but only its own ledger knows which turn it was.
            self._spending.record(request["model"], usage, None if private else turn, priced=not endpoint.local)
            if private:
                private.record(request["model"], usage, turn, priced=not endpoint.local)

        return await client.stream(endpoint, request, record, on_text, on_wait)

    async def fill(self, shape: type[Shape], instructions: str, material: str) -> Shape:
        """Has the cheap model fill in a form."""
        endpoint, schema = self.endpoint(), _strict(shape.model_json_schema())
        request: dict[str, Any] = {
            "model": endpoint.background_model,
            "max_tokens": min(BACKGROUND_MAX_TOKENS, Budget.of(self._settings.current).reply),
            "system": instructions,
            "messages": [{"role": "user", "content": material}],
        }
        if endpoint.local:
            request["system"] += f"\nReply with one JSON object of this schema and nothing else:\n{json.dumps(schema)}"
        else:
            request["output_config"] = {"effort": "low", "format": {"type": "json_schema", "schema": schema}}
        reply = await self.send(endpoint, request)
        found = re.search(r"\{.*\}", reply.text, re.DOTALL)
        try:
            return shape.model_validate_json(found[0] if found and reply.stop_reason == "end_turn" else "")
        except ValidationError:
            raise BadReply("The background model's reply was incomplete.") from None


def _strict(schema: Any) -> Any:
    """Structured output wants closed objects with every field present."""
    if isinstance(schema, list):
        return [_strict(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {
        name: {key: _strict(item) for key, item in value.items()} if name in ("properties", "$defs") else _strict(value)
        for name, value in schema.items()
        if name not in ("title", "default")
    }
    return (
        kept | {"additionalProperties": False, "required": list(kept["properties"])} if "properties" in kept else kept
    )
