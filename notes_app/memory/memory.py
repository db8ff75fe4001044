"""A long-term memory, which is one self-contained statement about the user, and its export as Markdown and JSON."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.core.times import iso

MemoryKind = Literal["fact", "preference", "decision", "pattern", "fix", "to-do"]
KINDS: tuple[str, ...] = get_args(MemoryKind)
Subject = Literal["About you", "People", "Work", "Home", "Health", "Money", "Interests", "Plans"]
# A waiting memory is one that a model suggested. It is neither recalled nor shared until the user accepts it.
MemoryStatus = Literal["active", "waiting", "superseded", "archived"]
# The app's own authors of memories. Another assistant goes by the name that it gives.
USER = "user"
EXTRACTION = "extraction"
MERGING = "merging"
OWN_AUTHORS = (USER, EXTRACTION, MERGING)
MAX_CHARS = 4000
IMPORTANCES = range(1, 6)
# At the start of a list item, these marks would make it a heading, a quotation, a list or code.
_BLOCK_MARK = re.compile(r"^(?:\#+\s|>|[-+*]\s|```|~~~)")
_THE_USER = re.compile(
    r"(?:The user|User)(?:(?P<owns>['’]s)| (?P<adverb>(?:\w+ly |never |always |often |also |now |)"
    r")(?P<verb>[a-z']+))"
)
_GOES_ON_ABOUT_THEM = re.compile(r"\b(?:(?:and|but|or) \w+s|they|their|them|he|she|his|her)\b")
_FIRST_PERSON = re.compile(r"(?:^|(?<=[a-z,.;:] ))I(?: am| was|['’]m)?\b|\b(?:[Mm]y|me|mine(?=[.,]|$)|myself)\b")
_FIRST_PERSON_SIGN = re.compile(r"^(?:I|My)\b|\b(?:I|my)\b")
_NOT_TO_BE_TURNED = re.compile(r"\b[Yy]our?\b|[\"“]")
_YOUR_FORM = {
    "is": "are",
    "was": "were",
    "has": "have",
    "does": "do",
    "goes": "go",
    "doesn't": "don't",
    "isn't": "aren't",
    "i": "you",
    "i am": "you are",
    "i was": "you were",
    "i'm": "you're",
    "my": "your",
    "me": "you",
    "mine": "yours",
    "myself": "yourself",
}


@dataclass(frozen=True)
class Description:
    """What the background model says of a memory. It serves search and the Memory view, and goes to no model."""

    # A `Subject`, which is the heading that it stands under.
    subject: str = ""
    # The statement in the second person.
    to_you: str = ""
    # For each person or thing, its name and then its other names: ("Priya Nair", "manager", "boss").
    concerns: tuple[tuple[str, ...], ...] = ()
    # When it matters, such as "writing a brief".
    occasions: tuple[str, ...] = ()
    # The memory tells the assistant how to answer or act.
    is_instruction: bool = False
    # The ids of the other memories that the model saw, whose words it may repeat.
    seen_with: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Description":
        lists: dict[str, Any] = {name: tuple(values[name]) for name in ("occasions", "seen_with")}
        lists["concerns"] = tuple(map(tuple, values["concerns"]))
        return cls(**values | lists)

    @property
    def search_words(self) -> str:
        return ", ".join([*(name for names in self.concerns for name in names), *self.occasions])


@dataclass(frozen=True)
class Memory:
    id: str
    profile: str
    text: str
    author: str
    created: float
    updated: float
    kind: str = "fact"
    tags: tuple[str, ...] = ()
    project: str = ""
    importance: int = 3
    status: MemoryStatus = "active"
    pinned: bool = False
    superseded_by: str | None = None
    # The conversation and the message in which the user said it.
    conversation: str | None = None
    message: int | None = None
    # The revision counts the memory's changes, which settles a conflict between machines.
    revision: int = 1
    # When it became true, as a day, a month or a year, if that is known. `created` is when it was learned.
    since: str = ""
    # None until the background model has described this text.
    description: Description | None = None
    # The tidying job has compared this text with the other memories.
    is_reviewed: bool = False

    @property
    def is_preference(self) -> bool:
        return self.kind == "preference" or bool(self.description and self.description.is_instruction)

    @property
    def is_standing(self) -> bool:
        """Whether it goes with every conversation, however many memories there are."""
        return self.pinned or self.is_preference

    def to_json(self) -> dict[str, Any]:
        described = self.description or Description()
        return {name: value for name, value in vars(self).items() if name not in ("description", "is_reviewed")} | {
            "tags": list(self.tags),
            "created": iso(self.created),
            "updated": iso(self.updated),
            "subject": described.subject,
            "concerns": list(map(list, described.concerns)),
            "occasions": list(described.occasions),
        }


def fingerprint(text: str) -> str:
    """Two texts have the same fingerprint if they differ only in case, spacing or a final stop."""
    words = " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(".!。 ")
    return hashlib.sha256(words.encode()).hexdigest()[:32]


def checked(memory: Memory) -> Memory:
    """Returns the memory tidied for storing, or raises NotesError with the reason that it cannot be stored."""
    text = well_formed(memory.text).strip()
    if not text:
        raise NotesError("A memory needs some text.")
    if len(text) > MAX_CHARS:
        raise NotesError(
            f"A memory is one statement of at most {MAX_CHARS:,} characters. Longer text belongs in a note."
        )
    if memory.kind not in KINDS:
        raise NotesError(f"“{memory.kind}” is not a kind of memory. Use one of: {', '.join(KINDS)}.")
    if memory.importance not in IMPORTANCES:
        raise NotesError("Importance is a whole number from 1 to 5.")
    tags = [well_formed(tag).strip("# ") for tag in memory.tags]
    return replace(
        memory,
        text=text,
        tags=tuple(dict.fromkeys(tag for tag in tags if tag)),
        project=well_formed(memory.project).strip(),
        author=well_formed(memory.author),
    )


def addressed(memory: Memory) -> str:
    """Returns the statement in the second person. Until a model has put it so, only plain English ones are changed."""
    if memory.description and memory.description.to_you:
        return memory.description.to_you
    text = memory.text
    if opening := _THE_USER.match(text):
        # "And works" would need a parser, and a wrong guess reads worse than the third person.
        if _GOES_ON_ABOUT_THEM.search(text):
            return text
        verb = opening["verb"] or ""
        verb = _YOUR_FORM.get(verb) or re.sub(r"(?<=ch|sh|ss)es$|(?<=[^sui])s$", "", re.sub(r"ies$", "y", verb))
        return ("Your" if opening["owns"] else f"You {opening['adverb']}{verb}") + text[opening.end() :]
    # In an instruction "you" is the assistant, and in a quotation "I" may be anyone.
    if _NOT_TO_BE_TURNED.search(text) or not _FIRST_PERSON_SIGN.search(text):
        return text
    turned = _FIRST_PERSON.sub(lambda word: _YOUR_FORM[word[0].lower().replace("’", "'")], text)
    return re.sub(r"(?:^|(?<=[.!?] ))you", "You", turned)


def memories_markdown(memories: Sequence[Memory]) -> str:
    lines = ["# Memories"]
    for status in get_args(MemoryStatus):
        if group := [memory for memory in memories if memory.status == status]:
            lines += ["", f"## {status.title()}", "", *map(_item, group)]
    return "\n".join(lines) + "\n"


def memories_json(memories: Sequence[Memory]) -> dict[str, Any]:
    return {"memories": [memory.to_json() for memory in memories]}


def _item(memory: Memory) -> str:
    tags = [f"#{tag}" for tag in memory.tags]
    details = [memory.kind, memory.project, *tags, memory.author, iso(memory.created)[:10]]
    text = _BLOCK_MARK.sub(r"\\\g<0>", memory.text.strip())
    item = f"- {text} ({', '.join(filter(None, details))})"
    # Any part may hold a line break, after which it could start a heading or an item of its own.
    return " ".join(item.split())
