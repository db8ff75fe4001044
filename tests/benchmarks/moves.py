"""What a move with 200 links costs, alone and beside 15,000 other notes. docs/dev/benchmarks.md has the method."""

import json
import os
import tempfile
import time
from pathlib import Path

from notes_app.app import NotesApp
from tests.support.changes import Desk

LINKS = 200
OTHERS = 15_000


def processor_seconds(work, others):
    with NotesApp(work / "home", may_own_chroma=False) as app:
        desk = Desk(app, work / "notes")
        linking = {f"linking {number}.md": "See [[Plan]].\n" for number in range(LINKS)}
        desk.has({"Plan.md": "x"} | linking | {f"other {number}.md": "Words.\n" for number in range(others)})
        times = []
        for old, new in (("Plan.md", "Goal.md"), ("Goal.md", "Plan.md")) * 3:
            start = time.process_time()
            desk.do("move_note", path=old, new_path=new)
            times.append(time.process_time() - start)
        return sorted(times)[len(times) // 2]


def main():
    seconds = {}
    for name, others in (("alone", 0), ("beside others", OTHERS)):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["NOTES_APP_MODELS"] = str(Path(scratch, "no-models"))
            seconds[name] = round(processor_seconds(Path(scratch), others), 2)
    print(json.dumps(seconds | {"ratio": round(seconds["beside others"] / seconds["alone"], 2)}))


if __name__ == "__main__":
    main()
