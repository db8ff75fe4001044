"""Exports conversations and replies as Markdown, with their attachments."""

import posixpath
import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from urllib.parse import quote

from notes_app.conversations.steps import Reply
from notes_app.conversations.store import Conversations
from notes_app.conversations.turns import Turn
from notes_app.core.query_result import QueryResult
from notes_app.core.sources import Source
from notes_app.core.times import iso
from notes_app.core.web_addresses import as_link_target

MAX_HEADING_CHARS = 200


def conversation_markdown(title: str, turns: Sequence[Turn]) -> str:
    paragraphs = [f"# {title}"]
    for turn in turns:
        paragraphs += _question(turn)
        paragraphs += _reply(turn)
    return "\n\n".join(paragraphs) + "\n"


def reply_title(turn: Turn) -> str:
    text = turn.question.text if turn.question else "Reply"
    return " ".join(text.split())[:MAX_HEADING_CHARS]


def reply_markdown(turn: Turn, note: Source) -> str:
    """A reply as a note of its own, with links that lead from that note to its sources."""
    body = turn.answer if turn.is_done else f"{turn.partial}\n\n(This reply was cut short.)"
    return "\n\n".join([f"# {reply_title(turn)}", body, *_sources(turn, note)]) + "\n"


def _question(turn: Turn) -> list[str]:
    question = turn.question
    if question is None:
        return []
    when = iso(question.time)[:16].replace("T", " ")
    if turn.replaced:
        when += ", replaced"
    attached = [f"Attached: {', '.join(each.name for each in question.attachments)}"] if question.attachments else []
    return [f"## {question.name or 'You'} ({when})", question.text, *attached]


def _reply(turn: Turn) -> list[str]:
    if len({reply.name for reply in turn.replies}) > 1:
        # Only an imported turn has several speakers: attachments come before its answer.
        return [text for reply in turn.replies for text in (f"## {reply.name or 'Assistant'}", reply.text)]
    said = [f"> {step}" for step in (*(use.summary for use in turn.tool_uses), *turn.web_searches)]
    said += [text for text in (turn.answer, turn.partial) if text]
    if turn.problem:
        said.append(f"({turn.problem})")
    if not said:
        return []
    last = turn.steps[-1]
    speaker = last.name if isinstance(last, Reply) else ""
    return [f"## {speaker or 'Assistant'}", *said, *_sources(turn, None)]


def _sources(turn: Turn, linked_from: Source | None) -> list[str]:
    lines = []
    for citation in turn.citations:
        if citation.hit.kind == "web":
            title = re.sub(r"[][<>]", "", citation.hit.title)
            lines.append(f"- [{title}]({as_link_target(citation.hit.id)}), on the web")
        elif citation.hit.source.is_attachment:
            origin = next((each.url for each in turn.attachments if each.name == citation.hit.path), "")
            lines.append(f"- {citation.hit.path} ({origin or 'attached'}), {citation.passage.place}")
        elif path := citation.hit.label:
            # No link leads from one notes folder into another.
            name = path
            if linked_from and citation.hit.folder == linked_from.folder:
                target = posixpath.relpath(f"/{citation.hit.path}", f"/{posixpath.dirname(linked_from.key)}")
                name = f"[{re.sub(r'[][]', '', citation.hit.path)}]({quote(target)})"
            lines.append(f"- {name}, {citation.passage.place}")
    results = [part for result in turn.results for part in _result(result)]
    return [*results, "Sources:", "\n".join(dict.fromkeys(lines))] if lines else results


def _result(result: QueryResult) -> list[str]:
    names, *rows = (f"| {line} |" for line in result.lines())
    table = "\n".join([names, "|---" * len(result.columns) + "|", *rows])
    files = f" from {result.sources[0].shown}" if len(result.sources) == 1 else ""
    return [f"{result.title}, worked out{files}:", table, *result.warnings]


def export_attachments(store: Conversations, conversation: str, export: Path) -> None:
    """Writes the attachments into a folder beside the export. It is numbered if another file would be overwritten."""
    files = store.files(conversation)
    copies: dict[str, bytes] = {}
    for attachment in store.attachments(conversation):
        data = files.get(attachment.file)
        if data is not None and data not in copies.values():
            copies[_free_name(attachment.file_name, copies)] = data
    if not copies:
        return
    names = (
        f"{export.stem} attachments {number}" if number > 1 else f"{export.stem} attachments" for number in count(1)
    )
    folder = next(folder for folder in map(export.with_name, names) if _has_room(folder, copies))
    folder.mkdir(exist_ok=True)
    for name, data in copies.items():
        (folder / name).write_bytes(data)


def _free_name(name: str, taken: dict[str, bytes]) -> str:
    """Windows and macOS take names that differ only in case for one."""
    lowered = {other.lower() for other in taken}
    names = (f"{number} {name}" if number > 1 else name for number in count(1))
    return next(each for each in names if each.lower() not in lowered)


def _has_room(folder: Path, copies: dict[str, bytes]) -> bool:
    if not folder.is_dir():
        return not folder.exists()
    present = [name for name in copies if (folder / name).exists()]
    return all((folder / name).is_file() and (folder / name).read_bytes() == copies[name] for name in present)
