"""The log. It says where a failure happened and never what the data was."""

import logging
import traceback

from notes_app.core.errors import NotesError, explain

log = logging.getLogger("notes_app")
log.propagate = False
log.addHandler(logging.NullHandler())


def report(error: BaseException) -> str:
    """Logs a failure and returns the sentence to show. Messages can quote notes or keys, so none is logged."""
    cause = error.__cause__ if isinstance(error, NotesError) and error.__cause__ else error
    frames = "".join(traceback.format_tb(cause.__traceback__))
    detail = cause.name if isinstance(cause, ImportError) else getattr(cause, "errno", None)
    log.error("%s %s\n%s", type(cause).__name__, detail or "", frames)
    return explain(error)
