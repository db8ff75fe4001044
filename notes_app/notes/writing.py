"""The only writing to a notes folder: a new file. An existing one is never touched."""

import re
from datetime import date
from pathlib import Path

from notes_app.notes.folder import Folder

MAX_NAME_CHARS = 60
# What Windows refuses in a name, and what would break a wikilink to it.
_UNFIT_FOR_A_NAME = re.compile(r'[<>:"/\\|?*#^\[\]\x00-\x1f]')


def write_new_note(folder: Folder, title: str, text: str) -> Path:
    """At the top of the folder, named by today's date and the title."""
    folder.require()
    words = " ".join(_UNFIT_FOR_A_NAME.sub(" ", title).split())[:MAX_NAME_CHARS].strip(". ")
    # The date in front also keeps clear of hidden names and Windows' reserved ones.
    name = f"{date.today()} {words or 'Reply'}"
    path = folder.root / f"{name}.md"
    copy = 1
    while not _create(path, text):
        copy += 1
        path = folder.root / f"{name} {copy}.md"
    return path


def _create(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
