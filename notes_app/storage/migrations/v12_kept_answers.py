"""Version 12: kept answers, the conversations that hold their later versions, and what is known of their staleness."""

SCRIPT = """
CREATE TABLE kept_answers (
    id INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE, title TEXT NOT NULL DEFAULT '',
    every TEXT NOT NULL DEFAULT '', served TEXT NOT NULL DEFAULT '', problem TEXT NOT NULL DEFAULT ''
);
CREATE TABLE answer_checks (
    id INTEGER PRIMARY KEY REFERENCES kept_answers ON DELETE CASCADE, turn INTEGER NOT NULL, drew_on TEXT NOT NULL,
    reasons TEXT NOT NULL, watch TEXT NOT NULL, baseline TEXT NOT NULL
);
ALTER TABLE conversations ADD COLUMN version_of INTEGER;
CREATE INDEX conversations_by_answer ON conversations (version_of) WHERE version_of IS NOT NULL
""" + "".join(
    f"""; CREATE TRIGGER {table}_{event.lower()} AFTER {event} ON {table} BEGIN
        DELETE FROM changes WHERE kind = 'kept_answers' AND item = CAST({row}.id AS TEXT);
        INSERT INTO changes (kind, item) VALUES ('kept_answers', {row}.id);
    END"""
    for table in ("kept_answers", "answer_checks")
    for event, row in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
)
