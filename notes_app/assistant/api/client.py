"""The Messages API through the anthropic SDK. Every failure leaves here as a plain sentence."""

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.spending import Usage
from notes_app.conversations.turns import Block
from notes_app.core.errors import NotesError
from notes_app.core.text import estimate_tokens

RETRIES = 3
LONGEST_WAIT_SECONDS = 60
STALL_SECONDS, LOCAL_STALL_SECONDS = 180, 900
CUT_SHORT = "The connection broke before the reply was complete."


@dataclass(frozen=True)
class Reply:
    content: list[Block]
    stop_reason: str

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.content if block["type"] == "text")


class ApiFailure(NotesError):
    def __init__(self, message: str, *, wait: float | None = None, refused: str = "") -> None:
        super().__init__(message)
        # How long to wait before asking again, if that may help; 0 leaves it to the back-off.
        self.wait = wait
        # What the server objected to, if the request can do without it: "tools", "thinking" or "length".
        self.refused = refused


def preload() -> None:
    """The import takes seconds, so it is done on a thread that Stop need not wait for."""
    importlib.import_module("anthropic.resources.messages")


def _connect(endpoint: Endpoint) -> Any:
    import anthropic

    options: dict[str, Any] = {"api_key": endpoint.key}
    if endpoint.local:
        # Any explicit key keeps the SDK from reading the real one from the environment.
        http_client = anthropic.DefaultAsyncHttpxClient(trust_env=False, follow_redirects=False)
        options = {"api_key": "none", "http_client": http_client}
    timeout = anthropic.Timeout(LOCAL_STALL_SECONDS if endpoint.local else STALL_SECONDS, connect=10)
    client = anthropic.AsyncAnthropic(
        base_url=endpoint.url, max_retries=0, timeout=timeout, open_telemetry=False, **options
    )
    # ANTHROPIC_CUSTOM_HEADERS may hold a gateway's credentials.
    if endpoint.local:
        client._custom_headers = {}
    return client


async def stream(
    endpoint: Endpoint,
    request: dict[str, Any],
    on_usage: Callable[[Usage], None],
    on_text: Callable[[str], None] = lambda text: None,
    on_wait: Callable[[str, float], None] | None = None,
) -> Reply:
    """Asks again after a passing failure only if `on_wait` can show the wait, and no text has come yet."""
    spoke = False

    def relay(text: str) -> None:
        nonlocal spoke
        spoke = True
        on_text(text)

    await asyncio.to_thread(preload)
    attempt = 0
    while True:
        try:
            return await _stream_once(endpoint, request, on_usage, relay)
        except ApiFailure as failure:
            if (
                failure.wait is None
                or failure.wait > LONGEST_WAIT_SECONDS
                or spoke
                or attempt == RETRIES
                or not on_wait
            ):
                raise
            seconds = failure.wait or 2.0**attempt
            on_wait(str(failure).partition(". ")[0].rstrip("."), seconds)
        await asyncio.sleep(seconds)
        attempt += 1


async def _stream_once(
    endpoint: Endpoint, request: dict[str, Any], on_usage: Callable[[Usage], None], on_text: Callable[[str], None]
) -> Reply:
    import anthropic

    message, finished, opened = None, False, False
    try:
        async with _connect(endpoint) as client, client.messages.stream(**request) as events:
            opened = True
            async for event in events:
                if event.type == "message_start":
                    message = events.current_message_snapshot
                elif event.type == "text":
                    on_text(event.text)
                finished = finished or event.type == "message_stop"
    except anthropic.APIError as error:
        raise _explained(error, endpoint, request.get("model", ""), opened) from None
    except (ValueError, RuntimeError, IndexError, AttributeError) as error:
        raise ApiFailure("The server's reply was not in the form of the Messages API.") from error
    finally:
        # A stopped or broken reply is paid for too.
        if message is not None and (used := message.usage):
            counts = (
                used.input_tokens,
                used.output_tokens,
                used.cache_read_input_tokens,
                used.cache_creation_input_tokens,
            )
            usage = Usage(*(count or 0 for count in counts))
            # The API counts the output only at the end.
            written = "".join(getattr(block, "text", "") for block in message.content)
            on_usage(usage if finished else replace(usage, output=max(usage.output, estimate_tokens(written))))
    if message is None or not finished or not message.stop_reason:
        raise ApiFailure(CUT_SHORT)
    return Reply([block.to_dict() for block in message.content], message.stop_reason)


async def list_models(endpoint: Endpoint) -> list[str]:
    import anthropic

    try:
        async with _connect(endpoint) as client:
            return [
                model.id async for model in client.models.list(limit=100, timeout=20) if model.lifecycle != "retired"
            ]
    except anthropic.APIError as error:
        raise _explained(error, endpoint, "", opened=False) from None


async def ignores_tools(endpoint: Endpoint) -> bool:
    """llama.cpp drops tools without a word if the model's template has no place for them, but says so when asked."""
    await asyncio.to_thread(preload)
    import anthropic

    try:
        async with _connect(endpoint) as client:
            properties = await client.get("/props", cast_to=object, options={"timeout": 3})
            return properties["chat_template_caps"]["supports_tools"] is False
    except (anthropic.APIError, KeyError, TypeError, ValueError):
        return False


def _explained(error: Any, endpoint: Endpoint, model: str, opened: bool) -> ApiFailure:
    who = "The local model server" if endpoint.local else "Claude"
    status = getattr(error, "status_code", None)
    if status is None:
        if opened:
            return ApiFailure(CUT_SHORT)
        advice = f"Is it running at {endpoint.url}?" if endpoint.local else "Check the network connection."
        return ApiFailure(f"{who} could not be reached. {advice}")
    body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
    detail = str(body.get("message", "") if isinstance(body, dict) else body or "")[:300].rstrip(".")
    detail = detail.replace(endpoint.key, "…") if endpoint.key else detail
    kind = getattr(error, "type", None)
    try:
        wait = max(float(error.response.headers.get("retry-after", 0)), 0)
    except ValueError:
        wait = 0
    if status == 401:
        return ApiFailure("The API key was not accepted. Check it in the settings.")
    if status == 404:
        return ApiFailure(f"The model {model} was not found. Choose another in the settings.")
    if endpoint.local and "tool" in detail.lower():
        return ApiFailure(f"The local model cannot call tools ({detail}).", refused="tools")
    if status == 429 or kind == "rate_limit_error":
        later = f" Try again in {wait / 60:.0f} minutes." if wait > LONGEST_WAIT_SECONDS else ""
        return ApiFailure(f"The API's rate limit or spending limit was reached.{later} ({detail})", wait=wait)
    if status == 529 or kind == "overloaded_error":
        return ApiFailure(f"{who} is overloaded. Try again in a moment.", wait=wait)
    if status >= 500 or status in (200, 408, 409):
        return ApiFailure(f"{who} had a fault of its own. Try again in a moment. ({detail})", wait=wait)
    refused = "thinking" if "thinking" in detail or "signature" in detail else ""
    refused = "length" if status == 413 or "too long" in detail or "context size" in detail else refused
    return ApiFailure(f"{who} refused the request: {detail or status}.", refused=refused)
