"""Reads other assistants' chat exports."""
