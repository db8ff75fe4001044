"""A web page as an attachment of the conversation, and as a clipping in the notes."""

import base64
import json
import posixpath
import re
import tempfile
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import count
from pathlib import Path
from typing import Any

from notes_app.assistant.attachments import StoredAttachment, read_file, read_text
from notes_app.assistant.context import TurnContext
from notes_app.assistant.parts import Parts
from notes_app.conversations.attachments import Attaching, Attachment, check_count, named_apart
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.core.text import letters
from notes_app.core.web_addresses import problem_with
from notes_app.core.words import plain_prose
from notes_app.formats.child import Supervisor, Work
from notes_app.formats.dates import find_day
from notes_app.formats.markdown import CLIPPING_TAG, lines_of_code
from notes_app.formats.markup import fenced
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.table import OCR, is_document
from notes_app.notes.access import Taken
from notes_app.notes.folder import Folder
from notes_app.notes.writing.places import REFUSED_BY_WINDOWS, format_name, name_from
from notes_app.proposals.drafts import Draft

_DOWNLOAD = Work("download:download", seconds=45)
_USUAL_PLACE = "Clippings"
_NAMED_FOR_CLIPPINGS = re.compile(r"(?:^|/)[\d\W_]*(?:web[ _-]?clip(?:ping)?s|clippings)$", re.IGNORECASE)
_MAX_FACT_CHARS = 200
_OPENING_HEADING = re.compile(r"\A#{1,6} (?P<title>.*)\n*")
_INLINE_CODE = re.compile(r"((?<!\\)`[^`\n]+`)")
# What a note app would take for the user's own markup, or would load or run: each pattern with what defuses it.
_LIVE_IN_PROSE = (
    (re.compile(r"(?<=\[)(?=\[)"), r"\\"),
    (re.compile(r"(?<!\\)(?=\[.\] |<(?!/?su[bp]>|https?:)[A-Za-z/!?])"), r"\\"),
    (re.compile(r"(?<![^\s(,])(?=#[^\s#])"), r"\\"),
    (re.compile(r"(?<!\\)(?=!\[)"), r"\\"),
    (re.compile(r"::(?=\s)"), r":\\:"),
    (re.compile(r"\[([^\[\]\n]{0,500})\]\(<?(?:javascript|data|file|obsidian):[^\n>]{0,2000}?>?\)", re.I), r"\1"),
)
# Obsidian's plug-ins run these even in code. An invisible word joiner parts their signs.
_RUN_BY_PLUG_INS = re.compile(r"<(?=%)|`(?=\$?=)|(?:```|~~~) *(?=dataview|datacore|tasks|query|js-engine|base\b)")


def fetch(parts: Parts, url: str, stopped: threading.Event | None = None) -> Attaching:
    """Stores nothing. A failure says in one sentence which site it was, and why."""
    try:
        if problem := problem_with(url):
            raise Unreadable(problem)
        with Supervisor(_DOWNLOAD) as child:
            found = child.read(url, stopped=stopped)
        page = _as_attachment(parts, found)
    except Unreadable as error:
        raise NotesError(f"{_on_one_line(url)} could not be read: {error}.") from None
    return replace(page, attachment=replace(page.attachment, url=url))


def _as_attachment(parts: Parts, found: dict[str, Any]) -> Attaching:
    """`found` has the fields of a Download. A page or a Markdown file is kept as the clipping that it would make."""
    stem, ending = posixpath.splitext(found["name"])
    name = _file_name(stem) + (f".{name_from(ending)}" if name_from(ending) else "")
    if found["is_page"] or format_name(name) == "Markdown":
        text = _without_scripts(found["text"]) if found["is_page"] else _defused(found["text"])
        opening = _OPENING_HEADING.match(text)
        title = found["title"].removesuffix("¶") or (plain_prose(opening["title"]) if opening else stem)
        head = _front_matter(title, found["url"], found["author"], found["published"])
        return read_text(f"{_file_name(title)}.md", head + _with_heading(title, text))
    if not found["data"]:
        return read_text(name, found["text"])
    folders = parts.engine.folders
    # The readers of documents open files.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = Path(folder, f"download{posixpath.splitext(name)[1]}")
        file.write_bytes(base64.b64decode(found["data"]))
        return read_file(file, name, folders.text_cache if folders.is_switched_on(OCR) else None)


def _file_name(title: str) -> str:
    name = name_from(_on_one_line(title))
    return name if name and not REFUSED_BY_WINDOWS.fullmatch(name) else f"Page {name}".strip()


def _on_one_line(fact: str) -> str:
    return "".join(filter(str.isprintable, " ".join(fact.split())))[:_MAX_FACT_CHARS]


