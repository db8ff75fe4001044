"""This program's version, and how it is installed: from source, or as the bundle."""

import os
import sys
from pathlib import Path

VERSION = "0.3.0"
PACKAGE = Path(__file__).resolve().parent.parent
FROZEN = bool(getattr(sys, "frozen", False))


def console_command() -> list[str]:
    if FROZEN:
        return [str(Path(sys.executable).with_name("notes-app.exe" if os.name == "nt" else "notes-app"))]
    # -P keeps the working directory, which may be a notes folder, off the import path.
    return [sys.executable, "-P", "-m", "notes_app"]
