"""Lists the files of a notes folder that the access check lets through."""

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from notes_app.core.file_names import printable_name
from notes_app.core.locations import usable_form
from notes_app.core.sources import MAIN_FOLDER, label_prefix
from notes_app.notes.access import (
    ONLY_IN_THE_CLOUD,
    STUB_OF_ICLOUD,
    AccessCheck,
    FolderUnavailable,
    is_an_apps_own_file,
    is_hidden_by_system,
    is_link,
    is_never_read,
    name_behind_stub,
)
from notes_app.notes.vault import NO_VAULT, Vault, Vaults


@dataclass(frozen=True, slots=True)
class WalkedFile:
    """A file that a walk found. If it has a `problem`, it cannot be read, and `passing` means only for now."""

    path: str
    location: str
    # Size, modification time and change time. A file whose signature is the same counts as unchanged.
    signature: str = ""
    modified: float = 0
    problem: str = ""
    passing: bool = False
    folder: str = MAIN_FOLDER
    vault: Vault = NO_VAULT

    @property
    def label(self) -> str:
        return label_prefix(self.folder) + self.path

    @property
    def size(self) -> int:
        return size_in(self.signature)


def size_and_mtime(signature: str) -> str:
    """Returns the part of a signature that moving the file does not change."""
    return signature.rpartition(":")[0]


def size_in(signature: str) -> int:
    """Returns 0 for an empty signature."""
    return int(signature.partition(":")[0] or 0)


def signature_of(info: os.stat_result) -> str:
    return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}"


class _Directory(NamedTuple):
    # The path ends in a slash, or is empty for the root.
    path: str
    location: str


def walk(access: AccessCheck) -> Iterator[WalkedFile]:
    """Yields every file that is not hidden or excluded. An unreadable folder is an entry that ends in a slash."""
    access.require_root()
    yield from _Walk(access).entries()


class _Walk:
    def __init__(self, access: AccessCheck) -> None:
        self._access = access
        self._vaults = Vaults(access.long_root)
        self._pending = [_Directory("", str(access.long_root))]
        # Where links to folders have led, so that a loop ends.
        self._visited = {os.path.realpath(access.long_root)}

    def entries(self) -> Iterator[WalkedFile]:
        while self._pending:
            yield from self._entries_in(self._pending.pop())

    def _entries_in(self, directory: _Directory) -> Iterator[WalkedFile]:
        try:
            with os.scandir(directory.location) as listing:
                children = sorted(listing, key=lambda child: child.name)
        except OSError as error:
            if not directory.path:
                problem = f"The notes folder {self._access.root} cannot be read: {error.strerror}."
                raise FolderUnavailable(problem) from error
            yield WalkedFile(
                directory.path, directory.location, problem=f"cannot be opened: {error.strerror}", passing=True
            )
            return
        for child in children:
            if name := name_behind_stub(child.name):
                yield from self._behind_stub(directory, name)
            if is_never_read(child.name) or self._access.is_own_data(child.path):
                continue
            path = directory.path + printable_name(child.name)
            try:
                entry = self._visit(path, child)
            except FileNotFoundError:
                continue
            except OSError as error:
                entry = WalkedFile(path, child.path, problem=f"cannot be read for now: {error.strerror}", passing=True)
            if entry is not None:
                yield entry

    def _behind_stub(self, directory: _Directory, name: str) -> Iterator[WalkedFile]:
        path = directory.path + printable_name(name)
        location = os.path.join(directory.location, name)
        if self._access.allows(path) and not os.path.lexists(location):
            yield WalkedFile(path, location, problem=STUB_OF_ICLOUD, passing=True)

    def _visit(self, path: str, child: os.DirEntry[str]) -> WalkedFile | None:
        """Returns a file's entry, or None for a folder, which is queued, and for what is hidden or excluded."""
        info = child.stat(follow_symlinks=False)
        linked = is_link(info)
        is_folder = os.path.isdir(child.path) if linked else stat.S_ISDIR(info.st_mode)
        path_to_match = f"{path}/" if is_folder else path
        if is_hidden_by_system(info) or self._access.exclusions.match_entry(path_to_match):
            return None
        if linked:
            if problem := self._link_problem(child.path, is_folder):
                return WalkedFile(path, child.path, problem=problem)
            info = child.stat()
        if is_an_apps_own_file(path):
            return None
        if is_folder:
            self._pending.append(_Directory(f"{path}/", child.path))
            return None
        if not stat.S_ISREG(info.st_mode):
            return WalkedFile(path, child.path, problem="not a regular file")
        if self._access.stays_in_the_cloud(info):
            return WalkedFile(path, child.path, problem=ONLY_IN_THE_CLOUD, passing=True)
        return WalkedFile(path, usable_form(child.path), signature_of(info), info.st_mtime, vault=self._vaults.of(path))

    def _link_problem(self, location: str, is_folder: bool) -> str:
        problem = self._access.link_problem(location)
        if problem or not is_folder:
            return problem
        target = os.path.realpath(location)
        if target in self._visited or Path(target).is_relative_to(self._access.long_root.resolve()):
            return "a link to a folder that is indexed already"
        self._visited.add(target)
        return ""
