"""Backup and restore of a whole installation, and the automatic snapshots."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from notes_app.assistant.parts import Parts
from notes_app.conversations.stored_things import redirect
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.memory.tombstones import forgotten_memories
from notes_app.notes.folder_choices import with_folders_restored
from notes_app.services.syncing import catch_up, erase_traces, erase_traces_or_say_why, share_memories
from notes_app.storage import backup_archive
from notes_app.storage.database import IN_LIST, as_list
from notes_app.storage.files import stamp
from notes_app.storage.scratch import scratch_folder
from notes_app.storage.settings import Settings, parse_settings

# The store's address can hold a password, and these belong to one machine anyway.
_NOT_CARRIED = {"store", "known_servers", "window"}
_MERGED = {"exclusions", "exclusions_confirmed", "folder", "added_folders", "former_folders"}


@dataclass(frozen=True)
class Restored:
    # The backup of what was there before.
    replaced: Path
    folder: str | None
    # The backup's notes folder, if it is not at that path here.
    missing_folder: str | None
    # How many memories were forgotten after the backup was made, and are back.
    returned: int
    # The backup's profile, if it is not the one that is open.
    other_profile: str | None

    def __str__(self) -> str:
        sentences = [f"Restored. What it replaced is in {self.replaced}."]
        if self.returned:
            sentences.append(f"It brought back {counted(self.returned, 'forgotten memory', 'forgotten memories')}.")
        if self.missing_folder:
            sentences.append(f"The notes are no longer at {self.missing_folder}: choose their folder again.")
        if self.other_profile:
            sentences.append(f"It is for the profile “{self.other_profile}”, which opens at the next start.")
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"replaced": str(self.replaced)}


class BackupService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def snapshot_if_due(self) -> None:
        erase_traces_or_say_why(self._parts)
        self._parts.database.with_repair(self._parts.changes.remove_expired)
        self._parts.database.snapshot_if_due()

    def back_up(self, target: Path, *, with_vectors: bool = False) -> int:
        """Returns the archive's size in bytes."""
        share_memories(self._parts)
        self._write(target, with_vectors=with_vectors)
        return target.stat().st_size

    def _write(self, target: Path, *, with_vectors: bool) -> None:
        parts = self._parts
        settings = json.dumps(parts.settings.current.values(without=_NOT_CARRIED), indent=2)
        index = parts.engine.index if with_vectors else None

        def write() -> None:
            with parts.database.lock.held(), scratch_folder(parts.paths, "backup") as scratch:
                backup_archive.write_archive(target, scratch, parts.database, settings, index)

        parts.upkeep.with_repair(lambda: parts.database.with_repair(write))

    def restore(self, archive: Path, folder: Path | None = None) -> Restored:
        """`folder` is where the notes are now, if they have moved."""
        if folder and not folder.is_dir():
            raise NotesError(f"{folder} is not a folder.")
        parts = self._parts
        before = parts.settings.current
        replaced = parts.paths.data / f"replaced-{stamp()}.zip"
        # The record of an unfinished erasure would go with the database that is replaced.
        erase_traces(parts)
        with parts.database.lock.held(), scratch_folder(parts.paths, "restore") as files:
            backup_archive.unpack(archive, files)
            backed_up = _settings_in(files, archive)
            self._write(replaced, with_vectors=False)
            forgotten = forgotten_memories(parts.database)
            # The exclusions come first, so that a kill cannot leave the backup's conversations without them.
            parts.settings.edit(lambda present: _merged_exclusions(backed_up, present))
            recalled = self._recalled_in_private()
            parts.database.restore_from(files / backup_archive.USER)
            for id_, _text in recalled - self._recalled_in_private():
                # A backup from another computer has other messages under the same numbers. None has the number 0.
                redirect(parts.private_conversations.database, Source.message(id_), Source.message(0))
            backup_archive.load_vectors(files, parts.engine.index)

        missing_folder = None
        if folder:
            chosen: str | None = str(folder.resolve())
        elif backed_up.folder and Path(backed_up.folder).is_dir():
            chosen = backed_up.folder
        else:
            chosen = before.folder
            missing_folder = backed_up.folder
        if folder and backed_up.folder:
            parts.changes.relocate(backed_up.folder, str(folder.resolve()))
        restored = backed_up.values(without=_NOT_CARRIED | _MERGED | _guards_in_force(before))
        after = parts.settings.edit(lambda present: restored | with_folders_restored(present, backed_up, chosen))
        parts.database.snapshot_if_due()

        returned = parts.database.value(f"SELECT count(*) FROM memories WHERE id {IN_LIST}", as_list(forgotten))
        other_profile = after.active_profile if after.active_profile != before.active_profile else None
        catch_up(parts, notes=True)
        return Restored(replaced, chosen, missing_folder, returned, other_profile)

    def _recalled_in_private(self) -> set[tuple[int, str]]:
        """The number and the text of each stored message that a private conversation may have recalled."""
        ids = self._parts.private_conversations.database.column(
            """SELECT CAST(key AS INTEGER) FROM drawn_on WHERE kind = 'turn'
            UNION SELECT CAST(atom AS INTEGER) FROM messages, json_tree(record) node WHERE node.key = 'id'"""
        )
        return set(
            map(tuple, self._parts.database.rows(f"SELECT id, text FROM messages WHERE id {IN_LIST}", as_list(ids)))
        )


def _settings_in(files: Path, archive: Path) -> Settings:
    try:
        return parse_settings((files / backup_archive.SETTINGS).read_bytes(), archive.name)
    except ValueError:
        raise NotesError(f"The settings in {archive.name} are damaged. Nothing was changed.") from None


def _merged_exclusions(backed_up: Settings, present: Settings) -> dict[str, Any]:
    """Going back in time must not expose what has been excluded since. The last pattern to match wins."""
    only_then = [pattern for pattern in backed_up.exclusions if pattern not in present.exclusions]
    return {
        "exclusions": [*only_then, *present.exclusions],
        "exclusions_confirmed": backed_up.exclusions_confirmed and present.exclusions_confirmed,
    }


def _guards_in_force(present: Settings) -> set[str]:
    """Names the settings that a restore leaves alone, since it must not lift a cap or send out what now stays local."""
    # These two go with the present exclusions, which stay.
    names = {"followed", "obsidian_answers"}
    if present.hide_credentials:
        names.add("hide_credentials")
    if present.monthly_cap is not None:
        names.add("monthly_cap")
    if present.local_url:
        names |= {"local_url", "local_model", "local_context"}
    return names
