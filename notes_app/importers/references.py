"""What rests on the id of a stored message. To all of it, a message that loses its id counts as deleted."""

from collections.abc import Collection
from functools import cached_property

from notes_app.storage.database import IN_LIST, Database, as_list


class References:
    def __init__(self, database: Database) -> None:
        self._database = database

    def was_any_sent(self, messages: Collection[int]) -> bool:
        """Whether one of them has been recalled for a question, or seen by a reply."""
        keys = [str(message) for message in messages]
        sql = f"SELECT 1 FROM drawn_on WHERE kind = 'turn' AND folder = '' AND key {IN_LIST} LIMIT 1"
        return bool(self._database.value(sql, as_list(keys))) or not self._ids_of_hits.isdisjoint(keys)

    def gave_a_memory(self, message: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM memory_history WHERE message = ? LIMIT 1", message))

    def pass_memories_on(self, old: int, new: int) -> None:
        self._database.run(
            """UPDATE memories SET message = ?2 WHERE message = ?1
            AND (profile, id) IN (SELECT profile, memory FROM memory_history WHERE message = ?1)""",
            old,
            new,
        )
        self._database.run("UPDATE memory_history SET message = ? WHERE message = ?", new, old)

    @cached_property
    def _ids_of_hits(self) -> set[str]:
        """A question that got no reply holds its hits, though nothing drew on them. No index covers those."""
        sql = "SELECT node.atom FROM messages, json_tree(record) node WHERE record != '{}' AND node.key = 'id'"
        return set(map(str, self._database.column(sql)))
