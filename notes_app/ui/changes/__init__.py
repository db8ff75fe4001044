"""Reviewing changes to notes, under a reply and in the Changes view alike."""
