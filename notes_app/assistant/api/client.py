"""The Messages API through the anthropic SDK. Every failure leaves here as an ApiFailure."""

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.failures import ApiFailure, cut_short, failure_for
from notes_app.assistant.api.usage import Usage
from notes_app.conversations.blocks import Block, text_of
from notes_app.core.text import estimate_tokens

RETRIES = 3
CONNECT_SECONDS = 10
STALL_SECONDS = 180
# A local model on a slow processor reads a long request for minutes before its first word.
LOCAL_STALL_SECONDS = 900

Request = dict[str, Any]
OnText = Callable[[str], None]
OnUsage = Callable[[Usage], None]
# Given the cause and the seconds until the next try.
OnWait = Callable[[str, float], None]


@dataclass(frozen=True)
class Response:
    content: list[Block]
    stop_reason: str

    @property
    def text(self) -> str:
        return text_of(self.content)


async def _load_sdk() -> None:
    """The import takes seconds, so it is done on a thread that Stop need not wait for."""
    await asyncio.to_thread(importlib.import_module, "anthropic.resources.messages")


def _connect(endpoint: Endpoint) -> Any:
    import anthropic

    options: dict[str, Any] = {"base_url": endpoint.url, "max_retries": 0, "open_telemetry": False}
    if not endpoint.local:
        timeout = anthropic.Timeout(STALL_SECONDS, connect=CONNECT_SECONDS)
        return anthropic.AsyncAnthropic(api_key=endpoint.key, timeout=timeout, **options)
    client = anthropic.AsyncAnthropic(
        # Any explicit key keeps the SDK from reading the real one from the environment.
        api_key="none",
        timeout=anthropic.Timeout(LOCAL_STALL_SECONDS, connect=CONNECT_SECONDS),
        http_client=anthropic.DefaultAsyncHttpxClient(trust_env=False, follow_redirects=False),
        **options,
    )
    # ANTHROPIC_CUSTOM_HEADERS may hold a gateway's credentials, and the SDK has no option to leave them out.
    client._custom_headers = {}  # noqa: SLF001
    return client


async def output_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The JSON schema in the form that structured output accepts."""
    await _load_sdk()
    import anthropic

    return anthropic.transform_schema(shape)


async def stream(
    endpoint: Endpoint, request: Request, on_usage: OnUsage, on_text: OnText, on_wait: OnWait | None
) -> Response:
    """Asks again after a passing failure only if `on_wait` can show the wait, and no text has come yet."""
    has_spoken = False

    def relay(text: str) -> None:
        nonlocal has_spoken
        has_spoken = True
        on_text(text)

    await _load_sdk()
    for attempt in range(RETRIES):
        try:
            return await _stream_once(endpoint, request, on_usage, relay)
        except ApiFailure as failure:
            if has_spoken or on_wait is None or not failure.is_worth_waiting_for:
                raise
            seconds = failure.wait or 2.0**attempt
            on_wait(failure.cause, seconds)
        await asyncio.sleep(seconds)
    return await _stream_once(endpoint, request, on_usage, relay)


async def _stream_once(endpoint: Endpoint, request: Request, on_usage: OnUsage, on_text: OnText) -> Response:
    import anthropic

    message = None
    opened = False
    finished = False
    try:
        async with _connect(endpoint) as client, client.messages.stream(**request) as events:
            opened = True
            async for event in events:
                if event.type == "message_start":
                    # The SDK fills this one object in as the events come.
                    message = events.current_message_snapshot
                elif event.type == "text":
                    on_text(event.text)
                elif event.type == "message_stop":
                    finished = True
    except anthropic.APIError as error:
        raise failure_for(error, endpoint, request["model"], stream_opened=opened) from None
    except (ValueError, RuntimeError, IndexError, AttributeError) as error:
        raise ApiFailure("The server's reply was not in the form of the Messages API") from error
    finally:
        # A stopped or broken reply is paid for too.
        if message is not None and message.usage:
            on_usage(_usage_of(message, finished))
    if message is None or not finished or not message.stop_reason:
        raise cut_short()
    return Response([block.to_dict() for block in message.content], message.stop_reason)


def _usage_of(message: Any, finished: bool) -> Usage:
    output = message.usage.output_tokens or 0
    if not finished:
        # The API counts the output only at the end.
        written = "".join(getattr(block, "text", "") for block in message.content)
        output = max(output, estimate_tokens(written))
    return Usage(
        input=message.usage.input_tokens or 0,
        output=output,
        cache_read=message.usage.cache_read_input_tokens or 0,
        cache_write=message.usage.cache_creation_input_tokens or 0,
    )


async def list_models(endpoint: Endpoint) -> list[str]:
    await _load_sdk()
    import anthropic

    try:
        async with _connect(endpoint) as client:
            listed = client.models.list(limit=100, timeout=20)
            return [model.id async for model in listed if model.lifecycle != "retired"]
    except anthropic.APIError as error:
        raise failure_for(error, endpoint, "", stream_opened=False) from None


async def ignores_tools(endpoint: Endpoint) -> bool:
    """llama.cpp drops tools without a word if the model's template has no place for them, but says so when asked."""
    await _load_sdk()
    import anthropic

    try:
        async with _connect(endpoint) as client:
            properties = await client.get("/props", cast_to=object, options={"timeout": 3})
            return properties["chat_template_caps"]["supports_tools"] is False
    except (anthropic.APIError, KeyError, TypeError, ValueError):
        return False
