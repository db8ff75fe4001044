"""Tells when something in the notes folder may have changed."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from notes_app.core.file_names import printable_name
from notes_app.core.log import log
from notes_app.notes.access import name_behind_stub
from notes_app.notes.folder import Folder
from notes_app.notes.vault import is_settings_file

# A burst of changes, such as a checkout, is reported once it has been quiet this long.
QUIET_MS = 150
LONGEST_BURST_MS = 1200
POLL_MS = 700
# A drive that is unplugged sends no event, so the folder itself is looked at this often.
_CHECK_FOLDER_MS = 500
_WAIT_FOR_FOLDER_SECONDS = 1


def watch(folder: Folder, changed: Callable[[], None], stop: threading.Event, *, polling: bool = False) -> None:
    """Calls `changed` until `stop` is set, and once whenever watching starts, for what came before."""
    # watchfiles would log the names of files.
    logging.getLogger("watchfiles").disabled = True
    while not stop.is_set():
        if not folder.root.is_dir():
            stop.wait(_WAIT_FOR_FOLDER_SECONDS)
            continue
        try:
            _watch_until_replaced(folder, changed, stop, polling)
        except (OSError, RuntimeError, ValueError) as error:
            # Events are unavailable: there are too many folders for the OS, or a name that watchfiles cannot decode.
            log.info("watching failed with %s; polling instead", type(error).__name__)
            polling = True
            changed()
            stop.wait(POLL_MS / 1000)


def _watch_until_replaced(folder: Folder, changed: Callable[[], None], stop: threading.Event, polling: bool) -> None:
    """Returns when the folder is gone or another has its name, since the OS goes on watching the old one."""
    import watchfiles

    inode = folder.root.stat().st_ino
    bursts = watchfiles.watch(
        folder.root,
        watch_filter=lambda _change, location: _matters(folder, Path(location)),
        debounce=LONGEST_BURST_MS,
        step=QUIET_MS,
        stop_event=stop,
        rust_timeout=_CHECK_FOLDER_MS,
        yield_on_timeout=True,
        # None leaves the choice to watchfiles, which knows systems that need polling.
        force_polling=True if polling else None,
        poll_delay_ms=POLL_MS,
        ignore_permission_denied=True,
    )
    is_first = True
    for changes in bursts:
        if changes or is_first:
            changed()
        is_first = False
        if not folder.root.is_dir() or folder.root.stat().st_ino != inode:
            return


def _matters(folder: Folder, location: Path) -> bool:
    if location == folder.root or not location.is_relative_to(folder.root):
        return True
    location = location.with_name(name_behind_stub(location.name) or location.name)
    path = printable_name(location.relative_to(folder.root).as_posix())
    return folder.allows(path) or is_settings_file(path)
