"""The durable queue of background work. A job leaves it only together with its result."""

import time
from dataclasses import dataclass

from notes_app.storage.database import Database

# A process that takes a job and dies gives it up after this long.
LEASE_SECONDS = 120
FIRST_RETRY_SECONDS, LONGEST_RETRY_SECONDS = 30, 6 * 3600


@dataclass(frozen=True)
class Job:
    id: int
    conversation: str
    # "extract", "title" or "distil"
    kind: str
    turn: int
    attempts: int


class Jobs:
    def __init__(self, database: Database, profile: str) -> None:
        self._database, self._profile = database, profile

    def add(self, conversation: str, kind: str, turn: int = 0) -> None:
        self._database.insert("jobs", "IGNORE", conversation=conversation, kind=kind, turn=turn)

    def waiting(self, kinds: tuple[str, ...], *, early: bool = False) -> list[Job]:
        """Oldest first, distilling last. With `early`, also those that failed once or twice and are not due yet."""
        rows = self._database.rows(
            """SELECT j.id, conversation, kind, turn, attempts FROM jobs j JOIN conversations c ON c.id = conversation
            WHERE profile = ? AND (due <= ? OR (? AND attempts < 5)) ORDER BY kind = 'distil', j.id""",
            self._profile,
            time.time(),
            early,
        )
        return [Job(*row) for row in rows if row["kind"] in kinds]

    def take(self, job: Job) -> bool:
        """False if another process was quicker."""
        sql = "UPDATE jobs SET due = ?, attempts = attempts + 1 WHERE id = ? AND attempts = ?"
        return self._database.run(sql, time.time() + LEASE_SECONDS, job.id, job.attempts).rowcount == 1

    def postpone(self, job: Job) -> None:
        wait = min(FIRST_RETRY_SECONDS * 2 ** min(job.attempts, 20), LONGEST_RETRY_SECONDS)
        self._database.run("UPDATE jobs SET due = ? WHERE id = ?", time.time() + wait, job.id)

    def finish(self, job: Job) -> bool:
        """False if it was finished or withdrawn meanwhile, in which case its result must be dropped."""
        return self._database.run("DELETE FROM jobs WHERE id = ?", job.id).rowcount == 1

    def count(self) -> int:
        sql = "SELECT count(*) FROM jobs JOIN conversations c ON c.id = conversation WHERE profile = ?"
        return int(self._database.value(sql, self._profile))
