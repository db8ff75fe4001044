"""A notes folder, and several as one. The rest of the app reaches a folder's files only through these classes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.file_names import printable_name
from notes_app.core.hits import Filters
from notes_app.core.locations import long_form, unquoted
from notes_app.core.sources import IN_FOLDER, MAIN_FOLDER, MAIN_NAME, Source, label_prefix
from notes_app.core.text import fold
from notes_app.formats.slow_text import TextCache
from notes_app.notes.access import AccessCheck, is_an_apps_own_file, is_never_read
from notes_app.notes.exclusions import below_root, exclusion_for, exclusions_for, relative_path
from notes_app.notes.vault import Vaults
from notes_app.notes.walk import WalkedFile, walk


class Folder:
    def __init__(
        self,
        root: Path,
        patterns: Sequence[str] = (),
        follow_links: bool = False,
        own_data: Sequence[Path] = (),
        *,
        key: str = MAIN_FOLDER,
        name: str = MAIN_NAME,
        may_download: bool = False,
        text_cache: TextCache | None = None,
        allows_trash: bool = False,
    ) -> None:
        self.root = root
        # Sources and hits know the folder by its key, and the user by its name. Only the main folder's differ.
        self.key = key
        self.name = name
        self.prefix = label_prefix(key)
        self.exclusions = exclusions_for(tuple(patterns))
        self.text_cache = text_cache
        self.vaults = Vaults(root)
        self._patterns = patterns
        self._may_download = may_download
        self._follow_links = follow_links
        self._own_data = tuple(own_data)
        self._access = AccessCheck(root, self.exclusions, follow_links, own_data, may_download)
        self._access.allows_trash = allows_trash

    def source(self, path: str) -> Source:
        return Source.note(self.key, path)

    def without_exclusions(self) -> "Folder":
        return Folder(self.root, (), self._follow_links, self._own_data, key=self.key, name=self.name)

    def with_trash(self) -> "Folder":
        """The same folder, in which paths under .trash can be written too."""
        return Folder(
            self.root,
            self._patterns,
            self._follow_links,
            self._own_data,
            key=self.key,
            name=self.name,
            may_download=self._may_download,
            allows_trash=True,
        )

    def require(self) -> None:
        """Fails if the folder is missing."""
        self._access.require_root()

    def allows(self, path: str) -> bool:
        """Whether a relative path may be shown at all, judged by its name."""
        return self._access.allows(path)

    def resolve(self, path: str) -> tuple[str, Path]:
        """Returns the canonical relative path and the file, for a path that anyone may have made up."""
        return self._access.resolve(path)

    def resolve_for_writing(self, path: str) -> tuple[str, Path]:
        """Like `resolve`, for a file that need not exist yet."""
        return self._access.resolve_for_writing(path)

    def forget_listings(self) -> None:
        """To be called once a file or a subfolder has been made, renamed or removed through this object."""
        self._access.listings.clear()

    def all_paths(self) -> set[str]:
        """Lists every file that a link may name, excluded or not. It reads only names, so it is quicker than a walk."""
        paths: set[str] = set()
        top = str(self._access.long_root)
        visited = set()
        for location, subfolders, names in os.walk(top, followlinks=self._follow_links):
            is_a_loop = (real := os.path.realpath(location)) in visited
            visited.add(real)
            above = printable_name(f"{location[len(top) :]}/".replace(os.sep, "/").lstrip("/"))
            if is_a_loop or is_an_apps_own_file(above):
                subfolders.clear()
                continue
            subfolders[:] = [name for name in subfolders if not is_never_read(name)]
            paths.update(above + printable_name(name) for name in names if not name.startswith("."))
        return paths

    def names_in(self, subfolder: str) -> set[str]:
        """Lists a subfolder afresh, without links, which may lead anywhere. An unreadable one counts as empty."""
        try:
            with os.scandir(long_form(str(self.root / subfolder))) as entries:
                return {entry.name for entry in entries if not entry.is_symlink()}
        except OSError:
            return set()

    def walk(self) -> Iterator[WalkedFile]:
        """Every file that is not hidden or excluded. An unreadable folder is an entry that ends in a slash."""
        entries = walk(self._access)
        return entries if self.key == MAIN_FOLDER else (replace(entry, folder=self.key) for entry in entries)

    def relative(self, typed: str) -> str:
        """Shells complete a path as ./x or in full, and Windows writes backslashes. Other text is left alone."""
        return relative_path(self.root, typed)

    def has_full_path(self, typed: str) -> bool:
        """Whether this is the full path of something in the folder."""
        return below_root(self.root, unquoted(typed)) is not None

    def exclusion_for(self, typed: str) -> str:
        """The pattern to store for a path or a pattern. One that is stored already comes back as it is."""
        return exclusion_for(self.root, typed)


class FolderSet:
    """A fixed set of notes folders, the main one first. A note in it is known by its label: its folder and its path."""

    def __init__(self, folders: Iterable[Folder]) -> None:
        self._by_key = {folder.key: folder for folder in folders}

    def __iter__(self) -> Iterator[Folder]:
        return iter(self._by_key.values())

    def __len__(self) -> int:
        return len(self._by_key)

    def get(self, key: str) -> Folder | None:
        return self._by_key.get(key)

    def holding(self, note: Source) -> Folder:
        return self.get(note.folder) or self.require_named(note.folder or MAIN_NAME)

    def named(self, name: str) -> Folder | None:
        wanted = fold(name.strip().removesuffix(IN_FOLDER))
        if wanted == MAIN_NAME:
            return self.get(MAIN_FOLDER)
        return next((folder for folder in self if fold(folder.name) == wanted), None)

    def require_named(self, name: str) -> Folder:
        if folder := self.named(name):
            return folder
        others = f" There is: {', '.join(folder.name for folder in self)}." if self else ""
        raise NotesError(f"There is no notes folder named “{name}”.{others}")

    def allows(self, label: str) -> bool:
        """Whether a note may be shown at all, judged by its name."""
        note = Source.labelled(label)
        folder = self.get(note.folder)
        return folder is not None and folder.allows(note.key)

    def split(self, typed: str) -> tuple[Folder | None, str]:
        """The folder that a label or a full path names, and the path in it. Other text names no folder."""
        name, is_label, path = typed.partition(IN_FOLDER)
        if is_label and (folder := self.named(name)):
            return folder, path
        for folder in self:
            if folder.has_full_path(typed):
                return folder, folder.relative(typed)
        return None, typed

    def meanings(self, typed: str) -> list[tuple[Folder, str]]:
        """Each folder and path that the text may mean, the likeliest first."""
        folder, path = self.split(typed)
        if folder:
            return [(folder, path)]
        meanings = [(folder, folder.relative(typed)) for folder in self]
        name, has_slash, rest = typed.partition("/")
        if has_slash and len(self) > 1 and (folder := self.named(name)):
            meanings.append((folder, rest))
        return meanings

    def as_indexed(self, filters: Filters) -> Filters:
        """With the folder and the path as the index spells them. It fails for a folder that is not there."""
        folder = self.require_named(filters.folder) if filters.folder else None
        under = filters.under
        if under:
            named, under = self.split(under)
            if named and folder and named is not folder:
                raise NotesError(f"“{filters.under}” is not in the folder {folder.name}.")
            folder = named or folder
            under = (folder or next(iter(self))).relative(under)
        return replace(filters, under=under, folder=(folder.key or MAIN_NAME) if folder else None)
