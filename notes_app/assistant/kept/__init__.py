"""Kept answers: what each rests on, telling when it is stale, and refreshing it."""
