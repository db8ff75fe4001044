"""Stored conversations: their turns, steps, summaries and attachments, and what each step drew on."""
