"""Applies and undoes changes. The plan is committed before the first file is touched, so a kill leaves no half.

The changes that are given together are one transaction: all are written, or all are taken back.
"""

import posixpath
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from notes_app.core.errors import NotesError, Notify, explain
from notes_app.core.file_names import printable_name
from notes_app.notes.access import TRASH, FolderUnavailable
from notes_app.notes.folder import Folder
from notes_app.notes.folders import Folders
from notes_app.notes.writing import disk
from notes_app.notes.writing.disk import Conflict, bytes_at
from notes_app.notes.writing.edits import require_front_matter_kept
from notes_app.notes.writing.links import link_targets
from notes_app.notes.writing.merge import carried_over
from notes_app.notes.writing.places import existing_note, require_not_read_only
from notes_app.notes.writing.text_file import TextFile
from notes_app.proposals.change import TYPING, ChangeState, FileDiff, HunkKey, NoteChange, Version
from notes_app.proposals.change_store import Changes
from notes_app.proposals.diffs import diff_of, texts_of, with_hunks

TAKEN_BACK = "Writing it was interrupted, and has been taken back."
CheckPlan = Callable[[Folder, list[Version]], None]


class ChangeFailed(NotesError):
    """One change of a transaction could not be written, and so none was."""

    def __init__(self, change: NoteChange, problem: str) -> None:
        super().__init__(problem)
        self.change = change


class _Planned(NamedTuple):
    change: NoteChange
    folder: Folder
    plan: list[Version]


