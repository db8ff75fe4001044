"""Complete answers about the indexed notes: listings, tasks, exact text, paths and links."""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from notes_app.core.errors import NotesError
from notes_app.core.hits import NO_FILTERS, TEMPLATE, Comparison, Filters, Hit
from notes_app.core.period import Period
from notes_app.core.sources import IN_FOLDER, Source, label_prefix
from notes_app.core.text import counted, fold
from notes_app.core.words import content_words
from notes_app.formats.table import is_picture
from notes_app.indexing.files import CLOSED, in_folder
from notes_app.indexing.links import (
    links_touching,
    note_named,
    notes_linking_by_name,
    notes_named_like,
    notes_with_dead_links,
)
from notes_app.indexing.space import Space
from notes_app.notes.folder import FolderSet
from notes_app.notes.sections import with_wikilink_embeds
from notes_app.search.exact_text import ExactText, Match
from notes_app.search.filter_sql import DAY_OF_PASSAGE, Conditions, conditions, plain_path, unjudged_by
from notes_app.search.folder_facts import Overview, folders_above, overview_of
from notes_app.search.listing import (
    NOTE_COLUMNS,
    PAGE_COLUMNS,
    Listed,
    ListedTask,
    Wanted,
    newest_first,
    notes_in,
    stored_hit,
    tasks_in,
    unread_in,
)
from notes_app.storage.database import IN_LIST, as_list

# Paths are completed at each key press, so only this many of the newest matching notes are looked at.
NOTES_TO_COMPLETE_FROM = 2000
MAX_UNREAD_NAMED = 3
# Names are sorted with their numbers filled up, so that "Week 2" comes before "Week 10".
_NUMBER = re.compile(r"\d+")


class LinkedNotes(NamedTuple):
    links: list[Source]
    backlinks: list[Source]


