"""The notes folder: access, reading, passages and watching."""
