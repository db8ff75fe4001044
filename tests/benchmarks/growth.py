"""How much more CPU time reading, searching and renaming take at ten times the size."""

import argparse
import gc
import os
import sqlite3
import tempfile
import threading
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from notes_app.app import NotesApp
from notes_app.core.hits import Filters
from notes_app.formats.child import stop_spare_child
from notes_app.formats.note import Unreadable
from notes_app.formats.parser import read_unguarded
from notes_app.formats.passages import split_note
from notes_app.formats.table import FORMATS
from tests.benchmarks.shapes import PROSE, SHAPES
from tests.support.apps import tool
from tests.support.files import write

TIMES = 10
ROUNDS = 5
# Slow cases get fewer rounds.
ENOUGH_SECONDS = 3
FOLDERS = {
    "distinct notes": lambda number: (f"{number % 50}/note {number}.md", f"Meeting {number}. [[note {number + 1}]]"),
    "one title": lambda number: (f"{number}.md", "# Meeting\n\n[[Meeting]]"),
    "one file name": lambda number: (f"{number}/Meeting.md", "# Meeting\n\n[[Meeting]]"),
    "one hub": lambda number: (f"{number or 'Meeting'}.md", "[[Meeting]]"),
}


def cpu_seconds(work):
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(name, small, large):
    """The two run by turns, and each counts with its least time, since a busy machine only adds to it."""
    rounds = []
    while len(rounds) < ROUNDS and sum(map(sum, rounds)) < ENOUGH_SECONDS:
        rounds.append((cpu_seconds(small), cpu_seconds(large)))
    show(name, *map(min, zip(*rounds, strict=True)))


def show(name, small, large):
    print(f"{name:52} {small * 1000:9.1f} ms {large * 1000:10.1f} ms {large / small:6.1f} times", flush=True)


def read(file):
    with suppress(Unreadable):
        split_note(read_unguarded(str(file)))


def measure_readers(work, options):
    # What a picture costs depends on its pixels, which recognition.py measures.
    for format_ in (format_ for format_ in FORMATS if format_.name in SHAPES):
        for shape, make in SHAPES[format_.name].items():
            name = f"{format_.name}: {shape}"
            if options.only not in name:
                continue
            files = {f"{size}{format_.endings[0]}": make(size) for size in (options.chars // TIMES, options.chars)}
            write(work, files)
            small, large = (partial(read, work / file) for file in files)
            # The first call imports the reader's library.
            small()
            compare(name, small, large)


def make_folder(root, shape, count):
    """With one modification time, as after unpacking an archive, which is the hardest case for following moves."""
    notes = (FOLDERS[shape](number) for number in range(count))
    write(root / "old", {path: f"{text}\n\n{PROSE}" for path, text in notes})
    for file in root.rglob("*.md"):
        os.utime(file, (1e9, 1e9))
    return root


def searches(app, shape):
    first_note, _text = FOLDERS[shape](0)
    return {
        "search": lambda: app.search("Meeting"),
        "filtered search": lambda: app.search("Meeting", filters=Filters(under="old")),
        "find_text": lambda: tool(app, "find_text", text="Meeting"),
        "read_note, with links": lambda: tool(app, "read_note", path=f"old/{first_note}"),
    }


def measure_search(work, options):
    for shape in FOLDERS:
        with NotesApp(work / shape / "small") as small, NotesApp(work / shape / "large") as large:
            for app, count in ((small, options.searched // TIMES), (large, options.searched)):
                app.index(make_folder(work / shape / str(count), shape, count), keywords_only=not options.vectors)
            for name, search in searches(small, shape).items():
                compare(f"{shape}: {name}", search, searches(large, shape)[name])


def seconds_to_index(app, root):
    """With those of the child that parses, which are counted only once it has ended."""
    stop_spare_child()
    start = sum(os.times()[:4])
    app.index(root, keywords_only=True)
    stop_spare_child()
    return sum(os.times()[:4]) - start


def keep_taking_lock(database, waits, done):
    with closing(sqlite3.connect(database, timeout=3600, isolation_level=None)) as connection:
        while not done.wait(0.2):
            start = time.monotonic()
            connection.executescript("BEGIN IMMEDIATE; COMMIT")
            waits.append(time.monotonic() - start)


def rename(work, shape, count):
    """The CPU seconds of a fresh index and of a rename, and the longest that another writer waited during that."""
    root = make_folder(work / "notes", shape, count)
    waits = [0]
    done = threading.Event()
    with NotesApp(work / "home") as app:
        fresh = seconds_to_index(app, root)
        (root / "old").rename(root / "new")
        other = threading.Thread(target=keep_taking_lock, args=(work / "home/index/index.db", waits, done))
        other.start()
        try:
            renamed = seconds_to_index(app, root)
        finally:
            done.set()
            other.join()
    return fresh, renamed, max(waits)


def measure_renames(work, options):
    for shape in ("distinct notes", "one file name"):
        _, small, _ = rename(work / shape / "small", shape, options.renamed // TIMES)
        fresh, large, wait = rename(work / shape / "large", shape, options.renamed)
        show(f"{shape}: rename", small, large)
        print(f"    {large / fresh:.2f} times a fresh index; another writer waited {wait:.1f} s at most", flush=True)


PARTS = {"readers": measure_readers, "search": measure_search, "rename": measure_renames}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--only", default="", help="the readers' cases whose name holds this")
    parser.add_argument("--chars", type=int, default=400_000, help="in the larger file")
    parser.add_argument("--searched", type=int, default=2000, help="notes in the larger folder")
    parser.add_argument("--renamed", type=int, default=50_000, help="notes in the larger folder")
    parser.add_argument("--vectors", action="store_true", help="search by meaning too")
    options = parser.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(folder), options)
