"""The index database, and what fills it and lists from it."""
