"""Kills the window at random moments while keys are typed into a note that another editor is adding to."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from notes_app.app import NotesApp
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from tests.support.files import write
from tests.support.system import use_virtual_screen

NOTE = Source.note("", "diary.md")
KEY_SECONDS = 0.05
LONGEST_LOSS_SECONDS = 1


def type_until_killed():
    """Runs in the child. It prints each key with its time, once the editor has it."""
    from notes_app.ui.messages import OpenSource
    from tests.support.window_driver import Driver

    ui = Driver()
    ui.context.pump.post(OpenSource(Hit.top_of(NOTE), hand_over=lambda _box: None))
    ui.reads(NOTE.key)
    box = ui.until(lambda: ui.reader.editing).editor.text
    box.mark_set("insert", "end")
    ui.press(box, "Return")
    for number in count():
        key = "abcdefghijklmnopqrstuvwxyz"[number % 26]
        ui.press(box, f"Key-{key}")
        print(key, time.time(), flush=True)
        due = time.time() + KEY_SECONDS
        ui.until(lambda due=due: time.time() > due)


def kill_typing(work, runs, seed=7):
    use_virtual_screen()
    chance, home = random.Random(seed), work / "home"
    file = write(work / "notes", {NOTE.key: "# Diary\n\nTheirs.\n\nMine.\n"}) / NOTE.key
    with NotesApp(home) as app:
        app.index(file.parent, keywords_only=True)
    command = [sys.executable, "-c", f"from {__spec__.name} import *; type_until_killed()"]
    faults, losses, typed = [], [], 0
    for run in range(runs):
        before = file.read_text("utf-8").split()
        with subprocess.Popen(command, env=os.environ | {"NOTES_APP_HOME": str(home)}, stdout=subprocess.PIPE) as child:
            first = child.stdout.readline()
            time.sleep(chance.uniform(0.5, 1.5))
            file.write_text(file.read_text("utf-8").replace("Theirs.", f"Theirs. outside{run}"), "utf-8")
            time.sleep(chance.uniform(0, 1.5))
            child.kill()
            killed = time.time()
            keys = [line.decode().split() for line in [first, *child.stdout]]
        with NotesApp(home, may_own_chroma=False) as app:
            session = app.editing.begin_typing(NOTE)
            faults += filter(None, [session.save(session.opening_text).problem])
        words = file.read_text("utf-8").split()
        kept = "" if len(words) == len(before) + 1 else words[-1]
        lost = keys[len(kept) :]
        losses.append(killed - float(lost[0][1]) if lost else 0)
        typed += len(keys)
        if [word for word in words if word != f"outside{run}"] != [
            *before,
            *kept.split(),
        ] or f"outside{run}" not in words:
            faults.append(f"run {run}: the note has lost or gained a word")
        if not "".join(key for key, _ in keys).startswith(kept[: len(keys)]) or losses[-1] > LONGEST_LOSS_SECONDS:
            faults.append(f"run {run}: keys were lost")
    return {"kills": runs, "keys": typed, "oldest_lost_key_ms": round(max(losses) * 1000), "faults": faults}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(kill_typing(Path(scratch), runs=int(sys.argv[1]) if sys.argv[1:] else 40)))
