"""Describes a model, from the built-in table and from what Anthropic, llama.cpp or Ollama says about it."""

import time
from dataclasses import dataclass, replace
from typing import Any

from notes_app.assistant.api.client import ask_local_server, list_models
from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.failures import ApiFailure
from notes_app.assistant.api.models import EFFORTS, Model, from_the_table, undated

KEEP_LIST_SECONDS = 6 * 3600
# A gateway may have no list at all, and is not asked for it before every request.
KEEP_FAILURE_SECONDS = 300
Listing = dict[str, Any]
OLLAMA_DEFAULT_CONTEXT = 4096
# If a server does not state its context, only the user's setting limits it.
NO_KNOWN_LIMIT = 2**31
ANSWER_SECONDS = 3
LOADING_SECONDS = 300
# llama.cpp does not say whether a model thinks, but the chat template of one that does has a place for it.
_SIGNS_OF_THINKING = ("<think>", "thinking", "reasoning")


@dataclass(frozen=True)
class _Fetched:
    endpoint: Endpoint
    by_id: dict[str, Listing]
    good_until: float


class ModelCatalog:
    """Any thread may use the catalog, since its cache is only ever replaced whole."""

    def __init__(self) -> None:
        self._fetched: _Fetched | None = None

    async def describe(self, endpoint: Endpoint, name: str) -> Model:
        if endpoint.local:
            # A local server is asked each time, since it may have been restarted with another model or context.
            return await describe_local_model(endpoint)
        listings = await self._listings(endpoint)
        under_a_dated_id = next((listing for id_, listing in listings.items() if undated(id_) == name), {})
        return _as_listed(from_the_table(name), listings.get(name, under_a_dated_id))

    async def _listings(self, endpoint: Endpoint) -> dict[str, Listing]:
        fetched = self._fetched
        if fetched is None or fetched.endpoint != endpoint or time.monotonic() > fetched.good_until:
            fetched = await _fetch(endpoint)
            self._fetched = fetched
        return fetched.by_id


async def _fetch(endpoint: Endpoint) -> _Fetched:
    try:
        listings = await list_models(endpoint)
    except ApiFailure:
        # The table will do. If the key or the network is at fault, the request that follows says so.
        return _Fetched(endpoint, {}, time.monotonic() + KEEP_FAILURE_SECONDS)
    return _Fetched(endpoint, listings, time.monotonic() + KEEP_LIST_SECONDS)


def _as_listed(model: Model, listing: Listing) -> Model:
    """Any field of a listing may be missing or null, and a gateway may give it a form of its own."""
    if context_tokens := _count(listing, "max_input_tokens"):
        model = replace(model, context_tokens=context_tokens)
    if reply_tokens := _count(listing, "max_tokens"):
        model = replace(model, reply_tokens=reply_tokens)
    capabilities = _part(listing, "capabilities")
    if levels := _part(capabilities, "effort"):
        model = replace(model, efforts=tuple(effort for effort in EFFORTS if _part(levels, effort).get("supported")))
    if structured_outputs := _part(capabilities, "structured_outputs"):
        model = replace(model, takes_schema=bool(structured_outputs.get("supported")))
    if image_input := _part(capabilities, "image_input"):
        model = replace(model, takes_pictures=bool(image_input.get("supported")))
    if web_search := _part(_part(capabilities, "server_tools"), "web_search"):
        model = replace(model, searches_web=bool(web_search.get("supported")))
    if is_deprecated(listing):
        model = replace(model, is_deprecated=True, retires=str(listing.get("retires_at") or "")[:10])
    return model


def is_deprecated(listing: Listing) -> bool:
    return listing.get("lifecycle") == "deprecated"


def _count(listing: Listing, name: str) -> int:
    value = listing.get(name)
    return value if isinstance(value, int) else 0


def _part(listing: Listing, name: str) -> Listing:
    value = listing.get(name)
    return value if isinstance(value, dict) else {}


async def describe_local_model(endpoint: Endpoint) -> Model:
    """llama.cpp and Ollama may drop tools or messages silently, so they are asked what their model takes."""
    if properties := await ask_local_server(endpoint, "/props", ANSWER_SECONDS):
        return _of_llama_cpp(properties)
    loaded = await ask_local_server(endpoint, "/api/ps", ANSWER_SECONDS)
    if "models" in loaded:
        return await _of_ollama(endpoint, loaded)
    return Model(context_tokens=NO_KNOWN_LIMIT, thinks=False)


def _of_llama_cpp(properties: dict[str, Any]) -> Model:
    generation = properties.get("default_generation_settings") or {}
    capabilities = properties.get("chat_template_caps") or {}
    modalities = properties.get("modalities") or {}
    template = properties.get("chat_template") or ""
    return Model(
        context_tokens=generation.get("n_ctx") or NO_KNOWN_LIMIT,
        takes_tools=capabilities.get("supports_tools") is not False,
        takes_pictures=modalities.get("vision") is not False,
        thinks=any(sign in template for sign in _SIGNS_OF_THINKING),
    )


async def _of_ollama(endpoint: Endpoint, loaded: dict[str, Any]) -> Model:
    which = {"model": endpoint.model}
    context = _context_among(loaded, endpoint.model)
    if context is None:
        # Ollama fixes the context when it loads a model. A request without a prompt only loads it.
        await ask_local_server(endpoint, "/api/generate", LOADING_SECONDS, which)
        context = _context_among(await ask_local_server(endpoint, "/api/ps", ANSWER_SECONDS), endpoint.model)
    shown = await ask_local_server(endpoint, "/api/show", ANSWER_SECONDS, which)
    # An older Ollama lists no capabilities. It rejects tools with an error, so it is safe to try them.
    capabilities = shown.get("capabilities") or ["tools"]
    return Model(
        context_tokens=context or OLLAMA_DEFAULT_CONTEXT,
        takes_tools="tools" in capabilities,
        # Ollama may drop a picture silently, so pictures are sent only if it lists vision.
        takes_pictures="vision" in capabilities,
        thinks="thinking" in capabilities,
    )


def _context_among(loaded: dict[str, Any], name: str) -> int | None:
    spellings = (name.lower(), f"{name.lower()}:latest")
    for model in loaded.get("models") or ():
        if model.get("name", "").lower() in spellings:
            return int(model.get("context_length") or OLLAMA_DEFAULT_CONTEXT)
    return None
