"""Saves what the user types in one note.

Each save is stored as a waiting change, and then applied. So typing that cannot be written, or that collides with
an edit from outside, is kept in the user database, and is there again when the note is next edited.
"""

import os
import posixpath
import time
from contextlib import suppress
from dataclasses import dataclass, replace

from notes_app.core.errors import NotesError, explain
from notes_app.core.sources import Source
from notes_app.core.text import well_formed
from notes_app.formats.decoding import clean
from notes_app.notes.folder import Folder
from notes_app.notes.folders import Folders
from notes_app.notes.walk import signature_of, size_and_mtime
from notes_app.notes.writing import places
from notes_app.notes.writing.disk import Conflict, bytes_at
from notes_app.notes.writing.merge import insisted_on, takes_words_away
from notes_app.notes.writing.text_file import TextFile
from notes_app.proposals.change import TYPING, ChangeState, NoteChange, Origin, Version, new_change_id
from notes_app.proposals.change_store import Changes
from notes_app.proposals.diffs import diff_of, texts_of
from notes_app.proposals.writer import Writer, location_of, naming, starting_from
from notes_app.storage.files import ReentrantLock

# After a pause this long, typing starts another entry in Changes.
LONGEST_PAUSE_SECONDS = 600
COLLIDED = "Another program has changed this note at the same place."
OVERWRITTEN = "Another program has saved this note without some of what you typed."
GONE = "This note has been moved or deleted."


@dataclass(frozen=True)
class Saved:
    """How a save went. One that raises has kept nothing."""

    # The note's bytes and text, if an edit from outside makes them differ from what was typed.
    data: bytes | None = None
    text: str = ""
    # Why the typing is only kept by the app, and is not in the note.
    problem: str = ""
    # Trying again will not help. The user must choose a version.
    needs_choice: bool = False


