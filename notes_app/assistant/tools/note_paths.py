"""Finds and opens the file that the model means by a path, a label, a name or a day."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from itertools import islice

from notes_app.assistant.attachments import StoredAttachment
from notes_app.assistant.context import TurnContext
from notes_app.assistant.note_text import pages_with_text
from notes_app.assistant.tools.tool import NamingError
from notes_app.core.errors import NotesError
from notes_app.core.file_names import stem_of
from notes_app.core.hits import Filters
from notes_app.core.sources import ATTACHMENT_PREFIX, IN_FOLDER, Source
from notes_app.core.text import fold
from notes_app.formats.date_formats import languages, literal, parsed
from notes_app.formats.dates import DAYS_FROM_TODAY
from notes_app.formats.note import Note
from notes_app.formats.picture import Picture
from notes_app.formats.table import can_be_looked_at
from notes_app.indexing.files import known_file
from notes_app.notes.access import FolderUnavailable, InTheCloud, NoSuchNote, Refused
from notes_app.notes.folder import Folder
from notes_app.notes.folders import picture_from, read_from
from notes_app.notes.vault import DailySettings
from notes_app.notes.writing.daily_notes import LATEST_NOTES, DailyNotes
from notes_app.notes.writing.edits import as_note
from notes_app.notes.writing.places import is_writable
from notes_app.proposals.drafts import Draft
from notes_app.search.folder_facts import pattern_of
from notes_app.search.listing import Listed

NOT_WANTED = "The user has left that note out of this question."
_SHORT_MONTH = re.compile("(?<!M)MMM(?!M)")
_DATE_PART = re.compile(r"(YYYY|M{2,4}|DD|d{3,4})(?![a-z])")
_LOOKS_LIKE_THE_TEMPLATE = re.compile(r"(?=.*template)(?=.*(daily|journal))", re.IGNORECASE)


@dataclass(frozen=True)
class OpenedFile:
    """A note or an attachment. It has text, or can be looked at, or both."""

    source: Source
    note: Note | None
    # Renders the page with the given number.
    draw: Callable[[int], Picture] | None = None
    # The files of that name in other folders.
    namesakes: tuple[Source, ...] = ()
    # Why the file has no text, if its parser gave a reason.
    problem: str = ""
    # The text is a draft that is not on disk, and must not be cited.
    is_proposed: bool = False

    def has_text_on(self, page: int) -> bool:
        return self.note is not None and page in pages_with_text(self.note)

    def require_note(self) -> Note:
        if self.note is None:
            problem = self.problem or f"{self.source.label} has no text."
            raise NamingError(f"{problem} read_note shows a picture or a scan as an image.", (self.source,))
        return self.note


def open_file(context: TurnContext, path: str, folder_name: str = "") -> OpenedFile:
    """A bare name means an attachment only where it means no note."""
    attached = _attachment_meant(context, path)
    if attached is None or not path.startswith(ATTACHMENT_PREFIX):
        try:
            if draft := proposed_draft(context, path, folder_name):
                return OpenedFile(draft.source, as_note(draft.path, draft.text), is_proposed=True)
            source, *namesakes = notes_meant(context, path, folder_name)
            if draft := proposed_draft(context, source.label):
                return OpenedFile(draft.source, as_note(draft.path, draft.text), is_proposed=True)
            return _open_note(context, source, tuple(namesakes))
        except NotesError:
            if attached is None:
                raise
    return OpenedFile(attached.source, attached.note(), attached.picture if attached.attachment.pages else None)


def _attachment_meant(context: TurnContext, path: str) -> StoredAttachment | None:
    name = path.removeprefix(ATTACHMENT_PREFIX).strip()
    alike = [file for file in context.attachments if fold(file.attachment.name) == fold(name)]
    wanted = [file for file in alike if context.wants(file.source)]
    return min(wanted, key=lambda file: file.attachment.name != name, default=None)


def folder_and_path(context: TurnContext, path: str, folder_name: str = "") -> tuple[Folder, str]:
    """Splits a path that need not exist. Unless it or `folder_name` names a folder, it is in the first one."""
    folders = context.engine.folders.require_some()
    name, is_label, in_folder = path.partition(IN_FOLDER)
    if is_label:
        return folders.require_named(name), in_folder
    return (folders.require_named(folder_name) if folder_name else next(iter(folders))), path


def proposed_draft(context: TurnContext, path: str, folder_name: str = "") -> Draft | None:
    folder, path = folder_and_path(context, path, folder_name)
    if context.drafts is None:
        return None
    drafts = context.drafts.in_folder(folder)
    path = path_meant(context, folder, path)
    # No index knows the name of a note that is only proposed.
    draft = drafts.find(path) or drafts.find(f"{path}.md")
    return draft if draft and context.wants(draft.source) else None


def notes_meant(context: TurnContext, path: str, folder_name: str = "") -> list[Source]:
    """Returns at least one note, the likeliest first. There are more if several folders have a file of that name."""
    notes = _notes_meant(context, path, folder_name)
    if all(known_file(context.engine.index, note.label) for note in notes):
        return notes
    # No scan has seen this file yet, so it may be an excluded note under a new name.
    context.engine.follow_exclusions()
    return _notes_meant(context, path, folder_name)


def _notes_meant(context: TurnContext, path: str, folder_name: str) -> list[Source]:
    folders = context.engine.folders.require_some()
    name, is_label, in_folder = path.partition(IN_FOLDER)
    if is_label:
        folder_name, path = name, in_folder
    first, *others = [folders.require_named(folder_name)] if folder_name else folders
    path = path_meant(context, first, path)
    try:
        # A plain path is the label of a note in the main folder, so no other folder may stand in for that.
        return [_file_in(first, path)]
    except NoSuchNote as refusal:
        name = f"{folder_name}{IN_FOLDER}{path}" if folder_name else path
        return _files_in(others, path) or _by_name(context, name, refusal)
    except (Refused, FolderUnavailable) as refusal:
        if elsewhere := tuple(filter(context.wants, _files_in(others, path))):
            raise NamingError(f"{refusal} Other folders have that path: {labels_of(elsewhere)}.", elsewhere) from None
        raise


def _open_note(context: TurnContext, source: Source, namesakes: tuple[Source, ...]) -> OpenedFile:
    if not context.wants(source):
        raise NotesError(NOT_WANTED)
    try:
        folder = context.engine.folders.holding(source)
        if not can_be_looked_at(source.key):
            return OpenedFile(source, read_from(folder, source.key)[1], namesakes=namesakes)
        folder.resolve(source.key)
    except NotesError as error:
        raise NamingError(str(error), (source,)) from None
    draw = partial(picture_from, folder, source.key)
    try:
        _, note = read_from(folder, source.key)
    except NotesError as error:
        # A scanned page can still be rendered. If the file is damaged, rendering reports that.
        return OpenedFile(source, None, draw, namesakes, problem=str(error))
    return OpenedFile(source, note if note.text.strip() else None, draw, namesakes)


def labels_of(notes: tuple[Source, ...]) -> str:
    return ", ".join(note.label for note in notes)


def _file_in(folder: Folder, path: str) -> Source:
    try:
        return folder.source(folder.resolve(path)[0])
    except InTheCloud:
        # Opening the file will explain why it cannot be read.
        return folder.source(path)


def _files_in(folders: list[Folder], path: str) -> list[Source]:
    sources = []
    for folder in folders:
        with suppress(Refused, FolderUnavailable):
            sources.append(_file_in(folder, path))
    return sources


def _by_name(context: TurnContext, name: str, refusal: NotesError) -> list[Source]:
    if not context.engine.indexed_folders():
        raise refusal
    catalog = context.engine.catalog()
    if named := catalog.notes_named(name):
        return named
    near = tuple(filter(context.wants, catalog.notes_named_like(name)))
    if not near:
        raise refusal
    raise NamingError(f"{refusal} Similar names: {labels_of(near)}.", near)


def daily_notes_of(context: TurnContext, folder: Folder) -> DailyNotes | None:
    settings = folder.vaults.of("").daily or _inferred_daily_settings(context, folder)
    # Excluded notes are included, so that a day whose note is excluded does not get a second one.
    return DailyNotes.among(folder.all_paths(), settings) if settings else None


def path_meant(context: TurnContext, folder: Folder, typed: str) -> str:
    """Turns "today" into that daily note's path. Only lower case means a day, since a note may be named Today."""
    day = day_named(typed) if typed in DAYS_FROM_TODAY else None
    daily = daily_notes_of(context, folder) if day else None
    return daily.path_for(day) if daily and day else typed


