"""Writes parsed files into the index: passages, tags, names, links, tasks, properties and the dates of pictures."""

import json
import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise
from urllib.parse import unquote

from notes_app.core.credentials import distinctive_credentials
from notes_app.core.file_names import path_as_named
from notes_app.core.hits import comparable_name, comparable_value, number_in
from notes_app.core.sources import Source
from notes_app.core.text import fold, well_formed
from notes_app.formats.dates import day_in_path
from notes_app.formats.note import Note, PageName, Table
from notes_app.formats.passages import BLOB, Passage, day_at
from notes_app.formats.table import is_picture
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.files import (
    CLOSED,
    KnownFile,
    known_file,
    put_closed,
    record_file,
    remove_closed,
    versioned_signature,
)
from notes_app.indexing.links import link_names, links_touching, names_of, page_name
from notes_app.indexing.parsing import ParsedFile
from notes_app.indexing.space import NOTES, Indexable, Space, ungrouped_numbers
from notes_app.indexing.word_forms import learn_stems, learn_words
from notes_app.storage.database import IN_LIST, as_list

_SCANS = "SELECT path FROM files WHERE content != '' AND path LIKE '%.pdf'"


# A note's tags are searched with each of its passages, up to this many.
_MAX_SEARCHED_TAGS = 20


def store_files(space: Space, files: Sequence[ParsedFile]) -> None:
    with space.index.write(), _keeping_pictures_dated(space.index, [file.entry.label for file in files]):
        for file in files:
            # Looked up afresh: another thread or process may have stored the file since the scan began.
            stored = known_file(space.index, file.entry.label)
            if file.is_unchanged:
                _store_unchanged(space, file, stored)
            elif file.note:
                _store_parsed(space, file, file.note, stored)
            else:
                _store_failed(space, file, stored)
        parsed = [file for file in files if file.note]
        learn_words(space.index, _texts_of(parsed))
        learn_stems(space.index, ([each.text[each.preamble :] for each in file.passages] for file in parsed))


def remove_files(space: Space, labels: Sequence[str]) -> None:
    if not labels:
        return
    with space.index.write(), _keeping_pictures_dated(space.index, labels):
        space.remove(labels)
        space.index.run(f"DELETE FROM files WHERE path {IN_LIST}", as_list(labels))


def _store_parsed(space: Space, parsed: ParsedFile, note: Note, stored: KnownFile | None) -> None:
    entry = parsed.entry
    if stored is None or stored.hash is None or stored.hash != parsed.hash or stored.problem or stored.waiting:
        _put_note(space, parsed, note)
    if stored is not None and stored.problem:
        remove_closed(space.index, entry.label)
    _record(space, parsed)


def _store_unchanged(space: Space, unchanged: ParsedFile, stored: KnownFile | None) -> None:
    """Only the file's times are new."""
    if stored is None or stored.hash != unchanged.hash:
        return
    entry = unchanged.entry
    sql = "UPDATE documents SET time = ? WHERE space IN (?, ?) AND key = ?"
    space.index.run(sql, entry.modified, space.name, CLOSED, entry.label)
    record_file(space.index, replace(stored, signature=versioned_signature(entry), problem=stored.lasting_problem))


def _store_failed(space: Space, failed: ParsedFile, stored: KnownFile | None) -> None:
    entry = failed.entry
    if not entry.passing:
        space.remove([entry.label])
        put_closed(space.index, entry)
        _record(space, failed)
        return
    if not space.index.value("SELECT 1 FROM documents WHERE space = ? AND key = ?", space.name, entry.label):
        put_closed(space.index, entry)
    # The old passages stay, with their hash. A skipped file loses its hash, so that its reason is found again.
    before = stored or KnownFile(entry.label, signature="", hash=None, problem="")
    kept_hash = None if before.lasting_problem else before.hash
    record_file(space.index, replace(before, signature="", hash=kept_hash, problem=entry.problem))


