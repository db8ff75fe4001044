"""Facts about the notes as a whole. None of them names a note, or rests on one note alone."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from notes_app.core.file_names import subfolders_above
from notes_app.core.hits import NO_FILTERS
from notes_app.core.sources import Source, label_prefix
from notes_app.core.text import fold
from notes_app.formats.dates import month_named, weekday_named
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet
from notes_app.search.listing import Listed, notes_in, tasks_in, unread_in
from notes_app.storage.database import IN_LIST, as_list

# A tag, a property or a way of naming files is common from this many notes on.
COMMON_FROM = 3
SAMPLE_NOTES = 80
_DEEPEST_FOLDER = 2
_LOGSEQ_OR_ISO_DATE = re.compile(r"(?<!\d)\d{4}([-_./]?)\d\d\1\d\d(?!\d)")
_WORD = re.compile(r"[^\W\d_]{3,}")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


@dataclass(frozen=True)
class DailyNoteFacts:
    # The daily notes' path, such as "Daily/YYYY-MM-DD.md".
    pattern: str
    count: int
    first: str
    last: str


@dataclass(frozen=True)
class Overview:
    notes: int
    dated: int
    # Notes that are diaries or logs, with entries of several dates.
    logs: int
    open_tasks: int
    # The next four count notes. A folder ends in a slash, and counts its subfolders' notes too.
    folders: Counter[str]
    endings: Counter[str]
    tags: Counter[str]
    properties: Counter[str]
    daily_notes: DailyNoteFacts | None
    # The number of unreadable files, by ending and reason.
    unread: Counter[tuple[str, str]]
    # Some passages, by which to tell the languages.
    sample: list[str]
    # With several notes folders, how many notes each has, by its name and the prefix of its labels.
    notes_folders: dict[tuple[str, str], int]


def overview_of(space: Space, folders: FolderSet) -> Overview:
    notes = notes_in(space, folders, NO_FILTERS)
    # Each sampled note gives only its longest passage, so that one long book does not speak for the folder.
    sample = space.index.column(
        f"""SELECT substr(text, preamble + 1), max(length(text) - preamble) FROM passages p
        JOIN documents d ON d.id = document WHERE d.space = ? AND key {IN_LIST} GROUP BY document""",
        space.name,
        as_list(note.label for note in notes[:: len(notes) // SAMPLE_NOTES + 1]),
    )
    in_each = Counter(note.source.folder for note in notes)
    several = len(folders) > 1
    return Overview(
        notes=len(notes),
        dated=sum(1 for note in notes if note.day),
        logs=sum(1 for note in notes if len(set(note.entries)) > 1),
        open_tasks=len(tasks_in(space, folders, NO_FILTERS, "open")),
        folders=Counter(above for note in notes for above in folders_above(note.label)[:_DEEPEST_FOLDER]),
        endings=Counter(_ending(note.path) for note in notes),
        tags=_common(Counter(tag for note in notes for tag in note.tags)),
        properties=_common(Counter(name for note in notes for name in note.properties if name.lower() != "tags")),
        daily_notes=_daily_notes(notes),
        unread=Counter((_ending(file.path), file.problem) for file in unread_in(space, folders, NO_FILTERS)),
        sample=sample,
        notes_folders={
            (folder.name, folder.prefix): in_each[folder.key] for folder in folders if folder.key or several
        },
    )


def repeated_from(space: Space, overview: str, written: str) -> set[Source]:
    """The subfolders, tags and tables' files of an overview's text whose names stand in what the model wrote."""
    labels = space.index.column("SELECT path FROM files WHERE instr(path, '/')")
    subfolders = {
        above for each in {label.rpartition("/")[0] for label in labels} for above in folders_above(f"{each}/")
    }
    names = {Source.labelled(each): each.split("/")[-2] for each in subfolders if f" {each}" in overview}
    tags = space.index.column("SELECT DISTINCT tag FROM tags")
    names |= {Source("tag", "", tag): tag for tag in tags if f" {tag} " in overview.partition("Common tags:")[2]}
    named = list(names.items())
    # A table is told by its own name, or by its file's.
    for label in space.index.column("SELECT DISTINCT key FROM documents d JOIN tables ON document = d.id"):
        if f", in {label}" in overview:
            own = re.findall(rf"^- (\w+) \([^()]*, in {re.escape(label)}", overview, re.MULTILINE)
            named += [(Source.labelled(label), name) for name in (*own, PurePosixPath(label).stem)]
    folded = fold(written)
    return {
        source
        for source, name in named
        if not name.isdigit() and re.search(rf"(?<![a-z0-9]){re.escape(fold(name))}(?![a-z0-9])", folded)
    }


def folders_above(label: str) -> list[str]:
    """For "a/b/c.md" these are "a/" and "a/b/". Each has the label's prefix."""
    note = Source.labelled(label)
    return [label_prefix(note.folder) + above for above in subfolders_above(note.key)]


def _ending(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def _common(counts: Counter[str]) -> Counter[str]:
    return Counter({name: count for name, count in counts.items() if count >= COMMON_FROM})


def _daily_notes(notes: list[Listed]) -> DailyNoteFacts | None:
    days_by_pattern: dict[str, list[str]] = {}
    for note in notes:
        if note.day and (pattern := pattern_of(note)):
            days_by_pattern.setdefault(label_prefix(note.source.folder) + pattern, []).append(note.day)
    pattern, days = max(days_by_pattern.items(), key=lambda item: len(item[1]), default=("", []))
    return DailyNoteFacts(pattern, len(days), min(days), max(days)) if len(days) >= COMMON_FROM else None


def pattern_of(note: Listed) -> str:
    """The note's path with placeholders for its date, or "" if the path holds no date."""
    year, _, month_and_day = note.day.partition("-")
    month, _, day = month_and_day.partition("-")
    if not day or year not in note.path:
        return ""
    pattern = _LOGSEQ_OR_ISO_DATE.sub(r"YYYY\1MM\1DD", note.path)
    pattern = _YEAR.sub("YYYY", pattern)
    for number, placeholder in ((month, "MM"), (day, "DD")):
        pattern = re.sub(rf"(?<!\d){number}(?!\d)", placeholder, pattern, count=1)
    return _WORD.sub(lambda word: _placeholder_for(word[0]), pattern)


def _placeholder_for(word: str) -> str:
    if month_named(word):
        return "MMMM" if len(word) > len("Jan") or word == "May" else "MMM"
    if weekday_named(word) is not None:
        return "dddd" if len(word) > len("Mon") else "ddd"
    return word
