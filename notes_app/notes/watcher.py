"""Tells when something in the notes folder may have changed."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path

from notes_app.core.log import log
from notes_app.notes.folder import Folder, printable_name

# A burst of changes, such as a checkout, is reported once it has been quiet this long.
QUIET_MS = 150
LONGEST_BURST_MS = 1200
POLL_MS = 700


def watch(folder: Folder, changed: Callable[[], None], stop: threading.Event, *, polling: bool = False) -> None:
    """Calls `changed` until `stop` is set, and once whenever watching starts, for what came before."""
    import watchfiles

    # Its messages name files.
    logging.getLogger("watchfiles").disabled = True

    def matters(_change: object, location: str) -> bool:
        path = Path(location)
        inside = path.is_relative_to(folder.root) and path != folder.root
        return not inside or folder.allows(printable_name(path.relative_to(folder.root).as_posix()))

    while not stop.is_set():
        if not folder.root.is_dir():
            stop.wait(1)
            continue
        try:
            identity, started = folder.root.stat().st_ino, False
            for changes in watchfiles.watch(
                folder.root,
                watch_filter=matters,
                debounce=LONGEST_BURST_MS,
                step=QUIET_MS,
                stop_event=stop,
                rust_timeout=500,
                yield_on_timeout=True,
                force_polling=polling or None,
                poll_delay_ms=POLL_MS,
                ignore_permission_denied=True,
            ):
                if changes or not started:
                    started = True
                    changed()
                if not folder.root.is_dir() or folder.root.stat().st_ino != identity:
                    break
        except (OSError, RuntimeError, ValueError) as error:
            # No events here: too many folders for the OS, or a name that the watcher cannot decode.
            log.info("watching failed with %s; polling instead", type(error).__name__)
            polling = True
            changed()
            stop.wait(POLL_MS / 1000)
