"""The notes as a front end needs them: exclusions, a note's text, links and neighbours, and pictures for the screen."""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from notes_app.assistant.attachments import attachment_of
from notes_app.assistant.parts import Parts
from notes_app.core.errors import NotesError
from notes_app.core.file_names import path_as_named
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.locations import unquoted
from notes_app.core.period import around, shifted, within
from notes_app.core.sources import IN_FOLDER, Source
from notes_app.formats.picture import OnScreen
from notes_app.notes.access import FolderUnavailable
from notes_app.notes.cited_passage import Located, folder_of, locate
from notes_app.notes.exclusions import (
    Exclusions,
    bare_pattern,
    exclusion_of,
    not_a_comment,
    patterns_for,
    require_pattern,
    scoped,
)
from notes_app.notes.folders import picture_from, read_from
from notes_app.notes.sections import BLOCK, lines_meant
from notes_app.notes.vault import with_answer
from notes_app.search.embeds import embeds_of, note_linked
from notes_app.search.folder_facts import folders_above
from notes_app.services.search import SearchService

if TYPE_CHECKING:
    from notes_app.search.engine import SearchEngine

NOTES_SUGGESTED = 2
MAX_NAME_CHARS = 50
MAX_BACKLINKS = 40
EVERY_FOLDER = Source("overview", "", "")


@dataclass(frozen=True)
class Neighbours:
    # The latest few lines that link to the note, and how many notes do in all.
    backlinks: tuple[Hit, ...] = ()
    linking: int = 0
    related: tuple[Source, ...] = ()


class Child(NamedTuple):
    source: Source
    name: str
    # How many files a subfolder holds, at any depth.
    files: int


class Listing(NamedTuple):
    children: list[Child]
    # How many more there are.
    more: int


@dataclass(frozen=True)
class Excluded:
    # All the patterns that now hold.
    exclusions: list[str]
    # How many notes left the index.
    dropped: int


def _anchored_forms(exclusion: str) -> set[str]:
    bare = bare_pattern(exclusion)
    anchored = "/" + bare.strip("/")
    return {exclusion.removesuffix(bare) + anchored, *([scoped("", anchored)] if bare == exclusion else [])}


