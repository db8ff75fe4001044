"""Decides what may be neither recalled nor sent: what is excluded or forgotten, and all that drew on it."""

import hashlib
import posixpath
from collections.abc import Collection, Sequence
from functools import cached_property

from notes_app.conversations.provenance import forgotten_among, notes_drawn_on, steps_drawing_on
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.indexing.scan import NoteIndexer
from notes_app.notes.access import InTheCloud
from notes_app.notes.exclusions import Exclusions, exclusions_for, patterns_for
from notes_app.notes.folder import Folder
from notes_app.notes.folders import Folders
from notes_app.storage.database import Database


class Withholding:
    """Called with a source, it says whether that is withheld.

    It caches its answers, so each instance serves one thread for one request or one search.
    """

    def __init__(
        self,
        database: Database,
        notes: NoteIndexer,
        folders: Folders,
        exclusions: Sequence[str],
        omitted: Collection[Source] = (),
    ) -> None:
        """`omitted` is what the user asked one turn to do without."""
        self._database = database
        self._notes = notes
        self._folders = folders
        self._present = folders.all()
        self._exclusions = tuple(exclusions)
        self._omitted = omitted
        self._exclusions_by_folder: dict[str, list[Exclusions]] = {}
        self._answers: dict[Source, bool] = {}
        self._listings: dict[Source, set[str]] = {}

    def __call__(self, source: Source) -> bool:
        if source not in self._answers:
            self._answers[source] = self._withholds(source)
        return self._answers[source]

    @cached_property
    def steps(self) -> set[int]:
        """The stored steps that drew on an excluded note, or on something omitted."""
        sources = list(self._omitted)
        if self._exclusions:
            sources += filter(self, notes_drawn_on(self._database))
        return steps_drawing_on(self._database, sources)

    @cached_property
    def overview(self) -> Source:
        """An overview names folders and tags. It holds for one set of notes folders, under one set of exclusions."""
        state = repr((*(folder.prefix + str(folder.root) for folder in self._present), self._exclusions))
        return Source("overview", "", hashlib.blake2b(state.encode(errors="replace"), digest_size=8).hexdigest())

    def _withholds(self, source: Source) -> bool:
        if source.kind == "overview":
            return source != self.overview
        if source in self._omitted:
            return True
        if source.kind == "proposed":
            return self._is_covered(source)
        if source.kind == "tag":
            return bool(self._exclusions) and all(map(self._is_covered, self._notes.tagged(source.key)))
        if source.is_note:
            return self._counts_as_excluded(source)
        if source.kind == "turn" and int(source.key) in self.steps:
            return True
        return bool(forgotten_among(self._database, [source]))

    def _counts_as_excluded(self, note: Source) -> bool:
        """This fails closed: a note that cannot be found at an allowed path may have gone to an excluded one.

        So an index that is lost or out of date exposes nothing.
        """
        if not self._exclusions:
            return False
        if self._is_covered(note):
            return True
        if self._is_there(note):
            return False
        moved = self._notes.moved_to(note)
        return moved is None or self._is_covered(moved) or not self._is_there(moved)

    def _is_covered(self, note: Source) -> bool:
        """An old source may be from any folder that has gone by its key, so the exclusions of each count."""
        if note.folder not in self._exclusions_by_folder:
            keys = {note.folder, *self._folders.once_known_as(note.folder)}
            patterns = (tuple(patterns_for(key, self._exclusions)) for key in keys)
            self._exclusions_by_folder[note.folder] = list(map(exclusions_for, patterns))
        return any(exclusions.covers(note.key) for exclusions in self._exclusions_by_folder[note.folder])

    def _is_there(self, note: Source) -> bool:
        folder = self._present.get(note.folder)
        if folder is None:
            return False
        if note.is_folder:
            return True
        # Thousands of notes may be asked about, so the full access check is only for those that look doubtful.
        if note.label in self._indexed_labels:
            subfolder, name = posixpath.split(note.key)
            drive_is_unplugged = not self._listing(folder, "")
            if drive_is_unplugged or name in self._listing(folder, subfolder):
                return True
        try:
            folder.resolve(note.key)
        except (NotesError, OSError) as error:
            return isinstance(error, InTheCloud)
        return True

    @cached_property
    def _indexed_labels(self) -> set[str]:
        held = filter(self._notes.holds, self._present)
        return {label for folder in held for label in self._notes.known_labels(folder.prefix)}

    def _listing(self, folder: Folder, subfolder: str) -> set[str]:
        place = folder.source(subfolder)
        if place not in self._listings:
            self._listings[place] = folder.names_in(subfolder)
        return self._listings[place]
