"""Replaces a text, a tag or a property's name throughout a note. Code, and where links lead, stay as they are."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.words import UNSPACED
from notes_app.formats.markup import INLINE_CODE, inline_tags
from notes_app.notes.writing.edits import CODE, FRONT_MATTER, enclosed_lines
from notes_app.notes.writing.links import link_targets
from notes_app.notes.writing.places import format_name
from notes_app.notes.writing.tags import listed_once, places_of_tag

_LETTER = rf"[^\W{UNSPACED}]"
_ADDRESS = re.compile(r"\b[a-z]{2,10}://[^\s<>)\]]+")
# A mail address, a host or file name, or a tag, of which a word is only a part.
_NAME = re.compile(r"(?<![\w.+#/-])(?:[\w.+-]+@[\w.-]+|[\w-]+(?:\.[\w-]+)*\.[a-z][a-z\d]{1,4}\b|#[\w/-]+)")
_MEANS_A_LINK = re.compile(r"\[\[|\]\(|://")
_PROPERTY = re.compile(r"(?P<name>\w[\w -]*?)::?")


class Replaced(NamedTuple):
    text: str
    places: int
    # How many places were left: in code, an address, a tag, a link's target or a longer word.
    left: int


def what_is_replaced(old: str) -> str:
    """Returns "tag", "property" or "text"."""
    if old.startswith("#") and inline_tags(old) == [old[1:]]:
        return "tag"
    return "property" if _PROPERTY.fullmatch(old) else "text"


def replaced_throughout(path: str, text: str, old: str, new: str) -> Replaced:
    kind = what_is_replaced(old)
    enclosed = enclosed_lines(path, text)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    if kind == "tag":
        new = new.removeprefix("#")
        if what_is_replaced(f"#{new}") != "tag":
            raise NotesError(f"“#{new}” is not a tag")
        places = places_of_tag(path, text, old[1:], enclosed)
    elif kind == "property":
        new = new.rstrip(": ")
        if what_is_replaced(f"{new}:") != "property":
            raise NotesError(f"“{new}” is no name for a property")
        places = _property_names(text, old.rstrip(":"), enclosed, line_starts)
        if places and new.lower() != old.rstrip(":").lower() and _property_names(text, new, enclosed, line_starts):
            raise NotesError(f"It has the property “{new}” already")
    else:
        ends = (rf"(?<!{_LETTER})" * bool(re.match(_LETTER, old)), rf"(?!{_LETTER})" * bool(re.match(_LETTER, old[-1])))
        places = [found.span() for found in re.finditer(re.escape(old).join(ends), text)]

    is_protected = bytearray(len(text))
    protected = [found.span() for found in INLINE_CODE.finditer(text)] if format_name(path) == "Markdown" else []
    if places and not _MEANS_A_LINK.search(old):
        protected += [found.span() for found in _ADDRESS.finditer(text)]
        protected += [(each.start, each.end) for each in link_targets(path, text) if kind == "text"]
    if places and kind == "text" and not re.search("[@.#]", old):
        protected += [found.span() for found in _NAME.finditer(text)]
    for start, end in protected:
        is_protected[start:end] = b"\1" * (end - start)
    parts = []
    kept_from = 0
    for start, end in places:
        if enclosed.get(bisect_right(line_starts, start)) != CODE and not any(is_protected[start:end]):
            parts += [text[kept_from:start], new]
            kept_from = end
    count = len(parts) // 2
    after = "".join(parts) + text[kept_from:]
    if kind == "tag" and count:
        after = listed_once(path, after, new)
    return Replaced(after, count, (text.count(old) if kind == "text" else len(places)) - count)


def _property_names(text: str, name: str, enclosed: dict[int, str], line_starts: list[int]) -> list[tuple[int, int]]:
    """Finds a key at the top level of the front matter, a field such as "name:: value", and Org's two kinds."""
    name = re.escape(name)
    keys = re.finditer(rf"""^["']?({name})["']?[ \t]*[:=]""", text, re.IGNORECASE | re.MULTILINE)
    fields = rf"(?:^[ \t]*(?:[-*+] )?|[\[(])({name})::|^[ \t]*(?::|#\+)({name}):\s"
    places = [found.span(1) for found in keys if enclosed.get(bisect_right(line_starts, found.start())) == FRONT_MATTER]
    places += [found.span(found.lastindex or 0) for found in re.finditer(fields, text, re.IGNORECASE | re.MULTILINE)]
    return sorted(set(places))
