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
    for position, (version, diff) in enumerate(zip(versions, change.diffs, strict=True)):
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


def plan_for(folder: Folder, versions: Sequence[Version]) -> list[Version]:
    plan = [as_things_stand(folder, version) for version in versions]
    for version in plan:
        if version.before not in (None, version.after):
            require_not_read_only(existing_note(folder, version.path))
        if version.before is None or version.moves:
            _require_free(folder, version)
    return plan


def as_things_stand(folder: Folder, version: Version) -> Version:
    """The same edit, starting from the file that is there now."""
    label = folder.prefix + version.path
    current = bytes_at(folder, version.path)
    if current == version.before:
        return version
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
    return as_things_stand(folder, replace(version, before=start, template=None))


def _require_free(folder: Folder, version: Version) -> None:
    path, location = folder.resolve_for_writing(version.new_path)
    only_changes_case = version.moves and path == version.path
    if location.exists() and not only_changes_case:
        raise Conflict(f"{folder.prefix}{path} exists now, and was left as it is.")
