"""Plain text, which is indexed as it stands."""

from notes_app.notes.note import Note
from notes_app.notes.readers.embedded_data import without_wrapped_base64
from notes_app.notes.readers.properties import inline_properties
from notes_app.notes.readers.tags_and_links import inline_tags
from notes_app.notes.readers.tasks import find_tasks


def read_plain(text: str) -> Note:
    text = without_wrapped_base64(text)
    lines = dict(enumerate(text.split("\n"), 1))
    tasks = find_tasks(lines)
    return Note(text, tags=inline_tags(text), tasks=tasks, properties=inline_properties(lines, tasks))