def _record(space: Space, file: ParsedFile) -> None:
    entry = file.entry
    signature = versioned_signature(entry)
    record_file(space.index, KnownFile(entry.label, signature, file.hash, entry.problem, file.content, file.waiting))


def _texts_of(files: Sequence[ParsedFile]) -> Iterator[str]:
    for file in files:
        yield file.entry.path
        yield from (passage.text for passage in file.passages)


def _put_note(space: Space, parsed: ParsedFile, note: Note) -> None:
    entry = parsed.entry
    # YAML escapes can spell what no file could hold.
    stated_title = well_formed(note.title)
    aliases = [well_formed(alias) for alias in note.aliases]
    tags = {fold(well_formed(tag)).strip("/") for tag in note.tags}
    links = [well_formed(link) for link in note.links]

    document = space.put(
        entry.label,
        _indexables(parsed, note, stated_title, aliases, tags),
        time=entry.modified,
        title=stated_title or _file_stem(entry.path),
        day=note.day or day_in_path(path_as_named(entry.path)),
        author=note.author or None,
    )
    _attach(space, document, "tags", tags)
    _attach(space, document, "credentials", distinctive_credentials(well_formed(note.text)))
    _attach(space, document, "names", names_of(entry.label, [stated_title, *aliases, *note.link_ids]))
    with space.index.write() as connection:
        rows = ((document, name, unless) for name, unless in link_names(entry.label, links).items())
        connection.executemany("INSERT INTO links VALUES (?, ?, ?)", rows)
        page_tags = ((document, page, fold(well_formed(tag)).strip("/")) for page, tag in note.page_tags)
        connection.executemany("INSERT OR IGNORE INTO page_tags VALUES (?, ?, ?)", page_tags)
    _store_cut_lines(space.index, document, note.text, parsed.passages)
    _store_tasks(space, document, note, parsed.passages)
    _store_properties(space, document, note)
    _store_tables(space.index, document, note.tables)
    _store_page_names(space, document, note.page_names)


def _store_cut_lines(index: IndexDatabase, document: int, text: str, passages: Sequence[Passage]) -> None:
    """Keeps each line whole that was cut between passages, for the search for exact text."""
    cut = {after.first_line: after for before, after in pairwise(passages) if before.last_line == after.first_line}
    if not cut:
        return
    lines = text.split("\n")
    for number, passage in cut.items():
        line = BLOB.sub(" ", lines[number - 1])
        place = {"line": number, "page": passage.page, "heading": passage.heading, "day": passage.day or None}
        index.insert("cut_lines", document=document, text=line, **place)


