"""The script of the Claude Desktop extension, with a small program in the app's place."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.commands import run

SCRIPT = Path(__file__).parents[1] / "packaging" / "claude-desktop" / "connect.js"
HOST_THAT_DECODES_EACH_CHUNK = """
const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (chunk, ...rest) => write(chunk.toString(), ...rest);
require(process.argv[1]);
"""


@pytest.mark.skipif(not shutil.which("node") or os.name == "nt", reason="needs Node.js, and scripts as programs")
def test_no_character_is_split_between_chunks(tmp_path):
    program = tmp_path / "notes-app"
    program.write_text(f"#!{sys.executable}\nimport sys\nsys.stdout.buffer.write('樫'.encode() * 300_000)\n", "utf-8")
    program.chmod(0o755)
    environment = os.environ | {"NOTES_APP_LOCATION": str(program)}
    done = run(SCRIPT, command=["node", "-e", HOST_THAT_DECODES_EACH_CHUNK], env=environment, input="")
    assert (set(done.stdout), len(done.stdout)) == ({"樫"}, 300_000)
