"""A condition on a property, such as "status=active" or "rating>3"."""

import re
from dataclasses import dataclass

from notes_app.core.errors import NotesError
from notes_app.core.text import fold

_COMPARISON = re.compile(r"(?P<name>[^<>=!]+)(?P<operator><=|>=|!=|==?|<|>)(?P<value>.*)", re.DOTALL)
_NAME_SEPARATORS = re.compile(r"[\s_-]+")
_WIKILINK = re.compile(r"\[\[(?P<target>[^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
# 4.5, "€1,200", "4/5" or "65 euro", but not the start of a date, a time or a version.
_LEADING_NUMBER = re.compile(r"[$€£¥]? ?(?P<number>-?\d{1,15}(?:,\d{3})*(?:\.\d+)?)(?![\d:-]|[.,]\d|/\d+/)")


@dataclass(frozen=True)
class Comparison:
    # Both as `comparable_name` and `comparable_value` spell them.
    name: str
    # One of =, !=, <, <=, > and >=.
    operator: str
    value: str

    @classmethod
    def parse(cls, written: str) -> "Comparison":
        found = _COMPARISON.fullmatch(written)
        if not found or not comparable_name(found["name"]):
            raise NotesError(f"“{written}” is not a condition. Write it as KEY=VALUE, KEY<VALUE or KEY>VALUE.")
        comparison = cls(
            comparable_name(found["name"]), found["operator"].replace("==", "="), comparable_value(found["value"])
        )
        if not comparison.value and comparison.operator != "!=":
            raise NotesError(f"“{written}” has no value to compare with.")
        return comparison


def comparable_name(name: str) -> str:
    """ "Due Date", "due-date" and "due_date" are one name."""
    return _NAME_SEPARATORS.sub("-", fold(name).strip())


def comparable_value(value: str) -> str:
    """A link stands for its target, and a tag for its name."""
    return _WIKILINK.sub(r"\g<target>", fold(value)).strip(" \t\"'").removeprefix("#")


def number_in(value: str) -> float | None:
    found = _LEADING_NUMBER.match(value)
    return float(found["number"].replace(",", "")) if found else None
