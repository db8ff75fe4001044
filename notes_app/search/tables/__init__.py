"""The tables in the user's files, and read-only SQL over them."""
