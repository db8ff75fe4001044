"""One small reader for each format. formats.py lists them, and reading.py calls them."""
