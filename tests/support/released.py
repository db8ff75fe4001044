"""The data folders that releases wrote."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path


class Release:
    def __init__(self, name):
        self.name = name
        self.files = Path(__file__).parents[1] / "formats" / name
        self.shown = json.loads((self.files / "shown.json").read_bytes())
        self.conversations = self.shown["conversations"]
        self.interface = json.loads((self.files / "interface.json").read_bytes())

    def copy_added_folder(self, notes):
        """Returns where it is, or None for a release that had one notes folder."""
        return shutil.copytree(self.files / "work", notes.parent / "work") if (self.files / "work").exists() else None

    def copy_data_folder(self, home, notes):
        """The notes are at other paths than they were then, which is all that is changed."""
        shutil.copytree(self.files / "home", home)
        settings = json.loads((home / "settings.json").read_bytes()) | {"folder": str(notes)}
        locations = {"folder": notes}
        if work := self.copy_added_folder(notes):
            settings["added_folders"] = {"work": str(work)}
            locations["work://folder"] = work
            with closing(sqlite3.connect(home / "user.db")) as database, database:
                database.execute("UPDATE note_changes SET location = iif(folder = '', ?, ?)", (str(notes), str(work)))
        (home / "settings.json").write_text(json.dumps(settings), "utf-8")
        with closing(sqlite3.connect(home / "index" / "index.db")) as index, index:
            index.executemany("UPDATE meta SET value = ? WHERE key = ?", ((str(v), k) for k, v in locations.items()))


FIRST = Release("version-1")
SECOND = Release("version-6")
LATEST = Release("version-12")
RELEASES = [FIRST, SECOND, LATEST]
