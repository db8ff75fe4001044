"""The MCP server's one thread: it embeds waiting passages when no window is there to do it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from notes_app.app import NotesApp
from notes_app.core.log import report

CHECK_SECONDS = 3
AFTER_A_FAILURE_SECONDS = 300


@contextmanager
def embedding_the_backlog(app: NotesApp) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_work, args=(app, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join(2)


def _work(app: NotesApp, stop: threading.Event) -> None:
    waiting_before = 0
    while not stop.wait(CHECK_SECONDS):
        try:
            waiting = app.indexing.waiting()
            # A backlog that is dwindling is being worked on by the window.
            if 0 < waiting_before <= waiting:
                for _progress in app.indexing.embed_gently():
                    if stop.is_set():
                        return
            waiting_before = waiting
        except Exception as error:
            app.notify(report(error))
            stop.wait(AFTER_A_FAILURE_SECONDS)
