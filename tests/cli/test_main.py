import os
import subprocess
import sys

import pytest

from tests.support.commands import COMMAND, run, run_json
from tests.support.files import write


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["index"], 1, "No notes folder"),
        (["index", "no such folder"], 1, "missing"),
        (["history", "nope"], 1, "no conversation nope"),
        (["ask", " "], 1, "empty"),
        (["config", "text_size", "900"], 1, "text_size"),
        (["search", "x", "--after", "soon"], 2, "YYYY-MM-DD"),
        (["frobnicate"], 2, "frobnicate"),
    ],
)
def test_failures_name_their_cause(arguments, status, cause):
    done = run(*arguments, status=status)
    assert cause in done.stderr and done.stdout == ""


def test_nothing_heavy_is_imported_before_it_is_needed():
    def loaded(module):
        return set(
            subprocess.check_output(
                [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True
            ).split()
        )

    heavy = {"anthropic", "chromadb", "torch", "sentence_transformers", "onnxruntime", "numpy", "mcp"}
    assert not loaded("notes_app.ui.launch") & {*heavy, "pydantic"}
    assert not loaded("notes_app.ui.window") & heavy and not loaded("notes_app.cli.main") & {
        *heavy,
        "tkinter",
        "asyncio",
    }


@pytest.mark.parametrize("pattern", ["*.csv", "~", "%USERNAME% $HOME"])
def test_arguments_are_not_expanded(tmp_path, pattern):
    write(tmp_path, {"a.csv": "", "b.csv": ""})
    assert run_json("exclude", pattern, cwd=tmp_path)["exclusions"] == [pattern]


def test_a_closed_output_pipe_ends_the_command_quietly():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    done = subprocess.run([*COMMAND, "config"], stdout=writing_end, stderr=subprocess.PIPE, text=True)
    os.close(writing_end)
    assert (done.returncode, done.stderr) == (1, "")
