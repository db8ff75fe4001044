"""Finds the file that the model means by a path, a label or a name, and reads it."""

from contextlib import suppress

from notes_app.assistant.tools.tool import NamingError, ToolContext
from notes_app.core.errors import NotesError
from notes_app.core.sources import IN_FOLDER, Source
from notes_app.notes.access import FolderUnavailable, InTheCloud, NoSuchNote, Refused
from notes_app.notes.folder import Folder
from notes_app.notes.folders import read_from
from notes_app.notes.note import Note


def notes_meant(context: ToolContext, path: str, folder_name: str = "") -> list[Source]:
    """At least one, and the likeliest first. There are more if several folders have a file of that name."""
    folders = context.engine.folders.require_some()
    name, is_label, in_folder = path.partition(IN_FOLDER)
    if is_label:
        folder_name, path = name, in_folder
    first, *others = [folders.require_named(folder_name)] if folder_name else folders
    try:
        # A plain path is the label of a note in the main folder, so no other folder may stand in for that.
        return [_file_in(first, path)]
    except NoSuchNote as refusal:
        name = f"{folder_name}{IN_FOLDER}{path}" if folder_name else path
        return _files_in(others, path) or _by_name(context, name, refusal)
    except (Refused, FolderUnavailable) as refusal:
        if elsewhere := tuple(filter(context.wants, _files_in(others, path))):
            raise NamingError(f"{refusal} Other folders have that path: {labels_of(elsewhere)}.", elsewhere) from None
        raise


def open_note(context: ToolContext, source: Source) -> Note:
    if not context.wants(source):
        raise NotesError("The user asked for an answer without that note.")
    try:
        return read_from(context.engine.folders.holding(source), source.key)[1]
    except NotesError as error:
        raise NamingError(str(error), (source,)) from None


def labels_of(notes: tuple[Source, ...]) -> str:
    return ", ".join(note.label for note in notes)


def _file_in(folder: Folder, path: str) -> Source:
    try:
        return folder.source(folder.resolve(path)[0])
    except InTheCloud:
        # Opening it says why it is closed.
        return folder.source(path)


def _files_in(folders: list[Folder], path: str) -> list[Source]:
    found = []
    for folder in folders:
        with suppress(Refused, FolderUnavailable):
            found.append(_file_in(folder, path))
    return found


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
