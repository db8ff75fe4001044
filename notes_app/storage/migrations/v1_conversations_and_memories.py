"""Version 1: the tables of conversations and memories."""

_FIRST = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value);
-- A new identity tells the search index that it followed some other database.
INSERT INTO meta VALUES ('identity', lower(hex(randomblob(8))));

CREATE TABLE conversations (
    id TEXT PRIMARY KEY, profile TEXT NOT NULL, title TEXT NOT NULL, titled INTEGER NOT NULL DEFAULT 0,
    created REAL NOT NULL, updated REAL NOT NULL, origin TEXT, project TEXT NOT NULL DEFAULT '',
    distilled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX conversations_recent ON conversations (profile, updated);
CREATE UNIQUE INDEX conversations_origin ON conversations (profile, origin);

CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    turn INTEGER NOT NULL, role TEXT NOT NULL, kind TEXT NOT NULL, content TEXT NOT NULL, text TEXT NOT NULL,
    record TEXT NOT NULL, sources TEXT NOT NULL, time REAL NOT NULL, name TEXT NOT NULL DEFAULT '',
    source_id TEXT, hidden INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX messages_in_order ON messages (conversation, turn, id);
CREATE INDEX messages_by_source ON messages (conversation, source_id) WHERE source_id IS NOT NULL;

CREATE TABLE outcomes (
    turn INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE, state TEXT NOT NULL,
    problem TEXT NOT NULL DEFAULT '', partial TEXT NOT NULL DEFAULT '', replaced INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE summaries (
    id INTEGER PRIMARY KEY, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    through INTEGER NOT NULL, text TEXT NOT NULL, sources TEXT NOT NULL
);
CREATE INDEX summaries_by_conversation ON summaries (conversation);
CREATE TABLE requests (turn INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE, envelope TEXT NOT NULL);
CREATE TABLE request_parts (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, digest TEXT NOT NULL, part TEXT NOT NULL,
    PRIMARY KEY (conversation, digest)
);
CREATE TABLE drafts (profile TEXT NOT NULL, conversation TEXT NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (profile, conversation));

CREATE TABLE memories (
    id TEXT NOT NULL, profile TEXT NOT NULL, text TEXT NOT NULL, fingerprint TEXT NOT NULL,
    conversation TEXT, message INTEGER, author TEXT NOT NULL, created REAL NOT NULL, updated REAL NOT NULL,
    kind TEXT NOT NULL, tags TEXT NOT NULL, project TEXT NOT NULL, importance INTEGER NOT NULL,
    status TEXT NOT NULL, pinned INTEGER NOT NULL, superseded_by TEXT, revision INTEGER NOT NULL,
    PRIMARY KEY (profile, id)
);
CREATE INDEX memories_by_words ON memories (profile, fingerprint);
CREATE TABLE memory_history (
    profile TEXT NOT NULL, memory TEXT NOT NULL, time REAL NOT NULL, action TEXT NOT NULL, text TEXT NOT NULL,
    message INTEGER,
    FOREIGN KEY (profile, memory) REFERENCES memories ON DELETE CASCADE
);
CREATE INDEX history_by_memory ON memory_history (profile, memory);
CREATE INDEX history_by_message ON memory_history (message);
CREATE TABLE tombstones (profile TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, detail TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (profile, kind, key));

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    kind TEXT NOT NULL, turn INTEGER NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, due REAL NOT NULL DEFAULT 0,
    UNIQUE (conversation, kind, turn)
);
CREATE TABLE usage (
    profile TEXT NOT NULL, time REAL NOT NULL, turn INTEGER, model TEXT NOT NULL, input INTEGER NOT NULL,
    output INTEGER NOT NULL, cache_read INTEGER NOT NULL, cache_write INTEGER NOT NULL, cost REAL
);
CREATE INDEX usage_by_time ON usage (time);
CREATE INDEX usage_by_turn ON usage (turn);

-- The newest change of each message, memory and conversation: what indexes and snapshots follow.
CREATE TABLE changes (seq INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, item TEXT NOT NULL);
CREATE INDEX changes_by_item ON changes (kind, item)
"""

_CHANGE_TRIGGERS = "".join(
    f"""; CREATE TRIGGER {table}_{event.lower()} AFTER {event} ON {table} BEGIN
        DELETE FROM changes WHERE kind = '{table}' AND item = CAST({row}.id AS TEXT);
        INSERT INTO changes (kind, item) VALUES ('{table}', {row}.id);
    END"""
    for table in ("conversations", "messages", "memories")
    for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
)

SCRIPT = _FIRST + _CHANGE_TRIGGERS
