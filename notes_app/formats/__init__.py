"""Parses files into notes. table.py lists the formats with their readers, and parser.py calls them."""
