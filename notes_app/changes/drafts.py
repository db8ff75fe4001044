"""The notes as one batch of proposals would leave them, and adding to those proposals. It writes to no note."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from notes_app.changes.change import NoteChange, Origin, Version, new_change_id
from notes_app.changes.diffs import diff_of, texts_of
from notes_app.changes.planning import as_things_stand, naming
from notes_app.changes.store import Changes
from notes_app.changes.writer import location_of
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.notes.access import Taken
from notes_app.notes.file_names import composed
from notes_app.notes.folder import Folder
from notes_app.notes.writing import places
from notes_app.notes.writing.disk import Conflict
from notes_app.notes.writing.text_file import TextFile
from notes_app.storage.files import ReentrantLock


@dataclass(frozen=True)
class Draft:
    """One note, with what has been proposed for it so far."""

    folder: Folder
    version: Version
    # The id of the waiting change that holds it, if one does.
    change: str = ""
    # Its place among that change's files.
    position: int = 0
    # The template that it was started from.
    made_from: tuple[Source, ...] = ()

    @property
    def path(self) -> str:
        return self.version.new_path

    @property
    def label(self) -> str:
        return self.folder.prefix + self.path

    @property
    def source(self) -> Source:
        if self.version.before is None:
            return Source.proposed(self.folder.key, self.path)
        return self.folder.source(self.version.path)

    @property
    def text(self) -> str:
        with naming(self.label):
            return texts_of(self.version)[1]

    def with_text(self, text: str) -> "Draft":
        with naming(self.label):
            after = TextFile.of(self.version.before or b"").with_text(text)
            if len(after) > places.MAX_BYTES:
                raise NotesError(f"It would be above the limit of {places.MAX_BYTES // 1_000_000} MB")
        if self.version.before not in (None, after):
            places.require_not_read_only(places.existing_note(self.folder, self.version.path))
        return replace(self, version=replace(self.version, after=after, only_links=False))

    def with_links(self, text: str) -> "Draft":
        """For a text in which only links differ."""
        only_links = self.version.only_links or self.version.before == self.version.after
        draft = self.with_text(text)
        return replace(draft, version=replace(draft.version, only_links=only_links))

    def as_template(self, made_from: tuple[Source, ...]) -> "Draft":
        return replace(self, version=replace(self.version, template=self.version.after), made_from=made_from)

    def at(self, path: str) -> "Draft":
        """A note that is only proposed is simply made at the other place."""
        old_path = path if self.version.before is None else self.version.path
        return replace(self, version=replace(self.version, path=old_path, new_path=path))


class Drafts:
    def __init__(self, store: Changes, origin: Origin, lock: ReentrantLock) -> None:
        self._store = store
        self._origin = origin
        self._lock = lock

    def changes(self, folder: Folder | None = None) -> list[NoteChange]:
        waiting = self._store.waiting_in(self._origin.batch)
        return [change for change in waiting if folder is None or change.location == location_of(folder)]

    def find(self, folder: Folder, path: str) -> Draft | None:
        """By its path before or after. A proposal that an edit from outside has overtaken is passed over."""
        for change in reversed(self.changes(folder)):
            for position, diff in enumerate(change.diffs):
                if composed(path) in (composed(diff.path), composed(diff.new_path)) and folder.allows(diff.new_path):
                    try:
                        version = as_things_stand(folder, self._store.versions(change)[position])
                    except Conflict:
                        continue
                    return Draft(folder, version, change.id, position)
        return None

    def open(self, folder: Folder, path: str) -> Draft:
        if draft := self.find(folder, path):
            return draft
        place = places.existing_note(folder, path)
        data = places.bytes_of(place)
        return self.find(folder, place.path) or Draft(folder, Version(place.path, place.path, data, data))

    def new(self, folder: Folder, path: str) -> Draft:
        path = self.free_path(folder, path)
        return Draft(folder, Version(path, path, None, b""))

    def free_path(self, folder: Folder, path: str, moving: Draft | None = None) -> str:
        """As it would be spelt. Neither a file nor another proposal may have it."""
        if moving and moving.version.moves and path == moving.version.path:
            return path
        if (earlier := self.find(folder, path)) and earlier.version.moves and earlier.version.path == path:
            raise Taken(f"{folder.prefix}{path} is free only once the user has applied its move. Tell them so.")
        path = places.new_note(folder, path, moved_from=moving.version.path if moving else "").path
        proposed = (diff.new_path for change in self.changes(folder) for diff in change.diffs)
        others = {composed(each).lower() for each in proposed if moving is None or each != moving.path}
        if composed(path).lower() in others:
            raise Taken(
                f"{folder.prefix}{path} is taken by an earlier proposal. Edit that one, or choose another name."
            )
        return path

    def propose(self, drafts: Sequence[Draft]) -> NoteChange | None:
        """They become one change, together with those that hold any of them. None if that would change nothing.

        It gets a new id, so that no one can apply it on the strength of the diff that it had before.
        """
        folder = drafts[0].folder
        with self._lock.held(), self._store.database.write():
            ids = {draft.change for draft in drafts if draft.change}
            earlier = [change for change in self.changes(folder) if change.id in ids]
            if len(earlier) < len(ids):
                raise NotesError("The user has just decided on an earlier proposal for that note. Read it again.")
            kept = self._versions_of(earlier, drafts)
            for change in earlier:
                self._store.remove(change.id)
            if not kept:
                return None
            created = min((change.created for change in earlier), default=time.time())
            diffs = tuple(map(diff_of, kept))
            change = NoteChange(new_change_id(), self._origin, folder.key, location_of(folder), diffs, created)
            self._store.add(change, kept)
            return change

    def _versions_of(self, earlier: Sequence[NoteChange], drafts: Sequence[Draft]) -> list[Version]:
        """Those that change something, with the mere links last, where a card may fold them away."""
        held = {change.id: self._store.versions(change) for change in earlier}
        new = []
        for draft in drafts:
            if draft.change:
                held[draft.change][draft.position] = draft.version
            else:
                new.append(draft.version)
        versions = [version for each in (*held.values(), new) for version in each]
        changing = [version for version in versions if version.moves or version.before != version.after]
        return sorted(changing, key=lambda version: (not version.moves, version.only_links))
