"""Says why no answer came: the network, a proxy or a certificate."""

from collections.abc import Iterator

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.failures import BACK_OFF, ApiFailure

# The HTTP library's errors, by name, so that it need not be imported before the SDK is.
_DROPPED = {"RemoteProtocolError", "ReadError", "WriteError"}
_STALLED = {"ReadTimeout", "WriteTimeout"}
_PROXY_VARIABLES = "HTTPS_PROXY and ALL_PROXY"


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
        # Not tried again, since that took minutes.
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
