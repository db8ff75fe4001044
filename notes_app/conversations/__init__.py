"""Stored conversations: their turns, summaries, drafts and background jobs."""
