"""Which web addresses the app opens, and finding them in what the user typed."""

import re
from string import punctuation
from urllib.parse import quote, unquote, urlsplit

MAX_ADDRESS_CHARS = 2000
# An address ends at white space, at a sign that none holds, at "](" in a Markdown link, or at East Asian punctuation.
_ADDRESS = re.compile(r"""https?://(?:(?!\]\()[^\s<>"`“”«»、。，；：！？（）「」])+""", re.IGNORECASE)
_MAY_FOLLOW = ".,;:!?)]}'’*_…"


def problem_with(url: str) -> str:
    """Returns why the app does not open this address, as the end of a sentence, or ""."""
    if len(url) > MAX_ADDRESS_CHARS:
        return f"the address is longer than the limit of {MAX_ADDRESS_CHARS:,} characters"
    try:
        parts = urlsplit(url)
        is_whole = parts.hostname and parts.port != 0 and url.isprintable() and " " not in url and "\\" not in url
    except ValueError:
        return "that is not a valid address"
    if parts.scheme not in ("http", "https"):
        return "only addresses that start with http:// or https:// are opened"
    if "@" in parts.netloc:
        return "the address holds a name or a password, and the app sends none"
    return "" if is_whole else "that is not a valid address"


def is_a_lone_address(text: str) -> bool:
    return _ADDRESS.fullmatch(text.strip()) is not None


def stands_in(url: str, text: str) -> bool:
    """Whether the text has this whole address. Only the punctuation of a sentence may follow it.

    Letters beyond ASCII count as their percent codes, since both spellings send the same request.
    """
    url, *typed = (quote(each, safe=punctuation) for each in (url, *_ADDRESS.findall(text)))
    return any(each.startswith(url) and not unquote(each[len(url) :]).strip(_MAY_FOLLOW) for each in typed)


def as_link_target(url: str) -> str:
    """Spells the address so that no space or bracket in it ends a Markdown link."""
    return quote(url, safe=":/?#@!$&*+,;=%")


def site_of(url: str) -> str:
    try:
        return (urlsplit(url).hostname or url).removeprefix("www.")
    except ValueError:
        return url
