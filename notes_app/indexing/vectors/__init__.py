"""Nearest-neighbour stores. Each follows SQLite and never holds the only copy of anything."""
