"""What the window needs from Tk, and that knows nothing of notes."""
