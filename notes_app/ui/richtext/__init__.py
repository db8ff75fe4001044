"""Styled text with links, and Markdown as such text."""
