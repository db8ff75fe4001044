"""Opens a model on ONNX Runtime."""

import os
from typing import Any

from notes_app.core.onnx_runtime import load_runtime
from notes_app.notes.recognition.model_files import model_folder

# The models are too small to keep more busy.
_MOST_THREADS = 4


def open_session(file_name: str) -> Any:
    runtime = load_runtime()
    options = runtime.SessionOptions()
    # A core stays free for the window and for questions.
    options.intra_op_num_threads = min(max((os.cpu_count() or 1) - 1, 1), _MOST_THREADS)
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # No two inputs have the same shape, so a plan of the memory for one is of no use to the next.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    # As bytes, since ONNX Runtime cannot open every path that Python can.
    return runtime.InferenceSession((model_folder() / file_name).read_bytes(), options, ["CPUExecutionProvider"])
