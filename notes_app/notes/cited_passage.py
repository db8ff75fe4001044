"""Finds a passage that was cited earlier in the note as it is now."""

from dataclasses import dataclass
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.notes.folders import Folders, read_from
from notes_app.notes.note import PageName
from notes_app.notes.passages import BLOB


@dataclass(frozen=True)
class Located:
    # The whole note.
    lines: tuple[str, ...] = ()
    page_starts: tuple[int, ...] = ()
    # First and last line of the passage, if it is still there.
    marked: tuple[int, ...] = ()
    file: Path | None = None
    in_obsidian_vault: bool = False
    problem: str = ""
    page_names: tuple[PageName, ...] = ()


def locate(folders: Folders, hit: Hit, folder_then: str | None) -> Located:
    """`folder_then` is where the notes folder was when the hit was found."""
    try:
        folder = folders.holding(hit.source)
        _, note = read_from(folder, hit.path)
        _, file = folder.resolve(hit.path)
    except NotesError as error:
        return Located(problem=_with_old_folder(str(error), folders, folder_then))
    text = BLOB.sub("[embedded data]", note.text)
    lines = tuple(text.split("\n"))
    marked, problem = _find(hit, text, lines)
    in_vault = any((parent / ".obsidian").is_dir() for parent in file.parents)
    return Located(lines, tuple(note.page_starts), marked, file, in_vault, problem, tuple(note.page_names))


def _find(hit: Hit, text: str, lines: tuple[str, ...]) -> tuple[tuple[int, ...], str]:
    """The lines to mark, and what to say if they are not the cited ones."""
    if not hit.text:
        return (), ""
    first, last = hit.lines
    if hit.text in "\n".join(lines[first - 1 : last]):
        return hit.lines, ""
    if hit.text not in text:
        return (), "This note has changed since, and the passage is no longer in it."
    first = text.count("\n", 0, text.index(hit.text)) + 1
    return (first, first + hit.text.count("\n")), "This note has changed since. The passage has moved."


def _with_old_folder(problem: str, folders: Folders, folder_then: str | None) -> str:
    folder = folders.main()
    folder_now = str(folder.root) if folder else None
    if folder_then and folder_then != folder_now:
        return f"{problem} It was in the folder {folder_then}."
    return problem
