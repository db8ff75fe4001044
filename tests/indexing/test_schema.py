"""An index of the first release gains what its notes lack, by reading only those again."""

import sqlite3
from contextlib import closing

from notes_app.app import NotesApp
from notes_app.core.hits import OWN_ANSWER
from tests.support.apps import parts, tool
from tests.support.files import write

LONG_LINE = "-".join(map(str, range(1000)))
FILES = {
    "long.txt": LONG_LINE,
    "saved.md": "# Which?\n\nOak.\n\nSources:\n\n- [plain.md](plain.md), line 1\n",
    "plain.md": "A heron.",
    "wifi.md": "password: hunter2x",
}
BACK_TO_FIRST_RELEASE = """
DROP TABLE credentials; DROP TABLE page_tags; DROP TABLE table_data; DROP TABLE tables;
DROP TRIGGER file_gone; DROP TABLE further_days; DROP INDEX files_waiting; DROP INDEX files_scanned;
ALTER TABLE files DROP COLUMN content; ALTER TABLE files DROP COLUMN waiting;
DROP TABLE page_names; DROP TABLE stems; ALTER TABLE links DROP COLUMN unless;
DROP TABLE tasks; DROP TABLE properties; ALTER TABLE passages DROP COLUMN day;
DROP TABLE cut_lines; DROP INDEX moves_by_new; UPDATE documents SET author = NULL; PRAGMA user_version = 1"""


def id_of_plain_note(app):
    return parts(app).engine.index.value("SELECT id FROM documents WHERE key = 'plain.md'")


def test_long_lines_and_saved_replies_are_read_again(home, tmp_path):
    with NotesApp() as app:
        app.index(write(tmp_path / "folder", FILES), keywords_only=True)
        id_before = id_of_plain_note(app)
    with closing(sqlite3.connect(home / "index" / "index.db")) as index:
        index.executescript(BACK_TO_FIRST_RELEASE)
    with NotesApp() as app:
        assert "hunter2x" not in parts(app).placeholders.hidden("Try hunter2x")
        app.refresh()
        assert tool(app, "find_text", text=LONG_LINE[900:1100]).remark == "1 line in 1 note."
        assert tool(app, "find_text", text="Oak").use.hits[0].author == OWN_ANSWER
        assert id_of_plain_note(app) == id_before
