"""The durable queue of background work. A job leaves it only together with its result."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum

from notes_app.storage.database import Database
from notes_app.storage.leases import Leases

# A job whose process died is due again after this long.
RETRY_AFTER_CRASH_SECONDS = 120
FIRST_RETRY_SECONDS = 30
LONGEST_RETRY_SECONDS = 6 * 3600
# A command does not stay for a job's next try, so it makes that try early, up to this many times.
EARLY_ATTEMPTS = 5


class JobKind(StrEnum):
    # Memories from one turn.
    EXTRACT = "extract"
    TITLE = "title"
    # Memories from a whole imported conversation.
    DISTIL = "distil"


@dataclass(frozen=True)
class Job:
    id: int
    conversation: str
    kind: JobKind
    turn: int
    attempts: int


class Jobs:
    def __init__(self, database: Database, profile: str, leases: Leases) -> None:
        self._database = database
        self._profile = profile
        self._leases = leases

    def add(self, conversation: str, kind: JobKind, turn: int = 0) -> None:
        self._database.insert("jobs", "IGNORE", conversation=conversation, kind=kind, turn=turn)

    def waiting(self, kinds: Collection[JobKind], *, early: bool = False) -> list[Job]:
        """Oldest first, distilling last. With `early`, also those that failed a few times and are not due yet."""
        rows = self._database.rows(
            """SELECT j.id, conversation, kind, turn, attempts FROM jobs j JOIN conversations c ON c.id = conversation
            WHERE profile = ? AND (due <= ? OR attempts < ?) ORDER BY kind = ?, j.id""",
            self._profile,
            time.time(),
            EARLY_ATTEMPTS if early else 0,
            JobKind.DISTIL,
        )
        jobs = [Job(id_, conversation, JobKind(kind), turn, tries) for id_, conversation, kind, turn, tries in rows]
        return [job for job in jobs if job.kind in kinds]

    @contextmanager
    def taken(self, job: Job) -> Iterator[bool]:
        """Holds the job's lease. Yields False if another process has it, or has tried it since it was listed."""
        lease = self._leases.for_job(job.id)
        try:
            yield lease.take() and self._count_attempt(job)
        finally:
            lease.release()

    def _count_attempt(self, job: Job) -> bool:
        sql = "UPDATE jobs SET due = ?, attempts = attempts + 1 WHERE id = ? AND attempts = ?"
        return self._database.run(sql, time.time() + RETRY_AFTER_CRASH_SECONDS, job.id, job.attempts).rowcount == 1

    def postpone(self, job: Job) -> None:
        wait = min(FIRST_RETRY_SECONDS * 2**job.attempts, LONGEST_RETRY_SECONDS)
        self._database.run("UPDATE jobs SET due = ? WHERE id = ?", time.time() + wait, job.id)

    def finish(self, job: Job) -> bool:
        """False if it was withdrawn meanwhile, in which case its result must be dropped."""
        return self._database.run("DELETE FROM jobs WHERE id = ?", job.id).rowcount == 1

    def count(self) -> int:
        sql = "SELECT count(*) FROM jobs JOIN conversations c ON c.id = conversation WHERE profile = ?"
        return int(self._database.value(sql, self._profile))