class Catalog:
    def __init__(self, space: Space, folders: FolderSet) -> None:
        self._space = space
        self._index = space.index
        self._folders = folders

    def notes(self, filters: Filters) -> list[Listed]:
        """The notes whose text is indexed, newest first."""
        return notes_in(self._space, self._folders, self._folders.as_indexed(filters))

    def files(self, filters: Filters) -> list[Listed]:
        """The notes and the unreadable files together, newest first."""
        return newest_first(self.notes(filters) + self.unread(filters))

    def undated(self, filters: Filters) -> list[Listed]:
        """The files that would pass the filters, but for having no date."""
        if not filters.has_dates:
            return []
        passing = {file.label for file in self.files(filters)}
        files = self.files(filters.without_dates())
        return [file for file in files if not file.day and not file.entries and file.label not in passing]

    def unread(self, filters: Filters) -> list[Listed]:
        """The unreadable files, of which the index has no text, newest first."""
        return newest_first(unread_in(self._space, self._folders, self._folders.as_indexed(filters)))

    def unread_named_in(self, text: str, filters: Filters) -> list[Listed]:
        """A few unreadable files whose names hold words of the text. The name with the most such words comes first."""
        wanted = content_words(text)
        shared = {
            file.label: (len(wanted & content_words(posixpath.splitext(file.title)[0])), file)
            for file in self.unread_named_like(wanted, filters)
        }
        return [file for count, file in sorted(shared.values(), key=lambda each: -each[0]) if count][:MAX_UNREAD_NAMED]

    def unread_named_like(self, words: set[str], filters: Filters) -> list[Listed]:
        """The unreadable files with any of the folded words in their path. SQL filters, as there may be many photos."""
        among = Conditions()
        test = "EXISTS (SELECT 1 FROM names, json_each(?) WHERE document = d.id AND instr(name, value))"
        among.add(test, as_list(words))
        return newest_first(unread_in(self._space, self._folders, self._folders.as_indexed(filters), among))

    def unread_among(self, files: list[Source]) -> list[Listed]:
        among = Conditions()
        among.add(f"key {IN_LIST}", as_list(file.label for file in files))
        return unread_in(self._space, self._folders, NO_FILTERS, among)

    def tasks(
        self,
        filters: Filters,
        wanted: Wanted,
        due_before: str = "",
        period: Period | None = None,
        *,
        templates: bool = False,
    ) -> list[ListedTask]:
        """A task is in `period` if it is due, scheduled, finished or written then."""
        tasks = tasks_in(
            self._space, self._folders, self._folders.as_indexed(filters), wanted, due_before, templates=templates
        )
        return [task for task in tasks if period is None or task.is_planned_in(period) or period.holds(task.hit.time)]

    def overview(self, folder: str = "") -> Overview:
        """Describes all notes folders, or only the one with this name."""
        return overview_of(self._space, FolderSet([self._folders.require_named(folder)]) if folder else self._folders)

    def passages(self, filters: Filters, why: str) -> list[Hit]:
        """All passages that pass the filters, by date and then by place in their note. The undated come last."""
        where = conditions(self._folders.as_indexed(filters), day=DAY_OF_PASSAGE)
        rows = self._index.rows(
            f"""SELECT {NOTE_COLUMNS}, {DAY_OF_PASSAGE} AS dated, heading, {PAGE_COLUMNS}, first_line, text
            FROM documents d JOIN passages p ON document = d.id WHERE d.space = ? {where.sql}
            ORDER BY dated = '', dated, d.key, p.id""",
            self._space.name,
            *where.values,
        )
        allowed = (row for row in rows if self._folders.allows(row["key"]))
        return [stored_hit(row, row["text"], row["first_line"], why) for row in allowed]

    def passages_linking_to(self, page: Source, *, only_the_line: bool = False) -> Iterator[Hit]:
        """Yields a passage that names the page from each note or entry that links to it, the latest first."""
        sql = "SELECT name FROM names JOIN documents ON id = document WHERE space = ? AND key = ?"
        names = [name.rpartition(IN_FOLDER)[2] for name in self._index.column(sql, self._space.name, page.label)]
        rows = self._index.rows(
            f"""SELECT {NOTE_COLUMNS}, {DAY_OF_PASSAGE} AS dated, heading, {PAGE_COLUMNS}, first_line, text
            FROM documents d JOIN passages p ON document = d.id WHERE d.space = ? AND key {IN_LIST}
            ORDER BY dated DESC, d.time DESC, p.id""",
            self._space.name,
            as_list(note.label for note in self.links(page).backlinks),
        )
        for _, entry in groupby(rows, lambda row: (row["key"], row["dated"])):
            lines = ((row, at, line) for row in entry for at, line in enumerate(row["text"].split("\n")))
            naming = (each for each in lines if any(name in fold(each[2]) for name in names))
            # The line of the link itself beats one that merely has the name.
            for row, at, line in sorted(naming, key=lambda each: "[" not in each[2])[:1]:
                text, start = (line, at) if only_the_line else (row["text"], 0)
                yield stored_hit(row, text, row["first_line"] + start, "links")

    def children_of(self, place: Source) -> list[tuple[str, int]]:
        """Names a subfolder's subfolders, each with a slash and its number of files, and then its files, with 0."""
        prefix = label_prefix(place.folder)
        sql = f"""SELECT iif(instr(rest, '/'), substr(rest, 1, instr(rest, '/')), rest), sum(instr(rest, '/') > 0)
            FROM (SELECT substr(key, length(?3) + 1) AS rest FROM documents WHERE space IN (?1, ?2)
                AND key > ?3 AND key < ?3 || char(0x10FFFF) AND (?4 OR NOT instr(key, '{IN_FOLDER}')))
            GROUP BY 1"""
        rows = self._index.rows(sql, self._space.name, CLOSED, prefix + place.key, bool(prefix))
        return sorted(map(tuple, rows), key=lambda row: _place_in_a_listing(row[0]))

    def page_called(self, phrase: str) -> Source | None:
        """The note with this name or alias. A first name is enough, if one note alone has it and others link there."""
        sql = "SELECT DISTINCT name FROM names WHERE name >= ?1 AND name < ?1 || '!' ORDER BY name LIMIT 2"
        for folder in self._folders:
            names = self._index.column(sql, folder.prefix + fold(phrase))
            if names[:1] == [folder.prefix + fold(phrase)]:
                return self.note_named(names[0])
            page = self.note_named(names[0]) if len(names) == 1 and names[0].count(" ") == 1 else None
            if page and phrase.istitle() and self.links(page).backlinks:
                return page
        return None

    def cut_lines(self, longest: int) -> dict[tuple[str, int], str]:
        """The whole of each line that is spread over several passages, by its note's label and its number."""
        sql = "SELECT key, line, text FROM cut_lines JOIN documents ON id = document WHERE length(text) <= ?"
        return {(label, line): text for label, line, text in self._index.rows(sql, longest)}

    def matches(self, text: str, filters: Filters, *, match_case: bool = False) -> list[Match]:
        """Every line that holds the text, which is taken letter for letter."""
        return ExactText(text, match_case).lines_in(self._space, self._folders, self._folders.as_indexed(filters))

    def title_of(self, note: Source) -> str:
        sql = "SELECT title FROM documents WHERE space IN (?, ?) AND key = ?"
        return str(self._index.value(sql, self._space.name, CLOSED, note.label))

    def opening_of(self, note: Source) -> str:
        """The note's first passage, without the front matter."""
        sql = """SELECT substr(text, preamble + 1) FROM passages p JOIN documents d ON d.id = document
            WHERE d.space = ? AND key = ? AND length(text) > preamble ORDER BY p.id LIMIT 1"""
        return str(self._index.value(sql, self._space.name, note.label) or "")

    def last_modified(self, limit: int = 30) -> list[Source]:
        sql = "SELECT key FROM documents WHERE space = ? AND coalesce(author, '') = '' ORDER BY time DESC LIMIT ?"
        labels = self._index.column(sql, self._space.name, limit)
        return [Source.labelled(label) for label in labels if self._folders.allows(label)]

    def recent(self, limit: int) -> list[tuple[Hit, float]]:
        """The notes that were changed last, each with that time."""
        sql = """SELECT key, title, coalesce(author, ''), time FROM documents
            WHERE space = ? AND author IS NOT ? ORDER BY time DESC LIMIT ?"""
        return [
            (replace(Hit.top_of(Source.labelled(label)), title=title, author=author), time)
            for label, title, author, time in self._index.rows(sql, self._space.name, TEMPLATE, limit)
            if self._folders.allows(label)
        ]

    def modified(self, note: Source) -> float:
        """Returns 0 for a note whose text is not indexed."""
        sql = "SELECT time FROM documents WHERE space = ? AND key = ?"
        return float(self._index.value(sql, self._space.name, note.label) or 0)

    def lines_of(self, note: Source) -> list[str]:
        """The lines of a note's passages, and then the whole of each line that is spread over several."""
        sql = """WITH note AS (SELECT id FROM documents WHERE space = ? AND key = ?)
            SELECT text FROM passages WHERE document IN note
            UNION ALL SELECT text FROM cut_lines WHERE document IN note"""
        texts = self._index.column(sql, self._space.name, note.label) if self._folders.allows(note.label) else []
        return [line for text in texts for line in text.split("\n")]

    def notes_named(self, name: str, written_in: Source | None = None) -> list[Source]:
        """Resolves a wikilink's name, title or alias to the note that it means in each folder."""
        from_path = written_in.key if written_in else ""
        labels = (
            note_named(self._index, folder.prefix, _link_target(path), self._folders.allows, from_path)
            for folder, path in self._folders.meanings(_inside_brackets(name))
        )
        return [Source.labelled(label) for label in dict.fromkeys(labels) if label]

    def note_named(self, name: str, written_in: Source | None = None) -> Source | None:
        return next(iter(self.notes_named(name, written_in)), None)

    def folder_named(self, typed: str) -> Source | None:
        """A notes folder, or a subfolder with its path as the index spells it."""
        if len(self._folders) > 1 and (whole := self._folders.named(typed)):
            return whole.source("")
        for folder, typed_path in self._folders.meanings(typed):
            path = plain_path(typed_path)
            if not path and len(self._folders) > 1:
                return folder.source("")
            sql = "SELECT key FROM documents WHERE space = ? AND instr(folded(key), ?) = 1 AND " + in_folder("key")
            note = self._index.value(f"{sql} LIMIT 1", self._space.name, fold(f"{folder.prefix}{path}/"), folder.prefix)
            if path and note and folder.allows(f"{path}/"):
                return Source.labelled(folders_above(note)[path.count("/")])
        return None

    def notes_named_like(self, name: str) -> list[Source]:
        labels = notes_named_like(self._index, _link_target(_inside_brackets(name)), self._folders.allows)
        return list(map(Source.labelled, labels))

    def problem_with(self, filters: Filters) -> str:
        """Says which filter names a folder, note, tag or property that is not there, or returns ""."""
        try:
            indexed = self._folders.as_indexed(filters)
        except NotesError as error:
            return str(error)
        if path := plain_path(indexed.under or ""):
            folders = [self._folders.require_named(indexed.folder)] if indexed.folder else list(self._folders)
            if not any(folder.allows(path) and folder.allows(f"{path}/") for folder in folders):
                return f"“{filters.under}” is hidden or excluded."
            if not self.any_passes(Filters(folder=indexed.folder, under=path)):
                return f"No indexed note or folder has the path “{filters.under}”."
        if filters.tag and not self.any_passes(Filters(tag=filters.tag)):
            return f"No indexed note has the tag “{filters.tag}”."
        for name in (Comparison.parse(condition).name for condition in filters.where):
            is_stated = self._index.value("SELECT EXISTS (SELECT 1 FROM properties WHERE key = ?)", name)
            if not is_stated and name not in ("tags", "date"):
                return f"No indexed note has the property “{name}”."
        return ""

    def about_unjudged(self, filters: Filters, wants: Callable[[Source], bool] = lambda _: True) -> str:
        """Says how many notes each condition could not judge, since they may be matches, or returns ""."""
        remarks = []
        for condition in filters.where:
            if where := unjudged_by(condition, self._folders.as_indexed(filters)):
                sql = f"SELECT key FROM documents d WHERE space = ? {where.sql}"
                labels = filter(self._folders.allows, self._index.column(sql, self._space.name, *where.values))
                if count := sum(wants(Source.labelled(label)) for label in labels):
                    notes = counted(count, "note")
                    remarks.append(f"“{condition}” could not judge {notes}, where it met no clear date or number.")
        return " ".join(remarks)

    def any_passes(self, filters: Filters) -> bool:
        where = conditions(self._folders.as_indexed(filters))
        sql = f"SELECT EXISTS (SELECT 1 FROM documents d WHERE space IN (?, ?) {where.sql})"
        return bool(self._index.value(sql, self._space.name, CLOSED, *where.values))

    def completions(self, typed: str, limit: int) -> list[str]:
        """Folders and notes whose path holds the text. Those with a name that starts with it come first."""
        typed = fold(typed)
        found = self._index.rows(
            """SELECT key, space = ? AS closed FROM documents WHERE space IN (?, ?) AND instr(folded(key), ?)
            ORDER BY closed, time DESC LIMIT ?""",
            CLOSED,
            self._space.name,
            CLOSED,
            typed,
            NOTES_TO_COMPLETE_FROM,
        )
        notes = [path for path, closed in found if self._folders.allows(path) and (is_picture(path) or not closed)]
        folders = list({above for path in notes for above in folders_above(path) if typed in fold(above)})
        folders.sort(key=lambda folder: (len(folder), folder))

        def starts_a_name(path: str) -> bool:
            return f"/{typed}" in f"/{fold(path)}"

        # Folders take half of the list at most, so that there is room for notes.
        paths = (self._notes_folders_holding(typed) + folders)[: limit // 2] + notes
        return sorted(paths, key=starts_a_name, reverse=True)[:limit]

    def _notes_folders_holding(self, typed: str) -> list[str]:
        names = [folder.name + IN_FOLDER for folder in self._folders if len(self._folders) > 1]
        return [name for name in names if typed in fold(name)]

    def links(self, source: Source) -> LinkedNotes:
        """The notes that this one links to, and those that link to it. Unreadable files count too."""
        sql = "SELECT id FROM documents WHERE space IN (?, ?) AND key = ?"
        note = self._index.value(sql, self._space.name, CLOSED, source.label)
        if not note:
            return LinkedNotes(links=[], backlinks=[])
        touching = links_touching(self._index, [note])
        return LinkedNotes(
            links=self._allowed([link.target for link in touching if link.source == note]),
            backlinks=self._allowed([link.source for link in touching if link.target == note]),
        )

    def linking_by_name(self, file: Source) -> list[Source]:
        return self._allowed(notes_linking_by_name(self._index, file.label))

    def with_dead_links_to(self, gone: Source) -> list[Source]:
        return self._allowed(notes_with_dead_links(self._index, gone.label))

    def _allowed(self, notes: list[int]) -> list[Source]:
        """Leaves out excluded files. Unreadable files come last, since callers take only the first few."""
        sql = f"SELECT key FROM documents WHERE id {IN_LIST} ORDER BY space = ?, key"
        labels = self._index.column(sql, as_list(notes), CLOSED)
        return [Source.labelled(label) for label in labels if self._folders.allows(label)]


def _inside_brackets(name: str) -> str:
    return with_wikilink_embeds(name).strip().removeprefix("!").removeprefix("[[").removesuffix("]]")


def _link_target(link: str) -> str:
    """Returns "Note" for "Note#Heading|shown", where the heading and the shown text are optional."""
    inside = link.partition("|")[0]
    # "C#" is a name, and has no heading.
    target, _, heading = inside.partition("#")
    return plain_path((target if heading.strip() and not heading.startswith((".", " ")) else inside).strip())


def _place_in_a_listing(name: str) -> tuple[bool, str]:
    """Subfolders come first, and "note 2" before "note 10"."""
    stem = name.removesuffix("/") if name.endswith("/") else name.rpartition(".")[0]
    return not name.endswith("/"), _NUMBER.sub(lambda number: number[0].zfill(9), fold(stem))
