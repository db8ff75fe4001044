"""All that waits for the user's word, and the changes to notes that are then applied, and perhaps undone."""
