"""Notes Assistant. The public Python API is the names in `__all__`: see docs/reference/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from notes_app.core.installation import VERSION

__version__ = VERSION
__all__ = ["Filters", "Hit", "Memory", "NotesApp", "NotesError", "Turn"]

if TYPE_CHECKING:
    from notes_app.app import NotesApp
    from notes_app.conversations.turns import Turn
    from notes_app.core.errors import NotesError
    from notes_app.core.hits import Filters, Hit
    from notes_app.memory.memory import Memory
else:
    _HOMES = {
        "Filters": "core.hits",
        "Hit": "core.hits",
        "Memory": "memory.memory",
        "NotesApp": "app",
        "NotesError": "core.errors",
        "Turn": "conversations.turns",
    }

    def __getattr__(name: str) -> object:
        # Imported on demand, so that the window opens before anything heavy loads.
        if name not in _HOMES:
            raise AttributeError(name)
        return getattr(import_module(f"notes_app.{_HOMES[name]}"), name)
