"""The part of read_note that shows the model a picture, or a page of a PDF."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from notes_app.assistant.note_text import pages_with_text
from notes_app.assistant.tools.tool import Found, NamingError, ToolContext
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.sources import ATTACHMENT_PREFIX, Source
from notes_app.core.text import fold
from notes_app.notes.note import Note
from notes_app.notes.pictures.picture import Picture, is_pdf, is_picture

WHY = "looked at"
UNSEEN = "You cannot be shown pictures, so tell the user that you could not look at it."


@dataclass(frozen=True)
class Opened:
    """A note or an attachment. It has text, or can be looked at, or both."""

    source: Source
    note: Note | None
    # Given the number of a page.
    draw: Callable[[int], Picture] | None = None

    def has_text_on(self, page: int) -> bool:
        return self.note is not None and page in pages_with_text(self.note)

    def require_note(self) -> Note:
        if self.note is None:
            raise NamingError(f"{self.source.label} has no text. Look at it with read_note.", (self.source,))
        return self.note

    def page_to_show(self, asked_for: int, *, look: bool) -> int:
        """0 if the text will do."""
        if self.draw is None:
            return 0
        if look or is_picture(self.source.key) or self.note is None:
            return asked_for or 1
        is_there = 0 < asked_for <= len(self.note.page_starts)
        return asked_for if is_there and not self.has_text_on(asked_for) else 0


def open_attachment(context: ToolContext, path: str) -> Opened | None:
    """None if the path does not name one. A bare name does only if it is spelt exactly."""
    name = path.removeprefix(ATTACHMENT_PREFIX)
    wanted = [kept for kept in context.attachments if context.wants(kept.source)]
    matching = [kept for kept in wanted if kept.attachment.name == name]
    if name != path:
        matching = matching or [kept for kept in wanted if fold(kept.attachment.name) == fold(name.strip())]
    for kept in matching:
        return Opened(kept.source, kept.note(), kept.picture if kept.attachment.pages else None)
    return None


def with_picture(context: ToolContext, opened: Opened, page: int, text: Found | None) -> Found:
    """`text` is what was read of that page, if it has any."""
    assert opened.draw
    source = opened.source
    if not context.shows_pictures:
        if text is None:
            raise NamingError(f"{source.label} has no text there, and this model takes no pictures.", (source,))
        return replace(text, remark=f"{text.remark}\n{UNSEEN}")
    try:
        picture = opened.draw(page)
    except NotesError as error:
        raise NamingError(str(error), (source,)) from None
    has_pages = is_pdf(source.key) or picture.pages > 1
    seen = replace(Hit.top_of(source), why=(WHY,), page=page if has_pages else None)
    summary = f"Looked at {source.key}, page {page}" if has_pages else f"Looked at {source.key}"
    said = f"Page {page} of {picture.pages} of {source.label}" if has_pages else source.label
    remark = f"{said} comes as a picture, which cannot be cited: say that you saw it there."
    if text is None:
        return Found(summary, remark=remark, named=(source,), looked_at=seen, picture=picture)
    return replace(text, summary=summary, remark=f"{text.remark}\n{remark}", looked_at=seen, picture=picture)
