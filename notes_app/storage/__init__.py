"""Paths, SQLite, snapshots, backups and logs."""
