"""Failures that a user can understand and act on."""

import errno
from collections.abc import Callable

Notify = Callable[[str], None]


class NotesError(Exception):
    """Its text is one plain sentence or two, fit to show as it is."""


class DamagedDatabase(NotesError):
    pass


def explain(error: BaseException) -> str:
    """A sentence for any failure, with no traceback in it."""
    if isinstance(error, NotesError):
        return str(error)
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EFBIG, getattr(errno, "EDQUOT", errno.ENOSPC)):
            return f"The disk is full{place}. Free some space and try again; what was stored is whole."
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            return f"A file or folder is read-only or not permitted{place}. What was stored is whole."
        return f"{error.strerror or error}{place}."
    return f"Something unexpected went wrong ({type(error).__name__}). The log says where."
