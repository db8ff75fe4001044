"""Keeps the messages of a deleted conversation from being imported again."""

from notes_app.importers.chats import Said
from notes_app.memory.tombstones import Tombstones, import_key


class Deleted:
    """For one conversation, whose parts it is given in order."""

    def __init__(self, tombstones: Tombstones, origin: str) -> None:
        self._tombstones = tombstones
        self._origin = origin
        # None until a message has shown which it is.
        self._is_among_deleted: bool | None = None

    def left_of(self, messages: list[Said]) -> list[Said]:
        """A message that was never stored has no tombstone, so it shares the fate of the one before it."""
        keys = [self._keys_of(said) for said in messages]
        buried = self._tombstones.imports_among(key for each in keys for key in each)
        verdicts = [_verdict(said, not buried.isdisjoint(each)) for said, each in zip(messages, keys, strict=True)]
        if self._is_among_deleted is None:
            self._is_among_deleted = next((verdict for verdict in verdicts if verdict is not None), None)
        left = []
        for said, verdict in zip(messages, verdicts, strict=True):
            if verdict is not None:
                self._is_among_deleted = verdict
            if not self._is_among_deleted:
                left.append(said)
        return left

    def _keys_of(self, said: Said) -> list[str]:
        """A tombstone is made from the text as it was stored, in whichever reading."""
        return [import_key(self._origin, said.source_id, text) for text in {said.text, said.first_reading} if text]


def _verdict(said: Said, has_tombstone: bool) -> bool | None:
    """Whether it was deleted. None if it may have been part of a deleted conversation without being stored."""
    if has_tombstone:
        return True
    if said.is_newly_read or not said.text:
        return None
    return False