class Writer:
    """The caller must hold `Parts.writing_lock`."""

    def __init__(
        self, store: Changes, folders: Folders, notes_known_in: Callable[[Folder], int], notify: Notify
    ) -> None:
        self._store = store
        self._folders = folders
        self._notes_known_in = notes_known_in
        self._notify = notify

    def apply(
        self,
        changes: Sequence[NoteChange],
        left_out: Mapping[str, Collection[HunkKey]],
        check: CheckPlan = lambda *_: None,
    ) -> list[NoteChange]:
        """`left_out` is keyed by change id. `check` gets each folder's whole plan before writing, and may raise."""

        def versions_of(change: NoteChange) -> list[Version]:
            return without_hunks(change, self._versions_shown(change), left_out.get(change.id, ()))

        changes = [
            replace(each, is_in_part=bool(left_out.get(each.id)) or (each.is_in_part and not each.is_waiting))
            for each in changes
        ]
        return self._carry_out(changes, ChangeState.APPLIED, versions_of, check)

    def undo(self, changes: Sequence[NoteChange]) -> list[NoteChange]:
        def versions_of(change: NoteChange) -> list[Version]:
            return [version.reversed() for version in self._versions_shown(change)]

        return self._carry_out(changes, ChangeState.UNDONE, versions_of, lambda *_: None)

    def finish_interrupted(self) -> None:
        """A transaction whose files were all written stands. Any other is taken back, once its folders are there."""
        transactions = defaultdict(list)
        for change, goal in self._store.unfinished():
            transactions[change.origin.batch, goal].append(change)
        for (_batch, goal), changes in transactions.items():
            try:
                self._settle(_in_order(changes, goal), goal)
            except (NotesError, OSError) as error:
                for change in changes:
                    self._store.set_problem(change.id, f"Writing it was interrupted. {explain(error)}")

    def _settle(self, changes: Sequence[NoteChange], goal: ChangeState) -> None:
        planned = []
        for change in changes:
            try:
                plan = self._store.versions(change, is_plan=True)
            except NotesError as error:
                self._store.update(replace(change, problem=str(error)))
                continue
            # An exclusion that was set meanwhile must not leave half of a change in place.
            planned.append(_Planned(change, self._folder_for(change).without_exclusions().with_trash(), plan))
            self._require_drive(planned[-1])
        if all(_is_written(each.folder, version) for each in planned for version in each.plan):
            self._finish(planned, goal)
        else:
            self._take_back(planned, goal, TAKEN_BACK)
            summaries = "; ".join(change.summary for change in changes)
            self._notify(f"Writing a change was interrupted, and has been taken back ({summaries}). See Changes.")

    def _versions_shown(self, change: NoteChange) -> list[Version]:
        """Returns the change's versions, without linking notes that were excluded or deleted since."""
        shown = {diff.path for diff in change.diffs}
        return [each for each in self._store.versions(change) if not each.only_follows or each.path in shown]

    def _carry_out(
        self,
        changes: Sequence[NoteChange],
        goal: ChangeState,
        versions_of: Callable[[NoteChange], list[Version]],
        check: CheckPlan,
    ) -> list[NoteChange]:
        planners: dict[str, Planner] = {}
        planned = []
        for change in _in_order(changes, goal):
            with _blaming(change):
                self._folders.require_exclusions()
                versions = versions_of(change)
                folder = self._folder_for(change, written=versions if goal is ChangeState.UNDONE else ())
                self._require_drive(_Planned(change, folder, []))
                planner = planners.setdefault(folder.key, Planner(folder.with_trash()))
                # Front matter is invalid half of the time while it is being typed.
                is_checked = goal is ChangeState.APPLIED and change.origin.author != TYPING
                plan = planner.plan(versions, is_checked=is_checked)
                change = replace(change, folder=folder.key, location=location_of(folder), problem="")
                if goal is ChangeState.APPLIED:
                    made = {name for each in plan for name in disk.missing_subfolders(planner.folder, each.new_path)}
                    change = replace(change, made_folders=tuple(sorted(made)))
                planned.append(_Planned(change, planner.folder, plan))

        for planner in planners.values():
            check(
                planner.folder, [version for each in planned if each.folder is planner.folder for version in each.plan]
            )
        drives = {key: disk.identity_of(planner.folder) for key, planner in planners.items()}
        with self._store.database.write():
            for each in planned:
                self._store.begin_writing(each.change, goal, each.plan)
        try:
            for change, folder, plan in planned:
                with _blaming(change):
                    for version in plan:
                        disk.require_same(folder, drives[folder.key])
                        _write(folder, version)
        except ChangeFailed as failure:
            try:
                self._take_back(planned, goal, "")
            except (NotesError, OSError):
                later = "What was written already is taken back as soon as that can be done."
                raise ChangeFailed(failure.change, f"{failure} {later}") from failure
            raise
        return self._finish(planned, goal)

    def _finish(self, planned: Sequence[_Planned], goal: ChangeState) -> list[NoteChange]:
        finished = []
        with self._store.database.write():
            for change, folder, plan in planned:
                change = replace(change, state=goal, decided=time.time(), problem="")
                if goal is ChangeState.UNDONE:
                    disk.remove_if_empty(folder, change.made_folders)
                elif written := [version for version in plan if version.changes_something]:
                    # From now on the change shows what was really written, which is what Undo must take back.
                    change = replace(change, diffs=tuple(map(diff_of, written)))
                else:
                    self._notify(f"Your notes held that already ({change.summary}), so Undo will leave them alone.")
                self._store.update(change, plan if goal is ChangeState.APPLIED else None)
                finished.append(change)
            for change, _folder, plan in planned:
                self._take_waiting_changes_along(change.location, plan)
        return finished

    def _take_waiting_changes_along(self, location: str, plan: list[Version]) -> None:
        """What was proposed for a note still holds when the note has moved."""
        moves = {version.path: version.new_path for version in plan if version.moves}
        moves = {old: new for old, new in moves.items() if not new.startswith(TRASH)}
        for other in self._store.waiting() if moves else ():
            moved = [diff for diff in other.diffs if diff.path in moves and not diff.is_new]
            if other.location == location and moved and not any(_adds_paths(diff, moves[diff.path]) for diff in moved):
                with suppress(NotesError):
                    versions = [_after_moves(version, moves) for version in self._store.versions(other)]
                    self._store.update(replace(other, diffs=tuple(map(diff_of, versions))), versions)

    def _take_back(self, planned: Sequence[_Planned], goal: ChangeState, problem: str) -> None:
        """If a disk fails here too, all else is still taken back, and the plans stay stored for the next try."""
        failures = []
        is_as_before = {}
        for each in reversed(planned):
            try:
                self._require_drive(each)
            except FolderUnavailable as error:
                failures.append(explain(error))
                continue
            for version in reversed(each.plan):
                try:
                    is_as_before[each.folder.key, version.path] = _taken_back(each.folder, version)
                except (NotesError, OSError) as error:
                    failures.append(explain(error))
            if goal is ChangeState.APPLIED:
                disk.remove_if_empty(each.folder, each.change.made_folders)
        if failures:
            raise NotesError(failures[0])

        with self._store.database.write():
            for each in planned:
                edited = [version.path for version in each.plan if not is_as_before[each.folder.key, version.path]]
                said = problem
                if edited:
                    # A file on an unplugged drive also differs from its copy, and must not be reported as edited.
                    self._require_drive(each)
                    said += f" These were edited meanwhile and left alone, so look at them: {', '.join(edited)}."
                self._store.update(replace(each.change, problem=said.strip()))

    def _folder_for(self, change: NoteChange, written: Sequence[Version] = ()) -> Folder:
        """A change is written only to its own folder. Only Undo follows a moved one that has the written bytes."""
        folders = self._folders.all()
        if folder := next((each for each in folders if location_of(each) == change.location), None):
            return folder
        folder = folders.get(change.folder)
        may_have_moved = written and not Path(change.location).exists()
        if (
            folder
            and may_have_moved
            and all(bytes_at(folder.with_trash(), each.path) == each.before for each in written)
        ):
            return folder
        raise FolderUnavailable(f"That change is for {change.location}, which is no longer among the notes folders.")

    def _require_drive(self, planned: _Planned) -> None:
        """An unplugged drive can leave an empty folder behind, into which nothing may be written."""
        folder = planned.folder
        if next(folder.without_exclusions().walk(), None) is None and not folder.names_in(TRASH):
            must_hold_a_note = any(None not in (version.before, version.after) for version in planned.plan)
            if must_hold_a_note or self._notes_known_in(folder):
                raise FolderUnavailable(f"The notes folder {folder.root} is empty. Is its drive connected?")


