"""The notes folders: choosing the main one, adding and removing others, and the state of each."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from notes_app.assistant.parts import Parts
from notes_app.core.installation import PACKAGE

if TYPE_CHECKING:
    from notes_app.notes.folder import Folder
    from notes_app.notes.vault import KnownFolder
    from notes_app.search.engine import SearchEngine

SAMPLE_NOTES = PACKAGE / "data" / "sample_notes"


@dataclass(frozen=True)
class FolderStatus:
    """Its fields are those of the JSON."""

    name: str
    path: str
    main: bool
    missing: bool
    notes: int
    skipped: int

    @property
    def state(self) -> str:
        counts = f"{self.notes:,} indexed, {self.skipped:,} skipped"
        return f"missing; {counts}" if self.missing else counts


class FolderService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @property
    def _engine(self) -> "SearchEngine":
        return self._parts.engine

    def choose_folder(self, folder: str | Path) -> None:
        """Makes this folder the main one."""
        from notes_app.notes.folder_choices import existing_folder, with_main

        root = existing_folder(folder)
        self._parts.settings.edit(lambda present: with_main(present, root))

    def known_folders(self) -> "list[KnownFolder]":
        from notes_app.notes.vault import known_folders

        return known_folders()

    def use_sample_notes(self) -> None:
        """The sample notes are copied, so that the user can edit them. A copy that is there already is kept."""
        target = self._parts.paths.data / "Sample notes"
        for sample in SAMPLE_NOTES.rglob("*.md"):
            copy = target / sample.relative_to(SAMPLE_NOTES)
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(sample.read_bytes())
        self.choose_folder(target)

    def listed(self) -> list[FolderStatus]:
        return self._parts.upkeep.with_repair(lambda: list(map(self._status, self._engine.folders.all())))

    def _status(self, folder: "Folder") -> FolderStatus:
        indexer = self._engine.note_indexer
        return FolderStatus(
            name=folder.name,
            path=str(folder.root),
            main=not folder.key,
            missing=not folder.root.is_dir(),
            notes=indexer.count(folder),
            skipped=len(self._parts.upkeep.skipped(folder)),
        )

    def add(self, location: str | Path, name: str | None = None) -> None:
        """With no name given, the folder goes by its name on disk."""
        from notes_app.notes.folder_choices import existing_folder, with_added

        root = existing_folder(location)
        self._parts.settings.edit(lambda present: with_added(present, root, name))

    def remove(self, name: str) -> None:
        """The folder's notes leave the index. No file in it is touched."""
        from notes_app.notes.folder_choices import without

        key = self._engine.folders.all().require_named(name).key
        self._parts.settings.edit(lambda present: without(present, key))
        self._parts.upkeep.with_repair(lambda: self._engine.note_indexer.drop_all_but(self._engine.folders.all()))
        self._parts.upkeep.sync_stores()
