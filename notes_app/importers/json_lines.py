"""The two JSON Lines formats: Claude Code's transcripts and the plain one."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from notes_app.core.errors import NotesError
from notes_app.importers.chats import Chat, Left, Said, block_texts, moment
from notes_app.notes.decoding import decode

MESSAGES_PER_PART = 500
_UNDECODED = re.compile("[\udc80-\udcff]")
_REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.DOTALL)


def read_lines(name: str, lines: Iterable[str]) -> Iterator[Chat | Left]:
    """Consecutive messages of one conversation come as one part."""
    part: Chat | None = None
    counts: Counter[str] = Counter()
    title = ""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            # Bytes that were not UTF-8 arrive as surrogates, and get the same care as a note's.
            entry = json.loads(decode(line.encode(errors="surrogateescape")) if _UNDECODED.search(line) else line)
            if "type" in entry and "conversation" not in entry:
                title = entry.get("customTitle") or entry.get("aiTitle") or entry.get("summary") or title
                found = _claude_code(entry, name, number)
            else:
                found = _plain(entry, counts)
        except NotesError as error:
            yield Left(f"{name}, line {number}", str(error))
            continue
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            reason = f"it has no {error}" if isinstance(error, KeyError) else "it is cut short or not a message"
            yield Left(f"{name}, line {number}", reason)
            continue
        if found is None:
            continue
        said = found.messages[0]
        if part and part.origin == found.origin and part.messages[-1].source_id == said.source_id and "type" in entry:
            part.messages[-1] = replace(part.messages[-1], text=f"{part.messages[-1].text}\n\n{said.text}")
        elif part and part.origin == found.origin and len(part.messages) < MESSAGES_PER_PART:
            part.messages.append(said)
        else:
            if part:
                yield replace(part, title=part.title or str(title))
            part = found
    if part:
        yield replace(part, title=part.title or str(title))


def _plain(entry: dict[str, Any], counts: Counter[str]) -> Chat | None:
    conversation, role, text = str(entry["conversation"]), entry["role"].lower(), entry["text"].strip()
    if role not in ("user", "assistant"):
        raise NotesError(f"its role is “{role}”, not user or assistant")
    if entry.get("time") and moment(entry["time"]) is None:
        raise NotesError(f"its time “{entry['time']}” is unclear; write it like 2026-05-08T13:56:00")
    if not text:
        return None
    counts[conversation] += 1
    # Without an id, a message is known by its place and its words.
    made_up = f"{counts[conversation]}-{hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()[:8]}"
    id_ = made_up if entry.get("id") is None else str(entry["id"])
    said = Said(id_, role, text, moment(entry.get("time")), str(entry.get("name") or ""))
    return Chat(f"plain:{conversation}", conversation, said.time, [said])


def _claude_code(entry: dict[str, Any], name: str, number: int) -> Chat | None:
    role = entry["type"]
    if role not in ("user", "assistant") or any(map(entry.get, ("isMeta", "isSidechain", "isApiErrorMessage"))):
        return None
    message = entry["message"]
    text = _REMINDER.sub("", "\n\n".join(block_texts(message.get("content")))).strip()
    if not text:
        return None
    id_ = str(message.get("id") or entry.get("uuid") or number)
    said = Said(id_, role, text, moment(entry.get("timestamp")), "Claude Code" if role == "assistant" else "")
    project = PurePosixPath(str(entry.get("cwd") or "").replace("\\", "/")).name
    return Chat(f"claude-code:{entry.get('sessionId') or PurePosixPath(name).stem}", "", said.time, [said], project)
