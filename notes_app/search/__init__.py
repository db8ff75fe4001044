"""Indexing and ranking."""
