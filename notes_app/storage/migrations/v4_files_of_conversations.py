"""Version 4: attachments, and the pictures that were sent, are kept with their conversation."""

SCRIPT = """
CREATE TABLE files (
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE, digest TEXT NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (conversation, digest)
)
"""
