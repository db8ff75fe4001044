"""The tables of the index database. A released migration is never edited: add another."""

import hashlib
import sqlite3
from itertools import groupby

from notes_app.core.credentials import distinctive_credentials
from notes_app.storage.database import Migrations

_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value);
CREATE TABLE spaces (name TEXT PRIMARY KEY, epoch TEXT NOT NULL);
CREATE TABLE files (path TEXT PRIMARY KEY, signature TEXT NOT NULL, hash BLOB, problem TEXT NOT NULL);
-- Old replies name a note by the path that it had then.
CREATE TABLE moves (old TEXT PRIMARY KEY, new TEXT NOT NULL);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT, space TEXT NOT NULL, key TEXT NOT NULL, title TEXT, day TEXT,
    day_stated INTEGER, time REAL, thread TEXT, position INTEGER, author TEXT, project TEXT, kind TEXT,
    UNIQUE (space, key)
);
CREATE INDEX documents_in_thread ON documents (thread, position) WHERE thread IS NOT NULL;
CREATE INDEX documents_by_author ON documents (space, author) WHERE author != '';
CREATE TABLE tags (document INTEGER REFERENCES documents ON DELETE CASCADE, tag TEXT,
    PRIMARY KEY (document, tag)) WITHOUT ROWID;
CREATE TABLE names (document INTEGER REFERENCES documents ON DELETE CASCADE, name TEXT,
    PRIMARY KEY (document, name)) WITHOUT ROWID;
CREATE TABLE links (document INTEGER REFERENCES documents ON DELETE CASCADE, name TEXT,
    PRIMARY KEY (document, name)) WITHOUT ROWID;
CREATE INDEX names_by_name ON names (name);
CREATE INDEX links_by_name ON links (name);
CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    space TEXT NOT NULL, digest BLOB NOT NULL, first_line INTEGER, last_line INTEGER, page INTEGER,
    preamble INTEGER, heading TEXT, label TEXT, text TEXT
);
CREATE INDEX passages_by_document ON passages (document);
CREATE INDEX passages_by_digest ON passages (digest);
CREATE TABLE waiting (passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, urgency REAL);
CREATE INDEX waiting_in_order ON waiting (urgency DESC, passage);

CREATE TABLE vectors (digest BLOB NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, tokens BLOB NOT NULL,
    UNIQUE (digest, model));
CREATE TABLE orphans (seq INTEGER PRIMARY KEY, digest BLOB UNIQUE);
-- The change sequence that every vector store follows. No digest means that the passage is gone.
CREATE TABLE vector_log (seq INTEGER PRIMARY KEY AUTOINCREMENT, space TEXT NOT NULL,
    passage INTEGER UNIQUE, digest BLOB);
CREATE INDEX vector_log_by_space ON vector_log (space, seq);
CREATE TRIGGER passage_gone AFTER DELETE ON passages BEGIN
    INSERT INTO vector_log (space, passage) SELECT space, -passage FROM vector_log WHERE passage = old.id;
    DELETE FROM vector_log WHERE passage = old.id;
    DELETE FROM orphans WHERE digest = old.digest;
    INSERT INTO orphans (digest) VALUES (old.digest);
END
"""

_CUT_LINES = """
CREATE INDEX moves_by_new ON moves (new);
-- Whole, each line that is spread over several passages.
CREATE TABLE cut_lines (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, line INTEGER NOT NULL,
    page INTEGER, heading TEXT, text TEXT, UNIQUE (document, line));
-- The next scan reads the notes again that have such a line, or that may be saved replies.
-- A signature keeps its size and modification time, by which a move is told.
UPDATE files SET hash = NULL, signature = iif(signature = '', '', signature || ' due') WHERE path IN (
    SELECT key FROM documents d JOIN passages p ON p.document = d.id
    WHERE d.space = 'notes' AND (
        p.first_line = (SELECT last_line FROM passages WHERE id = p.id - 1 AND document = d.id)
        OR instr(p.text, 'Sources:') OR instr(p.text, '(This reply was cut short.)')));
"""

# The formats' versions have the notes read again. Each new `day` is NULL where the document's own date holds.
_ENTRIES_AND_TASKS = """
ALTER TABLE passages ADD COLUMN day TEXT;
ALTER TABLE cut_lines ADD COLUMN day TEXT;
UPDATE documents SET day = '' WHERE space = 'notes' AND NOT day_stated;
CREATE TABLE tasks (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, line INTEGER NOT NULL,
    status TEXT NOT NULL, due TEXT NOT NULL, day TEXT, heading TEXT, text TEXT, written TEXT, UNIQUE (document, line));
-- `key` and `comparable` are the name and the value as conditions spell them.
CREATE TABLE properties (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, task_line INTEGER NOT NULL,
    name TEXT, value TEXT, key TEXT, comparable TEXT, number REAL);
CREATE INDEX properties_by_document ON properties (document, key, task_line);
"""

_PAGE_NAMES = """
-- What a page is called where it is a slide, a sheet or the like. In a sheet, `first_row_line` is the line of row 1.
CREATE TABLE page_names (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, page INTEGER NOT NULL,
    name TEXT NOT NULL, first_row_line INTEGER NOT NULL, PRIMARY KEY (document, page)) WITHOUT ROWID;
