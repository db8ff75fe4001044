"""Which note is a day's, for the tools that take "today" as a path."""

import posixpath
import re
from collections import Counter
from contextlib import suppress
from datetime import date, timedelta

from notes_app.assistant.tools.tool import ToolContext
from notes_app.core.hits import Filters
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


def daily_notes_of(context: ToolContext, folder: Folder) -> DailyNotes | None:
    return as_configured(folder) or _as_practised(context, folder)


def path_meant(context: ToolContext, folder: Folder, typed: str) -> str:
    """Only the word in small letters means a day, since a note may be named Today."""
    day = day_named(typed) if typed in _DAYS_FROM_TODAY else None
    daily = daily_notes_of(context, folder) if day else None
    return daily.path_for(day) if daily and day else typed


def day_named(text: str) -> date | None:
    if text in _DAYS_FROM_TODAY:
        return date.today() + timedelta(_DAYS_FROM_TODAY[text])
    with suppress(ValueError):
        return date.fromisoformat(text) if re.fullmatch(r"(19|20)\d\d-\d\d-\d\d", text) else None
    return None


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
    day = day_named(note.day)
    if day is None or not is_writable(note.path):
        return ""
    plain = pattern_of(note)
    stem = posixpath.splitext(posixpath.basename(plain))[0]
    if "DD" not in plain or any(sign.isascii() and sign.isalnum() for sign in _DATE_PART.sub("", stem)):
        return ""
    parts = _DATE_PART.split(plain)
    pattern = "".join(part if at % 2 else literal(part) for at, part in enumerate(parts))
    return pattern if DailyNotes(pattern).path_for(day) == note.path else ""
