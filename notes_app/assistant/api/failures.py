"""Turns what the API or the network did wrong into a plain sentence, and says what may help."""

from enum import Enum, auto
from typing import Any

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.core.errors import NotesError, Remedy

# A longer wait is left to the user.
LONGEST_WAIT_SECONDS = 60
MAX_DETAIL_CHARS = 300
# An error event within a stream comes with status 200.
_PASSING_STATUSES = (200, 408, 409)


class Refused(Enum):
    """What a server objected to, where a request can do without it."""

    TOOLS = auto()
    THINKING = auto()
    LENGTH = auto()


class ApiFailure(NotesError):
    def __init__(
        self,
        cause: str,
        advice: str = "",
        *,
        wait: float | None = None,
        refused: Refused | None = None,
        remedy: Remedy | None = None,
    ) -> None:
        super().__init__(f"{cause}. {advice}".strip(), remedy=remedy)
        # A sentence without its full stop.
        self.cause = cause
        # How long to wait before asking again, if that may help; 0 leaves it to the back-off.
        self.wait = wait
        self.refused = refused

    @property
    def is_worth_waiting_for(self) -> bool:
        return self.wait is not None and self.wait <= LONGEST_WAIT_SECONDS


def cut_short() -> ApiFailure:
    return ApiFailure("The connection broke before the reply was complete")


def failure_for(error: Any, endpoint: Endpoint, model: str, *, stream_opened: bool) -> ApiFailure:
    """`error` is one of the SDK's."""
    who = "The local model server" if endpoint.local else "Claude"
    status = getattr(error, "status_code", None)
    if status is None and stream_opened:
        return cut_short()
    if status is None:
        advice = f"Is it running at {endpoint.url}?" if endpoint.local else "Check the network connection."
        return ApiFailure(f"{who} could not be reached", advice)

    detail = _detail(error, endpoint)
    kind = getattr(error, "type", None)
    wait = _wait_asked_for(error)
    if status == 401:
        return ApiFailure("The API key was not accepted", "Check it in the settings.", remedy=Remedy.OPEN_SETTINGS)
    if status == 404:
        advice = "Choose another in the settings."
        return ApiFailure(f"The model {model} was not found", advice, remedy=Remedy.OPEN_SETTINGS)
    if endpoint.local and "tool" in detail.lower():
        return ApiFailure(f"The local model cannot call tools ({detail})", refused=Refused.TOOLS)
    if status == 429 or kind == "rate_limit_error":
        later = f"Try again in {wait / 60:.0f} minutes. " if wait > LONGEST_WAIT_SECONDS else ""
        return ApiFailure("The API's rate limit or spending limit was reached", f"{later}({detail})", wait=wait)
    if status == 529 or kind == "overloaded_error":
        return ApiFailure(f"{who} is overloaded", "Try again in a moment.", wait=wait)
    if status >= 500 or status in _PASSING_STATUSES:
        return ApiFailure(f"{who} had a fault of its own", f"Try again in a moment. ({detail})", wait=wait)
    return ApiFailure(f"{who} refused the request: {detail or status}", refused=_what_was_refused(status, detail))


def _detail(error: Any, endpoint: Endpoint) -> str:
    """The server's own words, which must not give the key away."""
    said = error.body
    if isinstance(said, dict):
        said = said.get("error", said)
    if isinstance(said, dict):
        said = said.get("message")
    detail = str(said or "")
    if endpoint.key:
        detail = detail.replace(endpoint.key, "…")
    return detail[:MAX_DETAIL_CHARS].rstrip(".")


def _wait_asked_for(error: Any) -> float:
    try:
        return max(float(error.response.headers.get("retry-after", 0)), 0)
    except ValueError:
        return 0


def _what_was_refused(status: int, detail: str) -> Refused | None:
    """Servers say this in prose alone."""
    if status == 413 or "too long" in detail or "context size" in detail:
        return Refused.LENGTH
    if "thinking" in detail or "signature" in detail:
        return Refused.THINKING
    return None
