"""Runs the command line and the MCP server as other programs do."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

COMMAND = [sys.executable, "-m", "notes_app"]


def run(*arguments, status=0, command=COMMAND, **options):
    done = subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, encoding="utf-8", timeout=600, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_json(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def with_mcp(work, *options, command=COMMAND, env=None, name="tests"):
    from mcp import Client, StdioServerParameters
    from mcp.types import Implementation

    async def connect():
        server = StdioServerParameters(
            command=command[0], args=[*command[1:], "mcp", *options], env=env or dict(os.environ)
        )
        async with Client(server, client_info=Implementation(name=name, version="1")) as client:

            async def use(name, *, whole=False, **arguments):
                result = await client.call_tool(name, arguments)
                if whole:
                    return result.content
                return "ERROR " * bool(result.is_error) + result.content[0].text

            await work(use, {tool.name: tool for tool in (await client.list_tools()).tools})

    asyncio.run(connect())


def run_script(script, *arguments):
    """Returns what it printed. It may fork, which the tests' own process must not, with all its threads."""
    root = Path(__file__).parents[2]
    return run(*arguments, command=[sys.executable, "-c", script], cwd=root).stdout


def run_killed_at(function, *arguments):
    """Runs a command, which dies the moment it calls that function, given as "module:name"."""
    module, name = function.split(":")
    script = (
        f"import os, sys, {module}; {module}.{name} = lambda *_, **__: os._exit(9)\n"
        "from notes_app.__main__ import main; main()"
    )
    run(*arguments, status=9, command=[sys.executable, "-c", script])
