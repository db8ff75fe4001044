"""One data folder that lives through many faults, and what is known to be stored in it."""

import random
import sqlite3
from contextlib import closing, contextmanager
from dataclasses import dataclass

from notes_app.app import NotesApp
from notes_app.conversations.steps import Question, Reply
from notes_app.storage.integrity import open_unchanging
from notes_app.storage.paths import Paths
from notes_app.storage.snapshots import Snapshots
from tests.support.apps import parts
from tests.support.damage import make_large

SET_ASIDE = ("user.db.damaged-", "replaced-")


@dataclass(frozen=True)
class Stored:
    """A message or a memory."""

    table: str
    id: int | str
    conversation: str | None
    kind: str
    # The start and the length stand for a long text.
    text: str
    length: int


def stored_in(connection):
    rows = connection.execute(
        """SELECT 'messages', id, conversation, kind, substr(text, 1, 80), length(text) FROM messages
        UNION ALL SELECT 'memories', id, NULL, kind, substr(text, 1, 80), length(text) FROM memories"""
    )
    return {Stored(*row) for row in rows}


def stored_in_copy(file):
    with closing(open_unchanging(file)) as connection:
        return stored_in(connection)


class World:
    def __init__(self, folder, seed, *, large):
        self.folder = folder
        self.home = folder / "home"
        self.file = self.home / "user.db"
        self.archive = folder / "backup.zip"
        self.chance = random.Random(seed)
        self.stored = set()
        self.forgotten = set()
        self._words_used = 0
        with self.app() as app:
            app.settings.change(extract_memories=False)
            if large:
                make_large(parts(app).database)
            for _ in range(8):
                self.add_some(app)
            app.backups.back_up(self.archive)
        self.in_archive = set(self.stored)

    def app(self, notify=lambda _notice: None):
        return NotesApp(self.home, notify=notify, may_own_chroma=False)

    @contextmanager
    def app_that_takes_no_snapshot(self, notify):
        """So that a fault meets rows which are in no snapshot."""
        app = self.app(notify)
        try:
            yield app
        finally:
            parts(app).engine.close()
            parts(app).database.close()

    def new_word(self):
        """It is in no other word."""
        self._words_used += 1
        return f"zq{self._words_used}qz"

    def new_text(self):
        """Some are longer than a page."""
        return self.new_word() + " and so on" * self.chance.choice([1, 5, 40, 40, 900])

    def add_some(self, app):
        store = parts(app).conversations
        conversation = self.new_word().replace("z", "c")
        with store.database.write():
            store.create(conversation, "A title")
            turn = store.append(conversation, None, Question(content=[], text=self.new_text()))
            store.append(conversation, turn, Reply(content=[], text=self.new_text()))
            parts(app).memories.add(f"{self.new_word()} is worth remembering.")
        self.stored = self.read(app)

    def read(self, app):
        with parts(app).database.connection() as connection:
            return stored_in(connection)

    def in_newest_snapshot(self):
        newest = Snapshots(Paths.find(self.home).snapshots).newest()
        return stored_in_copy(newest.path) if newest else set()

    def pick(self, table, kind=None):
        """None of the bulk."""
        found = [row for row in self.stored if row.table == table and kind in (None, row.kind)]
        ours = [row for row in found if row.conversation != "bulk"]
        return self.chance.choice(sorted(ours, key=lambda row: row.text))

    def files_holding(self, word):
        """Except those that the manual names. Nothing may have the database open."""
        files = [file for file in self.home.rglob("*") if file.is_file() and not file.name.startswith(SET_ASIDE)]
        return [file.name for file in files if word.encode() in file.read_bytes()]

    def leftovers(self):
        return [*self.folder.rglob(".*.db.*.part*"), *self.folder.rglob(".*.zip.*.part"), *self.home.glob("scratch/*")]

    def take_away_copies_set_aside(self):
        """Returns their names."""
        copies = [file for file in self.home.iterdir() if file.name.startswith(SET_ASIDE)]
        for file in copies:
            file.unlink()
        return [file.name for file in copies]

    def flaws(self):
        """By SQLite's thorough checks, which also compare each index with its table."""
        with closing(sqlite3.connect(self.file)) as connection:
            found = [text for (text,) in connection.execute("PRAGMA integrity_check") if text != "ok"]
            return found + connection.execute("PRAGMA foreign_key_check").fetchall()
