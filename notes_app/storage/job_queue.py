"""The durable queue of background work. A job leaves it only together with its result."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from notes_app.storage.database import IN_LIST, Database, as_list
from notes_app.storage.leases import Leases

# A job whose process died is due again after this long.
RETRY_AFTER_CRASH_SECONDS = 120
FIRST_RETRY_SECONDS = 30
LONGEST_RETRY_SECONDS = 6 * 3600
# A command does not stay for a job's next try, so it makes that try early, up to this many times.
EARLY_ATTEMPTS = 5
# The kinds of job that other layers withdraw. jobs/runner.py has the table of all kinds.
EXTRACT = "extract"
TITLE = "title"


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    # What it is about, such as a turn's id, in a form that its handler knows. It may be empty.
    subject: str
    # The conversation with which it is deleted, if any.
    conversation: str
    attempts: int


def withdraw_jobs(database: Database, kind: str, subjects: Iterable[object]) -> None:
    database.run(f"DELETE FROM jobs WHERE kind = ? AND subject {IN_LIST}", kind, as_list(map(str, subjects)))


class JobQueue:
    def __init__(self, database: Database, profile: str, leases: Leases) -> None:
        self._database = database
        self._profile = profile
        self._leases = leases

    def add(self, kind: str, subject: str = "", *, conversation: str | None = None, due: float = 0) -> None:
        """Does nothing if a job of that kind and subject is queued already."""
        # Asking first keeps an idle window from writing each time that it looks for recurring jobs.
        sql = "SELECT 1 FROM jobs WHERE profile = ? AND kind = ? AND subject = ?"
        if not self._database.value(sql, self._profile, kind, subject):
            self._database.insert(
                "jobs", "IGNORE", profile=self._profile, kind=kind, subject=subject, conversation=conversation, due=due
            )

    def due(self, *, early: bool = False) -> list[Job]:
        """Oldest first. With `early`, also those that failed a few times and whose next try is not due yet."""
        rows = self._database.rows(
            """SELECT id, kind, subject, coalesce(conversation, ''), attempts FROM jobs
            WHERE profile = ? AND (due <= ? OR attempts > 0 AND attempts < ?) ORDER BY id""",
            self._profile,
            time.time(),
            EARLY_ATTEMPTS if early else 0,
        )
        return [Job(*row) for row in rows]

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
        """A job that is only waiting for its time to come is not counted."""
        sql = "SELECT count(*) FROM jobs WHERE profile = ? AND (due <= ? OR attempts > 0)"
        return int(self._database.value(sql, self._profile, time.time()))
