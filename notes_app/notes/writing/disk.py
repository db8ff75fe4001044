"""The steps that touch a notes folder. Each is done only to a file that is as expected.

A note is written in place, as editors of notes do it, since only that keeps its creation time, hard links, access list
and tags on every system. So the caller must have stored its old bytes, and `is_torn` tells a write that was cut off.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import zip_longest
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.file_names import composed
from notes_app.core.locations import plain_form
from notes_app.notes.access import FolderUnavailable, NoSuchNote
from notes_app.notes.folder import Folder
from notes_app.notes.writing.places import bytes_of, existing_file, format_name, is_writable, require_writable_format
from notes_app.storage.files import flush, flush_folder, move


class Conflict(NotesError):
    """A note is no longer what a change took it to be."""


def bytes_at(folder: Folder, path: str) -> bytes | None:
    """Returns None if no file has exactly this name. A file that can only be moved, such as a picture, is not read."""
    try:
        place = existing_file(folder, path)
    except NoSuchNote:
        return None
    if composed(place.path) != composed(path):
        return None
    return bytes_of(place) if is_writable(path) or format_name(path) == "CSV" else b""


def identity_of(folder: Folder) -> tuple[int, int]:
    folder.require()
    info = folder.root.stat()
    return info.st_dev, info.st_ino


def require_same(folder: Folder, identity: tuple[int, int]) -> None:
    """When a drive is unplugged, its empty mount point takes its place under the same path."""
    if identity_of(folder) != identity:
        raise FolderUnavailable(f"The notes folder {folder.root} has gone away. Is its drive connected?")


def write(folder: Folder, path: str, expected: bytes | None, data: bytes | None) -> None:
    """`expected` is None to create the file, and `data` is None to delete it."""
    require_writable_format(path, or_csv=True)
    _, location = folder.resolve_for_writing(path)
    with _naming_what_is_locked(path):
        if data is None:
            _require_as_expected(location, expected, path)
            location.unlink()
        elif expected is None:
            _create(location, data, path)
        else:
            _overwrite(location, expected, data, path)
            return
    folder.forget_listings()
    flush_folder(location.parent)


def is_torn(found: bytes | None, before: bytes | None, after: bytes | None) -> bool:
    """A write was cut off if each byte is the old or the new one. After a power cut, a new end may be zeros."""
    if found is None or before is None or after is None:
        return False
    shorter, longer = sorted(map(len, (before, after)))
    places = zip(found, zip_longest(before, after, fillvalue=0), strict=False)
    return shorter <= len(found) <= longer and all(byte in either for byte, either in places)


def rename(folder: Folder, path: str, new_path: str) -> None:
    _, location = folder.resolve_for_writing(path)
    _, target = folder.resolve_for_writing(new_path)
    if target == location:
        # Only the letter case changes.
        target = location.with_name(new_path.rpartition("/")[2])
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        _require_as_expected(target, None, new_path)
    with _naming_what_is_locked(path):
        move(location, target)
    folder.forget_listings()
    flush_folder(target.parent)
    flush_folder(location.parent)


def remove_scratch(folder: Folder, path: str) -> None:
    """Removes the temporary file that a killed process may have left."""
    _scratch_for(folder.resolve_for_writing(path)[1]).unlink(missing_ok=True)


def missing_subfolders(folder: Folder, path: str) -> list[str]:
    """Returns the subfolders that writing to this path would create."""
    _, location = folder.resolve_for_writing(path)
    missing = [Path(plain_form(str(above))) for above in location.parents if not above.exists()]
    return [above.relative_to(folder.root).as_posix() for above in missing]


def remove_if_empty(folder: Folder, subfolders: Iterable[str]) -> None:
    for subfolder in sorted(subfolders, key=len, reverse=True):
        with suppress(OSError, NotesError):
            folder.resolve_for_writing(subfolder)[1].rmdir()
            folder.forget_listings()


@contextmanager
def _naming_what_is_locked(path: str) -> Iterator[None]:
    """The system's own message names the scratch file, and Windows says only that access is denied."""
    try:
        yield
    except PermissionError as error:
        raise NotesError(f"{path} cannot be changed: it is read-only, or another program has it open.") from error


def _require_as_expected(location: Path, expected: bytes | None, path: str) -> None:
    found = location.read_bytes() if os.path.lexists(location) else None
    _require_equal(found, expected, path)


def _require_equal(found: bytes | None, expected: bytes | None, path: str) -> None:
    if found != expected:
        raise Conflict(f"{path} was changed by something else at that very moment, and was left as it is.")


def _scratch_for(location: Path) -> Path:
    """The name is hidden, so that it is never indexed, and always the same, so that it is found after a kill."""
    digest = hashlib.sha256(os.fsencode(location.name)).hexdigest()[:12]
    return location.with_name(f".notes-app-{digest}.part")


def _create(location: Path, data: bytes, path: str) -> None:
    """The note appears whole, or not at all."""
    location.parent.mkdir(parents=True, exist_ok=True)
    scratch = _scratch_for(location)
    scratch.unlink(missing_ok=True)
    try:
        with open(scratch, "xb") as file:
            file.write(data)
            file.flush()
            flush(file.fileno())
        _require_as_expected(location, None, path)
        move(scratch, location)
    finally:
        scratch.unlink(missing_ok=True)


def _overwrite(location: Path, old: bytes, new: bytes, path: str) -> None:
    """Writes only the stretch that differs. The note grows first, so that a full disk costs no old byte."""
    shared = min(len(old), len(new))
    start = len(os.path.commonprefix([old, new]))
    end = shared - len(os.path.commonprefix([old[start:shared][::-1], new[start:shared][::-1]]))
    with open(location, "r+b") as file:
        found = file.read()
        if found == new:
            # The file has been written already under another name, which is a hard link to it.
            return
        _require_equal(found, old, path)
        file.write(new[shared:])
        file.seek(start)
        file.write(new[start:end])
        file.truncate(len(new))
        flush(file.fileno())
