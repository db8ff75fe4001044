"""An exclusion follows its note: to a new name or place, to a conflict copy, and to the pictures that only it shows.

It follows by adding an ordinary exclusion, which the user is told of and can lift. A scan asks before it reads a file.
"""

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from notes_app.conversations.stored_things import redirect
from notes_app.core.errors import Notify
from notes_app.core.file_names import subfolders_above
from notes_app.core.sources import Source
from notes_app.formats.table import can_be_looked_at, format_of
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.files import KnownFile, record_replacements
from notes_app.indexing.links import LinksAmong, notes_linking_by_name
from notes_app.indexing.space import Space
from notes_app.notes.excluded_files import Likeness, Record, attachments_of, read_record, trace_of, write_record
from notes_app.notes.exclusions import exclusion_of
from notes_app.notes.folder import Folder
from notes_app.notes.folders import Folders
from notes_app.notes.vault import SETTINGS, excluded_in_obsidian
from notes_app.notes.walk import WalkedFile
from notes_app.storage.database import IN_LIST, Database, as_list
from notes_app.storage.files import file_lock
from notes_app.storage.settings import Settings
from notes_app.storage.settings_file import SettingsFile

MAX_PATHS_TOLD = 5
_CONFLICT = "(?:conflict|conflit|konflikt|конфликт|冲突|衝突|競合|충돌)"
# What Dropbox, Nextcloud, Syncthing, Obsidian Sync, Seafile and the like put after a name.
_CONFLICT_MARK = re.compile(
    rf" ?[(\[](?=.*(?:\d|[ck]op[iy]))[^()]*{_CONFLICT}.*|[ ._-](?:sync-|\S+-)?{_CONFLICT}\w*(?:[ ._-]*\d.*)?",
    re.IGNORECASE,
)
# iCloud and Google Drive add a number, OneDrive the computer's name, and Box an address. Other names end like that too.
_COPY_MARK = re.compile(
    r" ?\(\d{1,3}\)| \d{1,2}|(?i: (?:- )?copy(?: \(?\d+\)?)?)|Copy of | \(.*@.*\)"
    r"|-[A-Z][A-Z0-9-]{3,}|-.*(?:MacBook|iMac|Mac.mini|Laptop|Desktop|\bPC).*"
)
_BEFORE_A_MARK = re.compile(r"(?<=.)[ ._(\[-]")

MOVED = "What you had excluded has a new name or place, and stays excluded"
COPIED = "Excluded too, as a copy of what you have excluded"
ATTACHED = "Excluded too, since only excluded notes show or link to it"


class _Follower(NamedTuple):
    # A subfolder's path ends in a slash.
    path: str
    # What the user is told of the new exclusion. Files that Obsidian excludes get a question instead, and no notice.
    notice: str
    # The full path of the excluded file whose copy or picture this is. Lifting that exclusion lifts this one too.
    # It is empty if this is the excluded note itself, under a new path.
    origin: str = ""