def location_of(folder: Folder) -> str:
    return printable_name(str(folder.root))


def _in_order(changes: Sequence[NoteChange], goal: ChangeState) -> list[NoteChange]:
    return sorted(changes, key=lambda each: (each.created if goal is ChangeState.APPLIED else -each.decided, each.id))


@contextmanager
def _blaming(change: NoteChange) -> Iterator[None]:
    try:
        yield
    except (NotesError, OSError) as error:
        raise ChangeFailed(change, explain(error)) from error


def _adds_paths(diff: FileDiff, new_path: str) -> bool:
    """Whether it adds a link by a relative path, which would lead elsewhere from the note's new place."""
    added = "\n".join(line for hunk in diff.hunks for line in hunk.added)
    changes_place = posixpath.dirname(diff.path) != posixpath.dirname(new_path)
    return changes_place and any(each.link.startswith(("./", "../")) for each in link_targets(diff.path, added))


def _after_moves(version: Version, moves: dict[str, str]) -> Version:
    if version.before is None or version.path not in moves:
        return version
    path = moves[version.path]
    return replace(version, path=path, new_path=version.new_path if version.moves else path)


def _write(folder: Folder, version: Version) -> None:
    if version.before != version.after:
        disk.write(folder, version.path, version.before, version.after)
    if version.moves:
        disk.rename(folder, version.path, version.new_path)


def _is_written(folder: Folder, version: Version) -> bool:
    has_left = not version.moves or disk.bytes_at(folder, version.path) is None
    return has_left and disk.bytes_at(folder, version.new_path) == version.after


def _taken_back(folder: Folder, version: Version) -> bool:
    """Restores one file. Returns False, and leaves the file alone, if someone else has edited it meanwhile."""
    disk.remove_scratch(folder, version.path)
    with suppress(disk.Conflict):
        if version.moves and _is_written(folder, version):
            disk.rename(folder, version.new_path, version.path)
        on_disk = disk.bytes_at(folder, version.path)
        if on_disk != version.before and (
            on_disk == version.after or disk.is_torn(on_disk, version.before, version.after)
        ):
            disk.write(folder, version.path, on_disk, version.before)
    return disk.bytes_at(folder, version.path) == version.before


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Adds the note's path to failures that begin with "It" and have no full stop."""
    try:
        yield
    except NotesError as error:
        raise NotesError(f"{path} cannot be changed. {error}.") from None


