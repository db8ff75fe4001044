"""The rotating file that the log goes to."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from notes_app.core.log import log
from notes_app.storage.files import touch_private

MAX_BYTES = 500_000
OLDER_FILES = 3


class _SharedFile(logging.Handler):
    """Opens the log anew for each record, since several processes write to it and Windows renames no open file."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._file = file

    def emit(self, record: logging.LogRecord) -> None:
        # While another program has the file open, it grows past its limit.
        with suppress(OSError):
            if self._file.stat().st_size >= MAX_BYTES:
                self._rotate()
        # A full disk is reported by whatever failed first, not by the log.
        with suppress(OSError):
            touch_private(self._file)
            with self._file.open("a", encoding="utf-8", errors="backslashreplace") as stream:
                stream.write(self.format(record) + "\n")

    def _rotate(self) -> None:
        # The step that is likely to fail comes first, so that failing pushes no older file out.
        os.replace(self._file, f"{self._file}.0")
        for number in reversed(range(OLDER_FILES)):
            with suppress(FileNotFoundError):
                os.replace(f"{self._file}.{number}", f"{self._file}.{number + 1}")


def start_logging(file: Path) -> None:
    for old in list(log.handlers):
        log.removeHandler(old)
        old.close()
    handler = _SharedFile(file)
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
