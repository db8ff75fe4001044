"""Works out the exact bytes to write, from a change and its notes as they are now. It writes nothing."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from notes_app.changes.change import HunkKey, NoteChange, Version
from notes_app.changes.diffs import texts_of, with_hunks
from notes_app.core.errors import NotesError
from notes_app.notes.folder import Folder
from notes_app.notes.writing.disk import Conflict, bytes_at
from notes_app.notes.writing.merging import carried_over
from notes_app.notes.writing.places import existing_note, require_not_read_only
from notes_app.notes.writing.structure import require_front_matter_kept
from notes_app.notes.writing.text_file import TextFile


@contextmanager
def naming(path: str) -> Iterator[None]:
    """For failures that say "It", and end without a full stop."""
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

    def plan(self, versions: Sequence[Version], *, is_undo: bool) -> list[Version]:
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
            if not is_undo:
                # A merge, or a part that was left out, gives a text that nothing has read yet.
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
    """The same edit, starting from the bytes that the file has now."""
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
