"""Puts notes, earlier messages and memories in order for a query."""
