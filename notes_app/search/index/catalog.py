"""Complete answers about the indexed notes: listings, tasks, exact text, paths and links."""

import posixpath
from dataclasses import replace
from typing import NamedTuple

from notes_app.core.comparisons import Comparison
from notes_app.core.hits import Filters, Hit
from notes_app.core.period import Period
from notes_app.core.text import fold
from notes_app.core.words import content_words
from notes_app.notes.folder import Folder
from notes_app.search.index.exact_text import ExactText, Match
from notes_app.search.index.filtering import DAY_OF_PASSAGE, conditions, plain_path
from notes_app.search.index.links import links_touching, note_named, notes_named_like
from notes_app.search.index.listing import Listed, newest_first, notes_in, unread_in
from notes_app.search.index.overview import Overview, folders_above, overview_of
from notes_app.search.index.space import Space
from notes_app.search.index.stored_hits import NOTE_COLUMNS, PAGE_COLUMNS, stored_hit
from notes_app.search.index.tasks import ListedTask, Wanted, tasks_in
from notes_app.storage.database import IN_LIST, as_list

# Paths are completed at each key press, so only this many of the newest matching notes are looked at.
NOTES_TO_COMPLETE_FROM = 2000
MAX_UNREAD_NAMED = 3


class LinkedNotes(NamedTuple):
    links: list[str]
    backlinks: list[str]


