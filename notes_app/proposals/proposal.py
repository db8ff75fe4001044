"""Something that waits for the user's word, and where it is kept. services/proposals.py has the table of kinds."""

import json
import time
from dataclasses import dataclass, field
from typing import Any

from notes_app.conversations.serialization import read_sources, write_sources
from notes_app.core.sources import Source
from notes_app.core.text import well_formed
from notes_app.proposals.change import new_change_id
from notes_app.storage.database import Database

# The kinds that the command line or the window know by name. Any other is named only in its tool's file.
CHANGE = "change"
REMEMBER = "remember"
FORGET = "forget"
READ_ALL = "read_all"
MERGE = "merge"
CONTRADICTION = "contradiction"


@dataclass(frozen=True)
class Proposal:
    kind: str
    # All that the user is to judge, as plain text.
    summary: str
    # What accepting needs, as JSON values.
    payload: dict[str, Any] = field(default_factory=dict)
    # What the summary and the payload may repeat. If a tool leaves it empty, it is all that the model had seen.
    drew_on: frozenset[Source] = frozenset()
    id: str = field(default_factory=new_change_id)
    # Where the proposal was made. One from another assistant or from a job has neither.
    conversation: str = ""
    turn: int = 0


@dataclass(frozen=True)
class Proposals:
    """Stores one profile's proposals, except the kinds that have a table of their own."""

    database: Database
    profile: str

    def add(self, proposal: Proposal) -> None:
        self.database.insert(
            "proposals",
            id=proposal.id,
            profile=self.profile,
            conversation=proposal.conversation or None,
            turn=proposal.turn or None,
            kind=proposal.kind,
            summary=well_formed(proposal.summary),
            payload=json.dumps(proposal.payload),
            drew_on=write_sources(proposal.drew_on),
            created=time.time(),
        )

    def waiting(self) -> list[Proposal]:
        return self._select("is_waiting")

    def of_conversation(self, conversation: str | None) -> list[Proposal]:
        """The result includes proposals that have been decided."""
        return self._select("conversation IS ?", conversation)

    def set_waiting(self, id_: str, is_waiting: bool) -> bool:
        """Returns False if the flag had that value already, as when another window has just decided."""
        sql = "UPDATE proposals SET is_waiting = ?1 WHERE id = ?2 AND is_waiting != ?1"
        return self.database.run(sql, is_waiting, id_).rowcount == 1

    def withdraw_those_of(self, turn: int) -> None:
        self.database.run("UPDATE proposals SET is_waiting = 0 WHERE turn = ?", turn)

    def _select(self, condition: str, *values: str | None) -> list[Proposal]:
        sql = f"SELECT * FROM proposals WHERE profile = ? AND {condition} ORDER BY created, rowid"
        # Parsing inside the connection makes damaged JSON trigger a check of the database.
        with self.database.connection():
            return [
                Proposal(
                    row["kind"],
                    row["summary"],
                    json.loads(row["payload"]),
                    read_sources(row["drew_on"]),
                    row["id"],
                    row["conversation"] or "",
                    row["turn"] or 0,
                )
                for row in self.database.rows(sql, self.profile, *values)
            ]
