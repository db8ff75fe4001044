"""Conversations, long-term memories and chat imports."""
