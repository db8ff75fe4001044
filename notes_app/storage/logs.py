"""The rotating log. It says where a failure happened and never what the data was."""

import logging
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Any

from notes_app.errors import NotesError, explain
from notes_app.storage.files import touch_private

log = logging.getLogger("notes_app")
log.propagate = False
log.addHandler(logging.NullHandler())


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


def report(error: BaseException) -> str:
    """Logs a failure and returns the sentence to show. Messages can quote notes or keys, so none is logged."""
    cause = error.__cause__ if isinstance(error, NotesError) and error.__cause__ else error
    frames = "".join(traceback.format_tb(cause.__traceback__))
    detail = cause.name if isinstance(cause, ImportError) else getattr(cause, "errno", None)
    log.error("%s %s\n%s", type(cause).__name__, detail or "", frames)
    return explain(error)
