"""Finds the file that the model means by a path, a label or a name, and reads it."""

from notes_app.assistant.tools.tool import NamingError, ToolContext
from notes_app.core.errors import NotesError
from notes_app.core.sources import IN_FOLDER, Source
from notes_app.notes.access import FolderUnavailable, InTheCloud, NoSuchNote, Refused
from notes_app.notes.folders import read_from
from notes_app.notes.note import Note


def notes_meant(context: ToolContext, path: str, folder_name: str = "") -> list[Source]:
    """At least one, and the likeliest first. There are more if several folders have such a file."""
    folders = context.engine.folders.require_some()
    name, is_label, in_folder = path.partition(IN_FOLDER)
    if is_label:
        folder_name, path = name, in_folder
    folders_to_try = [folders.require_named(folder_name)] if folder_name else list(folders)
    found = []
    refusals: list[NotesError] = []
    for folder in folders_to_try:
        try:
            found.append(folder.source(folder.resolve(path)[0]))
        except InTheCloud:
            found.append(folder.source(path))
        except (Refused, FolderUnavailable) as refusal:
            refusals.append(refusal)
    # A plain path is the label of a note in the main folder. If that is closed, no other may stand in for it.
    first = refusals[0] if refusals and not (found and found[0].folder == folders_to_try[0].key) else None
    if first and not isinstance(first, NoSuchNote):
        others = tuple(filter(context.wants, found))
        also = f" Other folders have that path: {labels_of(others)}." if others else ""
        raise NamingError(f"{first}{also}", others)
    return found or _by_name(context, f"{folder_name}{IN_FOLDER}{path}" if folder_name else path, refusals[0])


def open_note(context: ToolContext, source: Source) -> Note:
    if not context.wants(source):
        raise NotesError("The user asked for an answer without that note.")
    try:
        return read_from(context.engine.folders.holding(source), source.key)[1]
    except NotesError as error:
        raise NamingError(str(error), (source,)) from None


def labels_of(notes: tuple[Source, ...]) -> str:
    return ", ".join(note.label for note in notes)


def _by_name(context: ToolContext, name: str, refusal: NotesError) -> list[Source]:
    if not context.engine.indexed_folders():
        raise refusal
    catalog = context.engine.catalog()
    if named := catalog.notes_named(name):
        return named
    near = tuple(filter(context.wants, catalog.notes_named_like(name)))
    if not near:
        raise refusal
    raise NamingError(f"{refusal} Similar names: {labels_of(near)}.", near)
