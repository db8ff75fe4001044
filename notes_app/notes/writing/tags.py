"""Finds a tag where it is written in a note: in the text, or as an item of a list of tags."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from notes_app.core.text import indent_of
from notes_app.notes.writing.edits import CODE, FRONT_MATTER, enclosed_lines
from notes_app.notes.writing.places import format_name

# The line that opens a list of tags: in YAML or TOML, in Logseq, or in Org.
_OPENS_TAGS = re.compile(r"""\s*(?:- )?["']?tags?["']?\s*(?P<sign>::?|=)\s*|\s*#\+filetags:""", re.IGNORECASE)
_ORG_TAGS = re.compile(r"\*+ .*\s(?=:[\w@#%:]+:\s*$)")
# A line that belongs to the list above it even if it is not indented.
_GOES_ON = re.compile(r"\s*(?:- |[\]#]|$)")
_IN_QUOTES = re.compile(r"""(["'])(?P<inner>[^"']*)\1\s*(?:#.*)?$""")

# Each of these finds the items of one kind of list. A dash or a comment is matched only to be passed over.
_COMMENT = r"(?<!\S)#(?:\s.*|$)"
_BETWEEN_COLONS = re.compile(r"(?P<item>[^\s:]+)")
_BETWEEN_SPACES = re.compile(rf"{_COMMENT}|(?P<item>\S+)")
_BETWEEN_COMMAS = re.compile(
    rf"""^\s*- |{_COMMENT}|(?P<item>"[^"]*"|'[^']*'|\#?\[\[[^\[\]]*\]\]|[^\s,\[\]](?:\s*+(?!\#|\[\[)[^\s,\[\]]|\#)*)"""
)
_DECORATION = "\"'#["
# An item is taken out only with such a separator before it, and with no comment of its own after it.
_SEPARATOR = re.compile(r"\s*,\s*|[ \t]+|:|(?P<dash>[ \t]*\n[ \t]*- +)")
_COMMENT_FOLLOWS = re.compile(r"[ \t]*,?[ \t]*#\s")
_LINE_ENDS = re.compile(r"[ \t]*\n")


class _Item(NamedTuple):
    # The offsets include its quotes, brackets and #.
    start: int
    end: int
    name_start: int
    name: str


def places_of_tag(path: str, text: str, name: str, enclosed: dict[int, str]) -> list[tuple[int, int]]:
    """Finds the name where it is a whole tag, or the first part of a nested one. Tags have no case."""
    ends = r"(?![^\s/,.;:!?()\[\]\"'*`~。，])"
    in_text = re.compile(rf"(?:(?<=(?<![^\s(,])#)|(?<=#\[\[)(?={re.escape(name)}[\]/])){re.escape(name)}{ends}", re.I)
    places = []
    for offset, line, _, items in _lines(path, text, enclosed):
        if items is None:
            places += [(offset + found.start(), offset + found.end()) for found in in_text.finditer(line)]
        else:
            places += [(item.name_start, item.name_start + len(name)) for item in items if _is_under(name, item)]
    return places


def listed_once(path: str, text: str, name: str) -> str:
    """Takes repeats of this tag, and of those nested in it, out of each list. A repeat stays wherever in doubt."""
    lists: dict[int, list[_Item]] = defaultdict(list)
    for _, _, opened_at, items in _lines(path, text, enclosed_lines(path, text)):
        lists[opened_at] += items or ()
    parts = []
    kept_from = 0
    for items in lists.values():
        seen = set()
        for before, item in pairwise(items):
            seen.add(before.name.lower())
            if item.name.lower() in seen and _is_under(name, item) and _can_go(text, before, item):
                parts.append(text[kept_from : before.end])
                kept_from = item.end
    return "".join(parts) + text[kept_from:]


def _is_under(name: str, item: _Item) -> bool:
    return f"{item.name}/"[: len(name) + 1].lower() == f"{name}/".lower()


def _can_go(text: str, before: _Item, item: _Item) -> bool:
    separator = _SEPARATOR.fullmatch(text, before.end, item.start)
    if separator and separator["dash"]:
        return bool(_LINE_ENDS.match(text, item.end))
    return bool(separator) and not _COMMENT_FOLLOWS.match(text, item.end)


def _lines(path: str, text: str, enclosed: dict[int, str]) -> Iterator[tuple[int, str, int, list[_Item] | None]]:
    """Yields each line with its offset, the offset of the latest list's first line, and its items. Text has None."""
    is_org = format_name(path) == "Org"
    offset = opened_at = 0
    # The indent of the line that opened a list in the front matter, while that list goes on.
    depth: int | None = None
    items: list[_Item] | None
    for number, line in enumerate(text.split("\n"), 1):
        is_front = enclosed.get(number) == FRONT_MATTER
        opening = _OPENS_TAGS.match(line) or (_ORG_TAGS.match(line) if is_org else None)
        sign = opening.groupdict().get("sign") if opening else None
        if opening and (is_front or sign in (None, "::")) and enclosed.get(number) != CODE:
            opened_at, depth = offset, len(indent_of(line)) if is_front else None
            items = _items(offset, _values_after(opening, sign))
        elif is_front and depth is not None and (len(indent_of(line)) > depth or _GOES_ON.match(line)):
            items = _items(offset, _BETWEEN_COMMAS.finditer(line))
        else:
            items, depth = [] if is_front else None, None
        yield offset, line, opened_at, items
        offset += len(line) + 1


def _values_after(opening: re.Match[str], sign: str | None) -> Iterator[re.Match[str]]:
    """In front matter, a value that is no list is parted by its commas, or by spaces if it has none."""
    line, start, end = opening.string, opening.end(), len(opening.string)
    if sign is None:
        return _BETWEEN_COLONS.finditer(line, start)
    if quoted := _IN_QUOTES.match(line, start):
        start, end = quoted.span("inner")
    has_commas = sign == "::" or re.search(r"[,\[]", re.sub(_COMMENT, "", line[start:end]))
    return (_BETWEEN_COMMAS if has_commas else _BETWEEN_SPACES).finditer(line, start, end)


def _items(offset: int, matches: Iterator[re.Match[str]]) -> list[_Item]:
    items = []
    for found in matches:
        if found["item"]:
            rest = found["item"].lstrip(_DECORATION)
            end = offset + found.end()
            items.append(_Item(offset + found.start(), end, end - len(rest), rest.rstrip("\"']")))
    return items
