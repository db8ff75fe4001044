"""What recall adds about pictures: those that are named, those that the passages embed, and a period's photos."""

import posixpath
from urllib.parse import unquote

from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.request.budget import cost_of
from notes_app.conversations.steps import Aside
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters, Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted, fold
from notes_app.notes.folders import picture_from
from notes_app.notes.pictures.picture import Picture
from notes_app.notes.readers.formats import is_picture
from notes_app.search.index.catalog import Catalog

# Of the room for notes, which this comes on top of. It holds a few receipts, and no long screenshot.
SHARE_FOR_PICTURES = 0.25
MAX_EMBEDDED = 20
MAX_NAMED = 20
_SIGNS_OF_EMBEDDING = ("![", "<img")


def pictures_named(context: RecallContext, sources: list[Source]) -> dict[Source, Picture]:
    """Of the notes that a question names, the pictures. This is slow."""
    pictures = {}
    for source in sources:
        if is_picture(source.key) and not context.is_withheld(source):
            try:
                pictures[source] = picture_from(context.engine.folders.holding(source), source.key, page=1)
            except NotesError as error:
                context.notify(str(error))
    return pictures


def embedded_in(context: RecallContext, catalog: Catalog, hits: list[Hit]) -> Finding:
    """A reader of "Receipt: ![[4417.png]]" sees the receipt. Each picture's text goes whole, or not at all."""
    sent = {hit.source for hit in hits}
    pictures = [picture for picture in _pictures_in(catalog, hits) if picture not in sent]
    room = context.budget.notes * SHARE_FOR_PICTURES
    taken: list[Hit] = []
    for picture in pictures[:MAX_EMBEDDED]:
        passages = context.wanted(catalog.passages(Filters.only(picture), "embedded"))
        cost = sum(map(cost_of, passages))
        if cost <= room:
            room -= cost
            taken += passages
    return Finding(taken)


def _pictures_in(catalog: Catalog, hits: list[Hit]) -> list[Source]:
    texts: dict[Source, str] = {}
    for hit in hits:
        if hit.source.is_note and any(sign in hit.text for sign in _SIGNS_OF_EMBEDDING):
            texts[hit.source] = texts.get(hit.source, "") + fold(unquote(hit.text))
    pictures = (
        linked
        for note, text in texts.items()
        for linked in catalog.links(note).links
        if is_picture(linked.key) and fold(posixpath.basename(linked.key)) in text
    )
    return list(dict.fromkeys(pictures))


def photos_among(context: RecallContext, catalog: Catalog, filters: Filters) -> Finding:
    """Having no text, they are in no passage."""
    photos = [file.source for file in catalog.unread(filters) if is_picture(file.path)]
    photos = [photo for photo in photos if not context.is_withheld(photo)]
    if not photos:
        return Finding()
    named = tuple(photos[:MAX_NAMED])
    rest = " list_notes names the rest." if len(photos) > len(named) else ""
    labels = ", ".join(photo.label for photo in named)
    said = f"Also of that time, {counted(len(photos), 'picture')} without text: {labels}."
    return Finding(asides=[Aside("unread", said + rest, named)])
