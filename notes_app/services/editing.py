"""What the user does to notes directly: capturing, making, moving and trashing them, and typing in one."""

import posixpath
import threading
from collections.abc import Callable
from datetime import date
from itertools import count

from notes_app.assistant.attachments import note_of
from notes_app.assistant.context import TurnContext
from notes_app.assistant.parts import Parts
from notes_app.assistant.tools.edit import OnANote, daily_note, moved_with_links, open_draft
from notes_app.assistant.tools.note_paths import daily_notes_of, day_named, folder_and_path
from notes_app.assistant.tools.upkeep import in_the_trash
from notes_app.assistant.web_pages import clipping, fetch
from notes_app.core.errors import NotesError
from notes_app.core.file_names import stem_of, subfolders_above
from notes_app.core.sources import IN_FOLDER, Source
from notes_app.core.text import fold
from notes_app.formats.decoding import clean
from notes_app.notes.access import NoSuchNote, Taken
from notes_app.notes.writing import disk
from notes_app.notes.writing.edits import appended, as_item
from notes_app.notes.writing.places import format_name, is_writable
from notes_app.proposals.change import USER, NoteChange, Version
from notes_app.proposals.drafts import Draft, Drafts
from notes_app.proposals.edit_session import EditSession
from notes_app.proposals.writer import naming
from notes_app.services.changes import ChangeService

# A change holds a copy of each note that it moves.
MAX_MOVED = 2000
_HEADING_SIGNS = {"Markdown": "#", "Org": "#+title:"}


class EditingService:
    """Each action is written at once, needs no key, and is one change that can be undone."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._changes = ChangeService(parts)

    def begin_typing(self, note: Source) -> EditSession:
        parts = self._parts
        return EditSession(note, parts.changes, self._changes.writer, parts.engine.folders, parts.writing_lock)

    def add_line(self, text: str, to: str = "") -> NoteChange:
        """Adds to today's note, or to the note or day that `to` names."""
        text = clean(text).strip("\n")
        if not text.strip():
            raise NotesError("There is no text to add.")

        def added(context: TurnContext) -> list[Draft]:
            draft, template = _note_to_add_to(context, to or "today")
            before = draft.text
            with naming(draft.label):
                after = appended(draft.path, before, as_item(before, text), template=template)
            return [draft.with_text(after)]

        return self._write(added)

    def clip(self, url: str, to: str = "", stopped: threading.Event | None = None) -> NoteChange:
        """Keeps a page as a new note. `to` is a subfolder, or the name of a notes folder."""
        folders = self._parts.engine.folders.require_some()
        url = url.strip()
        to = clean(to).strip().replace("\\", "/")
        if any(fold(to) == fold(folder.name) for folder in folders) and not (next(iter(folders)).root / to).is_dir():
            to += IN_FOLDER
        page = fetch(self._parts, url, stopped)

        def kept(context: TurnContext) -> list[Draft]:
            folder, place = folder_and_path(context, to)
            if stopped and stopped.is_set():
                raise NotesError("The user stopped it.")
            return [clipping(context, folder, place, page.attachment, note_of(page))]

        return self._write(kept)

    def new_note(self, label: str, text: str | None = None) -> NoteChange:
        """A name without an ending gets .md. Subfolders are made as needed."""
        label = _with_ending(label, ".md")
        sign = _HEADING_SIGNS.get(format_name(label))
        text = text if text is not None else f"{sign} {stem_of(label)}\n\n" if sign else "\n"

        def made(context: TurnContext) -> list[Draft]:
            folder, path = folder_and_path(context, label)
            return [context.require_drafts().in_folder(folder).new(path).with_text(text)]

        return self._write(made)

    def new_note_for_link(self, target: str, written_in: Source) -> NoteChange:
        """A bare name is put beside the note that links to it."""
        name = target.partition("#")[0].strip()
        if name.startswith(".") or "/" not in name:
            name = posixpath.normpath(posixpath.join(posixpath.dirname(written_in.key), name))
        ending = ".org" if format_name(written_in.key) == "Org" else ".md"
        return self.new_note(Source.note(written_in.folder, _with_ending(name.lstrip("/"), ending)).label)

    def keep_as_a_copy(self, note: Source, text: str) -> NoteChange:
        stem, ending = posixpath.splitext(note.label)
        for copy in count(1):
            try:
                return self.new_note(f"{stem} (my version{f' {copy}' * (copy > 1)}){ending}", text)
            except Taken:
                continue
        raise AssertionError

    def move(self, source: Source, new_path: str) -> NoteChange:
        """Renames or moves a note or a subfolder within its notes folder. The links follow."""
        new_path = clean(new_path).strip().strip("/")
        if source.is_folder and f"{new_path}/".startswith(source.key):
            raise NotesError("A folder cannot be moved into itself.")
        new_path = f"{new_path}/" if source.is_folder else _with_ending(new_path, posixpath.splitext(source.key)[1])
        if new_path == source.key:
            raise NotesError("It has that name and place already.")

        def moved(context: TurnContext) -> list[Draft]:
            drafts = context.require_drafts().in_folder(context.engine.folders.holding(source))
            notes = _files_in(context, source)
            moves = {drafts.free_path(new_path + each.path[len(source.key) :], moving=each): each for each in notes}
            return moved_with_links(context, moves).drafts

        return self._write(moved, leaves=source)

    def trash(self, source: Source) -> NoteChange:
        return self._write(lambda context: list(map(in_the_trash, _files_in(context, source))), leaves=source)

    def _write(self, edit: Callable[[TurnContext], list[Draft]], leaves: Source | None = None) -> NoteChange:
        """`leaves` is a subfolder to remove if the change empties it."""
        parts = self._parts
        parts.engine.folders.require_some()
        if not parts.engine.indexed_folders():
            parts.upkeep.scan_to_the_end()

        def edit_with(drafts: Drafts) -> list[Draft]:
            return edit(TurnContext(parts, parts.settings.current, drafts=drafts))

        change = self._changes.write_at_once(USER, edit_with)
        if leaves and leaves.is_folder:
            above = {each for diff in change.diffs if diff.moves for each in subfolders_above(diff.path)}
            emptied = [each.removesuffix("/") for each in above if each.startswith(leaves.key)]
            disk.remove_if_empty(parts.engine.folders.holding(leaves), emptied)
        return change


