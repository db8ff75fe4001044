"""The configuration that connects other assistants to this installation."""

import json
import os
import shlex
import subprocess

from notes_app.app import NotesApp
from notes_app.core.installation import console_command

SERVER_NAME = "notes"


def _environment(app: NotesApp) -> dict[str, str]:
    """MCP clients pass on few variables, so those that choose the data are spelt out."""
    chosen = {
        "NOTES_APP_HOME": app.paths.data,
        "NOTES_APP_MODELS": app.paths.models,
        "NOTES_APP_PROFILE": app.memories.profile,
    }
    return {name: str(value) for name, value in chosen.items() if os.environ.get(name)}


def claude_desktop_config(app: NotesApp) -> str:
    command, *arguments = console_command()
    server: dict[str, object] = {"command": command, "args": [*arguments, "mcp"]}
    if environment := _environment(app):
        server["env"] = environment
    return json.dumps({"mcpServers": {SERVER_NAME: server}}, indent=2, ensure_ascii=False)


def claude_code_command(app: NotesApp) -> str:
    variables = [part for name, value in _environment(app).items() for part in ("--env", f"{name}={value}")]
    words = ["claude", "mcp", "add", SERVER_NAME, "--scope", "user", *variables, "--", *console_command(), "mcp"]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
