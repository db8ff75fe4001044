"""Kills applying and undoing a reply's three changes, at every point at which they touch a file.

After the next start, the folder must be wholly as before or wholly as after, and the changes' states must say which.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

from notes_app.app import NotesApp
from notes_app.proposals.writer import Writer
from tests.support import interruptions
from tests.support.apps import parts
from tests.support.changes import Desk, files_in

NOTES = {"plan.md": "See [a](a.md).\n" * 400, "a.md": "[[plan]]\r\n", "b.md": "[[plan]] " * 2000, "c.md": "Idea.\n"}
# Above the size of every note but b.md, so that a write to that one is cut off in the middle.
FILE_SIZE_LIMIT = 20_000


class Moving:
    def __init__(self, work):
        self.work = work
        self.folder = work / "notes"
        with self.app() as app:
            desk = Desk(app, self.folder)
            desk.has(NOTES)
            self.before = desk.files()
            self.ids = [
                desk.propose("edit_note", path="c.md", old_text="Idea.", new_text="Moved to [[idea]].").id,
                desk.propose("move_note", path="plan.md", new_path="2026/roadmap.md").id,
                desk.propose("create_note", path="idea.md", text="Idea.\n").id,
            ]
            assert desk.apply_all() == []
            self.after = desk.files()
        self.outcomes = Counter()
        self.faults = []

    def app(self):
        return NotesApp(self.work / "home", may_own_chroma=False)

    def write(self, app, verb):
        """Without the service, which would go on to the index."""
        stores = parts(app)
        writer = Writer(stores.changes, stores.engine.folders, stores.engine.note_indexer.count, print)
        changes = list(map(stores.changes.find, self.ids))
        return writer.apply(changes, {}) if verb == "apply" else writer.undo(changes)

    def is_applied(self, app):
        (state,) = {parts(app).changes.find(id_).state for id_ in self.ids}
        return state == "applied"

    def strike(self, verb, fault, point):
        """Returns how it went, once the folder has been checked."""
        with self.app() as app:
            if self.is_applied(app) == (verb == "apply"):
                self.write(app, "undo" if verb == "apply" else "apply")

        def work(_report):
            self.write(self.app(), verb)

        outcome = interruptions.interrupted(work, self.work, fault, point, at_statements=False)
        was_halfway = files_in(self.folder) not in (self.before, self.after)
        with self.app() as app:
            is_applied = self.is_applied(app)
        if files_in(self.folder) != (self.after if is_applied else self.before):
            self.faults.append(f"{verb}, point {point}: the folder is not as the change's state says")
        if not outcome.finished:
            self.outcomes["finished" if is_applied == (verb == "apply") else "rolled back"] += 1
            self.outcomes["struck halfway"] += was_halfway
        return outcome


def kill_writes(work, every=1):
    os.environ["NOTES_APP_MODELS"] = str(work / "no-models")
    moving = Moving(work)
    for verb in ("apply", "undo"):
        for fault in (
            interruptions.kill,
            *(each(FILE_SIZE_LIMIT) for each in (interruptions.fill_disk, interruptions.kill_inside_a_write)),
        ):
            for point in count(1, every):
                if moving.strike(verb, fault, point).finished:
                    break
    return {**moving.outcomes, "faults": moving.faults}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(kill_writes(Path(scratch), every=int(sys.argv[1]) if sys.argv[1:] else 1)))
