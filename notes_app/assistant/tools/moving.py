"""The part of move_note that brings the links along."""

import posixpath
import re
from dataclasses import dataclass
from urllib.parse import quote

from notes_app.assistant.tools.tool import ToolContext
from notes_app.changes.drafts import Draft
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.notes.folder import Folder
from notes_app.search.index.relinking import Relinking

_OPENS_A_LINK = re.compile(r"\]:|\]\(|\[\[|href=|src=|file:|#\+include", re.IGNORECASE)


@dataclass(frozen=True)
class Move:
    note: Draft
    linking: list[Draft]
    # Files that link to the note, and cannot be written.
    left_behind: tuple[Source, ...]


def moved_with_links(context: ToolContext, note: Draft, new_path: str) -> Move:
    folder = note.folder
    drafts = context.require_drafts().in_folder(folder)
    catalog = context.engine.catalog()
    proposed = [diff for change in drafts.changes for diff in change.diffs]
    paths = folder.all_paths() - {diff.path for diff in proposed} | {diff.new_path for diff in proposed} | {note.path}
    namesakes = [each.key for each in catalog.notes_named(folder.source("").label + _stem(new_path))]
    relinking = Relinking(folder, paths, {note.path: new_path}, paths.intersection(namesakes))

    backlinks = catalog.links(folder.source(note.version.path)).backlinks
    candidates = _may_link_to(context, folder, {note.version.path, note.path, new_path})
    linking = {}
    left_behind = []
    for path in dict.fromkeys(
        [*(source.key for source in (*backlinks, *candidates)), *(diff.path for diff in proposed)]
    ):
        try:
            other = drafts.open(path)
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


def _may_link_to(context: ToolContext, folder: Folder, paths: set[str]) -> list[Source]:
    """Notes with a link by the name of any of these paths, wherever the index takes it to lead, if it follows it."""
    catalog = context.engine.catalog()
    in_folder = Filters.only(folder.source(""))
    names = {name for stem in map(_stem, paths) for name in (stem, quote(stem), stem.replace(" ", "%20"))}
    lines = [match.line for name in sorted(names) for match in catalog.matches(name, in_folder)]
    indexed = [source for path in sorted(paths) for source in catalog.linking_by_name(folder.source(path))]
    return indexed + [line.source for line in lines if _OPENS_A_LINK.search(line.text)]


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
