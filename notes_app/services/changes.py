"""Reviewing changes to notes. Nothing else in the app has a note written, and only the user's word leads here."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from notes_app.changes.change import ChangeState, HunkKey, NoteChange, Origin, new_change_id
from notes_app.changes.drafts import Drafts
from notes_app.changes.store import Changes
from notes_app.changes.writer import Writer
from notes_app.core.errors import NotesError, explain
from notes_app.core.sources import Source
from notes_app.notes.folder import Folder
from notes_app.services.parts import Parts
from notes_app.services.syncing import erase_traces
from notes_app.services.visible_changes import visible
from notes_app.storage.erasures import Erasure, record_erasure

LeftOut = Collection[HunkKey]
HELD_BACK = "This was held back, since it removes lines and a change that came with it failed. It can go ahead alone."


class ChangeService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._stored = parts.changes
        self._writer = Writer(parts.changes, parts.engine.folders, parts.notify)

    def listed(self, *, everything: bool = False) -> list[NoteChange]:
        """Those that wait, oldest first. With `everything`, the others follow, the last decided first."""
        stores = (self._stored, self._parts.private_changes)
        changes = [change for store in stores for change in (store.all() if everything else store.waiting())]
        changes.sort(key=lambda change: (0, change.created) if change.is_waiting else (1, -change.decided))
        return visible(self._parts, changes)

    def apply(self, id_: str, left_out: LeftOut = ()) -> NoteChange:
        """One that was undone can be applied again."""
        change = self._apply(id_, left_out)
        self._bring_index_up_to_date([change])
        return change

    def reject(self, id_: str) -> NoteChange:
        with self._parts.writing_lock.held():
            store, change = self._find(id_, "rejected", ChangeState.PROPOSED)
            change = replace(change, state=ChangeState.REJECTED, decided=time.time())
            store.update(change)
        return change

    def undo(self, id_: str) -> NoteChange:
        change = self._undo(id_)
        self._bring_index_up_to_date([change])
        return change

    # These three return the problem of each change that failed, by its id. The others go ahead.

    def apply_all(self, left_out_by_id: Mapping[str, LeftOut]) -> dict[str, str]:
        removing = {change.id for change in self.listed() if change.takes_lines_away}
        return self._each(left_out_by_id, lambda id_: self._apply(id_, left_out_by_id[id_]), removing)

    def reject_all(self, ids: Collection[str]) -> dict[str, str]:
        return self._each(ids, self.reject)

    def undo_all(self, ids: Collection[str]) -> dict[str, str]:
        removing = {change.id for change in self.listed(everything=True) if change.adds_lines}
        return self._each(ids, self._undo, removing)

    def forget(self, id_: str) -> None:
        """Erases its record and its copies of the notes, from the snapshots too. The notes stay as they are."""
        with self._parts.writing_lock.held():
            store, change = self._find(id_, "forgotten", *ChangeState)
            with store.database.write():
                store.remove(change.id)
                record_erasure(store.database, Erasure("change", store.profile, change.id))
        erase_traces(self._parts)

    def write_new_note(self, folder: Folder, path: str, text: str, origin: Origin) -> Path:
        """For a note that the user has asked for outright, which needs no review. It can be undone like any other."""
        drafts = Drafts(self._stored, replace(origin, batch=new_change_id()), self._parts.writing_lock)
        draft = drafts.new(folder, path)
        with self._parts.writing_lock.held():
            change = drafts.propose([draft.with_text(text)])
            assert change
            try:
                self._apply(change.id, ())
            except (NotesError, OSError):
                self._stored.remove(change.id)
                raise
        self._bring_index_up_to_date([change])
        return folder.root / draft.path

    def finish_interrupted(self) -> None:
        with self._parts.writing_lock.held():
            self._writer.finish_interrupted()

    def _apply(self, id_: str, left_out: LeftOut) -> NoteChange:
        with self._parts.writing_lock.held():
            store, change = self._find(id_, "applied", ChangeState.PROPOSED, ChangeState.UNDONE)
            if store is not self._stored:
                # A private conversation is kept in memory, where the old bytes would not outlast a crash.
                self._stored.add(change, store.versions(change))
                store.remove(change.id)
            self._stored.remove_expired()
            with self._keeping_the_problem(change):
                return self._writer.apply(change, left_out)

    def _undo(self, id_: str) -> NoteChange:
        with self._parts.writing_lock.held():
            _, change = self._find(id_, "undone", ChangeState.APPLIED)
            with self._keeping_the_problem(change):
                return self._writer.undo(change)

    def _each(
        self, ids: Collection[str], decide: Callable[[str], NoteChange], removing: Collection[str] = ()
    ) -> dict[str, str]:
        """Text that goes from one note to another takes two changes. So those that remove lines come last in their
        batch, and wait if another of it has failed."""
        batches = {change.id: change.origin.batch for change in self.listed(everything=True)}
        first_seen = list(dict.fromkeys(batches.get(id_) for id_ in ids))
        decided = []
        problems: dict[str, str] = {}
        for id_ in sorted(ids, key=lambda id_: (first_seen.index(batches.get(id_)), id_ in removing)):
            if id_ in removing and any(batches.get(failed) == batches[id_] for failed in problems):
                problems[id_] = HELD_BACK
                for store in (self._stored, self._parts.private_changes):
                    store.set_problem(id_, HELD_BACK)
                continue
            try:
                decided.append(decide(id_))
            except (NotesError, OSError) as error:
                problems[id_] = explain(error)
        self._bring_index_up_to_date([change for change in decided if change.state is not ChangeState.REJECTED])
        return problems

    def _find(self, id_: str, verb: str, *allowed: ChangeState) -> tuple[Changes, NoteChange]:
        self._writer.finish_interrupted()
        if any(each.change.id == id_ for each in self._stored.unfinished()):
            raise NotesError("That change was interrupted, and its notes folder is missing. Is its drive connected?")
        for store in (self._stored, self._parts.private_changes):
            if change := store.find(id_):
                if not visible(self._parts, [change]):
                    raise NotesError(f"One of that change's notes is excluded, so it cannot be {verb}.")
                if change.state not in allowed:
                    raise NotesError(f"That change is {change.state}, so it cannot be {verb}.")
                return store, change
        raise NotesError(f"There is no change {id_}. One that is added to gets a new id, so look at the list again.")

    @contextmanager
    def _keeping_the_problem(self, change: NoteChange) -> Iterator[None]:
        """So that its card says what went wrong, after a restart too."""
        try:
            yield
        except (NotesError, OSError) as error:
            self._stored.set_problem(change.id, explain(error))
            raise

    def _bring_index_up_to_date(self, changes: Collection[NoteChange]) -> None:
        """The notes are written by now, so a failure here is only told."""
        if not changes:
            return
        upkeep = self._parts.upkeep
        moves = [move for change in changes for move in _moves_of(change)]
        try:
            upkeep.with_repair(lambda: upkeep.follow_writing(moves))
        except (NotesError, OSError) as error:
            self._parts.notify(f"The notes are changed, but the index is behind. {explain(error)}")
            return
        for old, _ in moves:
            if linking := self._parts.engine.catalog().with_dead_links_to(old):
                names = ", ".join(note.label for note in linking)
                self._parts.notify(f"These still link to {old.label}, which is no longer there: {names}.")


def _moves_of(change: NoteChange) -> Iterator[tuple[Source, Source]]:
    for diff in change.diffs:
        if diff.moves:
            old, new = (Source.note(change.folder, path) for path in (diff.path, diff.new_path))
            yield (old, new) if change.state is ChangeState.APPLIED else (new, old)
