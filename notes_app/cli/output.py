"""Results go to standard output; progress and warnings to standard error."""

import json
import re
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import typer

from notes_app.app import NotesApp
from notes_app.core.hits import Hit
from notes_app.core.progress import Progress
from notes_app.services.withholding import Impact

Json = Annotated[bool, typer.Option("--json", help="Print one line of JSON.")]
EXCERPT_CHARS = 300
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what it would withhold, and change nothing.")]


def harmless(text: str) -> str:
    """A note must not be able to send escape sequences to the terminal."""
    return _CONTROL.sub("", text)


def result(as_json: bool, values: dict[str, Any], lines: Iterable[str]) -> None:
    if as_json:
        # Some programs split lines at these three characters as well.
        line = json.dumps(values, ensure_ascii=False)
        print(line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085"), flush=True)
    elif text := "\n".join(lines):
        print(harmless(text), flush=True)


def warn(text: str) -> None:
    print(harmless(text), file=sys.stderr, flush=True)


def open_app() -> NotesApp:
    """Each notice is printed once, however often it comes."""
    said: set[str] = set()

    def notify(notice: str) -> None:
        if notice not in said:
            said.add(notice)
            warn(notice)

    return NotesApp(notify=notify)


class ProgressLine:
    """Shows progress on standard error, but not for work that ends within half a second."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._next = time.monotonic() + 0.5
        self._width = 0

    def __enter__(self) -> "ProgressLine":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        if self._width:
            print("".ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = 0

    def __call__(self, progress: Progress | str) -> None:
        if time.monotonic() < self._next:
            return
        self._next = time.monotonic() + (0.2 if self._terminal else 5)
        if self._terminal:
            print(str(progress).ljust(self._width), end="\r", file=sys.stderr, flush=True)
            self._width = len(str(progress))
        else:
            warn(str(progress))


def hit_json(hit: Hit, main_name: str) -> dict[str, Any]:
    """Inside the app the main folder has no name, since it may be moved or renamed."""
    folder = {"folder": hit.folder or main_name} if hit.kind == "note" else {}
    return hit.to_json() | folder


def hit_lines(hits: Iterable[Hit]) -> Iterator[str]:
    for hit in hits:
        text = " ".join(hit.text.split())
        if len(text) > EXCERPT_CHARS:
            text = text[:EXCERPT_CHARS] + "…"
        yield f"{_origin(hit)}  [{' + '.join(hit.why)}, {hit.score:.2f}]"
        yield f"    {text}"


def _origin(hit: Hit) -> str:
    if hit.kind == "note":
        place = f"{' › '.join(filter(None, (hit.label, hit.heading)))}, {hit.place}"
        if hit.time and hit.time not in place:
            place += f", {hit.time}"
        return f"{place}, saved from {hit.author}" if hit.author else place
    if hit.kind == "memory":
        return f"Memory {hit.id}, {hit.time[:10]}"
    said = f"“{hit.title}” ({hit.conversation}), {hit.author or hit.role}, {hit.time[:10]}"
    return f"{said}, outdated" if hit.outdated else said


def announce(impact: Impact, *, dry_run: bool, as_json: bool) -> None:
    """Says what will be withheld, and ends a dry run. It asks for no confirmation, since scripts run commands."""
    if dry_run:
        result(as_json, impact.to_json(), [str(impact), *offer_lines(impact), "Nothing was changed."])
        raise typer.Exit
    if impact.replies:
        warn(str(impact))


def offer_lines(impact: Impact) -> list[str]:
    if not impact.memories:
        return []
    return [
        "These memories may repeat what is withheld, and are kept. To forget one: notes-app memory forget ID",
        *(f"  {memory.id}  {memory.text}" for memory in impact.memories),
    ]
