"""A database whose file any process may replace with a repaired one, while others have it open."""

from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from notes_app.storage.database import Database, Migrations
from notes_app.storage.files import ReentrantLock, touch_private

# Device and inode. No other file can be given them while a connection holds this one open.
FileId = tuple[int, int]


class ReplaceableDatabase(Database, ABC):
    """Before each use, and again inside each write, it makes sure that its file is still the one at the path."""

    def __init__(self, file: Path, migrations: Migrations, damage_mark: Path, *, precious: bool) -> None:
        super().__init__(file, migrations, precious=precious)
        self.file = file
        # Whoever repairs, replaces or copies the file holds this lock.
        self.lock = ReentrantLock(file.with_suffix(".upkeep"))
        # The mark is a file, so that damage which one process finds is repaired by whichever comes next.
        self._damage_mark = damage_mark
        self._opened: FileId | None = None

    @abstractmethod
    def _prepare(self) -> None:
        """Creates, repairs or migrates the file. It must use `_unguarded`, as this object is not ready yet."""

    def _unguarded(self) -> Database:
        return Database(self.file, self._migrations, precious=self._precious)

    def _file_id(self) -> FileId | None:
        try:
            info = self.file.stat()
        except FileNotFoundError:
            return None
        return info.st_dev, info.st_ino

    def _has_the_present_file(self) -> bool:
        return self._opened is not None and self._opened == self._file_id()

    def _is_ready(self) -> bool:
        return self._has_the_present_file()

    def _make_ready(self) -> None:
        if self._is_ready():
            return
        with self.lock.among_threads:
            while not self._is_ready():
                self.close()
                found = self._file_id()
                self._prepare()
                # If the file has been replaced meanwhile, the loop prepares the new one.
                self._opened = found

    def _note_damage(self) -> None:
        if self._has_the_present_file():
            # Where not even an empty file can be made, the next read finds the damage again.
            with suppress(OSError):
                touch_private(self._damage_mark)

    def close(self) -> None:
        self._opened = None
        super().close()
