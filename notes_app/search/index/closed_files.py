"""Files that could not be read. Each is a document with no passages, so that names, links and dates reach it."""

import posixpath

from notes_app.notes.dates import day_in_path
from notes_app.notes.walk import Entry
from notes_app.search.index.database import IndexDatabase
from notes_app.search.index.links import names_of
from notes_app.storage.database import as_list

# In place of a space's name, so that no count, list or search of the notes meets them.
CLOSED = "closed"


def put_closed(index: IndexDatabase, entry: Entry) -> None:
    """A trigger removes it with its row of `files`."""
    remove_closed(index, entry.label)
    title = posixpath.basename(entry.path)
    day = day_in_path(entry.path)
    document = index.insert("documents", space=CLOSED, key=entry.label, title=title, day=day, time=entry.modified)
    names = as_list(names_of(entry.label, []))
    index.run("INSERT OR IGNORE INTO names SELECT ?, value FROM json_each(?)", document, names)


def remove_closed(index: IndexDatabase, label: str) -> None:
    index.run("DELETE FROM documents WHERE space = ? AND key = ?", CLOSED, label)
