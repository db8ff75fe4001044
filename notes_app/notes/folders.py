"""The notes folders that the settings name, and reading a note from one."""

from functools import lru_cache
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.parser import load, read_note
from notes_app.formats.picture import Picture, picture_of
from notes_app.formats.slow_text import TextCache, content_key, with_slow_text
from notes_app.formats.table import SlowReader, is_document, slow_reader_of
from notes_app.notes.exclusions import patterns_for
from notes_app.notes.folder import Folder, FolderSet
from notes_app.notes.folder_choices import locations_in
from notes_app.notes.vault import unanswered_in
from notes_app.storage.paths import Paths
from notes_app.storage.settings_file import SettingsFile


class Folders:
    """Each call follows the settings as they are now, so that an exclusion made elsewhere holds at once."""

    def __init__(self, paths: Paths, settings: SettingsFile) -> None:
        self._settings = settings
        self.text_cache = TextCache(paths.recognised_text)
        # The app's own data may lie inside a notes folder, and is never read as notes.
        self._own_data = (paths.config, paths.data, paths.logs, paths.models, paths.index, paths.key_file)

    def all(self) -> FolderSet:
        settings = self._settings.current
        return FolderSet(
            Folder(
                Path(location),
                patterns_for(key, settings.exclusions),
                settings.follow_links,
                self._own_data,
                key=key,
                name=key or settings.main_name,
                may_download=settings.download_cloud_files,
                text_cache=self.text_cache,
            )
            for key, location in locations_in(settings).items()
        )

    def require_some(self) -> FolderSet:
        if folders := self.all():
            return folders
        raise NotesError("No notes folder is chosen yet. Pick one in the window, or run: notes-app index FOLDER")

    def require_exclusions(self) -> None:
        """Fails while it is not known what is excluded."""
        self._settings.require_exclusions()

    def is_switched_on(self, reader: SlowReader) -> bool:
        return not reader.setting or bool(getattr(self._settings.current, reader.setting))

    def obsidian_questions(self) -> dict[str, list[str]]:
        return unanswered_in(self._settings.current)

    def holding(self, note: Source) -> Folder:
        return self.require_some().holding(note)

    def once_known_as(self, key: str) -> set[str]:
        """The keys of the folders that went by this one before, as a main folder does that is now an added one."""
        settings = self._settings.current
        locations = locations_in(settings)
        return {now for now, location in locations.items() if settings.former_folders.get(location) == key} - {key}


def read_from(folder: Folder, path: str) -> tuple[Source, Note]:
    """A note as it is on disk now, with its source as the index spells it. Anyone may have made up the path."""
    canonical, location = folder.resolve(path)
    try:
        note = _read(location, folder.text_cache)
        return folder.source(canonical), folder.vaults.of(canonical).interpret(note, canonical)
    except Unreadable as error:
        raise NotesError(f"{folder.prefix}{canonical} cannot be read: {error}.") from None
    except OSError as error:
        raise NotesError(f"{folder.prefix}{canonical} cannot be read for now: {error.strerror}.") from None


def picture_from(folder: Folder, path: str, page: int, quote: str = "") -> Picture:
    """A picture or a page of a PDF, as it is on disk now. Anyone may have made up the path."""
    canonical, location = folder.resolve(path)
    try:
        return picture_of(canonical, location, page, quote)
    except Unreadable as error:
        raise NotesError(f"{folder.prefix}{canonical} cannot be shown: {error}.") from None


def _read(location: Path, cache: TextCache | None) -> Note:
    """Text is cheap, and always read afresh. Paging through a PDF must not parse it again for each page."""
    if not is_document(str(location)):
        return read_note(str(location))
    info = location.stat()
    note, content = _read_once(str(location), (info.st_size, info.st_mtime_ns, info.st_ctime_ns))
    reader = slow_reader_of(str(location))
    return with_slow_text(note, reader, cache.get(content) if cache else {}) if reader and content else note


@lru_cache(maxsize=2)
def _read_once(location: str, _state: tuple[int, ...]) -> tuple[Note, str]:
    """Returns the note, and its key in the text cache if it needs slow text."""
    note = read_note(location)
    return note, content_key(load(location)) if note.scanned_pages else ""
