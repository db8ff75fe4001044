"""The notes folder: choosing it, excluding parts of it, and showing what is in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.installation import PACKAGE
from notes_app.core.sources import Source
from notes_app.notes.cited_passage import Located, locate
from notes_app.notes.exclusions import Exclusions, not_a_comment, pattern_for
from notes_app.services.parts import Parts

SAMPLE_NOTES = PACKAGE / "data" / "sample_notes"


@dataclass(frozen=True)
class Excluded:
    # All the patterns that now hold.
    exclusions: list[str]
    # How many notes left the index.
    dropped: int


class NotesService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._engine = parts.engine

    def choose_folder(self, folder: str | Path) -> None:
        path = Path(folder).expanduser().resolve()
        if not path.exists():
            raise NotesError(f"The notes folder {path} is missing. Is its drive connected? The index is kept.")
        if not path.is_dir():
            raise NotesError(f"The notes folder {path} is not a folder.")
        self._parts.settings.update(folder=str(path))

    def use_sample_notes(self) -> None:
        """They are copied, so that the user can edit them. A copy that is there already is kept."""
        target = self._parts.paths.data / "Sample notes"
        for sample in SAMPLE_NOTES.rglob("*.md"):
            copy = target / sample.relative_to(SAMPLE_NOTES)
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(sample.read_bytes())
        self.choose_folder(target)

    def exclude(self, pattern: str) -> Excluded:
        if not pattern.strip() or "\n" in pattern:
            raise NotesError("An exclusion is one gitignore-style pattern, such as private/ or *.csv.")
        patterns = self._parts.settings.current.exclusions
        return self._change_exclusions([*patterns, pattern], based_on=patterns)

    def exclude_note(self, note: Source) -> Excluded:
        return self.exclude(pattern_for(note.key))

    def lift_exclusion(self, pattern: str) -> Excluded:
        patterns = self._parts.settings.current.exclusions
        if pattern not in patterns:
            pattern = self._as_meant(pattern)
        if pattern not in patterns:
            raise NotesError(f"{pattern} is not among the exclusions.")
        return self._change_exclusions([other for other in patterns if other != pattern], based_on=patterns)

    def _change_exclusions(self, patterns: Sequence[str], based_on: Sequence[str]) -> Excluded:
        count_before = self._engine.note_indexer.count()
        self.set_exclusions(patterns, based_on)
        dropped = count_before - self._engine.note_indexer.count()
        self._parts.upkeep.sync_stores()
        return Excluded(self._parts.settings.current.exclusions, dropped)

    def set_exclusions(self, typed: Sequence[str], based_on: Sequence[str] | None = None) -> None:
        self._parts.settings.set_exclusions(self.patterns_from(typed), based_on)
        if folder := self._engine.folders.main():
            self._engine.note_indexer.drop_excluded(folder)

    def patterns_from(self, typed: Sequence[str]) -> list[str]:
        patterns = list(dict.fromkeys(self._as_meant(pattern) for pattern in typed if pattern.strip()))
        # This raises for a pattern that is not valid.
        Exclusions(patterns)
        return patterns

    def _as_meant(self, pattern: str) -> str:
        if folder := self._engine.folders.main():
            return folder.exclusion_for(pattern)
        return not_a_comment(pattern)

    def completions(self, typed: str, limit: int) -> list[str]:
        """The folders and notes that the start of an @ mention may mean."""
        return self._engine.catalog().completions(typed, limit)

    def locate(self, hit: Hit, folder_then: str | None = None) -> Located:
        """The note as it is now, and where in it the hit stands."""
        return locate(self._engine.folders, hit, folder_then)
