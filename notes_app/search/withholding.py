"""Decides what may be neither recalled nor sent: what is excluded or forgotten, and all that drew on it."""

import hashlib
import posixpath
from collections.abc import Collection
from functools import cached_property

from notes_app.conversations.provenance import forgotten_among, notes_drawn_on, steps_drawing_on
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.notes.exclusions import Exclusions
from notes_app.notes.folder import Folder
from notes_app.search.index.note_indexer import NoteIndexer
from notes_app.storage.database import Database


class Withholding:
    """Called with a source, it says whether that is withheld.

    It keeps its answers, so each serves one thread for one request or one search.
    """

    def __init__(
        self,
        database: Database,
        notes: NoteIndexer,
        folder: Folder | None,
        exclusions: Exclusions,
        omitted: Collection[Source] = (),
    ) -> None:
        """`omitted` is what the user asked one turn to do without."""
        self._database = database
        self._notes = notes
        self._folder = folder
        self._exclusions = exclusions
        self._omitted = omitted
        self._answers: dict[Source, bool] = {}
        self._listings: dict[str, set[str]] = {}

    def __call__(self, source: Source) -> bool:
        if source not in self._answers:
            self._answers[source] = self._withholds(source)
        return self._answers[source]

    @cached_property
    def steps(self) -> set[int]:
        """The stored steps that drew on an excluded note, or on something omitted."""
        sources = list(self._omitted)
        if self._exclusions.patterns:
            sources += filter(self, notes_drawn_on(self._database))
        return steps_drawing_on(self._database, sources)

    @cached_property
    def overview(self) -> Source:
        """An overview names folders and tags. It holds for one notes folder, under one set of exclusions."""
        state = repr((self._folder and self._folder.root, self._exclusions.patterns))
        return Source("overview", "", hashlib.blake2b(state.encode(errors="replace"), digest_size=8).hexdigest())

    def _withholds(self, source: Source) -> bool:
        if source.kind == "overview":
            return source != self.overview
        if source in self._omitted:
            return True
        if source.is_note:
            return self._counts_as_excluded(source.key)
        if source.kind == "turn" and int(source.key) in self.steps:
            return True
        return bool(forgotten_among(self._database, [source]))

    def _counts_as_excluded(self, path: str) -> bool:
        """It fails closed: a note that cannot be found at an allowed path may have gone to an excluded one.

        So an index that is lost or out of date exposes nothing.
        """
        if not self._exclusions.patterns:
            return False
        if self._exclusions.covers(path):
            return True
        if self._is_there(path):
            return False
        moved_to = self._notes.moved_to(path)
        return moved_to is None or self._exclusions.covers(moved_to) or not self._is_there(moved_to)

    def _is_there(self, path: str) -> bool:
        if self._folder is None:
            return False
        # Thousands of notes may be asked about, so the full access check is only for those that look doubtful.
        if path in self._indexed_paths:
            subfolder, name = posixpath.split(path)
            drive_is_unplugged = not self._listing(self._folder, "")
            if drive_is_unplugged or name in self._listing(self._folder, subfolder):
                return True
        try:
            self._folder.resolve(path)
        except (NotesError, OSError):
            return False
        return True

    @cached_property
    def _indexed_paths(self) -> set[str]:
        if self._folder is None or not self._notes.holds(self._folder):
            return set()
        return set(self._notes.known_paths())

    def _listing(self, folder: Folder, subfolder: str) -> set[str]:
        if subfolder not in self._listings:
            self._listings[subfolder] = folder.names_in(subfolder)
        return self._listings[subfolder]
