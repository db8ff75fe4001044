"""The notes folders: which files may be read, listing and watching them, vault settings, and writing."""
