"""Applies and undoes changes. The plan is committed before the first file is touched, so a kill leaves no half."""

import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from notes_app.changes.change import ChangeState, HunkKey, NoteChange, Version
from notes_app.changes.diffs import diff_of
from notes_app.changes.planning import plan_for, without_hunks
from notes_app.changes.store import Changes
from notes_app.core.errors import NotesError, Notify
from notes_app.notes.access import FolderUnavailable
from notes_app.notes.file_names import printable_name
from notes_app.notes.folder import Folder
from notes_app.notes.folders import Folders
from notes_app.notes.writing import disk


class Writer:
    """Its caller holds the lock on writing notes."""

    def __init__(self, store: Changes, folders: Folders, notify: Notify) -> None:
        self._store = store
        self._folders = folders
        self._notify = notify

    def apply(self, change: NoteChange, left_out: Collection[HunkKey] = ()) -> NoteChange:
        versions = without_hunks(change, self._store.versions(change), left_out)
        is_in_part = bool(left_out) or (change.is_in_part and not change.is_waiting)
        return self._carry_out(replace(change, is_in_part=is_in_part), ChangeState.APPLIED, versions)

    def undo(self, change: NoteChange) -> NoteChange:
        versions = [version.reversed() for version in self._store.versions(change)]
        return self._carry_out(change, ChangeState.UNDONE, versions)

    def finish_interrupted(self) -> None:
        """A change whose files were all written stands. Any other is taken back."""
        for change, goal in self._store.unfinished():
            folder = self._folder_at(change.location)
            if folder is None or not folder.root.is_dir():
                continue
            # An exclusion that was set meanwhile must not leave half of a change in place.
            folder = folder.without_exclusions()
            try:
                plan = self._store.versions(change, is_plan=True)
            except NotesError as error:
                self._store.update(replace(change, problem=str(error)))
                continue
            if all(_is_written(folder, version) for version in plan):
                self._finish(folder, change, goal, plan)
            else:
                self._take_back(folder, change, goal, plan, "Writing it was interrupted, and has been taken back.")
                self._notify(f"The app ended while it was writing a change ({change.summary}). See it under Changes.")

    def _carry_out(self, change: NoteChange, goal: ChangeState, versions: list[Version]) -> NoteChange:
        folder = self._folder_for(change, versions)
        if goal is ChangeState.APPLIED and all(_is_written(folder, version) for version in versions):
            # As after a restore from a backup that is older than the Apply.
            return self._finish(folder, replace(change, problem=""), goal, versions)
        plan = plan_for(folder, versions)
        change = replace(change, folder=folder.key, location=location_of(folder), problem="")
        if goal is ChangeState.APPLIED:
            made = {name for version in plan for name in disk.missing_subfolders(folder, version.new_path)}
            change = replace(change, made_folders=tuple(sorted(made)))
        self._store.begin_writing(change, goal, plan)
        try:
            for version in plan:
                if version.before != version.after:
                    disk.write(folder, version.path, version.before, version.after)
                if version.moves:
                    disk.rename(folder, version.path, version.new_path)
        except (NotesError, OSError):
            self._take_back(folder, change, goal, plan, "")
            raise
        return self._finish(folder, change, goal, plan)

    def _finish(self, folder: Folder, change: NoteChange, goal: ChangeState, plan: list[Version]) -> NoteChange:
        change = replace(change, state=goal, decided=time.time())
        if goal is ChangeState.APPLIED:
            # From now on it is what was really written, which is what Undo must take back.
            change = replace(change, diffs=tuple(map(diff_of, plan)))
        else:
            disk.remove_if_empty(folder, change.made_folders)
        with self._store.database.write():
            self._store.update(change, plan if goal is ChangeState.APPLIED else None)
            self._take_waiting_changes_along(change.location, plan)
        return change

    def _take_waiting_changes_along(self, location: str, plan: list[Version]) -> None:
        """What was proposed for a note still holds when the note has moved."""
        moves = {version.path: version.new_path for version in plan if version.moves}
        for other in self._store.waiting() if moves else ():
            if other.location == location and any(diff.path in moves and not diff.is_new for diff in other.diffs):
                with suppress(NotesError):
                    versions = [_after_moves(version, moves) for version in self._store.versions(other)]
                    self._store.update(replace(other, diffs=tuple(map(diff_of, versions))), versions)

    def _take_back(
        self, folder: Folder, change: NoteChange, goal: ChangeState, plan: Sequence[Version], problem: str
    ) -> None:
        """If the disk fails here too, the plan stays stored for the next try."""
        edited_since = [version.path for version in reversed(plan) if not _taken_back(folder, version)]
        if goal is ChangeState.APPLIED:
            disk.remove_if_empty(folder, change.made_folders)
        if edited_since:
            problem += f" These were edited meanwhile and left alone, so look at them: {', '.join(edited_since)}."
        self._store.update(replace(change, problem=problem.strip()))

    def _folder_at(self, location: str) -> Folder | None:
        return next((folder for folder in self._folders.all() if location_of(folder) == location), None)

    def _folder_for(self, change: NoteChange, versions: Sequence[Version]) -> Folder:
        """Another folder under the same name counts only if it is plainly the old one, moved or restored."""
        self._folders.require_exclusions()
        if folder := self._folder_at(change.location):
            return folder
        folder = self._folders.all().get(change.folder)
        if folder:
            existing = [version for version in versions if version.before is not None]
            holds_the_same = all(disk.bytes_at(folder, version.path) == version.before for version in existing)
            if (existing and holds_the_same) or not Path(change.location).is_dir():
                return folder
        raise FolderUnavailable(f"That change is for {change.location}, which is no longer among the notes folders.")


def location_of(folder: Folder) -> str:
    return printable_name(str(folder.root))


def _after_moves(version: Version, moves: dict[str, str]) -> Version:
    if version.before is None or version.path not in moves:
        return version
    path = moves[version.path]
    return replace(version, path=path, new_path=version.new_path if version.moves else path)


def _is_written(folder: Folder, version: Version) -> bool:
    with suppress(NotesError):
        has_left = not version.moves or disk.bytes_at(folder, version.path) is None
        return has_left and disk.bytes_at(folder, version.new_path) == version.after
    return False


def _taken_back(folder: Folder, version: Version) -> bool:
    """False for a file that is in neither of its two states. That is someone else's work, and is not touched."""
    with suppress(NotesError):
        disk.remove_scratch(folder, version.path)
        if version.moves and _is_written(folder, version):
            disk.rename(folder, version.new_path, version.path)
        if version.after != version.before and disk.bytes_at(folder, version.path) == version.after:
            disk.write(folder, version.path, version.after, version.before)
        return disk.bytes_at(folder, version.path) == version.before
    return False
