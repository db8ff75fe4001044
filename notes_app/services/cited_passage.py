"""Finds a passage that was quoted earlier in the note as it is now."""

from dataclasses import dataclass
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.notes.passages import BLOB
from notes_app.search.engine import SearchEngine


@dataclass(frozen=True)
class Located:
    lines: tuple[str, ...] = ()
    page_starts: tuple[int, ...] = ()
    # First and last line of the passage, if it is still there.
    marked: tuple[int, ...] = ()
    file: Path | None = None
    problem: str = ""


def locate(library: SearchEngine, hit: Hit, folder_then: str | None) -> Located:
    folder = library.folder()
    try:
        _, note = library.read(hit.path)
        file = library.require_folder().resolve(hit.path)[1]
    except NotesError as error:
        moved = (
            f" It was in the folder {folder_then}."
            if folder_then and not (folder and folder_then == str(folder.root))
            else ""
        )
        return Located(problem=f"{error}{moved}")
    text = BLOB.sub("[embedded data]", note.text)
    lines, marked, problem = tuple(text.split("\n")), hit.lines, ""
    if not hit.text:
        marked = ()
    elif hit.text not in "\n".join(lines[hit.lines[0] - 1 : hit.lines[1]]):
        problem, marked = "This note has changed since, and the passage is no longer in it.", ()
        if (at := text.find(hit.text)) >= 0:
            first = text.count("\n", 0, at) + 1
            problem, marked = (
                "This note has changed since. The passage has moved.",
                (first, first + hit.text.count("\n")),
            )
    return Located(lines, tuple(note.page_starts), marked, file, problem)
