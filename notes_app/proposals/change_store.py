"""One profile's changes in the user database. Lists read only the diffs, and never the copies of the notes."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from notes_app.conversations.serialization import read_sources, write_sources
from notes_app.core.errors import NotesError
from notes_app.core.text import well_formed
from notes_app.proposals.change import ChangeState, FileDiff, Hunk, NoteChange, Origin, Version, batch_of_turn
from notes_app.storage.database import Database

# How long a change that was decided stays in the list, and can be undone.
KEPT_DAYS = 90
# A change must be seen as expired twice, this far apart, so that a clock that is briefly wrong erases nothing.
DAYS_TO_CONFIRM = 7
_DAY = 24 * 3600


class Unfinished(NamedTuple):
    change: NoteChange
    goal: ChangeState


class Changes:
    def __init__(self, database: Database, profile: str) -> None:
        self.database = database
        self.profile = profile

    def find(self, id_: str) -> NoteChange | None:
        return next(iter(self._select("id = ?", well_formed(id_))), None)

    def all(self) -> list[NoteChange]:
        return self._select("1")

    def waiting(self) -> list[NoteChange]:
        return self._select("state = ?", ChangeState.PROPOSED)

    def decided_after(self, moment: float) -> list[NoteChange]:
        return self._select("decided > ?", moment)

    def of_conversation(self, conversation: str) -> list[NoteChange]:
        return self._select("conversation = ?", conversation)

    def waiting_from(self, origin: Origin) -> list[NoteChange]:
        """Returns the waiting changes of the origin's whole conversation, or of the same other assistant."""
        condition = "conversation = ? AND author = ? AND state = ? AND goal IS NULL"
        return self._select(condition, origin.conversation, origin.author, ChangeState.PROPOSED)

    def _select(self, condition: str, *values: Any) -> list[NoteChange]:
        """Returns the changes oldest first."""
        sql = f"SELECT * FROM note_changes WHERE profile = ? AND {condition} ORDER BY created, rowid"
        # Parsing inside the connection makes damaged JSON trigger a check of the database.
        with self.database.connection():
            return list(map(_change_from, self.database.rows(sql, self.profile, *values)))

    def add(self, change: NoteChange, versions: Sequence[Version]) -> None:
        with self.database.write():
            self.database.insert(
                "note_changes",
                id=change.id,
                profile=self.profile,
                **asdict(change.origin),
                created=change.created,
                **_changing_columns(change),
            )
            self._set_versions(change.id, versions, is_plan=False)

    def update(self, change: NoteChange, versions: Sequence[Version] | None = None) -> None:
        """Updating a change also discards any plan for writing it."""
        columns = _changing_columns(change)
        assignments = ", ".join(f"{name} = ?" for name in columns)
        with self.database.write():
            sql = f"UPDATE note_changes SET {assignments}, goal = NULL WHERE id = ?"
            if self.database.run(sql, *columns.values(), change.id).rowcount:
                self._set_versions(change.id, (), is_plan=True)
                if versions is not None:
                    self._set_versions(change.id, versions, is_plan=False)

    def set_problem(self, id_: str, problem: str) -> None:
        self.database.run(
            "UPDATE note_changes SET problem = ?1 WHERE id = ?2 AND problem != ?1", well_formed(problem), id_
        )

    def remove(self, id_: str) -> None:
        self.database.run("DELETE FROM note_changes WHERE id = ?", id_)

    def remove_expired(self) -> None:
        now = time.time()
        is_old = f"state != '{ChangeState.PROPOSED}' AND goal IS NULL AND decided < ?1"
        old_from = now - (KEPT_DAYS - DAYS_TO_CONFIRM) * _DAY
        with self.database.write():
            run = self.database.run
            run(f"UPDATE note_changes SET expiring = NULL WHERE expiring NOT NULL AND NOT ({is_old})", old_from)
            run(f"UPDATE note_changes SET expiring = ?2 WHERE {is_old} AND coalesce(expiring > ?2, 1)", old_from, now)
            run("DELETE FROM note_changes WHERE expiring < ?", now - DAYS_TO_CONFIRM * _DAY)

    def join_batch(self, batch: str, into: str) -> None:
        sql = "UPDATE note_changes SET batch = ? WHERE batch = ? AND state = ? AND goal IS NULL"
        self.database.run(sql, into, batch, ChangeState.PROPOSED)

    def relocate(self, location: str, new_location: str) -> None:
        self.database.run("UPDATE note_changes SET location = ? WHERE location = ?", new_location, location)

    def reject_those_of(self, conversation: str, turn: int) -> None:
        """Rejects a replaced turn's changes. What they replaced waits again, unless the user decided on any."""
        own = self._select("conversation = ? AND turn = ?", conversation, turn)
        for change in own:
            if change.is_waiting:
                sql = "UPDATE note_changes SET state = ?, decided = ? WHERE id = ?"
                self.database.run(sql, ChangeState.REJECTED, time.time(), change.id)
        if all(change.is_waiting or change.dropped_by for change in own):
            self.database.run(
                "UPDATE note_changes SET state = ?, decided = 0, dropped_by = '' WHERE dropped_by = ? AND turn != ?",
                ChangeState.PROPOSED,
                batch_of_turn(conversation, turn),
                turn,
            )

    def begin_writing(self, change: NoteChange, goal: ChangeState, plan: Sequence[Version]) -> None:
        """Once this is committed, the old bytes are safe, and any run can finish the work or take it back."""
        with self.database.write():
            self.update(change)
            self._set_versions(change.id, plan, is_plan=True)
            self.database.run("UPDATE note_changes SET goal = ? WHERE id = ?", goal, change.id)

    def unfinished(self) -> list[Unfinished]:
        """Returns the interrupted writes of all profiles, since they share the notes."""
        rows = self.database.rows("SELECT * FROM note_changes WHERE goal IS NOT NULL")
        return [Unfinished(_change_from(row), ChangeState(row["goal"])) for row in rows]

    def versions(self, change: NoteChange, *, is_plan: bool = False) -> list[Version]:
        """A repair may have cost a row or the end of one, and such bytes must never reach a note."""
        sql = "SELECT * FROM note_versions WHERE change = ? AND is_plan = ? ORDER BY position"
        rows = self.database.rows(sql, change.id, is_plan)
        versions = list(map(_version_from, rows))
        if not rows or rows[0]["digest"] != _digest_of(versions):
            raise NotesError("Damage to the app's database has cost the copies that this change needs.")
        return versions

    def _set_versions(self, id_: str, versions: Sequence[Version], *, is_plan: bool) -> None:
        self.database.run("DELETE FROM note_versions WHERE change = ? AND is_plan = ?", id_, is_plan)
        digest = _digest_of(versions)
        for position, version in enumerate(versions):
            columns = {"is_plan": is_plan, "position": position, "digest": digest, **vars(version)}
            self.database.insert("note_versions", change=id_, **columns)


