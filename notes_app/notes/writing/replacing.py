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

_LETTER = rf"[^\W{UNSPACED}]"
_ADDRESS = re.compile(r"\b[a-z]{2,10}://[^\s<>)\]]+")
# A mail address, a host or file name, or a tag, of which a word is only a part.
_NAME = re.compile(r"(?<![\w.+#/-])(?:[\w.+-]+@[\w.-]+|[\w-]+(?:\.[\w-]+)*\.[a-z][a-z\d]{1,4}\b|#[\w/-]+)")
_MEANS_A_LINK = re.compile(r"\[\[|\]\(|://")
_PROPERTY = re.compile(r"(?P<name>\w[\w -]*?)::?")
# The line that opens a list of tags: in YAML or TOML, in Logseq, or in Org.
_OPENS_TAGS = re.compile(r"""\s*(?:- )?["']?tags?["']?\s*(?P<sign>::?|=)|\s*#\+filetags:""", re.IGNORECASE)
_GOES_ON = re.compile(r"\s|- |\]|$")
_ORG_TAGS = re.compile(r"\*+ .*\s(?=:[\w@#%:]+:\s*$)")
# What stands before an item of such a list, unless it is the first, and the rest of a nested tag.
_BEFORE_AN_ITEM = re.compile(r"""(?:,\s*|\n[ \t]*- +|:| +)(?P<quote>["']?)#?(?P<link>\[\[)?\Z""")
_NESTED = re.compile(r"""(?:/[^\s,:\]"']+)?""")
_LONGEST_INDENT = 80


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
    line_starts = _line_starts(text)
    if kind == "tag":
        new = new.removeprefix("#")
        if what_is_replaced(f"#{new}") != "tag":
            raise NotesError(f"“#{new}” is not a tag")
        places = list(_tags(path, text, old[1:], enclosed, line_starts))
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
        after = _listed_once(path, after, new)
    return Replaced(after, count, (text.count(old) if kind == "text" else len(places)) - count)


def _line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n"))]


def _listed_once(path: str, text: str, name: str) -> str:
    """Merging one tag into another would otherwise leave it twice in a list that had both."""
    seen = set()
    parts = []
    kept_from = 0
    for (start, end), listed_at in _tags(path, text, name, enclosed_lines(path, text), _line_starts(text)).items():
        end += len(nested[0]) if (nested := _NESTED.match(text, end)) else 0
        item = (listed_at, text[start:end].casefold())
        if listed_at and item in seen and (before := _BEFORE_AN_ITEM.search(text, start - _LONGEST_INDENT, start)):
            parts.append(text[kept_from : before.start()])
            kept_from = end + len(before["quote"]) + len(before["link"] or "")
        seen.add(item)
    return "".join(parts) + text[kept_from:]


def _tags(
    path: str, text: str, name: str, enclosed: dict[int, str], line_starts: list[int]
) -> dict[tuple[int, int], int]:
    """Finds the name where it is a whole tag, or the first part of a nested one. Tags have no case.

    Each place comes with the line on which its list of tags opens, or with 0 if it is in none.
    """
    ends = r"(?![^\s/,.;:!?()\[\]\"'*`~。，])"
    in_text = re.compile(rf"(?:(?<=(?<![^\s(,])#)|(?<=#\[\[)(?={re.escape(name)}[\]/])){re.escape(name)}{ends}", re.I)
    # Where commas or dashes part the tags, one may have a space in it.
    in_list = re.compile(rf"""(?<![^\s,:=\["'#])(?<!\w ){re.escape(name)}(?=/|\s*(?:[,:\]"'#]|$))""", re.I)
    between_spaces = re.compile(rf"(?<![^\s#]){re.escape(name)}(?![^\s/])", re.I)
    places: dict[tuple[int, int], int] = {}
    is_in_tags = False
    opened_at = 0
    for number, line in enumerate(text.split("\n"), 1):
        is_front = enclosed.get(number) == FRONT_MATTER
        opening = _OPENS_TAGS.match(line)
        if opening and not is_front and opening["sign"] not in (None, "::"):
            opening = None
        opening = opening or (_ORG_TAGS.match(line) if format_name(path) == "Org" else None)
        is_in_tags = bool(opening) or (is_in_tags and is_front and bool(_GOES_ON.match(line)))
        opened_at = number if opening else opened_at
        start = opening.end() if opening else 0
        is_spaced = is_front and opening and not re.search(r"""[,\["']""", line[start:])
        pattern = (between_spaces if is_spaced else in_list) if is_in_tags else in_text
        if is_in_tags or not is_front:
            offset = line_starts[number - 1]
            listed_at = opened_at if is_in_tags and enclosed.get(number) != CODE else 0
            places |= {
                (offset + each.start(), offset + each.end()): listed_at for each in pattern.finditer(line, start)
            }
    return places


def _property_names(text: str, name: str, enclosed: dict[int, str], line_starts: list[int]) -> list[tuple[int, int]]:
    """Finds a key at the top level of the front matter, a field such as "name:: value", and Org's two kinds."""
    name = re.escape(name)
    keys = re.finditer(rf"""^["']?({name})["']?[ \t]*[:=]""", text, re.IGNORECASE | re.MULTILINE)
    fields = rf"(?:^[ \t]*(?:[-*+] )?|[\[(])({name})::|^[ \t]*(?::|#\+)({name}):\s"
    places = [found.span(1) for found in keys if enclosed.get(bisect_right(line_starts, found.start())) == FRONT_MATTER]
    places += [found.span(found.lastindex or 0) for found in re.finditer(fields, text, re.IGNORECASE | re.MULTILINE)]
    return sorted(set(places))