class ExclusionFollower:
    def __init__(
        self,
        folders: Folders,
        notes: Space,
        settings: SettingsFile,
        record_file: Path,
        conversations: Sequence[Database],
        notify: Notify,
    ) -> None:
        self._folders = folders
        self._notes = notes
        self._settings = settings
        self._record_file = record_file
        self._conversations = conversations
        self._notify = notify

    def follow(
        self, folder: Folder, entries: Sequence[WalkedFile], due: Sequence[WalkedFile], known: Mapping[str, KnownFile]
    ) -> Folder:
        """Returns the same folder, or one with other exclusions. `known` are the files in the index, by label."""
        changed = [known[entry.label] for entry in due if entry.label in known]
        record_replacements(self._notes.index, changed, (entry for entry in due if entry.label not in known))
        settings = self._settings.current
        followers = [
            _Follower(path, "", str(vault / SETTINGS))
            for vault, paths in excluded_in_obsidian(folder.root, [entry.path for entry in entries])
            if settings.obsidian_answers.get(str(vault), True)
            for path in sorted(paths)
        ]
        if not (followers or settings.exclusions or settings.followed or self._record_file.exists()):
            return folder

        with file_lock(self._record_file):
            now = self._as_it_is_now(folder)
            if now is not folder:
                return now
            stored = read_record(self._record_file)
            search = _Search(folder, entries, due, known, dict(stored))
            followers += [*search.moved(), *search.copies()]
            followers += search.attachments(self._notes.index)
            record_replacements(self._notes.index, changed, search.excluded.values())
            self._redirect_replies(folder, entries)
            # The settings first, since a note that has moved leaves the record.
            self._exclude(folder, followers)
            if not self._settings.current.exclusions:
                self._record_file.unlink(missing_ok=True)
            elif search.record != stored:
                write_record(self._record_file, search.record)
        return self._as_it_is_now(folder)

    def _redirect_replies(self, folder: Folder, entries: Sequence[WalkedFile]) -> None:
        """Replies know a note by its path. If another note has taken that, they must not pass for having seen it."""
        index = self._notes.index
        labels = {entry.label for entry in entries}
        for row in index.rows("SELECT old, new FROM moves"):
            old, new = map(Source.labelled, row)
            if old.label in labels and not folder.allows(new.key):
                for database in self._conversations:
                    redirect(database, old, new)
                index.run("DELETE FROM moves WHERE old = ?", old.label)

    def _as_it_is_now(self, folder: Folder) -> Folder:
        now = self._folders.all().get(folder.key)
        return (
            now if now and now.root == folder.root and now.exclusions.patterns != folder.exclusions.patterns else folder
        )

    def _exclude(self, folder: Folder, followers: Sequence[_Follower]) -> None:
        added: dict[str, _Follower] = {}

        def changes_to(present: Settings) -> dict[str, Any]:
            released = {pattern for pattern, origin in present.followed.items() if _is_let_in(folder, origin)}
            followed = {pattern: origin for pattern, origin in present.followed.items() if pattern not in released}
            kept = [pattern for pattern in present.exclusions if pattern not in released]
            added.clear()
            for follower in followers:
                pattern = exclusion_of(folder.source(follower.path), has_others=bool(present.added_folders))
                # A pattern that the app once added, and that is no longer in force, was lifted by the user.
                if pattern not in kept and not (follower.origin and pattern in followed):
                    added.setdefault(pattern, follower)
            followed |= {pattern: follower.origin for pattern, follower in added.items() if follower.origin}
            return {"exclusions": [*kept, *added], "followed": followed} if added or released else {}

        if changes_to(self._settings.current):
            self._settings.edit(changes_to)
        for notice in dict.fromkeys(follower.notice for follower in added.values() if follower.notice):
            labels = [folder.prefix + each.path for each in added.values() if each.notice == notice]
            more = f" and {len(labels) - MAX_PATHS_TOLD:,} more" if len(labels) > MAX_PATHS_TOLD else ""
            named = ", ".join(labels[:MAX_PATHS_TOLD]) + more
            self._notify(f"{notice}: {named}. You can lift that among the exclusions in the settings.")


