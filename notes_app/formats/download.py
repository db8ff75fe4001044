"""Downloads one address. It runs in a child process, which bounds its time and memory and lets Stop end it."""

import codecs
import ipaddress
import mimetypes
import posixpath
import re
import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http import HTTPStatus
from typing import Any

import httpx2

from notes_app.core.installation import VERSION
from notes_app.core.web_addresses import problem_with
from notes_app.formats.decoding import decode, tidy
from notes_app.formats.mail import decoded_as_labelled
from notes_app.formats.note import Unreadable
from notes_app.formats.table import FromText, format_of, is_document
from notes_app.formats.web_page import Moved, main_text

MAX_PAGE_BYTES = 10_000_000
MAX_DOCUMENT_BYTES = 50_000_000
MAX_TEXT_CHARS = 2_000_000
MAX_REDIRECTS = 8
SILENT_SECONDS = 15
_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; NotesAssistant/{VERSION})",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip",
}
_HTML = ("text/html", "application/xhtml+xml")
_CHARSET_IN_THE_PAGE = re.compile(rb"""<meta[^<>]*charset=["']?(?!utf-16)([\w-]+)""", re.IGNORECASE)
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_TEXT = ("application/json", "application/xml")
_LOCAL_ENDINGS = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
_TO_A_PRIVATE_ADDRESS = "it leads on to an address in your own network, which a public page may not do"
_REFUSALS = {
    401: "it wants you to sign in",
    403: "it wants you to sign in, or turns programs away",
    404: "there is no such page",
    407: "your proxy wants a name and a password",
    410: "that page is gone",
    429: "the site is busy, or turns programs away",
}


@dataclass(frozen=True)
class Download:
    """A page or a text has `text`. A document or a picture has `data`, for the reader that its name calls for."""

    # Where the redirects ended.
    url: str
    name: str
    text: str = ""
    data: bytes = b""
    # The text is a page's main text as Markdown, and the other fields are what the page says of itself.
    is_page: bool = False
    title: str = ""
    author: str = ""
    published: str = ""


def download(url: str) -> Download:
    try:
        with httpx2.Client(timeout=SILENT_SECONDS) as client:
            found = _follow(client, httpx2.URL(url))
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OSError) as error:
        raise Unreadable(_in_words(error)) from None
    if len(found.text) > MAX_TEXT_CHARS:
        raise Unreadable(f"it has more text than the limit of {MAX_TEXT_CHARS // 1_000_000} million characters")
    return found


def _follow(client: httpx2.Client, url: httpx2.URL) -> Download:
    route = _Route()
    for _ in range(MAX_REDIRECTS + 1):
        route.go_to(url.raw_host.decode())
        # A request that the client did not build carries none of the cookies that earlier responses set.
        request = httpx2.Request("GET", url, headers=_HEADERS, extensions={"trace": route.trace})
        response = client.send(request, stream=True)
        try:
            if not response.has_redirect_location:
                return _content_of(response)
            url = url.join(response.headers["location"])
        except Moved as moved:
            url = url.join(str(moved))
        finally:
            response.close()
        if problem_with(str(url)):
            raise Unreadable("it leads on to something other than a plain web address")
    raise Unreadable(f"it redirects more often than the limit of {MAX_REDIRECTS} times")


class _Route:
    """The hosts that a download passes. Once one was public, no later one may be private."""

    def __init__(self) -> None:
        self._was_public = False
        self._may_be_private = True
        self._host = ""
        self._is_direct = False

    def go_to(self, host: str) -> None:
        self._host = host
        self._may_be_private = not self._was_public
        addresses = []
        with suppress(OSError, UnicodeError):
            addresses = [str(each[4][0]) for each in socket.getaddrinfo(host, None)]
        # Behind a proxy, only the proxy may be able to look a name up.
        looks_public = "." in host.rstrip(".") and not host.rstrip(".").endswith(_LOCAL_ENDINGS)
        for is_public in map(_is_public, addresses) if addresses else [looks_public]:
            self._passes(is_public)

    def trace(self, event: str, details: dict[str, Any]) -> None:
        """A name may give another address this time, so the one connected to is checked before anything is sent."""
        if event == "connection.connect_tcp.started":
            self._is_direct = details["host"] == self._host
        elif event == "connection.connect_tcp.complete" and self._is_direct:
            self._passes(_is_public(details["return_value"].get_extra_info("server_addr")[0]))

    def _passes(self, is_public: bool) -> None:
        if not is_public and not self._may_be_private:
            raise Unreadable(_TO_A_PRIVATE_ADDRESS)
        self._was_public |= is_public


def _is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


def _content_of(response: httpx2.Response) -> Download:
    status = response.status_code
    if status != HTTPStatus.OK:
        raise Unreadable(f"{_REFUSALS.get(status, 'the site did not deliver it')} (error {status})")
    headers = Message()
    for header in ("content-type", "content-disposition"):
        headers[header] = response.headers.get(header, "")
    # Without a stated type, this is text/plain.
    media_type = headers.get_content_type()
    name = _name_of(response.url, headers)
    url = str(response.url)
    if is_document(name) and media_type not in _HTML:
        return Download(url, name, data=_body(response, MAX_DOCUMENT_BYTES))
    format_ = format_of(name)
    is_text = (
        media_type.startswith("text/") or media_type in _TEXT or (format_ and isinstance(format_.reader, FromText))
    )
    if not is_text and media_type not in _HTML:
        raise Unreadable(f"it is not a page, or a file that the app reads ({media_type})")
    data = _body(response, MAX_PAGE_BYTES)
    stated = _CHARSET_IN_THE_PAGE.search(data, 0, 2000) if media_type in _HTML else None
    label = headers.get_content_charset(stated[1].decode() if stated else "")
    text = tidy(decoded_as_labelled(data, label)) if label and not data.startswith(_BYTE_ORDER_MARKS) else decode(data)
    if media_type in _HTML or text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        page = main_text(text, url)
        return Download(
            url, name, page.markdown, is_page=True, title=page.title, author=page.author, published=page.published
        )
    return Download(url, name, text)


def _name_of(url: httpx2.URL, headers: Message) -> str:
    """The stated type wins over the name's ending, since a script may deliver a PDF."""
    name = headers.get_filename() or posixpath.basename(url.path.rstrip("/")) or url.host
    ending = mimetypes.guess_extension(headers.get_content_type()) or ""
    is_named_so = format_of(name) == format_of(f"a{ending}")
    return name + ending if (is_document(f"a{ending}") or ending == ".csv") and not is_named_so else name


def _body(response: httpx2.Response, limit: int) -> bytes:
    """The limit is on the unpacked bytes, which come a megabyte at most at a time."""
    too_large = Unreadable(f"it is larger than the limit of {limit // 1_000_000} MB")
    if int(response.headers.get("content-length", 0)) > limit:
        raise too_large
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > limit:
            raise too_large
    if not data:
        raise Unreadable("it is empty")
    return bytes(data)


def _in_words(error: BaseException) -> str:
    """The error's own text is left out, since it may quote a proxy's password."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLCertVerificationError):
        cause = cause.__cause__ or cause.__context__
    if cause:
        return "its certificate is not trusted"
    if isinstance(error, httpx2.TimeoutException):
        return f"the site did not answer within {SILENT_SECONDS} seconds"
    if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
        return "the site cannot be reached. Check the address, and your connection or proxy"
    if isinstance(error, httpx2.HTTPError):
        return "the connection broke, or the site sent something damaged"
    return "the address, or the proxy that the system names, is not valid"
