"""What is stored about a read-all: its offer, its outcome, and the cache of its quotes."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.core.text import counted, dollars
from notes_app.storage.database import IN_LIST, Database, as_list


@dataclass(frozen=True)
class ReadAllOffer:
    """What the user is shown before anything is sent."""

    look_for: str
    filters: Filters
    # The notes and folders that it is limited to, in words, or empty.
    within: str
    notes: int
    # How many of the notes were read for the same question before, and have not changed since.
    read_before: int
    # A local model has no cost.
    cost: float | None
    seconds: int

    def __str__(self) -> str:
        notes = counted(self.notes, "note") + self.filters.described()
        if self.within:
            notes += f", in {self.within}"
        to_send = self.notes - self.read_before
        if not to_send:
            return f"{notes}. They were read for this question before, so only the findings will be sent."
        minutes = round(self.seconds / 60)
        time = f"about {counted(minutes, 'minute')}" if minutes else "under a minute"
        sent = f"The {to_send:,} not yet read for this question" if self.read_before else "These notes"
        if self.cost is None:
            return f"{notes}: {time}. {sent} will be sent in full to your local model."
        cost = f"about {dollars(self.cost)} plus the answer"
        return f"{notes}: {cost}, and {time}. {sent} will be sent in full to Anthropic."


@dataclass(frozen=True)
class Unread:
    source: Source
    why: str


@dataclass(frozen=True)
class ReadAllOutcome:
    notes_read: int
    unread: tuple[Unread, ...]
    findings: int
    # How many quotes were dropped because they were not in their note.
    dropped: int
    # How many findings did not fit into the request.
    left_out: int

    def __str__(self) -> str:
        notes = counted(self.notes_read + len(self.unread), "note")
        if self.unread:
            parts = [f"Read {self.notes_read:,} of {notes}"]
        else:
            parts = [f"Read {notes}" if self.notes_read == 1 else f"Read all {notes}"]
        parts.append(counted(self.findings, "finding"))
        if self.left_out:
            parts.append(f"{self.left_out:,} of them did not fit into the request")
        if self.dropped:
            parts.append(f"{counted(self.dropped, 'quote')} dropped as not in the note")
        return " · ".join(parts)


class PartQuotes(NamedTuple):
    # The first and last line of each quote, counted from 0 within the part.
    lines: tuple[tuple[int, int], ...]
    dropped: int


@dataclass(frozen=True)
class QuoteCache:
    """Keeps any part of a note from being paid for twice. It stores line numbers, and no word of any note.

    A part's key is a digest of its text, the question and the model, so one turn's quotes serve any other.
    """

    database: Database

    def of(self, digests: Iterable[str]) -> dict[str, PartQuotes]:
        with self.database.connection():
            rows = self.database.rows(f"SELECT * FROM findings WHERE digest {IN_LIST}", as_list(digests))
            return {
                row["digest"]: PartQuotes(tuple(map(tuple, json.loads(row["lines"]))), row["dropped"]) for row in rows
            }

    def add(self, turn: int, quotes: Mapping[str, PartQuotes]) -> None:
        with self.database.write():
            for digest, each in quotes.items():
                columns = {"digest": digest, "lines": json.dumps(each.lines), "dropped": each.dropped}
                self.database.insert("findings", "REPLACE", turn=turn, **columns)
