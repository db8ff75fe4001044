"""Takes values from other programs' JSON. Programs add and drop fields, so a missing or odd one counts as empty."""

import json
from typing import Any, TypeAlias

from notes_app.formats.note import Unreadable

Fields: TypeAlias = dict[str, Any]


def parse_json(data: bytes, kind: str) -> Any:
    """`kind` is what a message calls the file, such as "canvas"."""
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise Unreadable(f"a damaged {kind}: its JSON breaks at line {error.lineno}") from None
    except UnicodeDecodeError:
        raise Unreadable(f"a damaged {kind}: it is not Unicode text") from None


def parse_object(data: bytes, kind: str) -> Fields:
    value = parse_json(data, kind)
    return value if isinstance(value, dict) else {}


def inner_object(fields: Fields, name: str) -> Fields:
    value = fields.get(name)
    return value if isinstance(value, dict) else {}


def objects(fields: Fields, name: str) -> list[Fields]:
    value = fields.get(name)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def strings(fields: Fields, name: str) -> list[str]:
    value = fields.get(name)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def string(fields: Fields, name: str) -> str:
    """Jupyter writes a text as a list of its lines."""
    value = fields.get(name)
    return value if isinstance(value, str) else "".join(strings(fields, name))


def number(fields: Fields, name: str) -> float:
    value = fields.get(name)
    return value if isinstance(value, int | float) else 0
