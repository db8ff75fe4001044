"""The parts of the main window around the conversation, and the table of views."""