def day_named(text: str) -> date | None:
    if text in DAYS_FROM_TODAY:
        return date.today() + timedelta(DAYS_FROM_TODAY[text])
    with suppress(ValueError):
        return date.fromisoformat(text) if re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", text) else None
    return None


def _inferred_daily_settings(context: TurnContext, folder: Folder) -> DailySettings | None:
    """Takes the settings of a nested vault, or else the commonest format among notes named by their day alone."""
    notes = context.engine.catalog().notes(Filters.only(folder.source("")))
    for note in notes[:LATEST_NOTES]:
        if settings := folder.vaults.of(note.path).daily:
            return settings
    latest = list(islice(((note.path, format_) for note in notes if (format_ := _format_of(note))), LATEST_NOTES))
    if not latest:
        return None
    # A short month name such as "Mai" may also be a full one.
    formats = [each for _, format_ in latest for each in (_SHORT_MONTH.sub("MMMM", format_), format_)]
    ways = [DailyNotes.among(dict(latest), DailySettings(format_)) for format_ in dict.fromkeys(formats)]
    best = max(ways, key=lambda way: max(map(way.names_spelt_in, languages())))
    templates = [note.path for note in notes if _LOOKS_LIKE_THE_TEMPLATE.match(note.path) and is_writable(note.path)]
    return DailySettings(best.settings.format, templates[0] if len(templates) == 1 else "")


def _format_of(note: Listed) -> str:
    """Returns the date format that gives the note's path, if the note is named by its day alone."""
    day = day_named(note.day)
    if day is None or not is_writable(note.path):
        return ""
    plain = pattern_of(note)
    stem = stem_of(plain)
    if "DD" not in plain or any(sign.isascii() and sign.isalnum() for sign in _DATE_PART.sub("", stem)):
        return ""
    parts = _DATE_PART.split(plain)
    format_ = "".join(part if at % 2 else literal(part) for at, part in enumerate(parts))
    return format_ if parsed(format_, note.path) == day else ""
