"""A note's properties: YAML or TOML front matter, and the fields that Dataview and Logseq write into the text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from notes_app.formats.dates import find_day
from notes_app.formats.markup import INLINE_CODE
from notes_app.formats.note import MAX_TITLE_CHARS, OF_THE_NOTE, Property, Task

MAX_VALUE_CHARS = 500
# YAML's anchors can make a few lines stand for millions of values.
_MAX_VALUES = 1000
_MAX_DEPTH = 3
_NAME = r"(?P<name>\w[\w /-]{0,60}?)"
# name:: value, which may be a list item or a quote, and its name bold. The space tells it from C++'s std::vector.
_WHOLE_LINE = re.compile(rf"[ \t>]*(?:[-*+] )?[*_]{{0,2}}{_NAME}[*_]{{0,2}}::[*_]{{0,2}}[ \t]+(?P<value>\S.*)")
# [name:: value] or (name:: value) within a sentence. The value may be a wikilink.
_IN_BRACKETS = re.compile(rf"[\[(]{_NAME}::[ \t]*(?P<value>(?:\[\[[^\[\]]{{1,200}}\]\]|[^\[\]()]){{1,200}})[\])]")
# Logseq writes these properties for its own bookkeeping.
_NOT_THE_USERS = frozenset({"id", "collapsed", "heading", "logseq.order-list-type"})

# This limit keeps deep nesting from exhausting the YAML parser's stack.
MAX_FRONT_MATTER_CHARS = 6000
_MAX_ITEM_CHARS = 200

# From a line of --- at the start to the next line of --- or ...
_YAML_BLOCK = re.compile(r"\s{0,4}---[ \t]*\n(?P<yaml>.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# Hugo and Zola write TOML between two lines of +++.
_TOML_BLOCK = re.compile(r"\s{0,4}\+\+\+[ \t]*\n(?P<toml>.*?)^\+\+\+[ \t]*$\n?", re.DOTALL | re.MULTILINE)
# key: value
_YAML_LINE = re.compile(r"^(\w+): +(.+)", re.MULTILINE)
# Lines of key:: value, each of which may be a bullet.
_PROPERTY_BLOCK = re.compile(r"(?:(?:- )?[ \t]*[\w-]{1,40}:: .*\n?)+")
_PROPERTY_LINE = re.compile(r"([\w-]+):: (.*)")

# Keys are compared without spaces, hyphens or underscores. The first with a date wins. None is a modification time.
_DATE_KEYS = ("date", "created", "createdat", "day", "creationdate", "datecreated", "createddate", "createdon", "datum")
_NOT_A_LETTER = re.compile(r"[\W_]")
_COMMA = re.compile(",")
_BETWEEN_LOGSEQ_TAGS = re.compile(r",|\s(?=#|\[\[)")
_LINE_END = re.compile("\n")
_SPACE_OUTSIDE_WIKILINK = re.compile(r"\s+(?![^\[]*\]\])")
# What may stand around an item, as in #tag, [[page]] or "name".
_DECORATION = " #[]\"'"


@dataclass(frozen=True)
class FrontMatter:
    # How many characters of the note's text the front matter takes up.
    length: int = 0
    title: str = ""
    aliases: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    day: str = ""
    author: str = ""
    properties: list[Property] = field(default_factory=list)


def parse_front_matter(text: str) -> FrontMatter:
    if block := _YAML_BLOCK.match(text, 0, MAX_FRONT_MATTER_CHARS):
        values = _parse_yaml(block["yaml"])
        # Anything else is prose between two rules.
        if isinstance(values, dict) and values:
            return interpret_fields(values, block.end())
    elif block := _TOML_BLOCK.match(text, 0, MAX_FRONT_MATTER_CHARS):
        if values := _parse_toml(block["toml"]):
            return interpret_fields(values, block.end())
    elif block := _PROPERTY_BLOCK.match(text, 0, MAX_FRONT_MATTER_CHARS):
        values = dict(_PROPERTY_LINE.findall(block[0]))
        return replace(interpret_fields(values, block.end()), tags=_logseq_tags(values))
    return FrontMatter()


def interpret_fields(written: dict[Any, Any], length: int = 0) -> FrontMatter:
    values = {str(key).lower(): value for key, value in written.items()}
    title = values.get("title")
    return FrontMatter(
        length,
        title=" ".join(title.split())[:MAX_TITLE_CHARS] if isinstance(title, str) else "",
        aliases=_items(values, ("aliases", "alias"), _COMMA),
        tags=_tags(values),
        day=_day(values),
        author=", ".join(_items(values, ("author",), _LINE_END)),
        properties=_front_matter_properties(written),
    )


def inline_properties(lines: Mapping[int, str], tasks: Sequence[Task]) -> list[Property]:
    """`lines` maps line numbers to the lines outside code. A property in a task's lines belongs to that task."""
    owners = {number: task.line for task in tasks for number in range(task.line, task.last_line + 1)}
    properties = []
    for number, line in lines.items():
        if "::" not in line:
            continue
        line = INLINE_CODE.sub("", line)
        whole_line = _WHOLE_LINE.match(line)
        for found in [whole_line] if whole_line else _IN_BRACKETS.finditer(line):
            name = found["name"].strip()
            if name not in _NOT_THE_USERS:
                value = found["value"].strip()[:MAX_VALUE_CHARS]
                properties.append(Property(name, value, owners.get(number, OF_THE_NOTE), number))
    return properties


