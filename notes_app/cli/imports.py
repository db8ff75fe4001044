"""The `import` and `distil` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from notes_app.cli.output import Json, ProgressLine, open_app, result, warn
from notes_app.core.text import counted


def import_(path: Path, as_json: Json = False) -> None:
    """Import an export from ChatGPT, Claude.ai or Claude Code, or plain JSON Lines."""
    with open_app() as app, ProgressLine() as progress:
        done = app.imports.import_chats(path, progress)
        for left in done.skipped:
            warn(f"Skipped {left.name}: {left.reason}.")
        app.indexing.embed_waiting(progress)
    added = f"Added {counted(done.conversations, 'conversation')} and {counted(done.messages, 'message')}."
    if done.mended:
        added += f" Mended {counted(done.mended, 'message')} from an earlier import."
    result(as_json, asdict(done), [added])


def distil(
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")] = False, as_json: Json = False
) -> None:
    """Estimate what it costs to distil imported chats into memories, and with --yes do it."""
    with open_app() as app:
        estimate = app.asking.estimate_distilling()
        if yes:
            app.asking.queue_distilling()
            warn(str(estimate))
            app.asking.do_queued_jobs(distil=True)
        queued = app.asking.queued_jobs()
    ending = f"Done, with {counted(queued, 'job')} still queued." if yes else f"{estimate} Add --yes to go ahead."
    result(as_json, asdict(estimate) | {"queued": queued}, [ending])
