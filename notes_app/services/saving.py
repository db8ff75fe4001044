"""Save as note: a reply becomes a new note, by the same path as any other change."""

import os
import posixpath
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from notes_app.changes.change import Origin
from notes_app.conversations.export import reply_markdown, reply_title
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS
from notes_app.core.sources import Source
from notes_app.notes.folder import Folder
from notes_app.notes.saved_replies import marked_as_reply
from notes_app.notes.writing.places import is_writable, name_from
from notes_app.search.index.overview import folders_above
from notes_app.services.changes import ChangeService
from notes_app.services.parts import Parts

AUTHOR = "Save as note"


@dataclass(frozen=True)
class Suggestion:
    name: str
    # Subfolders by their labels. The top of the main folder is empty.
    place: str
    places: list[str]


class SavingService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def suggest(self, conversation: str, turn_id: int) -> Suggestion:
        """A name that is free, in the place where the last reply was saved."""
        folders = self._parts.engine.folders.require_some()
        places = {folder.prefix for folder in folders}
        if self._parts.engine.indexed_folders():
            notes = self._parts.engine.catalog().notes(NO_FILTERS)
            places.update(above for note in notes for above in folders_above(note.label))
        saved = [change.note for change in self._parts.changes.all() if change.origin.author == AUTHOR]
        place = next((above for note in saved[-1:] for above in folders_above(note.label)[-1:] if above in places), "")
        place = place or next(iter(folders)).prefix

        folder, subfolder = self._folder_at(place)
        # The date in front also keeps clear of hidden names and Windows' reserved ones.
        title = f"{date.today()} {name_from(reply_title(self._reply(conversation, turn_id))) or 'Reply'}"
        names = (title if copy == 1 else f"{title} {copy}" for copy in count(1))
        name = next(name for name in names if not os.path.lexists(folder.root / subfolder / f"{name}.md"))
        return Suggestion(name, place, sorted(places))

    def save(self, conversation: str, turn_id: int, name: str, place: str = "") -> Path:
        """`place` need not exist yet."""
        name = name.strip()
        if not name or "/" in name:
            raise NotesError("Give the note a name, without a slash.")
        folder, subfolder = self._folder_at(place)
        path = posixpath.join(subfolder, name if is_writable(name) else f"{name}.md")
        text = marked_as_reply(reply_markdown(self._reply(conversation, turn_id), Source.note(folder.key, path)))
        # The note is the user's own from now on, so its Undo does not go with the conversation.
        return ChangeService(self._parts).write_new_note(folder, path, text, Origin(AUTHOR, batch=""))

    def _folder_at(self, place: str) -> tuple[Folder, str]:
        folders = self._parts.engine.folders.require_some()
        named, path = folders.split(place.strip())
        if named is None and Path(path).expanduser().is_absolute() and path != "/":
            raise NotesError(f"{path} is not in any notes folder.")
        return named or next(iter(folders)), path.replace("\\", "/").strip("/")

    def _reply(self, conversation: str, turn_id: int) -> Turn:
        turn = self._parts.store_of(conversation).turn(conversation, turn_id)
        if not turn.answer and not turn.partial:
            raise NotesError("There is no reply to save.")
        return turn
