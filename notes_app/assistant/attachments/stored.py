"""Reads an attachment again from the copy that its conversation keeps."""

import json
from dataclasses import dataclass

from notes_app.conversations.attachments import Attachment
from notes_app.conversations.files import Files
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.notes.note import Heading, Note, PageName, Unreadable
from notes_app.notes.pictures.child import picture_of
from notes_app.notes.pictures.picture import Picture


def note_as_bytes(note: Note) -> bytes:
    """What a reader made of a file is kept too, so that cited lines stay the same when the reader changes."""
    names = ("text", "title", "headings", "page_starts", "page_names", "scanned_pages")
    kept = {name: getattr(note, name) for name in names}
    return json.dumps(kept, ensure_ascii=False).encode(errors="replace")


@dataclass(frozen=True)
class Kept:
    attachment: Attachment
    files: Files

    @property
    def source(self) -> Source:
        return self.attachment.source(self.files.conversation)

    def copy(self) -> bytes:
        return self._bytes(self.attachment.file)

    def note(self) -> Note | None:
        """None if it has no text."""
        if not self.attachment.text:
            return None
        kept = json.loads(self._bytes(self.attachment.text))
        return Note(
            kept["text"],
            kept["title"],
            headings=[Heading(*values) for values in kept["headings"]],
            page_starts=kept["page_starts"],
            page_names=[PageName(*values) for values in kept["page_names"]],
            scanned_pages=kept["scanned_pages"],
        )

    def picture(self, page: int, quote: str = "") -> Picture:
        """One that went with the question is not made again."""
        attachment = self.attachment
        if page <= len(attachment.pictures):
            sent = attachment.pictures[page - 1]
            data = self._bytes(sent.digest)
            return Picture(data, sent.media_type, sent.width, sent.height, attachment.pages, thumbnail="")
        try:
            return picture_of(attachment.name, self.copy(), page, quote)
        except Unreadable as error:
            raise NotesError(f"Page {page} of {attachment.name} cannot be shown: {error}.") from None

    def _bytes(self, digest: str) -> bytes:
        data = self.files.get(digest)
        if data is None:
            raise NotesError(f"The copy of {self.attachment.name} was lost to damage. Attach the file again.")
        return data