def _version_from(row: sqlite3.Row) -> Version:
    return Version(row["path"], row["new_path"], row["before"], row["after"], bool(row["only_links"]), row["template"])


def _digest_of(versions: Sequence[Version]) -> str:
    digest = hashlib.sha256()
    for version in versions:
        for data in (version.path.encode(), version.new_path.encode(), version.before, version.after, version.template):
            digest.update(hashlib.sha256(data).digest() if isinstance(data, bytes) else b"none")
    return digest.hexdigest()


def _changing_columns(change: NoteChange) -> dict[str, Any]:
    return {
        "folder": change.folder,
        "location": change.location,
        "state": change.state,
        "problem": well_formed(change.problem),
        "decided": change.decided,
        "diffs": json.dumps([asdict(diff) for diff in change.diffs]),
        "made_folders": json.dumps(change.made_folders),
        "is_in_part": change.is_in_part,
        "drew_on": write_sources(change.drew_on),
        "dropped_by": change.dropped_by,
        "remark": change.remark,
    }


def _change_from(row: sqlite3.Row) -> NoteChange:
    return NoteChange(
        id=row["id"],
        origin=Origin(row["author"], row["batch"], row["conversation"], row["turn"]),
        folder=row["folder"],
        location=row["location"],
        diffs=tuple(map(_diff_from, json.loads(row["diffs"]))),
        created=row["created"],
        state=ChangeState(row["state"]),
        decided=row["decided"],
        problem=row["problem"],
        made_folders=tuple(json.loads(row["made_folders"])),
        is_in_part=bool(row["is_in_part"]),
        drew_on=read_sources(row["drew_on"]),
        dropped_by=row["dropped_by"],
        remark=row["remark"],
    )


def _diff_from(values: dict[str, Any]) -> FileDiff:
    hunks = (
        Hunk(hunk["line"], tuple(hunk["above"]), tuple(hunk["removed"]), tuple(hunk["added"]), tuple(hunk["below"]))
        for hunk in values["hunks"]
    )
    return FileDiff(values["path"], values["new_path"], values["is_new"], tuple(hunks), values["only_links"])
