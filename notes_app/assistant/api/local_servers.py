"""Asks llama.cpp or Ollama about its model. Neither complains when it drops tools or messages, but both tell."""

from typing import Any

from notes_app.assistant.api.client import ask_local_server
from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.models import Model

OLLAMA_DEFAULT_CONTEXT = 4096
# Of a server that does not say, only the user's setting is known.
NO_KNOWN_LIMIT = 2**31
ANSWER_SECONDS = 3
LOADING_SECONDS = 300
# llama.cpp does not say whether a model thinks, but the chat template of one that does has a place for it.
_SIGNS_OF_THINKING = ("<think>", "thinking", "reasoning")


async def describe_local_model(endpoint: Endpoint) -> Model:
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
        # Ollama settles the context as it loads a model. With no prompt, this does only that.
        await ask_local_server(endpoint, "/api/generate", LOADING_SECONDS, which)
        context = _context_among(await ask_local_server(endpoint, "/api/ps", ANSWER_SECONDS), endpoint.model)
    shown = await ask_local_server(endpoint, "/api/show", ANSWER_SECONDS, which)
    # An older Ollama lists none. It refuses tools aloud, so they can be tried.
    capabilities = shown.get("capabilities") or ["tools"]
    return Model(
        context_tokens=context or OLLAMA_DEFAULT_CONTEXT,
        takes_tools="tools" in capabilities,
        # It may drop a picture without a word, so one is sent only if it says that it sees.
        takes_pictures="vision" in capabilities,
        thinks="thinking" in capabilities,
    )


def _context_among(loaded: dict[str, Any], name: str) -> int | None:
    spellings = (name.lower(), f"{name.lower()}:latest")
    for model in loaded.get("models") or ():
        if model.get("name", "").lower() in spellings:
            return int(model.get("context_length") or OLLAMA_DEFAULT_CONTEXT)
    return None
