"""The part of append_to_note that finds a day's note, or starts it from the folder's template."""

from contextlib import suppress

from notes_app.assistant.tools.days import daily_notes_of, day_named
from notes_app.assistant.tools.opening import NOT_WANTED, folder_and_path
from notes_app.assistant.tools.tool import ToolContext
from notes_app.changes.drafts import Draft
from notes_app.core.errors import NotesError
from notes_app.core.sources import Source
from notes_app.notes.access import NoSuchNote
from notes_app.notes.dates import day_in_path
from notes_app.notes.folder import Folder


def daily_note(context: ToolContext, typed: str, folder_name: str) -> Draft | None:
    """None unless `typed` is a day, or the path that a day's note has."""
    folder, path = folder_and_path(context, typed, folder_name)
    is_a_day = day_named(path) is not None
    day = day_named(path if is_a_day else day_in_path(path))
    if day is None:
        return None
    daily = daily_notes_of(context, folder)
    if is_a_day and daily is None:
        raise NotesError("That folder has no daily notes to go by. Give the note's path, or use create_note.")
    if daily is None or not (is_a_day or path == daily.path_for(day)):
        return None
    drafts = context.require_drafts().in_folder(folder)
    path = daily.path_for(day)
    if not context.wants(folder.source(path)):
        raise NotesError(NOT_WANTED)
    with suppress(NoSuchNote):
        return drafts.open(path)
    draft = drafts.new(path)
    template = _template(context, folder, daily.template)
    if template is None:
        return draft.as_template(made_from=())
    text = daily.filled_in(drafts.open(template.key).text, day)
    return draft.with_text(text).as_template(made_from=(template,))


def _template(context: ToolContext, folder: Folder, name: str) -> Source | None:
    """One that is excluded is not used, since the model would see it."""
    if not name:
        return None
    for path in (name, f"{name}.md"):
        with suppress(NotesError):
            return folder.source(folder.resolve(path)[0])
    return context.engine.catalog().note_named(folder.source("").label + name)
