"""Org mode."""

import re

from notes_app.notes.dates import find_day
from notes_app.notes.note import Note


def read_org(text: str) -> Note:
    import orgparse

    note = Note(text)
    keywords = {name.lower(): value for name, value in re.findall(r"^#\+(\w+): *(.+)", text[:4000], re.MULTILINE)}
    note.title = keywords.get("title", "").strip()
    note.day = find_day(keywords.get("date", ""))
    note.tags = re.findall(r"[^:\s]+", keywords.get("filetags", ""))
    for target in re.findall(r"\[\[([^\[\]\n]{1,300})\]", text):
        if target.startswith(("file:", "./", "../")):
            note.links.append("./" + target.removeprefix("file:").partition("::")[0])
        elif ":" not in target:
            note.links.append(target)
    try:
        # Given lines, not text: its own splitting would count form feeds as line ends.
        nodes = orgparse.loadi(text.split("\n"))[1:]
    except (ValueError, OverflowError):
        # One impossible timestamp must not cost the text.
        return note
    for node in nodes:
        note.headings.append((node.linenumber, node.level, node.heading))
        note.tags += sorted(node.shallow_tags)
    return note
