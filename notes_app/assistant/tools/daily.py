"""The part of append_to_note that finds a day's note, or starts it from the folder's template."""

import posixpath
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

from notes_app.assistant.tools.opening import NOT_WANTED, folder_and_path
from notes_app.assistant.tools.tool import ToolContext
from notes_app.changes.drafts import Draft
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.notes.access import NoSuchNote
from notes_app.notes.dates import day_in_path
from notes_app.notes.folder import Folder
from notes_app.notes.writing.daily_notes import DailyNotes, as_configured, literal
from notes_app.notes.writing.places import is_writable
from notes_app.search.index.listing import Listed
from notes_app.search.index.overview import pattern_of

_DAYS_FROM_TODAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
# People change how they file their days, so only the latest notes say how they do it now.
LATEST_NOTES = 30
_DATE_PART = re.compile(r"(YYYY|M{2,4}|DD|d{3,4})(?![a-z])")
_LOOKS_LIKE_THE_TEMPLATE = re.compile(r"(?=.*template)(?=.*(daily|journal))", re.IGNORECASE)


def daily_note(context: ToolContext, typed: str, folder_name: str) -> Draft | None:
    """None unless `typed` is a day, or the path that a day's note has."""
    folder, path = folder_and_path(context, typed, folder_name)
    is_a_day = _day_named(path) is not None
    day = _day_named(path if is_a_day else day_in_path(path))
    if day is None:
        return None
    daily = as_configured(folder) or _as_practised(context, folder)
    if is_a_day and daily is None:
        raise NotesError("That folder has no daily notes to go by. Give the note's path, or use create_note.")
    if daily is None or not (is_a_day or path == daily.path_for(day)):
        return None
    drafts = context.require_drafts()
    path = daily.path_for(day)
    if not context.wants(folder.source(path)):
        raise NotesError(NOT_WANTED)
    with suppress(NoSuchNote):
        return drafts.open(folder, path)
    draft = drafts.new(folder, path)
    template = _template(context, folder, daily.template)
    if template is None:
        return draft
    text = daily.filled_in(drafts.open(folder, template.key).text, day)
    return replace(draft.with_text(text), made_from=(template,))


def _day_named(text: str) -> date | None:
    if text.lower() in _DAYS_FROM_TODAY:
        return date.today() + timedelta(_DAYS_FROM_TODAY[text.lower()])
    with suppress(ValueError):
        return date.fromisoformat(text) if re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", text) else None
    return None


def _template(context: ToolContext, folder: Folder, name: str) -> Source | None:
    """One that is excluded is not used, since the model would see it."""
    if not name:
        return None
    for path in (name, f"{name}.md"):
        with suppress(NotesError):
            return folder.source(folder.resolve(path)[0])
    return context.engine.catalog().note_named(folder.source("").label + name)


def _as_practised(context: ToolContext, folder: Folder) -> DailyNotes | None:
    """For a folder whose settings say nothing: the commonest way in which its notes are named by their day alone."""
    notes = context.engine.catalog().notes(Filters.only(folder.source("")))
    patterns = [pattern for note in notes if (pattern := _pattern_that_gives(note))][:LATEST_NOTES]
    if not patterns:
        return None
    templates = [note.path for note in notes if _LOOKS_LIKE_THE_TEMPLATE.match(note.path) and is_writable(note.path)]
    ((pattern, _),) = Counter(patterns).most_common(1)
    return DailyNotes(pattern, templates[0] if len(templates) == 1 else "")


def _pattern_that_gives(note: Listed) -> str:
    day = _day_named(note.day)
    if day is None or not is_writable(note.path):
        return ""
    plain = pattern_of(note)
    stem = posixpath.splitext(posixpath.basename(plain))[0]
    if "DD" not in plain or any(sign.isascii() and sign.isalnum() for sign in _DATE_PART.sub("", stem)):
        return ""
    parts = _DATE_PART.split(plain)
    pattern = "".join(part if at % 2 else literal(part) for at, part in enumerate(parts))
    return pattern if DailyNotes(pattern).path_for(day) == note.path else ""
