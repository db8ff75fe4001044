"""Backup and restore of a whole installation."""

import json
from dataclasses import dataclass
from pathlib import Path

from notes_app.conversations.scrubbing import forgotten_ids
from notes_app.core.errors import NotesError
from notes_app.core.text import counted
from notes_app.search.engine import SearchEngine
from notes_app.storage import archives as backup
from notes_app.storage.database import IN_LIST, as_list
from notes_app.storage.files import stamp
from notes_app.storage.paths import Paths
from notes_app.storage.settings import SettingsFile, parse_settings
from notes_app.storage.user_database import UserDatabase

# The store's address can hold a password, and these belong to one machine anyway.
_NOT_CARRIED = {"store", "known_servers", "window"}


@dataclass(frozen=True)
class Restored:
    replaced: Path
    folder: str | None
    # The backup's notes folder, if it is not at that path here.
    missing_folder: str | None
    # Memories that were forgotten after the backup was made, and are back.
    returned: int
    # The backup's profile, if it is not the one that is open.
    other_profile: str | None

    def __str__(self) -> str:
        moved = (
            f" The notes are no longer at {self.missing_folder}: choose their folder again."
            if self.missing_folder
            else ""
        )
        back = (
            f" It brought back {counted(self.returned, 'forgotten memory', 'forgotten memories')}."
            if self.returned
            else ""
        )
        profile = (
            f" It is for the profile “{self.other_profile}”, which opens at the next start."
            if self.other_profile
            else ""
        )
        return f"Restored. What it replaced is in {self.replaced}.{back}{moved}{profile}"


@dataclass(frozen=True)
class Moving:
    paths: Paths
    database: UserDatabase
    settings: SettingsFile
    library: SearchEngine

    def backup(self, target: Path, *, with_vectors: bool = False) -> None:
        settings = json.dumps(self.settings.current.model_dump(exclude=_NOT_CARRIED), indent=2)
        backup.write_archive(
            target, self.paths.data, self.database, settings, self.library.index if with_vectors else None
        )

    def restore(self, source: Path, folder: Path | None = None) -> Restored:
        if folder and not folder.is_dir():
            raise NotesError(f"{folder} is not a folder.")
        current = self.settings.current
        with backup.unpacked(source, self.paths.data) as files:
            try:
                stored = parse_settings((files / backup.SETTINGS).read_bytes(), source.name)
            except ValueError:
                raise NotesError(f"The settings in {source.name} are damaged. Nothing was changed.") from None
            replaced = self.paths.data / f"replaced-{stamp()}.zip"
            self.backup(replaced)
            forgotten = as_list(forgotten_ids(self.database))
            self.database.replace_with(files / backup.USER)
            self.database.renew_identity()
            self.database.snapshot(f"change-{self.database.last_change()}")
            backup.load_vectors(files, self.library.index)
        missing = stored.folder if not folder and stored.folder and not Path(stored.folder).is_dir() else None
        chosen = str(folder.resolve()) if folder else current.folder if missing or not stored.folder else stored.folder
        # Going back in time must not expose what has been excluded since, and the last pattern to match wins.
        exclusions = [
            *(pattern for pattern in stored.exclusions if pattern not in current.exclusions),
            *current.exclusions,
        ]
        self.settings.update(**stored.model_dump(exclude=_NOT_CARRIED) | {"folder": chosen, "exclusions": exclusions})
        return Restored(
            replaced,
            chosen,
            missing,
            self.database.value(f"SELECT count(*) FROM memories WHERE id {IN_LIST}", forgotten),
            profile if (profile := self.settings.current.active_profile) != current.active_profile else None,
        )
