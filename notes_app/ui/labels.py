"""The words and numbers that stand for a source or for the state of the index, wherever they are shown."""

import re
from pathlib import PurePosixPath

from notes_app.conversations.turns import Turn
from notes_app.core.file_names import shown_name
from notes_app.core.hits import CLIPPING, Hit
from notes_app.core.sources import Source
from notes_app.core.text import counted
from notes_app.core.words import plain_prose
from notes_app.formats.table import is_picture
from notes_app.ui.richtext.lines import clipped, dotted
from notes_app.workers.events import IndexState

_FILE_NAME_CHARS = 30
_SHEETS = (".xlsx", ".xls", ".ods", ".csv", ".tsv")
# What follows the name of an embedded file is its size.
_EMBED = re.compile(r"!\[\[([^\[\]|\n]{1,200})[^\[\]\n]{0,200}\]\]")
_LINK = re.compile(r"!?\[([^\[\]\n]{0,300})\]\([^()\s]{1,500}\)")
_EMPHASIS = re.compile(r"(?<![\w*])([_*])([^\s_*][^_*\n]{0,200}?)\1(?![\w*])")
_QUOTATION_MARKS = re.compile(r"^(?:> ?)+(?:\[![\w-]{1,30}\][-+]? ?)?", re.MULTILINE)
_TASK = re.compile(r"^[ \t]*[-*+] \[(.)\] ", re.MULTILINE)
_HEADING = re.compile(r"#[^ ]{0,5} ")
_TABLE_RULE = re.compile(r"^[-|: ]+$", re.MULTILINE)
_TABLE_ROW = re.compile(r"^\|(.*)\|[ \t]*$", re.MULTILINE)


def note_name(note: Source) -> str:
    """The name of a file or subfolder. In an added notes folder, that folder's name comes first."""
    name = PurePosixPath(note.key).name + ("/" if note.key.endswith("/") else "")
    return ": ".join(filter(None, (note.folder, name))) or "Main folder"


def title_of(hit: Hit) -> str:
    if hit.source.is_note:
        return hit.title or shown_name(hit.path)
    return (hit.title.capitalize() or "Memory") if hit.kind == "memory" else hit.path or hit.title


def icon_of(hit: Hit) -> str:
    if hit.kind == "web" or hit.author == CLIPPING:
        return "globe"
    if hit.kind == "result":
        return "file-spreadsheet"
    if not hit.source.is_file:
        return "brain" if hit.kind == "memory" else "message-square"
    if is_picture(hit.path):
        return "image"
    return "file-spreadsheet" if hit.path.lower().endswith(_SHEETS) else "file-text"


def path_and_place(hit: Hit) -> str:
    return f"{hit.source.shown}, {hit.place}"


def short_file_name(name: str) -> str:
    """Cuts a long name in the middle, since names such as those of screenshots differ only at the end."""
    if len(name) <= _FILE_NAME_CHARS:
        return name
    return f"{name[: _FILE_NAME_CHARS // 2]}…{name[-_FILE_NAME_CHARS // 2 :]}"


def trail(*names: str) -> str:
    """Joins the names that are not empty into a breadcrumb trail."""
    return " › ".join(name for name in names if name)


def trail_to(file: Hit) -> str:
    return trail(file.folder, *PurePosixPath(file.path).parts)


def excerpt(hit: Hit, chars: int) -> str:
    """The start of a passage as prose. It has no headings, because the title above it says what they would."""
    if hit.kind == "result":
        return clipped(hit.text.replace(" | ", ", ").replace("\n", "; "), chars)
    rows = _without_front_matter(hit.text).split("\n")
    body = "\n".join(row for row in rows if not _HEADING.match(row))
    body = _QUOTATION_MARKS.sub("", _LINK.sub(r"\1", _EMBED.sub(r"\1", body)))
    prose = plain_prose(_EMPHASIS.sub(r"\2", _TASK.sub(_as_box, body)))
    prose = _TABLE_ROW.sub(_as_list, _TABLE_RULE.sub("", prose)).strip().removesuffix(";")
    return clipped(prose or hit.text, chars)


def _as_list(row: re.Match[str]) -> str:
    return ", ".join(cell.strip() for cell in row[1].split("|") if cell.strip()) + ";"


def _as_box(task: re.Match[str]) -> str:
    return "☐ " if task[1] == " " else "☑ "


def _without_front_matter(text: str) -> str:
    if text.startswith("---\n") and "\n---\n" in text:
        return text.partition("\n---\n")[2]
    return text


def index_in_brief(state: IndexState) -> str:
    if state.paused:
        return "paused"
    if state.progress:
        return f"{state.progress.done:,} of {state.progress.total:,}" if state.progress.total else "working"
    if state.cancelled or state.problem:
        return "cancelled" if state.cancelled else "needs a look"
    return "up to date"


def index_activity(state: IndexState) -> str:
    if state.paused:
        return "Indexing is paused"
    if state.progress:
        return str(state.progress)
    facts = [counted(state.notes, "note")]
    if state.skipped:
        facts.append(f"{counted(state.skipped, 'file')} not read")
    if state.cancelled:
        facts.append("indexing cancelled")
    if state.problem:
        facts.append(clipped(state.problem, 60))
    return dotted(*facts)


def same_passage(one: Hit, other: Hit) -> bool:
    """Two searches can find one passage, with different scores."""
    return one.source == other.source and one.lines == other.lines and one.text == other.text


def cited_passages(turn: Turn) -> list[Hit]:
    """Each cited passage once, in the order of the numbers that chips and cards share. Web pages need no number."""
    passages: list[Hit] = []
    for citation in turn.citations:
        if not any(same_passage(citation.hit, known) for known in passages):
            passages.append(citation.hit)
    return sorted(passages, key=lambda hit: hit.kind == "web")


def number_of(hit: Hit, cited: list[Hit]) -> int:
    return next(number for number, passage in enumerate(cited, start=1) if same_passage(passage, hit))
