"""Properties: the fields of front matter, and those that Dataview and Logseq write into the text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from notes_app.notes.note import OF_THE_NOTE, Property, Task

MAX_VALUE_CHARS = 500
# YAML's anchors can make a few lines stand for millions of values.
_MAX_VALUES = 1000
_MAX_DEPTH = 3
_NAME = r"(?P<name>\w[\w /-]{0,60}?)"
# name:: value, which may be a list item or a quote, and its name bold. The space tells it from C++'s std::vector.
_WHOLE_LINE = re.compile(rf"[ \t>]*(?:[-*+] )?[*_]{{0,2}}{_NAME}[*_]{{0,2}}::[*_]{{0,2}}[ \t]+(?P<value>\S.*)")
# [name:: value] or (name:: value) within a sentence. The value may be a wikilink.
_IN_BRACKETS = re.compile(rf"[\[(]{_NAME}::[ \t]*(?P<value>(?:\[\[[^\[\]]{{1,200}}\]\]|[^\[\]()]){{1,200}})[\])]")
_INLINE_CODE = re.compile(r"`[^`]{1,500}`")
# Logseq's own bookkeeping.
_NOT_THE_USERS = frozenset({"id", "collapsed", "heading", "logseq.order-list-type"})


def front_matter_properties(values: Mapping[Any, Any]) -> list[Property]:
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


def inline_properties(lines: Mapping[int, str], tasks: Sequence[Task]) -> list[Property]:
    """`lines` are by number, and hold no code. What stands in a task's lines belongs to that task."""
    owners = {number: task.line for task in tasks for number in range(task.line, task.last_line + 1)}
    properties = []
    for number, line in lines.items():
        if "::" not in line:
            continue
        line = _INLINE_CODE.sub("", line)
        whole_line = _WHOLE_LINE.match(line)
        for found in [whole_line] if whole_line else _IN_BRACKETS.finditer(line):
            name = found["name"].strip()
            if name not in _NOT_THE_USERS:
                value = found["value"].strip()[:MAX_VALUE_CHARS]
                properties.append(Property(name, value, owners.get(number, OF_THE_NOTE)))
    return properties
