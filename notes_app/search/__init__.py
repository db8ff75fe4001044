"""Queries over the index: ranked searches and complete listings."""
