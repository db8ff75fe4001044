"""The window. It draws events and holds no logic."""
