"""Says which turns and jobs are running, in any process, so that no second one joins them.

A lease is an OS lock. It lasts for as long as the work does, and ends by itself when its process is killed.
"""

from pathlib import Path

from notes_app.storage.files import file_lock


class Lease:
    """One run holds a lease at a time. Releasing it twice does no harm."""

    def __init__(self, folder: Path, name: str) -> None:
        self._lock = file_lock(folder / name)
        # This lock is held while a lease is taken or released, so that no one locks a file that is about to be deleted.
        self._turnstile = file_lock(folder / "turnstile")

    def take(self) -> bool:
        """Returns False if another run holds the lease."""
        with self._turnstile:
            try:
                self._lock.acquire(blocking=False)
            except TimeoutError:
                return False
        return True

    def release(self) -> None:
        if not self._lock.is_locked:
            return
        with self._turnstile:
            self._lock.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)


class Leases:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def for_turn(self, turn_id: int) -> Lease:
        return Lease(self._folder, f"turn-{turn_id}")

    def for_schedules(self) -> Lease:
        return Lease(self._folder, "schedules")

    def for_job(self, job_id: int) -> Lease:
        return Lease(self._folder, f"job-{job_id}")
