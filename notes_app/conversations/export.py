"""Conversations and replies as Markdown."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import count
from pathlib import Path
from urllib.parse import quote

from notes_app.conversations.turns import Turn
from notes_app.core.times import iso


def _sources(turn: Turn, *, linked: bool) -> list[str]:
    lines = []
    for citation in turn.citations:
        if path := citation.hit.path:
            name = f"[{re.sub(r'[][]', '', path)}]({quote(path)})" if linked else path
            lines.append(f"- {name}, {citation.passage.place}")
    return ["", "Sources:", "", *dict.fromkeys(lines)] if lines else []


def conversation_markdown(title: str, turns: Sequence[Turn]) -> str:
    lines = [f"# {title}"]
    for turn in turns:
        if turn.question:
            when = iso(turn.question.time)[:16].replace("T", " ")
            lines += [
                "",
                f"## {turn.question.name or 'You'} ({when}{', replaced' * turn.replaced})",
                "",
                turn.question.text,
            ]
        steps = [f"> {step.summary}" for step in turn.steps]
        problem = f"({turn.problem})" if turn.problem else ""
        if said := "\n\n".join(filter(None, (*steps, turn.answer, turn.partial, problem))):
            lines += [
                "",
                f"## {turn.messages[-1].role == 'assistant' and turn.messages[-1].name or 'Assistant'}",
                "",
                said,
            ]
            lines += _sources(turn, linked=False)
    return "\n".join(lines) + "\n"


def save_as_note(folder: Path, turn: Turn) -> Path:
    """Writes a new file at the top of the folder. An existing one is never touched."""
    title = " ".join((turn.question.text if turn.question else "Reply").split())[:200]
    stem = " ".join(re.sub(r'[<>:"/\\|?*#^\[\]\x00-\x1f]', " ", title).split())[:60].strip(". ")
    body = [
        f"# {title}",
        "",
        turn.answer if turn.state == "done" else f"{turn.partial}\n\n(This reply was cut short.)",
        *_sources(turn, linked=True),
    ]
    for number in count(1):
        # The date in front also keeps clear of hidden names and Windows' reserved ones.
        path = folder / f"{date.today()} {stem or 'Reply'}{f' {number}' * (number > 1)}.md"
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write("\n".join(body) + "\n")
        except FileExistsError:
            continue
        break
    return path
