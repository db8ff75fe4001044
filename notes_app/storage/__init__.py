"""Databases, snapshots, backup archives, the settings and the key."""
