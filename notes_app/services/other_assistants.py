"""What other assistants get over MCP, and the configuration that connects them."""

import json
import os
import shlex
import subprocess
from dataclasses import replace
from typing import Any

from notes_app.assistant.context import TurnContext
from notes_app.assistant.parts import Parts
from notes_app.assistant.tools.lists import DESCRIBE_NOTES
from notes_app.assistant.tools.table import CHANGE_TOOLS, NOTE_TOOLS, mcp_tools
from notes_app.assistant.tools.tool import Arguments, Effect, Tool, ToolOutput, ToolResult, run_tool
from notes_app.core.errors import NotesError
from notes_app.core.installation import console_command
from notes_app.core.text import well_formed
from notes_app.core.times import follow_time_zone
from notes_app.proposals.change import Origin, new_change_id
from notes_app.proposals.drafts import Drafts
from notes_app.proposals.proposal import Proposals
from notes_app.services.indexing import IndexingService
from notes_app.services.syncing import catch_up

SERVER_NAME = "notes"
# Claude Code refuses a result of more than 25,000 tokens.
RESULT_TOKENS = 20_000
MAX_SKIPPED_LISTED = 50
MAX_NAME_CHARS = 60
# A server process has one client, whose proposals build on each other.
_CONNECTION = f"mcp {new_change_id()}"


class NoArguments(Arguments):
    """Report the notes folder, and how much is indexed and remembered."""


class OtherAssistantsService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def tools(self, *, read_only: bool, propose: bool = False) -> list[Tool[Any]]:
        """Returns the tools of assistant/tools/, and `status`, which is here because it needs a service."""

        def status(_context: TurnContext, _given: NoArguments) -> ToolOutput:
            catch_up(self._parts, notes=True)
            report = IndexingService(self._parts).status().to_json()
            report["skipped_not_listed"] = max(len(report["skipped"]) - MAX_SKIPPED_LISTED, 0)
            report["skipped"] = report["skipped"][:MAX_SKIPPED_LISTED]
            report["read_only"] = read_only
            return ToolOutput("Reported the status", remark=json.dumps(report))

        return [
            *mcp_tools(read_only=read_only, propose=propose),
            Tool("status", NoArguments, Effect.READS, status, progress=""),
        ]

    def use(self, tool: Tool[Any], arguments: dict[str, Any], client: str = "") -> ToolResult:
        """Catches up first, since nothing watches the folder for this process. `client` is the caller's name."""
        follow_time_zone()
        self._parts.settings.require_exclusions()
        catch_up(self._parts, notes=tool in (*NOTE_TOOLS, *CHANGE_TOOLS, DESCRIBE_NOTES))
        author = " ".join(well_formed(client).split())[:MAX_NAME_CHARS] or "Another assistant"
        # A client chooses its own name, so "(MCP)" keeps it from posing as the app's Claude.
        drafts = Drafts(self._parts.changes, Origin(f"{author} (MCP)", _CONNECTION), self._parts.writing_lock)
        # The switch for memory is about the app's own chat.
        settings = self._parts.settings.current._replace(use_memory=True)
        context = TurnContext(self._parts, settings, tokens=RESULT_TOKENS, drafts=drafts)
        arguments = {name: self._parts.placeholders.restored(value) for name, value in arguments.items()}
        result = run_tool([tool], context, tool.name, arguments)
        if result.use.failed:
            raise NotesError(result.remark)
        if result.proposal:
            drew_on = result.proposal.drew_on or result.use.sources
            Proposals(self._parts.database, self._parts.memories.profile).add(replace(result.proposal, drew_on=drew_on))
        if tool.effect is not Effect.READS:
            catch_up(self._parts, notes=False)
        return result

    def as_sent(self, text: str) -> str:
        """Replaces the credentials in the text by placeholders."""
        return self._parts.placeholders.hidden(text)

    def claude_desktop_config(self) -> str:
        command, *arguments = console_command()
        server: dict[str, object] = {"command": command, "args": [*arguments, "mcp"]}
        if environment := self._environment():
            server["env"] = environment
        return json.dumps({"mcpServers": {SERVER_NAME: server}}, indent=2, ensure_ascii=False)

    def claude_code_command(self) -> str:
        words = ["claude", "mcp", "add", SERVER_NAME, "--scope", "user"]
        for name, value in self._environment().items():
            words += ["--env", f"{name}={value}"]
        words += ["--", *console_command(), "mcp"]
        return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)

    def _environment(self) -> dict[str, str]:
        """MCP clients pass on few variables, so those that choose the data are spelt out."""
        chosen = {
            "NOTES_APP_HOME": self._parts.paths.data,
            "NOTES_APP_MODELS": self._parts.paths.models,
            "NOTES_APP_PROFILE": self._parts.memories.profile,
        }
        return {name: str(value) for name, value in chosen.items() if os.environ.get(name)}