def _store_tasks(space: Space, document: int, note: Note, passages: Sequence[Passage]) -> None:
    rows = []
    for task in note.tasks:
        passage = passages[bisect_right(passages, task.line, key=lambda each: each.first_line) - 1]
        day = task.finished or passage.day or None
        texts = map(well_formed, (task.text, task.written))
        rows.append((document, task.line, task.status, task.due, day, passage.heading, *texts))
    with space.index.write() as connection:
        connection.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _store_properties(space: Space, document: int, note: Note) -> None:
    rows = []
    for name, value, task_line, line in dict.fromkeys(note.properties):
        name = well_formed(name)
        value = well_formed(value)
        comparable = comparable_value(value)
        day = day_at(note.entries, line) or None
        rows.append((document, task_line, name, value, comparable_name(name), comparable, number_in(comparable), day))
    with space.index.write() as connection:
        connection.executemany("INSERT INTO properties VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _store_tables(index: IndexDatabase, document: int, tables: Sequence[Table]) -> None:
    for table in tables:
        id_ = index.insert(
            "tables",
            document=document,
            title=table.title,
            row_count=table.rows,
            first_line=table.first_line,
            last_line=table.last_line,
            digest=table.digest,
            description=json.dumps(table._replace(data="")),
        )
        index.insert("table_data", id=id_, data=table.data)


def _store_page_names(space: Space, document: int, names: Sequence[PageName]) -> None:
    rows = [(document, page, *name) for page, name in enumerate(names, 1)]
    with space.index.write() as connection:
        connection.executemany("INSERT INTO page_names VALUES (?, ?, ?, ?)", rows)


def _indexables(
    parsed: ParsedFile, note: Note, stated_title: str, aliases: list[str], tags: set[str]
) -> Iterator[Indexable]:
    """Each passage, with the words by which its note and its place are found."""
    folders = posixpath.dirname(path_as_named(parsed.entry.path))
    stem = _file_stem(parsed.entry.path)
    title = stated_title or stem
    # A file name that only repeats the title would count its words twice.
    other_name = "" if _same_words(stem, title) else stem
    names = " ".join([title, other_name, *aliases])
    folders_and_tags = " ".join([parsed.entry.folder, folders, *sorted(tags)[:_MAX_SEARCHED_TAGS]])
    topic = f"{posixpath.basename(folders)}: " if folders else ""
    values = _values_by_line(note)
    for passage in parsed.passages:
        lines = range(passage.first_line, passage.last_line + 1)
        yield Indexable(
            passage,
            label=f"{topic}{title}. {passage.heading}\n",
            names=names,
            context=f"{passage.heading} {folders_and_tags}",
            # Without the path, so that renaming or moving a note embeds nothing.
            identity=f"{stated_title}\0{passage.heading}",
            # Only a sheet keeps its values. A chart's are told from its text.
            values=" ".join(values.get(line, "") for line in lines) if values else ungrouped_numbers(passage.text),
        )


def _values_by_line(note: Note) -> dict[int, str]:
    """Returns a sheet's plain values, as 775 for "775kg". Times are left out, since nobody seeks 0.5 for noon."""
    lines = note.text.split("\n") if note.row_numbers else []
    by_line = {}
    for line, values in note.row_numbers:
        cells = zip(lines[line - 1].split(" | "), values, strict=False)
        plain = [text for shown, value in cells if value and ":" not in shown and (text := f"{value:.15g}") != shown]
        by_line[line] = " ".join(plain)
    return by_line


def _file_stem(path: str) -> str:
    stem, _ending = posixpath.splitext(posixpath.basename(path_as_named(path)))
    return page_name(stem).removesuffix(".excalidraw")


def _same_words(one: str, other: str) -> bool:
    return fold(one).replace("-", " ") == fold(other).replace("-", " ")


def _attach(space: Space, document: int, table: str, values: Collection[str]) -> None:
    # Row by row: before a statement that writes several, FTS5 empties its buffer, and then has far more to merge.
    with space.index.write() as connection:
        connection.executemany(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", ((document, each) for each in values))


@contextmanager
def _keeping_pictures_dated(index: IndexDatabase, labels: Sequence[str]) -> Iterator[None]:
    """Goes around a change to these files, inside its transaction.

    A picture or a scanned PDF takes the dates of the notes that embed it, or of the entries in which they do. It shows
    the earliest, and passes a filter with any of them. A date in its own path counts too.
    """
    before = _picture_names_around(index, labels)
    yield
    if names := before | _picture_names_around(index, labels):
        _date_pictures(index, names)


def _picture_names_around(index: IndexDatabase, labels: Sequence[str]) -> set[str]:
    """Returns the names of pictures and scans among these files, and among what they link to."""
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
        """Returns the days of the entries that name the file, or else the note's own day."""
        wanted = fold(file_name)
        days = set()
        at = self._text.find(wanted)
        while at >= 0:
            # 1.png also stands in 11.png.
            if not self._text[at - 1].isalnum():
                days.add(self._days[bisect_right(self._ends, at)])
            at = self._text.find(wanted, at + 1)
        return (days or {self._day}) - {""}
