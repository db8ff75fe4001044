"""Writes what was read from files into the index: passages, tags, names and links."""

import posixpath
from collections.abc import Collection, Iterator, Sequence

from notes_app.core.hits import OWN_ANSWER
from notes_app.core.text import fold, well_formed
from notes_app.notes.dates import day_in_path, note_day
from notes_app.search.index.exact_text import store_cut_lines
from notes_app.search.index.links import link_names, names_of
from notes_app.search.index.note_files import KnownFile, known_file, record_file, versioned_signature
from notes_app.search.index.note_reading import Failed, Parsed, Reading, Unchanged
from notes_app.search.index.space import Indexable, Space
from notes_app.search.index.vocabulary import learn_words
from notes_app.storage.database import IN_LIST, as_list

# A note's tags are searched with each of its passages, up to this many.
_MAX_SEARCHED_TAGS = 20


def store_readings(space: Space, readings: Sequence[Reading]) -> None:
    with space.index.write():
        for reading in readings:
            # Looked up afresh: another thread or process may have stored the file since the scan began.
            stored = known_file(space.index, reading.entry.path)
            match reading:
                case Parsed():
                    _store_parsed(space, reading, stored)
                case Unchanged():
                    _store_unchanged(space, reading, stored)
                case Failed():
                    _store_failed(space, reading, stored)
        learn_words(space.index, _new_texts(readings))


def remove_files(space: Space, paths: Sequence[str]) -> None:
    if not paths:
        return
    with space.index.write():
        space.remove(paths)
        space.index.run(f"DELETE FROM files WHERE path {IN_LIST}", as_list(paths))


def _store_parsed(space: Space, parsed: Parsed, stored: KnownFile | None) -> None:
    entry = parsed.entry
    if stored is None or stored.hash != parsed.hash or stored.problem:
        _put_note(space, parsed)
    record_file(space.index, KnownFile(entry.path, versioned_signature(entry), parsed.hash, problem=""))


def _store_unchanged(space: Space, unchanged: Unchanged, stored: KnownFile | None) -> None:
    """Only the file's times are new, and with them the day of a note that states none."""
    if stored is None or stored.hash != unchanged.hash:
        return
    entry = unchanged.entry
    space.index.run(
        "UPDATE documents SET time = ?, day = iif(day_stated, day, ?) WHERE space = ? AND key = ?",
        entry.modified,
        note_day("", entry.path, entry.modified),
        space.name,
        entry.path,
    )
    record_file(space.index, KnownFile(entry.path, versioned_signature(entry), stored.hash, stored.lasting_problem))


def _store_failed(space: Space, failed: Failed, stored: KnownFile | None) -> None:
    entry = failed.entry
    if not entry.passing:
        space.remove([entry.path])
        record_file(space.index, KnownFile(entry.path, versioned_signature(entry), failed.hash, entry.problem))
        return
    # The old passages stay, with their hash. A skipped file loses its hash, so that its reason is found again.
    kept_hash = None
    if stored is not None and not stored.lasting_problem:
        kept_hash = stored.hash
    record_file(space.index, KnownFile(entry.path, signature="", hash=kept_hash, problem=entry.problem))


def _new_texts(readings: Sequence[Reading]) -> Iterator[str]:
    for reading in readings:
        if isinstance(reading, Parsed):
            yield reading.entry.path
            for passage in reading.passages:
                yield passage.text


def _put_note(space: Space, parsed: Parsed) -> None:
    entry = parsed.entry
    note = parsed.note
    # YAML escapes can spell what no file could hold.
    stated_title = well_formed(note.title)
    aliases = [well_formed(alias) for alias in note.aliases]
    tags = {fold(well_formed(tag)).strip("/") for tag in note.tags}
    links = [well_formed(link) for link in note.links]
    stated_day = note.day or day_in_path(entry.path)

    document = space.put(
        entry.path,
        _indexables(parsed, stated_title, aliases, tags),
        time=entry.modified,
        title=stated_title or _file_stem(entry.path),
        day=note_day(stated_day, entry.path, entry.modified),
        day_stated=bool(stated_day),
        author=OWN_ANSWER if note.is_saved_reply else None,
    )
    _attach(space, document, "tags", tags)
    _attach(space, document, "names", names_of(entry.path, [stated_title, *aliases]))
    _attach(space, document, "links", link_names(entry.path, links))
    store_cut_lines(space.index, document, note.text, parsed.passages)


def _indexables(parsed: Parsed, stated_title: str, aliases: list[str], tags: set[str]) -> Iterator[Indexable]:
    """Each passage, with the words by which its note and its place are found."""
    folders = posixpath.dirname(parsed.entry.path)
    stem = _file_stem(parsed.entry.path)
    title = stated_title or stem
    # A file name that only repeats the title would count its words twice.
    other_name = "" if _same_words(stem, title) else stem
    names = " ".join([title, other_name, *aliases])
    folders_and_tags = " ".join([folders, *sorted(tags)[:_MAX_SEARCHED_TAGS]])
    topic = f"{posixpath.basename(folders)}: " if folders else ""
    for passage in parsed.passages:
        yield Indexable(
            passage,
            label=f"{topic}{title}. {passage.heading}\n",
            names=names,
            context=f"{passage.heading} {folders_and_tags}",
            # Without the path, so that renaming or moving a note embeds nothing.
            identity=f"{stated_title}\0{passage.heading}",
        )


def _file_stem(path: str) -> str:
    stem, _ending = posixpath.splitext(posixpath.basename(path))
    return stem


def _same_words(one: str, other: str) -> bool:
    return fold(one).replace("-", " ") == fold(other).replace("-", " ")


def _attach(space: Space, document: int, table: str, values: Collection[str]) -> None:
    if values:
        space.index.run(f"INSERT OR IGNORE INTO {table} SELECT ?, value FROM json_each(?)", document, as_list(values))