def without_hunks(change: NoteChange, versions: Sequence[Version], left_out: Collection[HunkKey]) -> list[Version]:
    if not set(change.hunks).issuperset(left_out):
        raise NotesError("That change has no such part.")
    kept = []
    positions = {diff.path: position for position, diff in enumerate(change.diffs)}
    for version in versions:
        position = positions.get(version.path)
        if position is None:
            kept.append(version)
            continue
        diff = change.diffs[position]
        after = version.after
        if hunks := {hunk for file, hunk in left_out if file == position}:
            file = TextFile.of(version.before or b"")
            with naming(version.path):
                after = file.with_text(with_hunks(file.text, diff.hunks, hunks))
        is_all_left_out = bool(hunks) and len(hunks) == len(diff.hunks)
        if version.moves or not is_all_left_out:
            kept.append(replace(version, after=after))
    if not kept:
        raise NotesError("Every part of it is left out, so there is nothing to apply.")
    return kept


class Planner:
    """Plans the changes of one transaction in one folder, each on top of those before it."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        # What the plans so far leave at each path that they touch.
        self._planned: dict[str, bytes | None] = {}

    def plan(self, versions: Sequence[Version], *, is_checked: bool) -> list[Version]:
        plan = []
        for wanted in versions:
            current = self._bytes_at(wanted.path)
            if current is None and wanted.only_follows:
                # A note that is gone has no links to change.
                continue
            if current is None and wanted.moves and self._bytes_at(wanted.new_path) == wanted.after:
                plan.append(Version(wanted.new_path, wanted.new_path, wanted.after, wanted.after))
                continue
            version = starting_from(self.folder, wanted, current)
            if version.before not in (None, version.after) and version.path not in self._planned:
                require_not_read_only(existing_note(self.folder, version.path))
            if version.after is not None and (version.before is None or version.moves):
                self._require_free(version)
            if is_checked:
                # A merge, or a hunk that was left out, gives a text that has not been checked yet.
                with naming(self.folder.prefix + version.path):
                    require_front_matter_kept(version.path, *texts_of(version))
            plan.append(version)
        for version in plan:
            self._planned |= {version.path: None, version.new_path: version.after}
        return plan

    def _bytes_at(self, path: str) -> bytes | None:
        return self._planned[path] if path in self._planned else bytes_at(self.folder, path)

    def _require_free(self, version: Version) -> None:
        path, location = self.folder.resolve_for_writing(version.new_path)
        only_changes_case = version.moves and path == version.path
        is_taken = self._planned[path] is not None if path in self._planned else location.exists()
        if is_taken and not only_changes_case:
            raise Conflict(f"{self.folder.prefix}{path} exists now, and was left as it is.")


def starting_from(folder: Folder, version: Version, current: bytes | None) -> Version:
    """Rebases the edit onto the bytes that the file has now."""
    label = folder.prefix + version.path
    if current == version.before:
        return version
    if current == version.after:
        # The user has made this very edit, which must never be taken back as if it were the app's.
        return replace(version, before=current, template=None)
    if current is None:
        raise Conflict(f"{label} has been moved or deleted since.")
    if version.before is None and version.template is not None:
        return _in_the_note_made_since(folder, version, current)
    if version.before is None:
        raise Conflict(f"{label} exists now, and was left as it is.")
    if version.before == version.after:
        return replace(version, before=current, after=current)
    if version.after is None:
        raise Conflict(f"{label} has been edited since it was made, so it was kept.")
    with naming(label):
        file = TextFile.of(current, like=version.before)
        text = carried_over(*texts_of(version), file.text)
        if text is not None:
            return replace(version, before=current, after=file.with_text(text))
    raise Conflict(f"{label} has changed at that place since, so nothing was written and its text was kept.")


def _in_the_note_made_since(folder: Folder, version: Version, current: bytes) -> Version:
    """A daily note may have been made by the note app, or by an earlier change. An empty one gets the template too."""
    start = version.template if current.strip() else b""
    return starting_from(folder, replace(version, before=start, template=None), current)
