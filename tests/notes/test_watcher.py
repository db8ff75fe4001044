import threading

from notes_app.notes.folder import Folder
from notes_app.notes.watcher import watch
from tests.support.files import write
from tests.support.system import wait_until


def test_polling_notices_changes(notes):
    stop = threading.Event()
    changes = []
    watcher = threading.Thread(
        target=watch, args=(Folder(notes), lambda: changes.append(1), stop), kwargs={"polling": True}
    )
    watcher.start()
    wait_until(lambda: changes)
    write(notes, {"new.md": "x"})
    wait_until(lambda: len(changes) == 2)
    stop.set()
    watcher.join()
