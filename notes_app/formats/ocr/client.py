"""OCR runs under the PageSupervisor of slow_text.py."""

from notes_app.formats.slow_text import PageSupervisor

IsolatedRecogniser = PageSupervisor
