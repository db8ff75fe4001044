"""The window's threads."""
