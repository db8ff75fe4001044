"""Turns an error of the server or the connection into a plain sentence, and says what may help."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import Any

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.core.errors import NotesError, Remedy
from notes_app.core.text import well_formed

# The `wait` of a failure that is worth retrying, when the server has not said how soon.
BACK_OFF = 0
# A longer wait is left to the user.
LONGEST_WAIT_SECONDS = 60
MAX_DETAIL_CHARS = 300
KEY_NOT_ACCEPTED = "The API key was not accepted"
# These statuses are temporary. 200 stands for an error event in a stream whose type names no other status.
_PASSING_STATUSES = (200, 408, 409)
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
# These causes have no code of their own, so they are known by the words of Claude, llama.cpp and Ollama.
_OWN_SPENDING_LIMIT = ("api usage limits",)
_LOW_CREDIT = ("credit balance",)
_TOO_LONG = ("too long", "context size", "context length", "context window")
_NO_TOOLS = ("does not support tools", "tools param requires")
_NO_PICTURES = ("image input", "support images", "support vision", "multimodal")
_NO_WEB_SEARCH = ("web search", "web_search", "encrypted_content", "encrypted_index")
_BAD_THINKING = ("thinking", "signature")
_FILTERED = ("content filter",)
_CAN_BE_REWORDED = "The question is left out of later requests, and you can reword it."
# The HTTP library's errors, by name, so that it need not be imported before the SDK is.
_DROPPED = {"RemoteProtocolError", "ReadError", "WriteError"}
_STALLED = {"ReadTimeout", "WriteTimeout"}
_PROXY_VARIABLES = "HTTPS_PROXY and ALL_PROXY"


class Objection(Enum):
    """A feature of the request that the server rejected, and that a new request can do without."""

    TOOLS = auto()
    PICTURES = auto()
    THINKING = auto()
    LENGTH = auto()
    WEB_SEARCH = auto()


class ApiFailure(NotesError):
    def __init__(
        self,
        cause: str,
        advice: str = "",
        *,
        wait: float | None = None,
        refused: Objection | None = None,
        remedy: Remedy | None = None,
    ) -> None:
        super().__init__(f"{cause}. {advice}".strip(), remedy=remedy)
        # The cause is a sentence without its full stop.
        self.cause = cause
        # How long to wait before asking again, if that may help.
        self.wait = wait
        self.refused = refused

    @property
    def is_worth_waiting_for(self) -> bool:
        return self.wait is not None and self.wait <= LONGEST_WAIT_SECONDS


def declined(stop_details: dict[str, Any]) -> NotesError:
    """Explains a reply that ended in a refusal."""
    sentences = ["Claude declined to answer this."]
    if category := stop_details.get("category"):
        sentences = [f"Claude declined to answer this (category: {category.replace('_', ' ')})."]
    if explanation := stop_details.get("explanation"):
        sentences.append(explanation.strip().rstrip(".") + ".")
    sentences.append(_CAN_BE_REWORDED)
    return NotesError(" ".join(sentences), remedy=Remedy.REWORD)


def status_failure(error: Any, endpoint: Endpoint, model: str) -> ApiFailure:
    """`error` is the SDK's APIStatusError."""
    detail = _detail(error, endpoint)
    failure = None if endpoint.local else _of_the_account(error, detail)
    failure = failure or _of_the_address(error, detail, endpoint, model)
    return failure or _of_this_request(error, detail, endpoint)


def _status(error: Any) -> int:
    """The status that the error's type stands for, since an error within a stream comes with status 200."""
    status: int = error.status_code
    # The API and its gateways also give this type to any 4xx that has no type of its own.
    if error.type == "invalid_request_error" and 400 <= status < 500:
        return status
    return _STATUS_OF_TYPE.get(error.type, status)


def _of_the_account(error: Any, detail: str) -> ApiFailure | None:
    """Recognises problems with the account, which no retry can fix."""
    status = _status(error)
    is_over_a_limit = (error.error_code or "").endswith("spend_limit_reached")
    if is_over_a_limit or _says(detail, _OWN_SPENDING_LIMIT):
        advice = f"See Billing at platform.claude.com. ({detail})"
        return ApiFailure("The Anthropic account's spending limit is reached", advice)
    if status == 402 or _says(detail, _LOW_CREDIT):
        advice = f"See Billing at platform.claude.com. ({detail})"
        return ApiFailure("The Anthropic account is out of credit, or cannot be billed", advice)
    if _says(detail, ("anthropic-workspace-id",)) or (status == 404 and detail.lower().startswith("workspace")):
        advice = (
            "Enter it in the settings, under Advanced, or in ANTHROPIC_WORKSPACE_ID, which overrides them. "
            "It starts with wrkspc_, and is at platform.claude.com/settings/workspaces."
        )
        return ApiFailure("This API key needs a valid workspace ID", advice, remedy=Remedy.OPEN_ADVANCED)
    if status == 401:
        return ApiFailure(KEY_NOT_ACCEPTED, "Check it in the settings.", remedy=Remedy.OPEN_SETTINGS)
    return None


