"""Streams a file with a message on each line: a Claude Code transcript, or the plain format."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from notes_app.core.errors import NotesError
from notes_app.importers.chats import Chat, Left, paragraphs
from notes_app.importers.claude_code import is_claude_code_entry, read_claude_code_entry, stated_title
from notes_app.importers.plain_chat import read_plain_entry

MESSAGES_PER_PART = 500


def read_lines(name: str, lines: Iterable[str]) -> Iterator[Chat | Left]:
    """Consecutive messages of one conversation come as one part."""
    part: Chat | None = None
    messages_so_far: Counter[str] = Counter()
    session_title = ""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            entry = json.loads(line)
            if is_claude_code_entry(entry):
                session_title = stated_title(entry) or session_title
                found = read_claude_code_entry(entry, name, number)
            else:
                found = read_plain_entry(entry, messages_so_far)
        except (NotesError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            yield Left(f"{name}, line {number}", _reason(error))
            continue
        if found is None:
            continue
        if part and _join(part, found, may_be_a_block="type" in entry):
            continue
        if part:
            yield _titled(part, session_title)
        part = found
    if part:
        yield _titled(part, session_title)


def _join(part: Chat, found: Chat, *, may_be_a_block: bool) -> bool:
    """Adds the one message of `found` to the part. False if it has to start a new part."""
    if part.origin != found.origin:
        return False
    said = found.messages[0]
    # A queued prompt may stand between two blocks of a reply, and must not part them.
    if said.is_newly_read:
        part.messages.append(said)
        return True
    place = len(part.messages) - 1
    while place > 0 and part.messages[place].is_newly_read:
        place -= 1
    last = part.messages[place]
    # Claude Code writes each block of a reply on a line of its own, under the same id.
    if may_be_a_block and said.source_id == last.source_id and not last.is_newly_read:
        part.messages[place] = replace(
            last,
            text=paragraphs([last.text, said.text]),
            first_reading=paragraphs([last.first_reading, said.first_reading]),
        )
        return True
    if len(part.messages) >= MESSAGES_PER_PART:
        return False
    part.messages.append(said)
    return True


def _titled(part: Chat, session_title: str) -> Chat:
    return replace(part, title=part.title or session_title)


def _reason(error: Exception) -> str:
    if isinstance(error, NotesError):
        return str(error)
    if isinstance(error, KeyError):
        return f"it has no {error}"
    return "it is cut short or not a message"
