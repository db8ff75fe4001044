"""A notes folder. The rest of the app reaches its files only through this class."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from notes_app.core.sources import MAIN_FOLDER, Source
from notes_app.notes.access import AccessCheck
from notes_app.notes.exclusions import exclusions_for
from notes_app.notes.walk import Entry, walk


class Folder:
    def __init__(
        self, root: Path, patterns: Sequence[str] = (), follow_links: bool = False, own_data: Sequence[Path] = ()
    ) -> None:
        self.root = root
        # What sources and hits call this folder.
        self.name = MAIN_FOLDER
        self.exclusions = exclusions_for(tuple(patterns))
        self._follow_links = follow_links
        self._own_data = tuple(own_data)
        self._access = AccessCheck(root, self.exclusions, follow_links, own_data)

    def source(self, path: str) -> Source:
        return Source.note(self.name, path)

    def without_exclusions(self) -> "Folder":
        return Folder(self.root, (), self._follow_links, self._own_data)

    def require(self) -> None:
        """Fails if the folder is missing."""
        self._access.require_root()

    def allows(self, path: str) -> bool:
        """Whether a relative path may be shown at all, judged by its name."""
        return self._access.allows(path)

    def resolve(self, path: str) -> tuple[str, Path]:
        """The canonical relative path and the file for a path that anyone may have made up."""
        return self._access.resolve(path)

    def names_in(self, subfolder: str) -> set[str]:
        """As the disk has them now, without links, which may lead anywhere. Nothing if it cannot be listed."""
        try:
            with os.scandir(self.root / subfolder) as entries:
                return {entry.name for entry in entries if not entry.is_symlink()}
        except OSError:
            return set()

    def walk(self) -> Iterator[Entry]:
        """Every file that is not hidden or excluded. An unreadable folder is an entry that ends in a slash."""
        return walk(self._access)

    def relative(self, typed: str) -> str:
        """Shells complete a path as ./x or in full, and Windows writes backslashes. Other text is left alone."""
        slashed = typed.replace("\\", "/")
        if slashed.startswith("./"):
            return slashed.removeprefix(".")
        location = Path(os.path.expanduser(typed))
        if location.is_absolute() and location.is_relative_to(self.root):
            return "/" + location.relative_to(self.root).as_posix()
        # A backslash may also be a pattern's escape, so it is a separator only if that names something.
        if slashed != typed and os.path.exists(self.root / slashed):
            return slashed
        return typed