def _of_the_address(error: Any, detail: str, endpoint: Endpoint, model: str) -> ApiFailure | None:
    if error.status_code == 407:
        return ApiFailure("The proxy wants a name and a password", "Put them into its address.")
    if _status(error) != 404:
        return None
    if model and _says(detail, ("model", model.lower())):
        advice = "Choose another in the settings."
        return ApiFailure(f"The model {model} was not found", advice, remedy=endpoint.remedy)
    cause = f"There is no Messages API at {endpoint.shown_url}"
    if endpoint.local:
        return ApiFailure(cause, "Check the address in the settings, under Advanced.", remedy=endpoint.remedy)
    return ApiFailure(cause, "Check ANTHROPIC_BASE_URL, and any proxy on the way.")


def _of_this_request(error: Any, detail: str, endpoint: Endpoint) -> ApiFailure:
    who = endpoint.server_name
    status = _status(error)
    wait = _wait_asked_for(error)
    if status == 429:
        later = f"Try again in {wait / 60:.0f} minutes. " if wait > LONGEST_WAIT_SECONDS else ""
        return ApiFailure("The API's rate limit was reached", f"{later}({detail or status})", wait=wait)
    if status == 529:
        return ApiFailure(f"{who} is overloaded", "Try again in a moment.", wait=wait)
    if status == 400 and _says(detail, _FILTERED):
        return ApiFailure("The API's content filter blocked the reply", _CAN_BE_REWORDED, remedy=Remedy.REWORD)
    # Local servers give the next three with status 500 as well.
    if endpoint.local and _says(detail, _NO_TOOLS):
        return ApiFailure(f"The local model cannot call tools ({detail})", refused=Objection.TOOLS)
    if _says(detail, _NO_PICTURES):
        return ApiFailure(f"The model takes no pictures ({detail})", refused=Objection.PICTURES)
    is_passing = status >= 500 or status in _PASSING_STATUSES
    if status == 413 or (_says(detail, _TOO_LONG) and (endpoint.local or not is_passing)):
        return ApiFailure(f"The request is too long for the model ({detail or status})", refused=Objection.LENGTH)
    if is_passing:
        return ApiFailure(f"{who} had a fault of its own", f"Try again in a moment. ({detail or status})", wait=wait)
    if _says(detail, _NO_WEB_SEARCH):
        return ApiFailure(f"{who} refused to search the web ({detail})", refused=Objection.WEB_SEARCH)
    refused = Objection.THINKING if _says(detail, _BAD_THINKING) else None
    return ApiFailure(f"{who} did not accept the request: {detail or status}", refused=refused)


def _says(detail: str, phrases: tuple[str, ...]) -> bool:
    return any(phrase in detail.lower() for phrase in phrases)


def _detail(error: Any, endpoint: Endpoint) -> str:
    """Returns the server's message with the key removed. A proxy's HTML page is not worth showing."""
    said = error.body
    if isinstance(said, dict):
        said = said.get("error", said)
    if isinstance(said, dict):
        said = said.get("message")
    detail = well_formed(str(said or "")).strip()
    if detail.startswith("<"):
        return ""
    if endpoint.key:
        detail = detail.replace(endpoint.key, "…")
    return detail[:MAX_DETAIL_CHARS].rstrip(".")


def _wait_asked_for(error: Any) -> float:
    try:
        return max(float(error.response.headers.get("retry-after", BACK_OFF)), 0)
    except ValueError:
        return BACK_OFF


def cut_short() -> ApiFailure:
    return ApiFailure("The connection broke before the reply was complete", wait=BACK_OFF)


def unusable_environment() -> ApiFailure:
    return ApiFailure(
        "The proxy, address or certificate file that the environment names cannot be used",
        f"Check {_PROXY_VARIABLES} (http, https or socks5), ANTHROPIC_BASE_URL and SSL_CERT_FILE.",
    )


def connection_failure(error: BaseException, endpoint: Endpoint, *, stream_opened: bool) -> ApiFailure:
    """`error` is the SDK's. Its text is not shown, since it may quote a proxy's password."""
    kinds = {type(cause).__name__ for cause in _causes(error)}
    who = endpoint.server_name
    if "SSLCertVerificationError" in kinds:
        advice = "If a proxy or a private authority issued it, add that authority to the system's certificates"
        # A local model's client reads nothing from the environment.
        advice += "." if endpoint.local else ", or name its file in SSL_CERT_FILE."
        return ApiFailure(f"{endpoint.shown_url} was reached, but its certificate is not trusted", advice)
    if kinds & _STALLED:
        # A stall is not retried, since it has already taken minutes.
        return ApiFailure(f"{who} stopped answering", "Try again in a moment.")
    if stream_opened or kinds & _DROPPED:
        return cut_short()
    if endpoint.local:
        return ApiFailure(f"{who} could not be reached", f"Is it running at {endpoint.shown_url}?")
    advice = "Check the network connection."
    if _has_proxy():
        advice = f"Check the network connection, and the proxy that the system or {_PROXY_VARIABLES} name."
    return ApiFailure(f"{who} could not be reached at {endpoint.shown_url}", advice)


def _causes(error: BaseException) -> Iterator[BaseException]:
    seen = set()
    cause: BaseException | None = error
    while cause is not None and id(cause) not in seen:
        seen.add(id(cause))
        yield cause
        cause = cause.__cause__ or cause.__context__


def _has_proxy() -> bool:
    from urllib.request import getproxies

    return not getproxies().keys().isdisjoint({"http", "https", "all"})
