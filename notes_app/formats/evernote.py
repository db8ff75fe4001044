"""Evernote's export. Each note in it is a page, with its own date."""

import re
from collections.abc import Iterator

from lxml import etree

from notes_app.formats.builder import OPEN_BOX, NoteBuilder, checkbox, one_line
from notes_app.formats.dates import local_day
from notes_app.formats.html import html_lines
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.office.archives import Element
from notes_app.formats.tasks import find_tasks

_ENCRYPTED = re.compile(r"<en-crypt\b[^<>]*>[^<]*")
# Newer versions of Evernote leave this notice where a group of tasks stands.
_TASK_GROUP = re.compile(r"<div\b[^<>]*>\s*<div\b[^<>]*>Content not supported</div>\s*<div\b[^<>]*>[^<]*</div>")
_BOX = re.compile(r"\[[ x]\] ?")


def read_enex(location: str) -> Note:
    builder = NoteBuilder()
    titles = [_add_note(builder, element) for element in _notes(location)]
    note = builder.finish_with_text("an Evernote export")
    if len(titles) == 1:
        note.title = titles[0]
        note.day = note.entries[0].day
    return note


def _notes(location: str) -> Iterator[Element]:
    """Yields the notes one at a time, since their attachments make up most of the file."""
    with open(location, "rb") as file:
        try:
            for _, element in etree.iterparse(file, tag="note", huge_tree=True, resolve_entities=False):
                yield element
                element.clear()
        except etree.XMLSyntaxError as error:
            raise Unreadable(f"a damaged Evernote export: its XML breaks at line {error.lineno}") from None


def _add_note(builder: NoteBuilder, element: Element) -> str:
    """Returns the note's title."""
    title = one_line(element.findtext("title", "")) or "Untitled"
    tags = [one_line(tag.text) for tag in element.iterfind("tag") if tag.text]
    content = _ENCRYPTED.sub("[encrypted text]", element.findtext("content", ""))
    lines = [*html_lines(_TASK_GROUP.sub("<div>", content)), *map(_task_line, element.iterfind("task"))]
    names = element.iterfind("resource/resource-attributes/file-name")
    lines += [f"Attachment: {one_line(name.text)}" for name in names if name.text]
    if tags:
        lines.append(f"Tags: {', '.join(tags)}")
    builder.start_page(f"note “{title}”")
    builder.start_entry(local_day((element.findtext("created") or element.findtext("updated", "")).strip()))
    builder.add_heading(1, title)
    builder.note.tags += tags
    builder.note.page_tags += [(len(builder.note.page_starts), tag) for tag in tags]
    builder.note.tasks += find_tasks(dict(enumerate(map(_as_list_item, lines), builder.next_line)))
    builder.add_lines([*lines, ""])
    return title


def _as_list_item(line: str) -> str:
    """A line holds at most one task, so a table row with checkboxes becomes one task, open while any box is."""
    boxes = len(_BOX.findall(line)) if " | " in line and not line.startswith("- ") else 0
    if not boxes:
        return line
    text = _BOX.sub("", line).strip(" |") if boxes == 1 else line
    return f"- {checkbox(OPEN_BOX not in line)} {text}"


def _task_line(task: Element) -> str:
    box = checkbox(task.findtext("taskStatus") == "completed")
    line = f"- {box} {one_line(task.findtext('title', ''))}"
    due = local_day(task.findtext("dueDate", "").strip())
    return f"{line} (due: {due})" if due else line
