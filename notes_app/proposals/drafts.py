"""The notes as the waiting proposals would leave them, and revising those proposals. It writes to no note."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from notes_app.core.credentials import PLACEHOLDER
from notes_app.core.errors import NotesError
from notes_app.core.file_names import composed
from notes_app.core.sources import Source
from notes_app.notes.access import Taken
from notes_app.notes.folder import Folder
from notes_app.notes.writing import places
from notes_app.notes.writing.disk import Conflict, bytes_at
from notes_app.notes.writing.edits import require_front_matter_kept
from notes_app.notes.writing.text_file import TextFile
from notes_app.proposals.change import ChangeState, FileDiff, NoteChange, Origin, Version, new_change_id
from notes_app.proposals.change_store import Changes
from notes_app.proposals.diffs import diff_of, texts_of
from notes_app.proposals.writer import location_of, naming, starting_from
from notes_app.storage.files import ReentrantLock


@dataclass(frozen=True)
class Draft:
    """One note, with what has been proposed for it so far."""

    folder: Folder
    version: Version
    # The id of the waiting change that holds it, if one does.
    change: str = ""
    # The note's position among that change's files.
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
        before = self.text
        with naming(self.label):
            if unknown := set(PLACEHOLDER.findall(text)).difference(PLACEHOLDER.findall(before)):
                raise NotesError(f"{min(unknown)} stands for no known value. Read the note that has the value again")
            require_front_matter_kept(self.path, before, text)
            after = TextFile.of(self.version.before or b"").with_text(text)
            if len(after) > places.MAX_BYTES:
                raise NotesError(f"It would be above the limit of {places.MAX_BYTES // 1_000_000} MB")
        if self.version.before not in (None, after):
            places.require_not_read_only(places.existing_note(self.folder, self.version.path))
        return replace(self, version=replace(self.version, after=after, only_links=False))

    def with_links(self, text: str) -> "Draft":
        """As `with_text`, for a text in which only links differ."""
        only_links = self.version.only_links or self.version.before == self.version.after
        draft = self.with_text(text)
        return replace(draft, version=replace(draft.version, only_links=only_links))

    def as_template(self, made_from: tuple[Source, ...]) -> "Draft":
        return replace(self, version=replace(self.version, template=self.version.after), made_from=made_from)

    def at(self, path: str) -> "Draft":
        """A note that is only proposed is simply made at the other place."""
        old_path = path if self.version.before is None else self.version.path
        return replace(self, version=replace(self.version, path=old_path, new_path=path))


class FolderDrafts:
    """A snapshot of the drafts in one notes folder. It serves one tool call."""

    def __init__(self, store: Changes, folder: Folder, changes: Sequence[NoteChange]) -> None:
        self.changes = changes
        self._folder = folder
        self._versions_of = cache(
            lambda at: {each.path: (position, each) for position, each in enumerate(store.versions(changes[at]))}
        )
        # Each note's diffs, the newest last, with the place of their change among the changes.
        self._places: dict[str, list[tuple[int, FileDiff]]] = defaultdict(list)
        for at, change in enumerate(changes):
            for diff in change.diffs:
                for path in {composed(diff.path), composed(diff.new_path)}:
                    self._places[path].append((at, diff))

    def holding(self, path: str) -> list[NoteChange]:
        return [self.changes[at] for at, _diff in self._places.get(composed(path), ())]

    def find(self, path: str) -> Draft | None:
        """Finds a draft by its old or new path. A proposal that conflicts with an outside edit is skipped."""
        folder = self._folder
        for at, diff in reversed(self._places.get(composed(path), ())):
            if folder.allows(diff.new_path):
                # The version is found by path, since the diffs may lack a linking note that has been excluded.
                position, version = self._versions_of(at)[diff.path]
                with suppress(Conflict):
                    version = starting_from(folder, version, bytes_at(folder, version.path))
                    return Draft(folder, version, self.changes[at].id, position)
        return None

    def open(self, path: str, *, or_csv: bool = False) -> Draft:
        if draft := self.find(path):
            places.require_writable_format(draft.path, or_csv=or_csv)
            return draft
        place = places.existing_note(self._folder, path, or_csv=or_csv)
        data = places.bytes_of(place)
        return self.find(place.path) or Draft(self._folder, Version(place.path, place.path, data, data))

    def new(self, path: str) -> Draft:
        """Starts an empty note, which replaces any proposed new note at the same path."""
        if (earlier := self.find(path)) and earlier.version.before is None:
            return replace(earlier, version=Version(earlier.path, earlier.path, None, b""))
        path = self.free_path(path)
        return Draft(self._folder, Version(path, path, None, b""))

    def free_path(self, path: str, moving: Draft | None = None) -> str:
        """Returns the path as it would be spelt on disk. Raises if a file or another proposal has it."""
        prefix = self._folder.prefix
        if placeholder := PLACEHOLDER.search(path):
            raise NotesError(f"{placeholder[0]} stands for no known value, and cannot be in a note's name.")
        if moving and moving.version.moves and path == moving.version.path:
            return path
        if (earlier := self.find(path)) and earlier.version.moves and earlier.version.path == path:
            raise Taken(f"{prefix}{path} is free only once the user has applied its move. Tell them so.")
        path = places.new_note(self._folder, path, moved_from=moving.version.path if moving else "").path
        proposed = (diff.new_path for change in self.changes for diff in change.diffs)
        others = {composed(each).lower() for each in proposed if moving is None or each != moving.path}
        if composed(path).lower() in others:
            raise Taken(f"{prefix}{path} is taken by an earlier proposal. Edit that one, or choose another name.")
        return path


@dataclass(frozen=True)
class Drafts:
    """The waiting changes of one conversation, or of one other assistant."""

    store: Changes
    # The origin that new proposals get.
    origin: Origin
    lock: ReentrantLock
    drew_on: frozenset[Source] = frozenset()
    is_withheld: Callable[[Source], bool] = lambda _source: False

    def changes(self) -> list[NoteChange]:
        """Returns the waiting changes, except those that may repeat something withheld."""
        waiting = self.store.waiting_from(self.origin)
        return [change for change in waiting if not any(map(self.is_withheld, change.drew_on))]

    def in_folder(self, folder: Folder) -> FolderDrafts:
        location = location_of(folder)
        return FolderDrafts(self.store, folder, [change for change in self.changes() if change.location == location])

    def propose(self, drafts: Sequence[Draft], remark: str = "") -> NoteChange | None:
        """Makes one change of the drafts, replacing the changes that hold any of them. None if nothing would change.

        The change gets a new id, so that no one applies it on the strength of an earlier diff.
        """
        folder = drafts[0].folder
        with self.lock.held(), self.store.database.write():
            earlier = self._still_waiting({draft.change for draft in drafts if draft.change})
            kept = self._versions_of(earlier, drafts)
            for change in earlier + self._superseded_unseen(folder, drafts, earlier):
                # What went together with the old proposal goes together with the new one.
                self.store.join_batch(change.origin.batch, into=self.origin.batch)
                if self.origin.turn and change.origin.turn == self.origin.turn:
                    self.store.remove(change.id)
                else:
                    self._drop(change)
            if not kept:
                return None

            created = min((change.created for change in earlier), default=time.time())
            diffs = tuple(map(diff_of, kept))
            drew_on = self.drew_on.union(*(change.drew_on for change in earlier))
            remark = " ".join(filter(None, [*(change.remark for change in earlier), remark]))
            change = NoteChange(new_change_id(), self.origin, folder.key, location_of(folder), diffs, created)
            change = replace(change, drew_on=drew_on, remark=remark)
            self.store.add(change, kept)
            return change

    def withdraw(self, changes: Sequence[NoteChange]) -> None:
        with self.lock.held(), self.store.database.write():
            for change in self._still_waiting({change.id for change in changes}):
                self._drop(change)

    def _superseded_unseen(
        self, folder: Folder, drafts: Sequence[Draft], earlier: list[NoteChange]
    ) -> list[NoteChange]:
        """Finds the note's proposals that the drafts did not start from: conflicting ones, or a withheld new note."""
        paths = {draft.version.path for draft in drafts if not draft.version.only_follows}
        return [
            change
            for change in self.store.waiting_from(self.origin)
            if change not in earlier and change.location == location_of(folder) and change.path in paths
            if len(change.diffs) == 1 and (change.diffs[0].is_new or not any(map(self.is_withheld, change.drew_on)))
        ]

    def _still_waiting(self, ids: set[str]) -> list[NoteChange]:
        waiting = [change for change in self.changes() if change.id in ids]
        if len(waiting) < len(ids):
            raise NotesError("The user has just decided on an earlier proposal for that note. Read it again.")
        return waiting

    def _drop(self, change: NoteChange) -> None:
        self.store.update(
            replace(change, state=ChangeState.REJECTED, decided=time.time(), dropped_by=self.origin.batch)
        )

    def _versions_of(self, earlier: Sequence[NoteChange], drafts: Sequence[Draft]) -> list[Version]:
        """Returns the versions that change something. Link-only ones come last, where a card may fold them away."""
        held = {change.id: self.store.versions(change) for change in earlier}
        new = []
        for draft in drafts:
            if draft.change:
                held[draft.change][draft.position] = draft.version
            else:
                new.append(draft.version)
        versions = [version for each in (*held.values(), new) for version in each if version.changes_something]
        return sorted(versions, key=lambda version: (not version.moves, version.only_links))
