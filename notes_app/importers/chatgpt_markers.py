"""The markers in ChatGPT's replies. Most are citations, but some stand for a name in the sentence."""

import json
import re

_FIELD_SEPARATOR = "\ue202"
_MARKER = re.compile(
    r"""
      【[^】]{0,200}†[^】]{0,200}】          # 【3†source】
    | \ue200(?P<fields>[^\ue200\ue201]*)\ue201  # a kind and its fields, between two private characters
    | [\ue200-\ue206]                       # one of those characters alone
    """,
    re.VERBOSE,
)
# Stored messages and tombstones are known by what this leaves, so it must never change.
_MARKER_AS_FIRST_READ = re.compile("【[^】]{0,200}†[^】]{0,200}】|\ue200[^\ue201]{0,2000}\ue201|[\ue200-\ue206]")
# The second string of a list, whether or not the rest of it is sound.
_SECOND_STRING = re.compile(r'\s*\[\s*"[^"]*"\s*,\s*"(?P<name>(?:[^"\\]|\\.)*)"')


def with_names_for_markers(text: str) -> str:
    return _MARKER.sub(_shown_for, text)


def without_markers(text: str) -> str:
    return _MARKER_AS_FIRST_READ.sub("", text)


def _shown_for(marker: re.Match[str]) -> str:
    kind, _, fields = (marker["fields"] or "").partition(_FIELD_SEPARATOR)
    if kind in ("entity", "product", "product_entity"):
        return _name_in(fields)
    if kind in ("url", "video"):
        return _link(fields)
    return ""


def _name_in(listed: str) -> str:
    found = _SECOND_STRING.match(listed)
    if found is None:
        return ""
    try:
        return str(json.loads(f'"{found["name"]}"', strict=False))
    except ValueError:
        return found["name"]


def _link(fields: str) -> str:
    """The target is an address, or the id of a search result that the export does not hold."""
    label, _, rest = fields.partition(_FIELD_SEPARATOR)
    target = rest.partition(_FIELD_SEPARATOR)[0]
    if not target.startswith(("http://", "https://")):
        return label
    return f"[{label}]({target})" if label else target
