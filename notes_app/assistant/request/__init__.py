"""Builds requests: the prompt, the history, the budget, and what keeps a long conversation within it."""
