"""The notes that are named beside the passages, a line each, for the model to read if it needs them."""

from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.request.prompt import SAVED_REPLY
from notes_app.conversations.steps import Aside
from notes_app.core.hits import OWN_ANSWER, Hit
from notes_app.core.sources import Source
from notes_app.notes.readers.formats import is_picture
from notes_app.search.index.catalog import Catalog
from notes_app.search.index.listing import title_beside
from notes_app.search.ranking.file_names import BY_NAME, closed_hit

MAX_FURTHER_NOTES = 20
# The rest of an answer may stand in a note that the best one links to, in none of the question's words.
MAX_LINKED = 4
_NAME_CHARS = 80


def further_notes(context: RecallContext, catalog: Catalog, found: Finding, *, follow_links: bool) -> list[Hit]:
    """The best passage of each. A note that only a link leads to has none, and its hit has no text."""
    sent = {hit.source for hit in found.hits}
    ranked: dict[Source, Hit] = {}
    for hit in found.runners_up:
        if hit.source not in sent:
            ranked.setdefault(hit.source, hit)
    likeliest = list(ranked)[: MAX_FURTHER_NOTES - MAX_LINKED]
    linked = _linked_with_the_best(context, catalog, found) if follow_links else {}
    in_order = [source for source in ranked if source in linked] + list(linked)
    by_link = [source for source in dict.fromkeys(in_order) if source not in sent and source not in likeliest]
    chosen = list(dict.fromkeys([*likeliest, *by_link[:MAX_LINKED], *ranked]))[:MAX_FURTHER_NOTES]
    return [ranked.get(source) or linked[source] for source in chosen]


def _linked_with_the_best(context: RecallContext, catalog: Catalog, found: Finding) -> dict[Source, Hit]:
    """The notes that embed a picture which was found, then what the best note links to."""
    found_notes = list(dict.fromkeys(hit.source for hit in found.hits if hit.source.is_note and hit.shares))
    if not found_notes:
        return {}
    notes = [note for each in found_notes if is_picture(each.key) for note in catalog.links(each).backlinks]
    notes += catalog.links(found_notes[0]).links
    closed = {file.source: closed_hit(file) for file in catalog.unread_among(notes)}
    linked = [
        closed.get(note) or Hit("note", "", title=catalog.title_of(note), folder=note.folder, path=note.key)
        for note in notes
    ]
    return {hit.source: hit for hit in context.wanted(linked)}


def about_further(further: list[Hit]) -> list[Aside]:
    if not further:
        return []
    lines = ["Further notes that may bear on it, the likeliest first. Read one before you rely on it."]
    for hit in further:
        name = " › ".join(filter(None, (title_beside(hit.path, hit.title), hit.heading.rpartition(" › ")[2])))
        date_or_author = SAVED_REPLY if hit.author == OWN_ANSWER else hit.time
        details = [name[:_NAME_CHARS], "" if date_or_author in f"{hit.path} {name}" else date_or_author]
        if BY_NAME in hit.why:
            details.append(hit.text)
        lines.append(" · ".join([hit.label, *filter(None, details)]))
    return [Aside("further", "\n".join(lines), tuple(hit.source for hit in further))]
