"""`picture_of` lives in picture.py."""

from notes_app.formats.picture import picture_of

__all__ = ["picture_of"]
