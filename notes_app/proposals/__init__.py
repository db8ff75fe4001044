"""Changes to notes: proposed, then applied or rejected by the user, and perhaps undone."""
