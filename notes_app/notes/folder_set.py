"""Several notes folders as one. A note in it is known by its label, which says its folder and its path."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.sources import IN_FOLDER, MAIN_FOLDER, MAIN_NAME, Source
from notes_app.core.text import fold
from notes_app.notes.folder import Folder


class FolderSet:
    """It stays as it was made. The main folder, if there is one, comes first."""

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

    def readings(self, typed: str) -> list[tuple[Folder, str]]:
        """Each folder and path that the text may mean, the likeliest first."""
        folder, path = self.split(typed)
        if folder:
            return [(folder, path)]
        readings = [(folder, folder.relative(typed)) for folder in self]
        name, has_slash, rest = typed.partition("/")
        if has_slash and len(self) > 1 and (folder := self.named(name)):
            readings.append((folder, rest))
        return readings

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