"""

_PICTURES = """
-- The key to a file's recognised text, and whether it has pages that are still to be recognised.
ALTER TABLE files ADD COLUMN content TEXT NOT NULL DEFAULT '';
ALTER TABLE files ADD COLUMN waiting INTEGER NOT NULL DEFAULT 0;
CREATE INDEX files_waiting ON files (path) WHERE waiting;
CREATE INDEX files_scanned ON files (path) WHERE content != '' AND path LIKE '%.pdf';
-- The dates of a picture beside the one in `documents`.
CREATE TABLE further_days (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, day TEXT NOT NULL,
    PRIMARY KEY (document, day)) WITHOUT ROWID;
-- The next scan meets the skipped files anew, and gives each that it cannot read a document in the space 'closed'.
DELETE FROM files WHERE problem != '' AND path NOT IN (SELECT key FROM documents WHERE space = 'notes');
CREATE TRIGGER file_gone AFTER DELETE ON files BEGIN
    DELETE FROM documents WHERE space = 'closed' AND key = old.path;
END
"""

_PAGE_TAGS = """
CREATE TABLE page_tags (document INTEGER REFERENCES documents ON DELETE CASCADE, page INTEGER, tag TEXT,
    PRIMARY KEY (document, page, tag)) WITHOUT ROWID
"""

_TABLES = """
-- `description` is the Table as JSON, but for its data, which is kept apart so that listing tables reads none of it.
CREATE TABLE tables (id INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, title TEXT NOT NULL, row_count INTEGER NOT NULL,
    first_line INTEGER NOT NULL, last_line INTEGER NOT NULL, digest TEXT NOT NULL, description TEXT NOT NULL);
CREATE INDEX tables_by_document ON tables (document);
CREATE TABLE table_data (id INTEGER PRIMARY KEY REFERENCES tables ON DELETE CASCADE, data TEXT NOT NULL);
-- The date of the entry in which the property stands, if that has one of its own.
ALTER TABLE properties ADD COLUMN day TEXT;
-- The next scan parses the files again that may hold a table, or a property in their text.
UPDATE files SET hash = NULL, signature = iif(signature = '', '', signature || ' due') WHERE path IN (
    SELECT key FROM documents d JOIN passages p ON p.document = d.id WHERE d.space = 'notes' AND (
        instr(p.text, '|') OR instr(p.text, '::') OR instr(p.text, ':PROPERTIES:') OR key LIKE '%._sv'
        OR d.id IN (SELECT document FROM page_names WHERE first_row_line)))
"""


def _words_of_every_language(connection: sqlite3.Connection) -> None:
    """The keyword tables are made again, since a tokenizer cannot be changed. Reading the notes fills `stems`."""
    connection.execute(
        "CREATE TABLE stems (language TEXT, stem TEXT, word TEXT, PRIMARY KEY (language, stem, word)) WITHOUT ROWID"
    )
    # A link that holds only if no note has this other name.
    connection.execute("ALTER TABLE links ADD COLUMN unless TEXT")
    for (space,) in connection.execute("SELECT name FROM spaces").fetchall():
        table = keyword_table(space)
        connection.execute(keyword_table_sql("new_keywords"))
        connection.execute(
            f"""INSERT INTO new_keywords (rowid, names, context, body)
            SELECT rowid, folded(names), folded(context), folded(body) FROM {table}"""
        )
        connection.execute(f"DROP TABLE {table}")
        connection.execute(f"ALTER TABLE new_keywords RENAME TO {table}")


def _credentials(connection: sqlite3.Connection) -> None:
    """Found in whole notes, so that they can be hidden in a passage or a line that lacks their label."""
    connection.execute(
        """CREATE TABLE credentials (document INTEGER REFERENCES documents ON DELETE CASCADE, value TEXT,
        PRIMARY KEY (document, value)) WITHOUT ROWID"""
    )
    passages = connection.execute("SELECT document, text FROM passages WHERE +space = 'notes' ORDER BY document, id")
    for document, rows in groupby(passages, lambda row: row[0]):
        values = distinctive_credentials("\n".join(row[1].strip("\n") for row in rows))
        connection.executemany("INSERT INTO credentials VALUES (?, ?)", ((document, value) for value in values))


MIGRATIONS: Migrations = [
    ("passages, words and vectors", _SCHEMA),
    ("cut lines, saved replies and quick moves", _CUT_LINES),
    ("dated entries, tasks and properties", _ENTRIES_AND_TASKS),
    ("words of every language", _words_of_every_language),
    ("names of slides, sheets and chapters", _PAGE_NAMES),
    ("pictures, scans and closed files", _PICTURES),
    ("credentials", _credentials),
    ("tags of pages", _PAGE_TAGS),
    ("tables", _TABLES),
]


def space_slug(space: str) -> str:
    """A space's name as it may stand in the name of a table or a folder, whatever its profile is called."""
    kind = space.partition(":")[0]
    digest = hashlib.sha256(space.encode()).hexdigest()
    return f"{kind}_{digest[:10]}"


def keyword_table(space: str) -> str:
    """Each space has an FTS5 table of its own, so that a word's rarity is judged within the space."""
    return f"text_{space_slug(space)}"


def keyword_table_sql(table: str) -> str:
    """Marks (M*) are part of a word, or Hindi would fall apart at each vowel."""
    return f"""CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING fts5(
        names, context, body, tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'")"""
