"""What both programs of the bundle run."""

import os
import sys

from notes_app.__main__ import main

# A windowed program on Windows has no standard streams, and libraries assume them.
for name in ("stdout", "stderr"):
    if getattr(sys, name) is None:
        setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115

main()
