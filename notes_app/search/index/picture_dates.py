"""A picture or a scanned PDF takes the dates of the notes that embed it, or of the entries in which they do.

It shows the earliest, and passes a filter with any of them. A date in its own path counts too.
"""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from urllib.parse import unquote

from notes_app.core.sources import Source
from notes_app.core.text import fold
from notes_app.notes.dates import day_in_path
from notes_app.notes.readers.formats import is_picture
from notes_app.search.index.closed_files import CLOSED
from notes_app.search.index.database import IndexDatabase
from notes_app.search.index.links import links_touching
from notes_app.search.index.space import NOTES
from notes_app.storage.database import IN_LIST, as_list

_SCANS = "SELECT path FROM files WHERE content != '' AND path LIKE '%.pdf'"


@contextmanager
def keeping_pictures_dated(index: IndexDatabase, labels: Sequence[str]) -> Iterator[None]:
    """Around a change to these files, inside its transaction."""
    before = _picture_names_around(index, labels)
    yield
    if names := before | _picture_names_around(index, labels):
        _date_pictures(index, names)


def _picture_names_around(index: IndexDatabase, labels: Sequence[str]) -> set[str]:
    """Their own names, and those that they link to."""
    names = index.column(
        f"""WITH changed AS (SELECT id FROM documents WHERE space IN (?, ?) AND key {IN_LIST})
        SELECT name FROM links WHERE document IN changed UNION SELECT name FROM names WHERE document IN changed""",
        NOTES,
        CLOSED,
        as_list(labels),
    )
    # A PDF's name has no ending, so it cannot be told from a note's.
    of_scans = index.column(
        f"SELECT name FROM documents JOIN names ON document = id WHERE space IN (?, ?) AND key IN ({_SCANS})",
        NOTES,
        CLOSED,
    )
    return {*filter(is_picture, names), *set(names).intersection(of_scans)}


def _date_pictures(index: IndexDatabase, names: set[str]) -> None:
    rows = index.rows(
        f"SELECT id, key, key IN ({_SCANS}) FROM names JOIN documents ON id = document WHERE name {IN_LIST}",
        as_list(names),
    )
    paths = {picture: Source.labelled(label).key for picture, label, is_scan in rows if is_scan or is_picture(label)}
    notes: dict[int, _DatedNote] = {}
    days: dict[int, set[str]] = defaultdict(set)
    for note, picture in links_touching(index, list(paths)):
        if note not in notes:
            notes[note] = _DatedNote(index, note)
        days[picture] |= notes[note].days_of(posixpath.basename(paths[picture]))
    with index.write() as connection:
        connection.execute(f"DELETE FROM further_days WHERE document {IN_LIST}", (as_list(paths),))
        for picture, path in paths.items():
            own = day_in_path(path)
            shown = min(days[picture], default=own)
            connection.execute("UPDATE documents SET day = ? WHERE id = ?", (shown, picture))
            further = (days[picture] | {own}) - {shown, ""}
            connection.executemany("INSERT INTO further_days VALUES (?, ?)", ((picture, day) for day in further))


class _DatedNote:
    def __init__(self, index: IndexDatabase, note: int) -> None:
        self._day: str = index.value("SELECT day FROM documents WHERE id = ?", note)
        entries = index.rows("SELECT day, text FROM passages WHERE document = ? AND day IS NOT NULL", note)
        texts = [f"{fold(unquote(text))}\n" for _, text in entries]
        self._days = [day for day, _ in entries]
        self._ends = list(accumulate(map(len, texts)))
        self._text = "".join(texts)

    def days_of(self, file_name: str) -> set[str]:
        """Those of the entries that name the file, or else the note's own."""
        wanted = fold(file_name)
        days = set()
        at = self._text.find(wanted)
        while at >= 0:
            # 1.png also stands in 11.png.
            if not self._text[at - 1].isalnum():
                days.add(self._days[bisect_right(self._ends, at)])
            at = self._text.find(wanted, at + 1)
        return (days or {self._day}) - {""}
