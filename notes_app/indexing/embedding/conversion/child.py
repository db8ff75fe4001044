"""The child process that converts a model. When it ends, PyTorch's memory is given back."""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TextIO

from notes_app.indexing.embedding.conversion.convert import convert

REPORT_EVERY_SECONDS = 0.5
# An error is cut to this length, to fit a status line.
PROBLEM_CHARS = 240


def serve(name: str, folder: str) -> None:
    """Tells the parent of each step, and of any problem, as JSON lines."""
    parent = sys.stdout
    # What the libraries print must not get among those lines.
    sys.stdout = sys.stderr
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub.constants import HF_HUB_CACHE

    downloads = Path(HF_HUB_CACHE) / f"models--{name.replace('/', '--')}" / "blobs"
    fetched = threading.Event()
    threading.Thread(target=_report_download, args=(parent, downloads, fetched), daemon=True).start()

    def say(step: str) -> None:
        fetched.set()
        _send(parent, step=step)

    try:
        convert(name, Path(folder), say)
    except Exception as error:
        lines = str(error).strip().splitlines()
        problem = lines[0] if lines else type(error).__name__
        _send(parent, problem=problem[:PROBLEM_CHARS])


def _report_download(parent: TextIO, downloads: Path, fetched: threading.Event) -> None:
    while not fetched.is_set():
        # A file may be renamed between being listed and being measured.
        with suppress(OSError):
            size = sum(file.stat().st_size for file in downloads.glob("*"))
            _send(parent, step=f"Fetching ({size // 1_000_000} MB so far)" if size else "Fetching")
        time.sleep(REPORT_EVERY_SECONDS)


def _send(parent: TextIO, **message: str) -> None:
    try:
        parent.write(json.dumps(message) + "\n")
        parent.flush()
    except OSError:
        # The parent is gone.
        os._exit(1)
