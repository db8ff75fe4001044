"""Conversations and replies as Markdown."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote

from notes_app.conversations.steps import Reply
from notes_app.conversations.turns import Turn
from notes_app.core.sources import Source
from notes_app.core.times import iso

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
        # An imported turn, with attachments before its answer.
        return [text for reply in turn.replies for text in (f"## {reply.name or 'Assistant'}", reply.text)]
    said = [f"> {use.summary}" for use in turn.tool_uses]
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
        if citation.hit.source.is_attachment:
            lines.append(f"- {citation.hit.path} (attached), {citation.passage.place}")
        elif path := citation.hit.label:
            # No link leads from one notes folder into another.
            name = path
            if linked_from and citation.hit.folder == linked_from.folder:
                target = posixpath.relpath(f"/{citation.hit.path}", f"/{posixpath.dirname(linked_from.key)}")
                name = f"[{re.sub(r'[][]', '', citation.hit.path)}]({quote(target)})"
            lines.append(f"- {name}, {citation.passage.place}")
    if not lines:
        return []
    return ["Sources:", "\n".join(dict.fromkeys(lines))]