class Catalog:
    def __init__(self, space: Space, folder: Folder) -> None:
        self._space = space
        self._index = space.index
        self._folder = folder

    def notes(self, filters: Filters) -> list[Listed]:
        """Those that could be read, newest first."""
        return notes_in(self._space, self._folder, self._from_root(filters))

    def files(self, filters: Filters) -> list[Listed]:
        """The notes and the files that could not be read, newest first."""
        return newest_first(self.notes(filters) + unread_in(self._space, self._folder, self._from_root(filters)))

    def unread_named_in(self, text: str, filters: Filters) -> list[Listed]:
        """A few files that could not be read, and whose names hold words of the text. Most words come first."""
        wanted = content_words(text)
        shared = {
            file.path: (len(wanted & content_words(posixpath.splitext(file.title)[0])), file)
            for file in unread_in(self._space, self._folder, self._from_root(filters))
        }
        return [file for count, file in sorted(shared.values(), key=lambda each: -each[0]) if count][:MAX_UNREAD_NAMED]

    def tasks(
        self, filters: Filters, wanted: Wanted, due_before: str = "", period: Period | None = None
    ) -> list[ListedTask]:
        """A task is in `period` if it is due, finished or written then."""
        tasks = tasks_in(self._space, self._folder, self._from_root(filters), wanted, due_before)
        return [task for task in tasks if period is None or period.holds(task.due) or period.holds(task.hit.time)]

    def overview(self) -> Overview:
        return overview_of(self._space, self._folder)

    def passages(self, filters: Filters, why: str) -> list[Hit]:
        """All that pass, by date and then as they stand in their notes. The undated come last."""
        where = conditions(self._from_root(filters), day=DAY_OF_PASSAGE)
        rows = self._index.rows(
            f"""SELECT {NOTE_COLUMNS}, {DAY_OF_PASSAGE} AS dated, heading, {PAGE_COLUMNS}, first_line, text
            FROM documents d JOIN passages p ON document = d.id WHERE d.space = ? {where.sql}
            ORDER BY dated = '', dated, d.key, p.id""",
            self._space.name,
            *where.values,
        )
        allowed = (row for row in rows if self._folder.allows(row["key"]))
        return [stored_hit(self._folder, row, row["text"], row["first_line"], why) for row in allowed]

    def matches(self, text: str, filters: Filters, *, match_case: bool = False) -> list[Match]:
        """Every line that holds the text, which is taken letter for letter."""
        return ExactText(text, match_case).lines_in(self._space, self._folder, self._from_root(filters))

    def title_of(self, path: str) -> str:
        return str(self._index.value("SELECT title FROM documents WHERE space = ? AND key = ?", self._space.name, path))

    def note_named(self, name: str) -> str | None:
        """The path for a name, a title or an alias, as a wikilink gives it."""
        return note_named(self._index, _link_target(self._folder.relative(name)), self._folder.allows)

    def folder_named(self, typed: str) -> str | None:
        """Its path as the index spells it, with a slash at the end."""
        path = plain_path(self._folder.relative(typed))
        sql = "SELECT key FROM documents WHERE space = ? AND instr(folded(key), ?) = 1 LIMIT 1"
        note = self._index.value(sql, self._space.name, f"{fold(path)}/")
        return folders_above(note)[path.count("/")] if note and self._folder.allows(f"{path}/") else None

    def notes_named_like(self, name: str) -> list[str]:
        return notes_named_like(self._index, _link_target(name), self._folder.allows)

    def problem_with(self, filters: Filters) -> str:
        """Says which filter names a folder, note, tag or property that is not there. Nothing if none does."""
        if filters.under:
            path = plain_path(self._folder.relative(filters.under))
            if not self._folder.allows(path) or not self._folder.allows(f"{path}/"):
                return f"“{filters.under}” is hidden or excluded."
            if not self.any_passes(Filters(under=path)):
                return f"No indexed note or folder has the path “{filters.under}”."
        if filters.tag and not self.any_passes(Filters(tag=filters.tag)):
            return f"No indexed note has the tag “{filters.tag}”."
        for name in (Comparison.parse(condition).name for condition in filters.where):
            is_stated = self._index.value("SELECT EXISTS (SELECT 1 FROM properties WHERE key = ?)", name)
            if not is_stated and name not in ("tags", "date"):
                return f"No indexed note has the property “{name}”."
        return ""

    def any_passes(self, filters: Filters) -> bool:
        where = conditions(self._from_root(filters))
        sql = f"SELECT EXISTS (SELECT 1 FROM documents d WHERE space = ? {where.sql})"
        return bool(self._index.value(sql, self._space.name, *where.values))

    def _from_root(self, filters: Filters) -> Filters:
        return replace(filters, under=self._folder.relative(filters.under)) if filters.under else filters

    def completions(self, typed: str, limit: int) -> list[str]:
        """Folders and notes whose path holds the text. Those with a name that starts with it come first."""
        typed = fold(typed)
        found = self._index.column(
            "SELECT key FROM documents WHERE space = ? AND instr(folded(key), ?) ORDER BY time DESC LIMIT ?",
            self._space.name,
            typed,
            NOTES_TO_COMPLETE_FROM,
        )
        notes = [path for path in found if self._folder.allows(path)]
        folders = list({above for path in notes for above in folders_above(path) if typed in fold(above)})
        folders.sort(key=lambda folder: (len(folder), folder))

        def starts_a_name(path: str) -> bool:
            return f"/{typed}" in f"/{fold(path)}"

        # Folders take half of the list at most, so that there is room for notes.
        paths = folders[: limit // 2] + notes
        return sorted(paths, key=starts_a_name, reverse=True)[:limit]

    def links(self, path: str) -> LinkedNotes:
        """The notes that this one links to, and those that link to it."""
        note = self._index.value("SELECT id FROM documents WHERE space = ? AND key = ?", self._space.name, path)
        if not note:
            return LinkedNotes(links=[], backlinks=[])
        touching = links_touching(self._index, [note])
        return LinkedNotes(
            links=self._allowed_paths([link.target for link in touching if link.source == note]),
            backlinks=self._allowed_paths([link.source for link in touching if link.target == note]),
        )

    def _allowed_paths(self, notes: list[int]) -> list[str]:
        paths = self._index.column(f"SELECT key FROM documents WHERE id {IN_LIST} ORDER BY key", as_list(notes))
        return [path for path in paths if self._folder.allows(path)]


def _link_target(name: str) -> str:
    """Of "[[Note#Heading|shown]]", or of any part of that."""
    inside = name.strip().removeprefix("!").removeprefix("[[").removesuffix("]]").partition("|")[0]
    # "C#" is a name, and has no heading.
    target, _, heading = inside.partition("#")
    return plain_path((target if heading.strip() and not heading.startswith((".", " ")) else inside).strip())