def delimited_front_matter(text: str) -> str:
    """Returns the block between --- or +++ at the top, with those lines, whether or not it is valid."""
    block = _YAML_BLOCK.match(text) or _TOML_BLOCK.match(text)
    return block[0] if block else ""


def has_valid_front_matter(text: str) -> bool:
    """Checks strictly, as other programs do. `parse_front_matter` forgives a bad line."""
    import yaml

    if block := _TOML_BLOCK.match(text):
        return bool(_parse_toml(block["toml"]))
    block = _YAML_BLOCK.match(text)
    try:
        # This is the pure Python loader, since the one in C crashes on deep nesting.
        return block is not None and isinstance(yaml.load(block["yaml"], yaml.BaseLoader) or {}, dict)
    except (yaml.YAMLError, RecursionError):
        return False


def single_quoted_spans(text: str) -> list[range]:
    """Returns the offsets of the values in YAML front matter that stand between single quotes."""
    import yaml

    block = _YAML_BLOCK.match(text)
    if block is None or "'" not in block["yaml"] or not has_valid_front_matter(text):
        return []
    quoted = (token for token in yaml.scan(block["yaml"], yaml.BaseLoader) if getattr(token, "style", "") == "'")
    start = block.start("yaml")
    return [range(start + token.start_mark.index, start + token.end_mark.index) for token in quoted]


def _parse_yaml(source: str) -> Any:
    import yaml

    # The base loader makes only strings, lists and mappings.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        return yaml.load(source, loader)
    except (yaml.YAMLError, RecursionError):
        # One bad line must not cost the plain ones.
        return dict(_YAML_LINE.findall(source))


def _parse_toml(source: str) -> dict[str, Any]:
    """Returns every value as text, as the YAML loader does. Zola keeps the tags under "taxonomies"."""
    import tomllib

    def as_text(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: as_text(inner) for key, inner in value.items()}
        if isinstance(value, list):
            return [as_text(inner) for inner in value]
        return str(value).lower() if isinstance(value, bool) else str(value)

    try:
        values: dict[str, Any] = as_text(tomllib.loads(source))
    except (ValueError, RecursionError):
        return {}
    taxonomies = values.get("taxonomies")
    return taxonomies | values if isinstance(taxonomies, dict) else values


def _front_matter_properties(values: Mapping[Any, Any]) -> list[Property]:
    """A list gives a property for each item, and a mapping within gives "outer.inner"."""
    flat = islice(_flattened("", values, _MAX_DEPTH), _MAX_VALUES)
    return [Property(name, value[:MAX_VALUE_CHARS], OF_THE_NOTE) for name, value in flat if name and value]


def _flattened(name: str, value: Any, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield name, value.strip()
    elif depth == 0:
        # An empty value still counts towards the limit.
        yield name, ""
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}" if name else str(key), inner, depth - 1)
    else:
        for inner in value:
            yield from _flattened(name, inner, depth - 1)


def _logseq_tags(values: dict[str, str]) -> list[str]:
    """Commas separate Logseq's tags, and so does a following # or [[. "tags:: home office" is one tag."""
    written = ",".join(value for key, value in values.items() if key.lower() in ("tags", "tag"))
    return _items({"tags": written}, ("tags",), _BETWEEN_LOGSEQ_TAGS)


def _tags(values: dict[str, Any]) -> list[str]:
    """Commas separate tags where there are any. Otherwise spaces do."""
    keys = ("tags", "tag")
    has_commas = any("," in value for value in map(values.get, keys) if isinstance(value, str))
    return _items(values, keys, _COMMA if has_commas else _SPACE_OUTSIDE_WIKILINK)


def _day(values: dict[str, Any]) -> str:
    spelt_alike = {_NOT_A_LETTER.sub("", key): value for key, value in values.items()}
    return next(filter(None, map(find_day, _items(spelt_alike, _DATE_KEYS, _LINE_END))), "")


def _items(values: dict[str, Any], keys: tuple[str, ...], separator: re.Pattern[str]) -> list[str]:
    """Returns the items under these keys, whether they are written as a list or as one string with separators."""
    items: list[Any] = []
    for key in keys:
        value = values.get(key, [])
        items += separator.split(value) if isinstance(value, str) else value
    names = [item.strip(_DECORATION)[:_MAX_ITEM_CHARS] for item in items if isinstance(item, str)]
    return [name for name in names if name]
