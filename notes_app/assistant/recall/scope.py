"""The notes and folders that a conversation is about, from their mention until the user removes them."""

from dataclasses import dataclass

from notes_app.assistant.note_text import hits_by_page, numbered_lines, outline_of, size_of
from notes_app.assistant.recall.finding import Finding, RecallContext
from notes_app.assistant.request.budget import cost_of
from notes_app.conversations.steps import Aside
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.notes.folders import read_from
from notes_app.notes.readers.formats import is_picture
from notes_app.search.index.catalog import Catalog

# Why a note that goes whole was recalled.
WHOLE = "mentioned"
MAX_EMBEDDING_NAMED = 5


@dataclass(frozen=True)
class InScope:
    # The notes that go whole, and what is said of the others.
    finding: Finding
    # The folders, and the notes that are too long, which are searched instead.
    to_search: list[Source]


def still_there(context: RecallContext, catalog: Catalog, scope: tuple[Source, ...]) -> list[Source]:
    """A note that was moved is followed. One that is gone or excluded leaves the scope, and the user is told."""
    kept = []
    for source in scope:
        now = context.engine.note_indexer.moved_to(source) or source
        if problem := catalog.problem_with(Filters.only(now)):
            context.notify(f"{problem} This conversation is no longer about it.")
        else:
            kept.append(now)
    return kept


def in_scope(context: RecallContext, scope: list[Source]) -> InScope:
    """The latest mention has the first claim on the room."""
    wanted = [source for source in scope if not context.is_withheld(source)]
    notes = [source for source in wanted if not source.is_folder]
    finding = Finding()
    to_search = [source for source in wanted if source.is_folder]
    room = context.budget.whole_notes
    for source in reversed(notes):
        try:
            _, note = read_from(context.engine.folders.holding(source), source.key)
        except NotesError as error:
            # A picture goes as such, and needs no text.
            if not is_picture(source.key):
                context.notify(str(error))
                to_search.append(source)
            continue
        hits = hits_by_page(source, numbered_lines(note), note, why=WHOLE)
        cost = sum(map(cost_of, hits))
        if cost <= room:
            room -= cost
            finding = Finding(hits) + finding
            continue
        to_search.append(source)
        said = f"{source.label} is too long to be sent whole: {size_of(note)}. Read it in parts with read_note."
        outline = Aside("outline", f"{said}\n{outline_of(note, context.budget.outline)}".strip(), (source,))
        if outline not in context.held.asides:
            finding += Finding(asides=[outline])
    finding += Finding(asides=[aside for source in notes for aside in _where_embedded(context, source)])
    if wanted:
        finding += Finding(asides=[_aside(wanted, to_search, context.engine.withholding().overview)])
    return InScope(finding, to_search)


def _where_embedded(context: RecallContext, source: Source) -> list[Aside]:
    backlinks = context.engine.catalog().links(source).backlinks if is_picture(source.key) else []
    notes = [note for note in backlinks if not context.is_withheld(note)][:MAX_EMBEDDING_NAMED]
    said = f"{source.label} is embedded in {', '.join(note.label for note in notes)}."
    return [Aside("further", said, (source, *notes))] if notes else []


def _aside(scope: list[Source], searched: list[Source], overview: Source) -> Aside:
    """A folder's name goes as the overview does, when the exclusions change."""
    named = tuple(overview if source.is_folder else source for source in scope)
    parts = [
        source.label if source.is_folder else f"{source.label} ({'in part' if source in searched else 'whole'})"
        for source in scope
    ]
    said = f"The user has set this conversation to {', '.join(parts)}. Other notes were not searched."
    return Aside("scope", said, named, shown=f"Only in {', '.join(parts)}")
