"""Room for the copies that a backup, a restore or a repair works on, and clearing up after one that was killed.

All of it happens under the user database's lock, so whoever gets that lock afresh finds only leftovers here.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

from notes_app.storage.paths import Paths

Purpose = Literal["backup", "restore", "repair"]
# This file in a scratch folder holds the path of an unfinished file that lies elsewhere.
_POINTER = "unfinished-file"
_UNFINISHED_ENDING = ".part"


@contextmanager
def scratch_folder(paths: Paths, purpose: Purpose) -> Iterator[Path]:
    """Each purpose has its own folder, since a restore makes a backup, and either may run into a repair."""
    paths.scratch.mkdir(mode=0o700, exist_ok=True)
    folder = paths.scratch / purpose
    _delete(folder)
    folder.mkdir(mode=0o700)
    try:
        yield folder
    finally:
        # What cannot be deleted now is a leftover for the next start.
        with suppress(OSError):
            _delete(folder)


def unfinished_file_beside(target: Path, scratch: Path) -> Path:
    """Names a file on the target's own drive, which is deleted with the scratch folder, even after a kill."""
    unfinished = target.absolute().with_name(f".{target.name}.{os.urandom(4).hex()}{_UNFINISHED_ENDING}")
    (scratch / _POINTER).write_bytes(os.fsencode(unfinished))
    return unfinished


def leftovers(paths: Paths) -> list[Path]:
    found = [paths.scratch / purpose for purpose in get_args(Purpose) if (paths.scratch / purpose).exists()]
    found += paths.snapshots.glob(f".*{_UNFINISHED_ENDING}*")
    # The first release worked in the data folder itself.
    found += filter(_holds_only_a_backups_files, paths.data.glob("tmp????????"))
    found += paths.data.glob(f".replaced-*{_UNFINISHED_ENDING}")
    found += paths.data.glob(f".{paths.user_database.name}.*{_UNFINISHED_ENDING}")
    return found


def delete_leftovers(paths: Paths) -> None:
    for leftover in leftovers(paths):
        _delete(leftover)


def _holds_only_a_backups_files(folder: Path) -> bool:
    """The data folder can be any folder, so a name alone does not show that something is the app's."""
    names = [file.name for file in folder.glob("*")]
    return bool(names) and all(name.startswith(("user.db", "vectors.db", "settings.json")) for name in names)


def _delete(leftover: Path) -> None:
    if not leftover.is_dir():
        leftover.unlink(missing_ok=True)
        return
    pointer = leftover / _POINTER
    if pointer.exists():
        unfinished = os.fsdecode(pointer.read_bytes())
        # A pointer that was itself cut off names some other path.
        if unfinished.endswith(_UNFINISHED_ENDING):
            Path(unfinished).unlink(missing_ok=True)
    shutil.rmtree(leftover)
