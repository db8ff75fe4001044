"""Failures that a user can understand and act on."""

import errno
from collections.abc import Callable
from enum import StrEnum

Notify = Callable[[str], None]
_DISK_FULL = (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC))
_NOT_PERMITTED = (errno.EROFS, errno.EACCES, errno.EPERM)


class Remedy(StrEnum):
    """What a front end can offer beside a failure's text."""

    # The first three open the settings: at the key, model and cap, at Advanced, and at the exclusions.
    OPEN_SETTINGS = "open settings"
    OPEN_ADVANCED = "open advanced"
    OPEN_EXCLUSIONS = "open exclusions"
    # The model refused the question.
    REWORD = "reword"


class NotesError(Exception):
    """An error whose text is a plain sentence or two, fit to show to the user as it is."""

    def __init__(self, *args: object, remedy: Remedy | None = None) -> None:
        super().__init__(*args)
        self.remedy = remedy


class DamagedDatabase(NotesError):
    pass


def explain(error: BaseException) -> str:
    """A sentence for any failure, with no traceback in it."""
    if isinstance(error, NotesError):
        return str(error)
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        if error.errno in _DISK_FULL:
            return f"The disk is full{place}. Free some space and try again; what was stored is whole."
        if error.errno in _NOT_PERMITTED:
            return f"A file or folder is read-only or not permitted{place}. What was stored is whole."
        return f"{error.strerror or error}{place}."
    return f"Something unexpected went wrong ({type(error).__name__}). The log says where."


def remedy_for(error: BaseException) -> Remedy | None:
    return error.remedy if isinstance(error, NotesError) else None