def _with_ending(name: str, ending: str) -> str:
    name = clean(name).strip()
    if not posixpath.basename(name):
        raise NotesError("Give the note a name.")
    is_whole = is_writable(name) if is_writable(f"a{ending}") else name.endswith(ending)
    return name if is_whole else name + ending


def _note_to_add_to(context: TurnContext, typed: str) -> tuple[Draft, str]:
    """Returns the draft and its template. A folder's first daily note goes to its top, named by the date."""
    folder, path = folder_and_path(context, typed)
    day: date | None = day_named(path)
    if day and daily_notes_of(context, folder) is None:
        drafts = context.require_drafts().in_folder(folder)
        try:
            return drafts.open(f"{day}.md"), ""
        except NoSuchNote:
            return drafts.new(f"{day}.md"), ""
    typed = typed if day else folder.prefix + folder.relative(path)
    return daily_note(context, typed, "") or (open_draft(context, OnANote.model_validate({"path": typed})), "")


def _files_in(context: TurnContext, source: Source) -> list[Draft]:
    """Returns a file, or all that a subfolder holds. Half a folder is never moved."""
    folder = context.engine.folders.holding(source)
    paths = (
        sorted(path for path in folder.all_paths() if path.startswith(source.key)) if source.is_folder else [source.key]
    )
    if not all(map(folder.allows, paths)):
        raise NotesError("It holds an excluded file, which the app never moves. Use your file manager.")
    if not paths or len(paths) > MAX_MOVED:
        raise NotesError(f"The app moves between 1 and {MAX_MOVED:,} files at once. Use your file manager.")
    drafts = context.require_drafts().in_folder(folder)

    def unopened(path: str) -> Draft:
        if (data := disk.bytes_at(folder, path)) is None:
            raise NoSuchNote(f"{path} is no longer there.")
        return Draft(folder, Version(path, path, data, data))

    return [drafts.open(path) if is_writable(path) else unopened(path) for path in paths]
