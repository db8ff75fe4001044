"""The table of what the user database keeps of a model's words, so that forgetting and moved notes reach it all."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from notes_app.conversations.serialization import read_sources
from notes_app.core.sources import Source
from notes_app.storage.database import IN_LIST, Database, as_list


@dataclass(frozen=True)
class StoredThing:
    table: str
    # The column that lists the sources which a row drew on. Whoever sends a row first asks if any is withheld.
    drew_on: str
    # Whether a row is deleted when something that it drew on is forgotten. If not, it stays on the user's screen.
    is_erased: bool
    # Further columns of JSON in which sources or hits stand.
    also_names: tuple[str, ...] = ()


STORED_THINGS = (
    # Replies stay, and scrubbing.py takes out of them what is not on show.
    StoredThing("messages", "sources", is_erased=False, also_names=("record", "content")),
    StoredThing("outcomes", "partial_sources", is_erased=False),
    # Erasing a change would take away its Undo.
    StoredThing("note_changes", "drew_on", is_erased=False),
    StoredThing("summaries", "sources", is_erased=True),
    StoredThing("proposals", "drew_on", is_erased=True),
    # A check repeats the queries that the model made. It is made again from what is left of the reply.
    StoredThing("answer_checks", "drew_on", is_erased=True, also_names=("reasons", "watch")),
)


def erase_what_drew_on(database: Database, gone: Collection[Source]) -> None:
    for thing in STORED_THINGS:
        if thing.is_erased:
            rows = database.rows(f"SELECT rowid, {thing.drew_on} FROM {thing.table}")
            doomed = [row for row, drew_on in rows if any(source in gone for source in read_sources(drew_on))]
            database.run(f"DELETE FROM {thing.table} WHERE rowid {IN_LIST}", as_list(doomed))


def redirect(database: Database, old: Source, new: Source) -> None:
    """All that is stored of `old` becomes `new`'s, for when the old path or number has come to mean something else."""

    def redirected(node: dict[str, Any]) -> dict[str, Any]:
        # A source has a `key`. A hit has a `path` if it is from a note, and else an `id`.
        field = next((name for name in ("key", "path", "id") if node.get(name) == old.key), None)
        is_the_old = field and (node.get("kind"), node.get("folder", "")) == (old.kind, old.folder)
        return node | {str(field): new.key} if is_the_old else node

    columns = [(thing.table, name) for thing in STORED_THINGS for name in (thing.drew_on, *thing.also_names)]
    with database.write():
        for table, column in columns:
            rows = database.rows(f"SELECT rowid, {column} FROM {table} WHERE instr({column}, ?)", json.dumps(old.key))
            for row, stored in rows:
                changed = json.dumps(json.loads(stored, object_hook=redirected))
                database.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", changed, row)