class EditSession:
    """One thread at a time may use it, and must call its methods in the order in which the user acted."""

    def __init__(self, note: Source, store: Changes, writer: Writer, folders: Folders, lock: ReentrantLock) -> None:
        self._store = store
        self._writer = writer
        self._folders = folders
        self._lock = lock
        self._origin = Origin(TYPING, batch=new_change_id())
        # The applied change that the next save is joined to.
        self._entry = ""
        # Typing may still wait under this path, from which the note has just moved.
        self._former_path = ""
        # The typing stays with this folder, even if the settings come to give its key to another.
        self._folder = folders.holding(note)
        with lock.held():
            writer.finish_interrupted()
            place = places.existing_note(self._folder, note.key, or_csv=False)
            self._path = place.path
            places.require_not_read_only(place)
            # The file as it was last seen, by which it is known again under another name.
            self._seen: os.stat_result | None = place.location.stat()
            # The bytes that the editor's text was made from.
            self._base: bytes | None = places.bytes_of(place)
            with naming(note.label):
                self.opening_text = TextFile.of(self._base or b"").text
            for change in self._waiting()[-1:]:
                (version,) = store.versions(change)
                self._base, self.opening_text = version.before, texts_of(version)[1]

    def save(self, text: str) -> Saved:
        """With nothing new to write, it only looks for an edit from outside."""
        with self._lock.held():
            self._writer.finish_interrupted()
            self._follow_a_move()
            try:
                data = TextFile.of(self._base or b"").with_text(clean(text))
            except NotesError as error:
                self._keep(self._base, _bytes_for(text, self._base))
                problem = f"{str(error).partition('. ')[0]}. Your version would be saved as UTF-8."
                return Saved(problem=problem, needs_choice=True)
            if (before := self._before_lost_typing()) is not None:
                self._keep(before, data, problem=OVERWRITTEN)
                return Saved(problem=OVERWRITTEN, needs_choice=True)
            return self._write(data)

    def adopt(self, saved: Saved) -> None:
        """To be called once the editor shows the text that a save returned."""
        self._base = saved.data

    def keep_mine(self, text: str) -> Saved:
        """The typing wins where the two versions meet. Undo in Changes brings the other one back."""
        with self._lock.held():
            theirs = bytes_at(self._as_it_is_now(), self._path)
            merged = text = clean(text)
            if theirs is not None:
                before = self._before_lost_typing()
                original, current = texts_of(self._version(self._base if before is None else before, theirs))
                merged = insisted_on(original, text, current)
            self._base, self._entry = theirs, ""
            data = _bytes_for(merged, theirs)
            saved = self._write(data)
            if merged == text or saved.data is not None:
                return saved
            if not saved.problem:
                self._base = _bytes_for(text, data)
            return replace(saved, data=theirs if saved.problem else data, text=merged)

    def give_up_mine(self, text: str) -> Saved:
        """The typing stays in Changes, as a rejected change."""
        with self._lock.held():
            theirs = bytes_at(self._as_it_is_now(), self._path)
            self._keep(theirs, _bytes_for(text, theirs), ChangeState.REJECTED)
            self._entry = ""
        return Saved(problem=GONE, needs_choice=True) if theirs is None else Saved(theirs, TextFile.of(theirs).text)

    def text_on_disk(self) -> str:
        data = bytes_at(self._as_it_is_now(), self._path)
        return GONE if data is None else TextFile.of(data).text

    def look_at_the_note(self) -> Source | None:
        """Returns the note by the name that it has now, or None while it is missing or excluded.

        To be called after each save, since it notes what the file looks like by then.
        """
        with suppress(NotesError, OSError):
            folder = self._as_it_is_now()
            place = places.existing_file(folder, self._path)
            self._seen = place.location.stat()
            return folder.source(place.path)
        return None

    def _follow_a_move(self) -> None:
        """Looks once for the very same file under another name. The index may lag behind the typing, so is no help."""
        if (seen := self._seen) is None or self.look_at_the_note():
            return
        with suppress(NotesError, OSError):
            folder = self._as_it_is_now()
            folder.require()
            self._seen = None
            # An editor that saves may first rename the note to a backup, which has another ending.
            wanted = (size_and_mtime(signature_of(seen)), posixpath.splitext(self._path)[1])
            for file in folder.walk():
                is_alike = (size_and_mtime(file.signature), posixpath.splitext(file.path)[1]) == wanted
                if is_alike and os.path.samestat(seen, os.stat(file.location)):
                    self._former_path, self._path, self._entry = self._path, file.path, ""
                    return

    def _write(self, data: bytes) -> Saved:
        change = self._keep(self._base, data)
        try:
            if any(each.change.path == self._path for each in self._store.unfinished()):
                raise NotesError("Writing it was interrupted. Is its drive connected?")
            if len(data) > places.MAX_BYTES:
                raise NotesError(f"It is above the limit of {places.MAX_BYTES // 1_000_000} MB for changing a note.")
            if change is None:
                on_disk = bytes_at(self._as_it_is_now(), self._path)
            else:
                (applied,) = self._writer.apply([change], {})
                self._base = data
                on_disk = self._joined_to_the_entry(applied)
            if on_disk is None:
                return Saved(problem=GONE, needs_choice=True)
            return Saved() if on_disk == data else Saved(on_disk, TextFile.of(on_disk, like=data).text)
        except (NotesError, OSError) as error:
            collided = isinstance(error.__cause__, Conflict)
            problem = explain(error)
            if collided:
                problem = GONE if bytes_at(self._as_it_is_now(), self._path) is None else COLLIDED
            if problem == GONE:
                # As a new note it can be applied, and it stays in sight, which an edit to a missing note may not.
                self._keep(None, data, problem=GONE)
            elif change:
                self._store.set_problem(change.id, problem)
            return Saved(problem=problem, needs_choice=collided)

    def _before_lost_typing(self) -> bytes | None:
        """If another program has dropped typing that was saved, returns the note as it was before that typing.

        An editor does so when it saves a copy that it had opened earlier.
        """
        with suppress(NotesError, OSError):
            on_disk = bytes_at(self._as_it_is_now(), self._path)
            entry = self._store.find(self._entry) if on_disk not in (None, self._base) else None
            if entry and entry.state is ChangeState.APPLIED:
                (typed,) = self._store.versions(entry)
                # A proposal that fixes a typo drops a typed word too, and the user has agreed to that.
                since = (diff.new_path for each in self._store.decided_after(entry.decided) for diff in each.diffs)
                current = TextFile.of(on_disk or b"", like=typed.after).text
                if takes_words_away(*texts_of(typed), current) and self._path not in since:
                    return typed.before
        return None

    def _version(self, before: bytes | None, after: bytes) -> Version:
        return Version(self._path, self._path, before, after)

    def _keep(
        self, before: bytes | None, data: bytes, state: ChangeState = ChangeState.PROPOSED, problem: str = ""
    ) -> NoteChange | None:
        """Stores the typing, in place of what waited from an earlier save. Returns None if there is none."""
        waiting = self._waiting()
        change = None
        version = self._version(before, data)
        if version.changes_something:
            location = location_of(self._folder)
            change = NoteChange(
                new_change_id(), self._origin, self._folder.key, location, (diff_of(version),), time.time(), state
            )
            change = replace(change, problem=problem, decided=0 if state is ChangeState.PROPOSED else time.time())
        if change or waiting:
            with self._store.database.write():
                for earlier in waiting:
                    self._store.remove(earlier.id)
                if change:
                    self._store.add(change, [version])
        self._former_path = ""
        return change

    def _joined_to_the_entry(self, applied: NoteChange) -> bytes | None:
        """Makes one entry of a spell of typing, whose Undo leaves others' edits alone. Returns the bytes written."""
        (written,) = self._store.versions(applied)
        entry = self._store.find(self._entry)
        self._entry = applied.id
        if entry and entry.state is ChangeState.APPLIED and applied.decided - entry.decided < LONGEST_PAUSE_SECONDS:
            # If an edit from outside has touched the earlier typing, the two entries stay apart.
            with suppress(NotesError):
                (earlier,) = self._store.versions(entry)
                if takes_words_away(*texts_of(earlier), texts_of(written)[0]):
                    return written.after
                whole = replace(written, before=starting_from(self._folder, earlier.reversed(), written.before).after)
                joined = replace(applied, diffs=(diff_of(whole),))
                with self._store.database.write():
                    self._store.remove(entry.id)
                    if whole.changes_something:
                        self._store.update(joined, [whole])
                    else:
                        self._store.remove(applied.id)
        return written.after

    def _waiting(self) -> list[NoteChange]:
        here = [(location_of(self._folder), path) for path in (self._path, self._former_path)]
        return [each for each in self._store.waiting_from(self._origin) if (each.location, each.path) in here]

    def _as_it_is_now(self) -> Folder:
        """A `Folder` caches its listings, and has the exclusions of the time when it was made."""
        for folder in self._folders.all():
            if folder.root == self._folder.root:
                return folder
        raise NotesError(f"{self._folder.root} is no longer among the notes folders.")


def _bytes_for(text: str, like: bytes | None) -> bytes:
    """Spells the text as that file does. With a letter that its encoding lacks, it is UTF-8 with the same line ends."""
    text = clean(text)
    with suppress(NotesError):
        file = TextFile.of(like or b"")
        with suppress(NotesError):
            return file.with_text(text)
        return TextFile(b"", "utf-8", well_formed(file.as_written)).with_text(text)
    return text.encode()