def attach_to_question(parts: Parts, turn: Turn, page: Attaching) -> StoredAttachment:
    """The page joins the question's attachments, so that all which keeps, shows or deletes those does so for it too."""
    store = parts.store_of(turn.conversation)
    files = store.files(turn.conversation)
    with store.database.write():
        question = store.turn(turn.conversation, turn.id).question
        assert question
        (attachment,) = named_apart([page.attachment], store.attachments(turn.conversation))
        if attachment not in question.attachments:
            check_count([each.name for each in (*question.attachments, attachment)])
            files.add(page.contents)
            store.rewrite(replace(question, attachments=(*question.attachments, attachment)))
    return StoredAttachment(attachment, files)


def clipping(
    context: TurnContext, folder: Folder, place: str, attachment: Attachment, page: Note | None, summary: str = ""
) -> Draft:
    """Makes a new note of what was fetched. With no `place`, it goes where the folder keeps its clippings."""
    if page is None:
        raise NotesError(f"{attachment.url} is a picture with no text, so there is nothing to keep as a note.")
    title = page.title or posixpath.splitext(attachment.name)[0]
    if format_name(attachment.name) == "Markdown":
        head, body = page.text[: page.preamble], page.text[page.preamble :]
    else:
        is_prose = is_document(attachment.name) or format_name(attachment.name) == "Plain text"
        head = _front_matter(title, attachment.url)
        body = _with_heading(title, _defused(page.text) if is_prose else _without_scripts(fenced(page.text)))
    if summary.strip():
        heading, _, rest = body.partition("\n\n")
        quoted = "\n".join(f"> {line}".rstrip() for line in _defused(summary.strip()).split("\n"))
        body = f"{heading}\n\n> [!summary] Summary by Claude\n{quoted}\n\n{rest}"
    place = place or _place_of_clippings(context, folder)
    drafts = context.require_drafts().in_folder(folder)
    name = _file_name(title)
    for copy in count(1):
        path = posixpath.join(place, f"{name}{f' {copy}' * (copy > 1)}.md")
        with suppress(Taken):
            draft = drafts.new(path)
            # A new summary replaces the proposal for the same page, and not that for another of the same title.
            if not draft.change or ((earlier := drafts.find(path)) and earlier.text.startswith(head)):
                return draft.with_text(head + body)
    raise AssertionError


def _place_of_clippings(context: TurnContext, folder: Folder) -> str:
    notes = context.engine.catalog().notes(Filters.only(folder.source(""))) if context.engine.indexed_folders() else []
    places = Counter(posixpath.dirname(note.path) for note in notes if note.is_clipping)
    subfolders = {*(posixpath.dirname(note.path) for note in notes), *folder.names_in("")}
    named = sorted(filter(_NAMED_FOR_CLIPPINGS.search, subfolders), key=len)
    return next(iter([*(place for place, _ in places.most_common()), *named, _USUAL_PLACE]))


def _front_matter(title: str, url: str, author: str = "", published: str = "") -> str:
    """The keys are those of Obsidian's Web Clipper. JSON's strings are YAML too."""

    def quoted(fact: str) -> str:
        return json.dumps(_without_scripts(re.sub(r"\[\[|\]\]", "", _on_one_line(fact))), ensure_ascii=False)

    facts = {
        "title": quoted(title),
        "source": json.dumps(url),
        "author": author and quoted(author),
        "published": find_day(published),
        "created": date.today().isoformat(),
        "tags": f"[{CLIPPING_TAG}]",
    }
    return "".join(["---\n", *(f"{name}: {value}\n" for name, value in facts.items() if value), "---\n"])


def _with_heading(title: str, text: str) -> str:
    """Puts the title on top, in place of a heading that only repeats it."""
    title = _on_one_line(title)
    text = text.strip()
    opening = _OPENING_HEADING.match(text)
    if opening and letters(opening["title"]) == letters(title):
        text = text[opening.end() :]
    return f"# {_defused(title)}\n\n{text}\n"


def _defused(markdown: str) -> str:
    """A page's words must not become the user's tasks, tags or links, or anything that a note app loads or runs."""
    code = lines_of_code(markdown)
    lines = []
    for number, line in enumerate(markdown.split("\n"), 1):
        pieces = _INLINE_CODE.split(line)
        for pattern, harmless in _LIVE_IN_PROSE if number not in code else ():
            pieces[::2] = [pattern.sub(harmless, prose) for prose in pieces[::2]]
        lines.append("".join(pieces))
    return _without_scripts("\n".join(lines))


def _without_scripts(text: str) -> str:
    return _RUN_BY_PLUG_INS.sub("\\g<0>\u2060", text)
