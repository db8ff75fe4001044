"""What a search takes and gives: filters, conditions on properties, and hits."""

import re
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.core.relevance import OFF_TOPIC
from notes_app.core.sources import MAIN_FOLDER, MAIN_NAME, HitKind, Source
from notes_app.core.text import fold

# The author of what this app's own model said, as against the user or an imported assistant.
OWN_ANSWER = "this assistant"
# The author of a note that is only a pattern for others.
TEMPLATE = "a template"
# The author of a page from the web, whether it was only read or is kept as a note.
CLIPPING = "a web page"
# The reason given for a hit that is sent because another hit embeds it.
EMBEDDED = "embedded"
MAX_CONDITIONS = 20
_IN_JSON_EVEN_IF_EMPTY = ("kind", "text", "score", "why", "time")
_COMPARISON = re.compile(r"(?P<name>[^<>=!]+)(?P<operator><=|>=|!=|==?|<|>)(?P<value>.*)", re.DOTALL)
# "is" comes last, since the others start with it.
_OPERATORS_IN_WORDS = {
    "!=": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is above",
    "<": "is below",
    "=": "is",
}
_FILTERS_IN_WORDS = {
    "tag": "tagged #{}",
    "under": "in {}",
    "folder": "in the folder {}",
    "project": "of the project {}",
    "kind": "of the kind {}",
    "modified_after": "changed since {}",
    "modified_before": "last changed by {}",
}
_NAME_SEPARATORS = re.compile(r"[\s_-]+")
_WIKILINK = re.compile(r"\[\[(?P<target>[^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
# 4.5, "€1,200", "4/5" or "65 euro", but not the start of a date, a time or a version.
_LEADING_NUMBER = re.compile(r"[$€£¥]? ?(?P<number>-?\d{1,15}(?:,\d{3})*(?:\.\d+)?)(?![\d:-]|[.,]\d|/\d+/)")


@dataclass(frozen=True)
class Comparison:
    """A condition on a property, such as "status=active", as `comparable_name` and `comparable_value` spell it."""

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


def _in_words(condition: str) -> str:
    found = _COMPARISON.fullmatch(condition)
    assert found
    value = found["value"].strip() or "empty"
    return f"{found['name'].strip()} {_OPERATORS_IN_WORDS[found['operator'].replace('==', '=')]} {value}"


def condition_from_words(typed: str) -> str:
    """Turns "rating is above 3" or "rating above 3" into "rating>3". Anything else stays as it is."""
    if not _COMPARISON.fullmatch(typed):
        for operator, words in _OPERATORS_IN_WORDS.items():
            pattern = f" {words} " if operator in ("=", "!=") else f" (?:is )?{words.removeprefix('is ')} "
            if (condition := re.sub(pattern, operator, typed, count=1, flags=re.IGNORECASE)) != typed:
                return condition
    return typed


def comparable_name(name: str) -> str:
    """ "Due Date", "due-date" and "due_date" are one name."""
    return _NAME_SEPARATORS.sub("-", fold(name).strip())


def comparable_value(value: str) -> str:
    """A link stands for its target, and a tag for its name."""
    return _WIKILINK.sub(r"\g<target>", fold(value)).strip(" \t\"'").removeprefix("#")


def number_in(value: str) -> float | None:
    found = _LEADING_NUMBER.match(value)
    return float(found["number"].replace(",", "")) if found else None


@dataclass(frozen=True)
class Filters:
    """Dates are YYYY-MM-DD and include their own day. `after` and `before` never go by a file's times."""

    tag: str | None = None
    under: str | None = None
    after: str | None = None
    before: str | None = None
    project: str | None = None
    kind: str | None = None
    # Conditions on properties, such as "status=active" or "rating>3". All must hold.
    where: tuple[str, ...] = ()
    modified_after: str | None = None
    modified_before: str | None = None
    # The name of one notes folder. Without it, `under` may be in any.
    folder: str | None = None
    # Where a period has gaps, the first and last day of each of its parts. They narrow the dates above.
    spans: tuple[tuple[str, str], ...] = ()
    modified_spans: tuple[tuple[str, str], ...] = ()

    @classmethod
    def only(cls, source: Source) -> "Filters":
        """Filters that let only this note pass, or only the notes in this folder."""
        return cls(folder=source.folder or MAIN_NAME, under=source.key or None)

    def __post_init__(self) -> None:
        for name in ("after", "before", "modified_after", "modified_before"):
            if written := getattr(self, name):
                object.__setattr__(self, name, checked_day(name, written))
        for name in ("spans", "modified_spans"):
            object.__setattr__(self, name, tuple(map(tuple, getattr(self, name))))
        object.__setattr__(self, "where", (self.where,) if isinstance(self.where, str) else tuple(self.where))
        if len(self.where) > MAX_CONDITIONS:
            raise NotesError(f"That is more than the limit of {MAX_CONDITIONS} conditions.")
        for condition in self.where:
            Comparison.parse(condition)

    @property
    def is_for_notes_alone(self) -> bool:
        return bool(self.folder or self.under or self.where or self.modified_after or self.modified_before)

    @property
    def has_dates(self) -> bool:
        return bool(self.after or self.before)

    def without_dates(self) -> "Filters":
        return replace(self, after=None, before=None, spans=())

    def inside(self, outer: "Filters") -> "Filters":
        """Adds the outer filters, which win where both set the same one."""
        given: dict[str, Any] = {name: value for name, value in vars(outer).items() if value}
        given["where"] = tuple(dict.fromkeys((*outer.where, *self.where)))
        if outer.has_dates:
            given["spans"] = outer.spans
        return replace(self, **given)

    def described(self) -> str:
        """Words to follow a count that the user is shown, such as ", tagged #work"."""
        given = {name: value for name, value in vars(self).items() if value and name in _FILTERS_IN_WORDS}
        words = [_FILTERS_IN_WORDS[name].format(value.lstrip("#")) for name, value in given.items()]
        words += [self._dates_in_words()] if self.has_dates or self.spans else []
        words += [f"whose {_in_words(condition)}" for condition in self.where]
        return "".join(f", {each}" for each in words)

    def _dates_in_words(self) -> str:
        if self.spans or (self.after and self.before):
            return f"dated {self.days_in_words()}"
        return f"dated {self.after} or later" if self.after else f"dated {self.before} or earlier"

    def days_in_words(self) -> str:
        spans = self.spans or [(self.after or "the start", self.before or "today")]
        return " and ".join(" to ".join(dict.fromkeys(span)) for span in spans)


def checked_day(name: str, written: str) -> str:
    try:
        return date.fromisoformat(written.partition("T")[0]).isoformat()
    except ValueError:
        raise NotesError(f"“{written}” is not a date. Write {name} as YYYY-MM-DD.") from None


NO_FILTERS = Filters()


@dataclass(frozen=True)
class Hit:
    """A passage of a note or an attachment, a part of an earlier message, a memory, or a page that a search found."""

    kind: HitKind
    text: str
    score: float = 0
    # The signals that found it, strongest first, and what each added to the score.
    why: tuple[str, ...] = ()
    shares: dict[str, float] = field(default_factory=dict)
    # Relevance runs from 0 to 1, and unlike the score it can be compared between queries.
    relevance: float = 0
    title: str = ""
    # For a note, the date that it or its entry states. Empty if there is none.
    time: str = ""
    # These fields are for notes.
    modified: str = ""
    path: str = ""
    lines: tuple[int, ...] = ()
    heading: str = ""
    page: int | None = None
    # What the page is called where it is a slide, a sheet or the like, and in a sheet the line that is row 1.
    page_name: str = ""
    first_row_line: int = 0
    linked_from: str = ""
    # These fields are for turns and memories. The id of a page on the web is its address.
    id: str = ""
    conversation: str = ""
    source_id: str = ""
    role: str = ""
    author: str = ""
    outdated: bool = False
    # The message gave or cited a memory that the user has stopped using.
    is_set_aside: bool = False
    # When a memory became true, if that is known.
    since: str = ""
    # The notes that were found for an earlier answer. conversations/provenance.py knows all that it drew on.
    drew_on: tuple[Source, ...] = ()
    # The name of the added folder that `path` is in. It is empty for the main folder.
    folder: str = MAIN_FOLDER

    @property
    def source(self) -> Source:
        """The note, message or memory that this is part of."""
        if self.kind == "note":
            return Source.note(self.folder, self.path)
        if self.kind == "attachment":
            return Source.attachment(self.conversation, self.path)
        return Source(self.kind, "", self.id)

    @classmethod
    def top_of(cls, file: Source) -> "Hit":
        """The start of a note or an attachment, with no text."""
        if file.is_attachment:
            return cls("attachment", "", path=file.key, lines=(1, 1), conversation=file.folder)
        return cls("note", "", path=file.key, lines=(1, 1), folder=file.folder)

    @property
    def label(self) -> str:
        """A note's path, with its folder in front unless that is the main one. Empty for a message or a memory."""
        return self.source.label if self.path else ""

    @property
    def sources(self) -> tuple[str, ...]:
        """The paths in `drew_on`, as the JSON has them."""
        return tuple(source.key for source in self.drew_on)

    @property
    def is_off_topic(self) -> bool:
        return self.relevance < OFF_TOPIC

    @property
    def when(self) -> str:
        """The hit's date, in words that never pass a file's modification time off as the note's date."""
        if self.time:
            return self.time.partition("T")[0]
        return f"undated, file modified {self.modified}" if self.modified else ""

    @property
    def place(self) -> str:
        if self.first_row_line:
            first, last = (line - self.first_row_line + 1 for line in self.lines)
            return f"{self.page_name}, {_span('row', first, last)}"
        if self.page:
            return self.page_name or f"page {self.page}"
        first, last = self.lines
        return _span("line", first, last)

    def to_json(self) -> dict[str, Any]:
        values = vars(self) | {"drew_on": [source.to_json() for source in self.drew_on], "sources": self.sources}
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in values.items()
            if value or name in _IN_JSON_EVEN_IF_EMPTY
        }

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Hit":
        known = {name: value for name, value in values.items() if name in cls.__dataclass_fields__}
        known["why"] = tuple(values["why"])
        known["lines"] = tuple(values.get("lines", ()))
        known["drew_on"] = tuple(Source(**source) for source in values.get("drew_on", ()))
        return cls(**known)


def _span(unit: str, first: int, last: int) -> str:
    return f"{unit} {first}" if first == last else f"{unit}s {first}–{last}"


def explained(shares: dict[str, float]) -> dict[str, Any]:
    """A hit's `score`, `why` and `shares`, from what each signal added."""
    kept = {name: round(share, 4) for name, share in shares.items() if share > 0}
    strongest_first = sorted(kept, key=lambda name: -kept[name])
    # Even a hit with no score names the signal that brought it in.
    why = strongest_first or list(shares)[:1]
    return {"score": round(sum(kept.values()), 4), "why": tuple(why), "shares": kept}