class NotesService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @property
    def _engine(self) -> "SearchEngine":
        return self._parts.engine

    def exclude(self, pattern: str) -> Excluded:
        if not pattern.strip() or "\n" in pattern:
            raise NotesError("An exclusion is one gitignore-style pattern, such as private/ or *.csv.")
        patterns = self._parts.settings.current.exclusions
        return self._change_exclusions([*patterns, pattern], based_on=patterns)

    def exclude_note(self, note: Source) -> Excluded:
        return self.exclude(self.exclusion_of(note))

    def exclusion_of(self, note: Source) -> str:
        return exclusion_of(note, has_others=bool(self._parts.settings.current.added_folders))

    def lift_exclusion(self, pattern: str) -> Excluded:
        patterns = self._parts.settings.current.exclusions
        if pattern not in patterns:
            pattern = self._as_meant(pattern)
        if pattern not in patterns:
            # The app anchors the patterns that it adds itself.
            anchored = (each for each in patterns if each.rstrip("/") in _anchored_forms(pattern))
            pattern = next(anchored, pattern)
        if pattern not in patterns:
            raise NotesError(f"{pattern} is not among the exclusions.")
        return self._change_exclusions([other for other in patterns if other != pattern], based_on=patterns)

    def _change_exclusions(self, patterns: Sequence[str], based_on: Sequence[str]) -> Excluded:
        count_before = self._engine.note_indexer.count()
        self.set_exclusions(patterns, based_on)
        dropped = count_before - self._engine.note_indexer.count()
        self._parts.upkeep.sync_stores()
        return Excluded(self._parts.settings.current.exclusions, dropped)

    def set_exclusions(self, typed: Sequence[str], based_on: Sequence[str] | None = None) -> None:
        patterns = self.patterns_from(typed)
        in_vain = [each for each in self._new_among(patterns) if not any(self._files_where(each, Exclusions.covers))]
        self._parts.settings.set_exclusions(patterns, based_on)
        self._engine.follow_exclusions()
        # A name without its ending has brought the exclusions of its files along, and so was not in vain.
        for pattern in (each for each in in_vain if self._engine.folders.all() and not self._files_named(each)):
            self._parts.notify(f"The exclusion “{pattern}” matches none of your files yet. Check its spelling.")

    def obsidian_questions(self) -> dict[str, list[str]]:
        """By vault, the exclusions that were taken from Obsidian's "Excluded files" until the user decides."""
        return self._engine.folders.obsidian_questions()

    def answer_obsidian(self, vault: str, *, exclude: bool) -> None:
        self._parts.settings.edit(lambda present: with_answer(present, vault, exclude=exclude))

    def patterns_from(self, typed: Sequence[str]) -> list[str]:
        patterns = list(dict.fromkeys(self._as_meant(pattern) for pattern in typed if pattern.strip()))
        for pattern in patterns:
            require_pattern(pattern)
        named = [self.exclusion_of(file) for new in self._new_among(patterns) for file in self._files_named(new)]
        return list(dict.fromkeys([*patterns, *named]))

    def _new_among(self, patterns: Sequence[str]) -> list[str]:
        present = self._parts.settings.current.exclusions
        return [each for each in patterns if each not in present and not bare_pattern(each).startswith(("!", "#"))]

    def _files_where(self, pattern: str, holds: Callable[[Exclusions, str], bool]) -> Iterator[Source]:
        """`holds` is given the pattern as it applies to a file's folder, and the file's path."""
        for folder in self._engine.folders.all():
            exclusions = Exclusions(patterns_for(folder.key, [pattern]))
            with suppress(FolderUnavailable):
                yield from (folder.source(path) for path in folder.all_paths() if holds(exclusions, path))

    def _files_named(self, pattern: str) -> list[Source]:
        """The window shows Diary.md as Diary, so that is what people type to exclude it."""

        def covers_only_its_name(exclusions: Exclusions, path: str) -> bool:
            return exclusions.covers(posixpath.splitext(path_as_named(path))[0]) and not exclusions.covers(path)

        if pattern.endswith("/") or "*" in pattern:
            return []
        return sorted(self._files_where(pattern, covers_only_its_name))

    def _as_meant(self, typed: str) -> str:
        """A label, or a full path where there are several folders, makes an exclusion for that folder alone."""
        folders = self._engine.folders.all()
        if IN_FOLDER in typed:
            if typed in self._parts.settings.current.exclusions:
                return typed
            name, _, pattern = unquoted(typed).partition(IN_FOLDER)
            folder = folders.require_named(name)
            return scoped(folder.key, folder.exclusion_for(pattern or "/"))
        for folder in folders:
            if len(folders) > 1 and folder.has_full_path(typed):
                return scoped(folder.key, folder.exclusion_for(typed))
        return next(iter(folders)).exclusion_for(typed) if folders else not_a_comment(typed)

    def completions(self, typed: str, limit: int) -> list[str]:
        """The folders and notes that the start of an @ mention may mean."""
        return self._engine.catalog().completions(typed, limit)

    def locate(self, hit: Hit, folder_then: str | None = None, before: Located | None = None) -> Located:
        """The note as it is now, and where in it the hit stands."""
        located = locate(self._engine.folders, hit, folder_then, before)
        if not located.is_markdown or not self._engine.indexed_folders():
            return located
        here = folder_of(self._engine.folders, hit, folder_then).source(hit.path)
        embeds: dict[str, str] = {}
        for embed in embeds_of(self._engine, [(here, "\n".join(located.lines))]):
            if embed.note and (embed.source != here or "#" in embed.target or embed.target.startswith(BLOCK)):
                embeds.setdefault(embed.target, embed.text)
        return replace(located, embeds=embeds)

    def follow_link(self, target: str, written_in: Source | None = None) -> Hit:
        """Where a link leads: a note's top, or its heading, block or page. A reply's links are written in no note."""
        name, _, part = target.partition("#")
        note = note_linked(self._engine, target, written_in) if part and "." in part else None
        note = note or (note_linked(self._engine, name, written_in) if name else written_in)
        if note is None:
            raise NotesError(f"No note is named “{name}”.")
        top = Hit.top_of(note)
        if part.startswith("page=") and part[5:].isdecimal():
            return replace(top, page=max(int(part[5:]), 1))
        line = self._line_of(note, target) if (part or name.startswith(BLOCK)) and note.is_note else 1
        return replace(top, lines=(line, line))

    def link_to(self, note: Source) -> str:
        """Returns the note's bare name if that leads to it, and else its label."""
        name = posixpath.basename(note.key).removesuffix(".md")
        return name if self._engine.catalog().notes_named(name) == [note] else note.label.removesuffix(".md")

    def neighbours(self, note: Source) -> Neighbours:
        catalog = self._engine.catalog()
        links, backlinks = catalog.links(note)
        opening = replace(Hit.top_of(note), title=catalog.title_of(note), text=catalog.opening_of(note))
        similar = SearchService(self._parts).similar_to(opening)
        lines = list(islice(catalog.passages_linking_to(note, only_the_line=True), MAX_BACKLINKS))
        # A link may spell the name in a way that no search for it finds.
        with_a_line = {hit.source for hit in lines}
        lines += [Hit.top_of(each) for each in backlinks if each not in with_a_line][:MAX_BACKLINKS]
        related = tuple(each for each in similar if each not in (*links, *backlinks))
        return Neighbours(tuple(lines[:MAX_BACKLINKS]), len(backlinks), related)

    def where_it_went(self, note: Source) -> Source | None:
        """Returns where a missing note is now, if it has been moved in the app or elsewhere."""
        return self._engine.note_indexer.moved_to(note)

    def broken_among(self, targets: Sequence[str], written_in: Source) -> set[str]:
        """Returns the links that lead to no file. Until the folder is indexed, none is known to be broken."""
        if not self._engine.indexed_folders():
            return set()
        return {
            target
            for target in targets
            if not any(note_linked(self._engine, name, written_in) for name in (target.partition("#")[0], target))
        }

    def tree(self, opened: Mapping[Source, int]) -> dict[Source, Listing]:
        """Lists each of these subfolders, up to its number of rows. The key `EVERY_FOLDER` lists the top."""
        folders = self._engine.indexed_folders()
        listings = {}
        for place, rows in opened.items() if folders else ():
            tops = [folder.source("") for folder in folders]
            if place == EVERY_FOLDER and len(tops) > 1:
                listings[place] = Listing([Child(top, folders.holding(top).name, 0) for top in tops], 0)
                continue
            above = tops[0] if place == EVERY_FOLDER else place
            children = self._engine.catalog().children_of(above)
            each = (Child(Source.note(above.folder, above.key + name), name.rstrip("/"), n) for name, n in children)
            listed = list(islice((child for child in each if folders.allows(child.source.label)), rows))
            listings[place] = Listing(listed, len(children) - rows if len(listed) == rows else 0)
        return listings

    def subfolders(self, folder: str) -> list[str]:
        """Every subfolder of one notes folder that holds a note."""
        notes = self._engine.catalog().notes(Filters.only(Source.note(folder, "")))
        return sorted({above for note in notes for above in folders_above(note.path)}, key=str.casefold)

    def suggested_questions(self) -> list[str]:
        """Suggests only questions that these notes can answer."""
        if not self._engine.indexed_folders():
            return []
        catalog = self._engine.catalog()
        last_week = within(around(shifted(date.today(), "week", -1), "week"), NO_FILTERS)
        questions = ["What did I do last week?"] if catalog.any_passes(last_week) else []
        if catalog.tasks(NO_FILTERS, "open"):
            questions.append("What are my open tasks?")
        names = (posixpath.splitext(posixpath.basename(note.key))[0] for note in catalog.last_modified())
        plain = [name for name in names if name[:1].isalpha() and len(name) <= MAX_NAME_CHARS and "]" not in name]
        forms = ("Summarise [[{}]]", "What is still open in [[{}]]?")
        return questions + [form.format(name) for form, name in zip(forms, plain[:NOTES_SUGGESTED], strict=False)]

    def _line_of(self, source: Source, target: str) -> int:
        with suppress(NotesError):
            _, note = read_from(self._engine.folders.holding(source), source.key)
            return (lines_meant(note, target) or [1])[0]
        return 1

    def picture(self, hit: Hit, folder_then: str | None, page: int, room: tuple[int, int]) -> OnScreen:
        """Draws a page of a note or an attachment, with the hit marked. It starts a child, and may take seconds."""
        # Pillow is loaded only once there is a picture to show.
        from notes_app.formats.pixels import for_the_screen

        quote = hit.text if page == hit.page else ""
        if hit.source.is_attachment:
            picture = attachment_of(self._parts.store_of(hit.conversation), hit).picture(page, quote)
        else:
            picture = picture_from(folder_of(self._engine.folders, hit, folder_then), hit.path, page, quote)
        return OnScreen(for_the_screen(picture.data, room), picture.pages)
