import os
import sys

import pytest

from notes_app.core.child_processes import CHILD_FLAG
from notes_app.indexing.embedding.models import ENGLISH
from tests.support.commands import run
from tests.support.system import needs_pytorch

# Runs the program up to its first import of ONNX Runtime, whoever makes it, and ends it before the library loads.
UNTIL_IT_LOADS = """
import os, runpy, sys

def watch(event, arguments):
    if event == "import" and arguments[0].partition(".")[0] == "onnxruntime":
        os.write(1, f"ORT_DISABLE_TELEMETRY={os.environ.get('ORT_DISABLE_TELEMETRY')}".encode())
        os._exit(0)

sys.addaudithook(watch)
runpy.run_module("notes_app", run_name="__main__")
"""


@pytest.mark.parametrize("job", ["doctor", "index", pytest.param("convert", marks=needs_pytorch)])
def test_telemetry_is_off_before_onnx_runtime_loads(english_model, notes, tmp_path, job):
    arguments = {"doctor": ["doctor"], "index": ["index", notes], "convert": [CHILD_FLAG, "convert", ENGLISH, tmp_path]}
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    done = run(*arguments[job], command=[sys.executable, "-c", UNTIL_IT_LOADS], env=environment)
    assert done.stdout.endswith("ORT_DISABLE_TELEMETRY=1")
