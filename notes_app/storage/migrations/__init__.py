"""The user database's formats, a file for each. A released one is never edited: add another."""
