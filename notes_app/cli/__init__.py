"""The command line. Exit status: 0 done, 1 failed, 2 wrong usage."""

import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from notes_app import __version__
from notes_app.cli import chats, memories, notes, upkeep
from notes_app.cli.output import warn
from notes_app.core.log import report


def _show_version(asked: bool) -> None:
    if asked:
        print(f"Notes Assistant {__version__}")
        raise typer.Exit


def main(serve_mcp: Callable[[bool], None]) -> None:
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)

    @commands.callback()
    def options(
        version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    ) -> None:
        """Ask Claude about your notes. With no command, the window opens."""

    def mcp(read_only: Annotated[bool, typer.Option("--read-only", help="Leave out store_memory.")] = False) -> None:
        """Serve the notes and the memory to other assistants, on stdio."""
        serve_mcp(read_only)

    # A query such as --no-ff is text, not an option.
    commands.command(context_settings={"ignore_unknown_options": True})(notes.search)
    for command in (notes.index, notes.status, notes.exclude, chats.ask, chats.history, chats.delete, chats.distil):
        commands.command()(command)
    commands.command("import")(chats.import_)
    for other in (upkeep.backup, upkeep.restore, upkeep.doctor, upkeep.config, mcp):
        commands.command()(other)
    commands.add_typer(memories.commands, name="memory")
    try:
        commands(prog_name="notes-app")
    except BrokenPipeError:
        os._exit(1)
    except Exception as error:
        warn(report(error))
        sys.exit(1)