class _Search:
    """One look at a folder. It brings the record up to date, and finds the files that an exclusion must follow to."""

    def __init__(
        self,
        folder: Folder,
        entries: Sequence[WalkedFile],
        due: Sequence[WalkedFile],
        known: Collection[str],
        record: Record,
    ) -> None:
        self.record = record
        self._folder = folder
        self._top = os.path.join(folder.root, "")
        self._allowed = {entry.path: entry for entry in entries}
        self._due = [entry for entry in due if entry.signature and format_of(entry.path)]
        self._known = known
        everything = folder.without_exclusions().walk() if folder.exclusions.patterns else ()
        self.excluded = {
            self._location_of(entry.path): entry
            for entry in everything
            if entry.path not in self._allowed and format_of(entry.path) and not folder.allows(entry.path)
        }
        # The earlier trace of each rewritten file, which may have moved and left its name to a new note.
        self._rewritten: Record = {}
        for location, entry in self.excluded.items():
            before = record.get(location)
            is_current = before and before.signature == entry.signature and not before.was_missed
            if entry.signature and not is_current and (trace := trace_of(entry)):
                record[location] = trace
                if before and before.digest != trace.digest and not before.was_missed:
                    self._rewritten[location] = before
        for location in record.keys() - self.excluded.keys():
            if (path := _path_in(folder, location)) and folder.allows(path):
                del record[location]

    def _location_of(self, path: str) -> str:
        return self._top + path.replace("/", os.sep)

    def moved(self) -> Iterator[_Follower]:
        gone = [each for each in self.record.keys() - self.excluded.keys() if not os.path.lexists(each)]
        # A sync client may have made the new file well before it removed the old one.
        sizes = {self.record[each].size for each in gone if not self.record[each].was_missed}
        alike_in_size = [entry for entry in self._allowed.values() if entry.signature and entry.size in sizes]
        likeness = Likeness(self.record, gone)
        found = set()
        new = [entry for entry in self._due if entry.label not in self._known]
        if new and self._rewritten:
            earlier = Likeness(self.record | self._rewritten, self._rewritten)
            yield from (_Follower(each.path, MOVED) for each in new if earlier.originals_of(each, may_be_edited=True))
        for entry in dict.fromkeys([*self._due, *alike_in_size]) if gone else ():
            if originals := likeness.originals_of(entry, may_be_edited=entry.label not in self._known):
                found.update(originals)
                yield _Follower(self._renamed_subfolder(originals, entry.path) or entry.path, MOVED)
        for location in gone:
            if location in found:
                del self.record[location]
            elif _path_in(self._folder, location):
                self.record[location] = self.record[location]._replace(was_missed=True)

    def _renamed_subfolder(self, originals: Sequence[str], new_path: str) -> str:
        """If the note's whole excluded subfolder has moved, that is excluded, for the sake of notes still to come."""
        for old_path in filter(None, (_path_in(self._folder, each) for each in originals)):
            old, new = old_path.split("/"), new_path.split("/")
            for depth in range(len(old) - 1, 0, -1):
                old_top, new_top = ("/".join(names[:-depth]) + "/" for names in (old, new))
                has_moved = (
                    len(new) > depth
                    and old[-depth:] == new[-depth:]
                    and not os.path.lexists(self._location_of(old_top))
                )
                if has_moved and not self._folder.allows(old_top) and new_top not in self._known_subfolders:
                    return new_top
        return ""

    @cached_property
    def _known_subfolders(self) -> set[str]:
        return {above for label in self._known for above in subfolders_above(Source.labelled(label).key)}

    def copies(self) -> Iterator[_Follower]:
        if not self._folder.exclusions.patterns:
            return
        for subfolder in {above for path in self._allowed for above in subfolders_above(path)}:
            for original, mark in _without_a_mark(subfolder.removesuffix("/"), has_an_ending=False):
                is_marked = _CONFLICT_MARK.fullmatch(mark) or _COPY_MARK.fullmatch(mark)
                if (
                    is_marked
                    and self._folder.exclusions.covers(f"{original}/")
                    and (_CONFLICT_MARK.fullmatch(mark) or self._holds_copies(subfolder, f"{original}/"))
                ):
                    yield _Follower(subfolder, COPIED, self._location_of(original))

        due = {entry.path for entry in self._due}
        for path, entry in self._allowed.items():
            # rclone puts its mark after the ending.
            after_the_ending = () if format_of(path) else _without_a_mark(path, has_an_ending=False)
            for original, mark in (*_without_a_mark(path, has_an_ending=True), *after_the_ending):
                location = self._location_of(original)
                if _CONFLICT_MARK.fullmatch(mark):
                    is_a_copy = self._folder.exclusions.covers(original)
                elif location not in self.record:
                    continue
                elif _COPY_MARK.fullmatch(mark):
                    # A name such as "Chapter 2" marks a new file as a copy. An old file must match in content too.
                    is_new = bool(self._known) and entry.label not in self._known
                    is_a_copy = is_new or self._is_made_from(entry, location)
                else:
                    is_a_copy = path in due and self._is_made_from(entry, location)
                if is_a_copy:
                    yield _Follower(path, COPIED, location)

    def _holds_copies(self, subfolder: str, original: str) -> bool:
        inside = (entry for path, entry in self._allowed.items() if path.startswith(subfolder))
        twins = ((entry, self._location_of(original + entry.path.removeprefix(subfolder))) for entry in inside)
        return any(location in self.record and self._is_made_from(entry, location) for entry, location in twins)

    def _is_made_from(self, entry: WalkedFile, location: str) -> bool:
        return bool(Likeness({location: self.record[location]}, [location]).originals_of(entry, may_be_edited=True))

    def attachments(self, index: IndexDatabase) -> Iterator[_Follower]:
        notes = {each: self.record[each].attachments for each in self.excluded if each in self.record}
        if not any(notes.values()):
            return
        every_path = [*self._allowed, *(entry.path for entry in self.excluded.values())]
        files = LinksAmong(filter(can_be_looked_at, every_path))
        origins = {
            target: location
            for location, links in notes.items()
            for link in links
            if (target := files.target_of(self.excluded[location].path, link) or "") in self._allowed
        }
        # The index knows which notes link to these files. Notes that it has yet to parse are all looked at.
        linking = [note for path in origins for note in notes_linking_by_name(index, self._folder.prefix + path)]
        labels = index.column(f"SELECT key FROM documents WHERE id {IN_LIST}", as_list(linking))
        indexed = [Source.labelled(label).key for label in labels]
        for path in dict.fromkeys([*indexed, *(entry.path for entry in self._due)]):
            if origins and path in self._allowed:
                for link in attachments_of(self._allowed[path]):
                    origins.pop(files.target_of(path, link) or "", None)
        yield from (_Follower(path, ATTACHED, location) for path, location in origins.items())


def _without_a_mark(path: str, *, has_an_ending: bool) -> Iterator[tuple[str, str]]:
    """Each path that this one could be a copy of, with what was added to its name."""
    above, slash, name = path.rpartition("/")
    stem, ending = posixpath.splitext(name) if has_an_ending else (name, "")
    for cut in _BEFORE_A_MARK.finditer(stem):
        yield above + slash + stem[: cut.start()] + ending, stem[cut.start() :]
    if name.startswith("Copy of "):
        yield above + slash + name.removeprefix("Copy of "), "Copy of "


def _path_in(folder: Folder, location: str) -> str:
    """Returns the relative path, or nothing for a file of another folder."""
    top = os.path.join(folder.root, "")
    return location.removeprefix(top).replace(os.sep, "/") if location.startswith(top) else ""


def _is_let_in(folder: Folder, location: str) -> bool:
    path = _path_in(folder, location)
    return bool(path) and folder.allows(path) and os.path.lexists(location)
