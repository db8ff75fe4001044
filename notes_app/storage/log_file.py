"""The rotating file that the log goes to."""

import logging
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from notes_app.core.log import log
from notes_app.storage.files import touch_private


class _PrivateHandler(RotatingFileHandler):
    def _open(self) -> Any:
        touch_private(Path(self.baseFilename))
        return super()._open()

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk is reported by whatever failed first, not by the log."""


def start_logging(file: Path) -> None:
    for old in list(log.handlers):
        log.removeHandler(old)
        old.close()
    handler = _PrivateHandler(file, maxBytes=500_000, backupCount=3, encoding="utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(message)s"))
    log.addHandler(handler)
    log.setLevel(logging.INFO)
