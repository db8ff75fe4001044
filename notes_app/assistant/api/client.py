"""The Messages API through the anthropic SDK. Every failure leaves here as an ApiFailure."""

import asyncio
import importlib
import os
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.failures import (
    ApiFailure,
    connection_failure,
    cut_short,
    status_failure,
    unusable_environment,
)
from notes_app.assistant.api.models import Usage
from notes_app.conversations.blocks import SEARCH, Block, Request, text_of
from notes_app.conversations.web_searches import query_of
from notes_app.core.text import StreamMender, estimate_tokens, mended, well_formed

CONNECT_SECONDS = 10
LIST_SECONDS = 10
STALL_SECONDS = 180
# A local model on a slow processor reads a long request for minutes before its first word.
LOCAL_STALL_SECONDS = 900
# What the SDK raises when a server that is not the API answers with 200.
_MALFORMED = (ValueError, RuntimeError, LookupError, AttributeError, TypeError)

OnText = Callable[[str], None]
OnUsage = Callable[[Usage], None]


@dataclass(frozen=True)
class Response:
    content: list[Block]
    stop_reason: str
    # A refusal has a `category` and an `explanation` here, either of which may be missing.
    stop_details: dict[str, Any]

    @property
    def text(self) -> str:
        return text_of(self.content)


def load_sdk() -> None:
    importlib.import_module("anthropic.resources.messages")


async def _load_sdk() -> None:
    """The import takes seconds, so it is done on a thread that Stop need not wait for."""
    await asyncio.to_thread(load_sdk)


def _http_client(*, trust_env: bool, **options: Any) -> Any:
    import anthropic

    variables = os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")
    certificates = _trusted_certificates(trust_env, variables)
    return anthropic.DefaultAsyncHttpxClient(verify=certificates, trust_env=trust_env, **options)


@cache
def _trusted_certificates(trust_env: bool, _variables: object) -> ssl.SSLContext:
    """Loading certificates is slow. `_variables` is in the cache's key, so that a changed environment takes effect."""
    import httpx2

    return httpx2.create_ssl_context(trust_env=trust_env)


def _connect(endpoint: Endpoint) -> Any:
    import anthropic

    options: dict[str, Any] = {"base_url": endpoint.url, "max_retries": 0, "open_telemetry": False}
    if endpoint.local:
        client = anthropic.AsyncAnthropic(
            # Any explicit key keeps the SDK from reading the real one from the environment.
            api_key="none",
            timeout=anthropic.Timeout(LOCAL_STALL_SECONDS, connect=CONNECT_SECONDS),
            http_client=_http_client(trust_env=False, follow_redirects=False),
            **options,
        )
        # ANTHROPIC_CUSTOM_HEADERS may hold a gateway's credentials, and the SDK has no option to leave them out.
        client._custom_headers = {}  # noqa: SLF001
        return client
    if endpoint.workspace:
        options["default_headers"] = {"anthropic-workspace-id": endpoint.workspace}
    timeout = anthropic.Timeout(STALL_SECONDS, connect=CONNECT_SECONDS)
    try:
        # We make the HTTP client, since the SDK's own prints a traceback when it is collected after a failed start.
        http_client = _http_client(trust_env=True)
        return anthropic.AsyncAnthropic(api_key=endpoint.key, timeout=timeout, http_client=http_client, **options)
    except Exception as error:
        # Nothing has been sent yet, so only a setting from the environment can be wrong.
        raise unusable_environment() from error


def _failure_for(error: Any, endpoint: Endpoint, model: str, *, stream_opened: bool) -> ApiFailure:
    import anthropic

    if isinstance(error, anthropic.APIStatusError):
        return status_failure(error, endpoint, model)
    if isinstance(error, anthropic.APIConnectionError):
        # The user may now add a missing certificate, and try again.
        _trusted_certificates.cache_clear()
        return connection_failure(error, endpoint, stream_opened=stream_opened)
    return _not_the_api()


def _not_the_api() -> ApiFailure:
    return ApiFailure("The server's reply was not in the form of the Messages API")


async def output_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The JSON schema in the form that structured output accepts."""
    await _load_sdk()
    import anthropic

    return anthropic.transform_schema(shape)


async def stream(
    endpoint: Endpoint, request: Request, on_usage: OnUsage, on_text: OnText, on_search: OnText
) -> Response:
    """Makes one attempt. `on_search` gets each web query. Lone surrogates are mended in both directions."""
    await _load_sdk()
    import anthropic

    mender = StreamMender()
    message = None
    opened = False
    finished = False
    try:
        async with _connect(endpoint) as client, client.messages.stream(**mended(request)) as events:
            opened = True
            async for event in events:
                if event.type == "message_start":
                    # The SDK fills this one object in as the events come.
                    message = events.current_message_snapshot
                elif event.type == "text" and (text := mender.next_piece(event.text)):
                    on_text(text)
                elif event.type == "content_block_stop" and event.content_block.type == SEARCH:
                    on_search(well_formed(query_of(event.content_block.to_dict())))
                elif event.type == "message_stop":
                    finished = True
    except anthropic.APIError as error:
        raise _failure_for(error, endpoint, request["model"], stream_opened=opened) from None
    except _MALFORMED as error:
        raise _not_the_api() from error
    finally:
        # A stopped or broken reply is paid for too.
        if message is not None and message.usage:
            on_usage(_usage_of(message, finished))
    if message is None or not finished or not message.stop_reason:
        raise cut_short()
    content = [block.to_dict() for block in message.content]
    details = message.stop_details.to_dict() if message.stop_details else {}
    return Response(mended(content), message.stop_reason, mended(details))


def _usage_of(message: Any, finished: bool) -> Usage:
    output = message.usage.output_tokens or 0
    searches = message.usage.server_tool_use.web_search_requests if message.usage.server_tool_use else 0
    if not finished:
        # The API counts the output and the searches only at the end.
        written = "".join(getattr(block, "text", "") for block in message.content)
        output = max(output, estimate_tokens(written))
        searches = max(searches, sum(block.type == SEARCH for block in message.content))
    return Usage(
        input=message.usage.input_tokens or 0,
        output=output,
        cache_read=message.usage.cache_read_input_tokens or 0,
        cache_write=message.usage.cache_creation_input_tokens or 0,
        searches=searches or 0,
    )


async def list_models(endpoint: Endpoint) -> dict[str, dict[str, Any]]:
    """What the server says of each model that is not retired, by its id."""
    await _load_sdk()
    import anthropic

    try:
        async with _connect(endpoint) as client:
            listed = client.models.list(limit=100, timeout=LIST_SECONDS)
            return {model.id: model.to_dict(warnings=False) async for model in listed if model.lifecycle != "retired"}
    except anthropic.APIError as error:
        raise _failure_for(error, endpoint, "", stream_opened=False) from None
    except _MALFORMED as error:
        raise _not_the_api() from error


async def ask_local_server(
    endpoint: Endpoint, path: str, seconds: float, body: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Calls a path outside the Messages API. The result is empty if the server does not have that path."""
    await _load_sdk()
    import anthropic

    try:
        async with _connect(endpoint) as client:
            if body is None:
                answer = await client.get(path, cast_to=object, options={"timeout": seconds})
            else:
                answer = await client.post(path, cast_to=object, body=body, options={"timeout": seconds})
    except (anthropic.APIError, ValueError):
        return {}
    return answer if isinstance(answer, dict) else {}
