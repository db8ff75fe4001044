"""Pictures and PDF pages, as images for a model or the screen."""
