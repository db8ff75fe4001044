"""Lists the commands, and turns a failure into a sentence and an exit status."""

import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from notes_app.cli import answers, ask, changes, conversations, installation, memories, notes, proposals, tables
from notes_app.cli.output import warn
from notes_app.core.installation import VERSION
from notes_app.core.log import report


def _show_version(asked: bool) -> None:
    if asked:
        print(f"Notes Assistant {VERSION}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Ask Claude about your notes. With no command, the window opens."""


def main(serve_mcp: Callable[[bool, bool], None], open_window: Callable[[], int]) -> None:
    """The MCP server and the window are passed in, since one front end never imports another."""

    def mcp(
        read_only: Annotated[bool, typer.Option("--read-only", help="Leave out store_memory.")] = False,
        propose: Annotated[bool, typer.Option("--propose", help="Let them propose changes to notes.")] = False,
    ) -> None:
        """Serve the notes and the memory to other assistants, on stdio."""
        if read_only and propose:
            raise typer.BadParameter("Give --read-only or --propose, and not both.")
        serve_mcp(read_only, propose)

    commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    commands.callback()(_options)
    # A query such as --no-ff is text, not an option.
    commands.command("search", context_settings={"ignore_unknown_options": True})(notes.search)
    commands.command("recall", context_settings={"ignore_unknown_options": True})(ask.recall)
    commands.command("list")(notes.list_)
    commands.command("tasks")(notes.tasks)
    commands.command("today")(answers.today)
    commands.command("tables")(tables.tables)
    commands.command("query", context_settings={"ignore_unknown_options": True})(tables.query)
    commands.command("tick")(changes.tick)
    commands.command("add", context_settings={"ignore_unknown_options": True})(changes.add)
    commands.command("clip")(changes.clip)
    commands.command("index")(notes.index)
    commands.command("status")(installation.status)
    commands.command("exclude")(notes.exclude)
    commands.command("ask")(ask.ask)
    commands.command("history")(conversations.history)
    commands.command("delete")(conversations.delete)
    commands.command("distil")(conversations.distil)
    commands.command("import")(conversations.import_)
    commands.command("backup")(installation.backup)
    commands.command("restore")(installation.restore)
    commands.command("doctor")(installation.doctor)
    commands.command("config")(installation.config)
    commands.command("mcp")(mcp)
    commands.command("open")(installation.open_command(open_window))
    commands.add_typer(answers.commands, name="answers")
    commands.add_typer(changes.commands, name="changes")
    commands.add_typer(notes.folder_commands, name="folders")
    commands.add_typer(memories.commands, name="memory")
    commands.add_typer(proposals.commands, name="proposals")

    _notice_closed_pipes()
    _speak_utf8()
    try:
        # On Windows Typer would expand *, ~ and %NAME% in every argument, be it a pattern or a question.
        commands(prog_name="notes-app", windows_expand_args=False)
    except BrokenPipeError:
        # An ordinary exit would try to flush the pipe, and print a traceback.
        os._exit(1)
    except Exception as error:
        warn(report(error))
        sys.exit(1)


def _notice_closed_pipes() -> None:
    if sys.platform == "win32":
        from notes_app.core.windows import with_broken_pipe_errors

        # A windowed program has no such streams, or stand-ins for them.
        if sys.stdout is sys.__stdout__ and sys.stdout is not None:
            sys.stdout = with_broken_pipe_errors(sys.stdout)
        if sys.stderr is sys.__stderr__ and sys.stderr is not None:
            sys.stderr = with_broken_pipe_errors(sys.stderr)


def _speak_utf8() -> None:
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "backslashreplace"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
