"""The part of read_note that shows the model a picture, or a page of a PDF."""

import io
from dataclasses import replace

from notes_app.assistant.tools.opening import Opened
from notes_app.assistant.tools.tool import Found, NamingError, ToolContext
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.notes.pictures.picture import Picture
from notes_app.notes.readers.formats import is_pdf, is_picture

WHY = "looked at"
UNSEEN = "You cannot be shown pictures, so tell the user that you could not look at it."
# Claude Desktop refuses a result past 1,048,576 characters. Base64 adds a third, and the page's text goes with it.
MAX_BYTES_OVER_MCP = 700_000


def page_to_show(opened: Opened, asked_for: int, *, look: bool) -> int:
    """0 if the text will do."""
    if opened.draw is None:
        return 0
    if look or is_picture(opened.source.key) or opened.note is None:
        return asked_for or 1
    is_there = 0 < asked_for <= len(opened.note.page_starts)
    return asked_for if is_there and not opened.has_text_on(asked_for) else 0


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
    if context.turn is None:
        picture = _small_enough_for_mcp(picture)
    has_pages = is_pdf(source.key) or picture.pages > 1
    seen = replace(Hit.top_of(source), why=(WHY,), page=page if has_pages else None)
    summary = f"Looked at {source.shown}, page {page}" if has_pages else f"Looked at {source.shown}"
    said = f"Page {page} of {picture.pages} of {source.label}" if has_pages else source.label
    if text is None:
        remark = f"{said} comes as a picture, which cannot be cited: say that you saw it there."
        return Found(summary, remark=remark, named=(source,), looked_at=seen, picture=picture)
    remark = f"{said} also comes as a picture. Cite the text, but trust the picture where they differ."
    return replace(text, summary=summary, remark=f"{text.remark}\n{remark}", looked_at=seen, picture=picture)


def _small_enough_for_mcp(picture: Picture) -> Picture:
    # Imported here, since Pillow is slow to load.
    from PIL import Image

    from notes_app.notes.pictures.scaling import encoded

    image = Image.open(io.BytesIO(picture.data), formats=("PNG", "JPEG"))
    while len(picture.data) > MAX_BYTES_OVER_MCP:
        picture = encoded(image, picture.pages, is_photo=True)
        image.thumbnail((image.width * 0.9, image.height * 0.9), Image.Resampling.LANCZOS)
    return picture
