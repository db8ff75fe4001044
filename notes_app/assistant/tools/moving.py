"""The part of move_note that brings the links along."""

import posixpath
from dataclasses import dataclass
from urllib.parse import quote

from notes_app.assistant.tools.tool import ToolContext
from notes_app.changes.drafts import Draft
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.notes.folder import Folder
from notes_app.search.index.relinking import Relinking


@dataclass(frozen=True)
class Move:
    note: Draft
    linking: list[Draft]
    # Files that link to the note, and cannot be written.
    left_behind: tuple[Source, ...]


def moved_with_links(context: ToolContext, note: Draft, new_path: str) -> Move:
    folder = note.folder
    drafts = context.require_drafts()
    proposed = [diff for change in drafts.changes(folder) for diff in change.diffs]
    on_disk = {Source.labelled(label).key for label in context.engine.note_indexer.known_labels(folder.prefix)}
    paths = on_disk - {diff.path for diff in proposed} | {diff.new_path for diff in proposed} | {note.path}
    relinking = Relinking(paths, note.path, new_path)

    catalog = context.engine.catalog()
    backlinks = catalog.links(folder.source(note.version.path)).backlinks
    candidates = [source.key for source in (*backlinks, *_other_candidates(context, folder, note.path, new_path))]
    linking = {}
    left_behind = []
    for path in dict.fromkeys([*candidates, *(diff.path for diff in proposed)]):
        try:
            other = drafts.open(folder, path)
            text = other.text
        except NotesError:
            if folder.source(path) in backlinks:
                left_behind.append(folder.source(path))
            continue
        if other.path != note.path and (relinked := relinking.text_of(other.path, text)) != text:
            try:
                linking[other.path] = other.with_links(relinked)
            except NotesError:
                left_behind.append(folder.source(path))
    moved = note.with_links(relinking.text_of(note.path, note.text)).at(new_path)
    return Move(moved, list(linking.values()), tuple(filter(context.wants, left_behind)))


def _other_candidates(context: ToolContext, folder: Folder, path: str, new_path: str) -> list[Source]:
    """Notes with links that the index does not follow, and those whose links the new name might draw to itself."""
    catalog = context.engine.catalog()
    in_folder = Filters.only(folder.source(""))
    stem = _stem(path)
    matches = [match.line for name in {stem, quote(stem)} for match in catalog.matches(name, in_folder)]
    found = [line.source for line in matches if "]:" in line.text or "](" in line.text or "href=" in line.text]
    for namesake in catalog.notes_named(folder.source("").label + _stem(new_path)):
        found += catalog.links(namesake).backlinks
    return found


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
