"""Notes Assistant. The public Python API is `NotesApp`, `Filters`, `Hit` and `NotesError`."""

from importlib import import_module

__version__ = "0.1.0"
_HOMES = {"NotesApp": "app", "Filters": "core.hits", "Hit": "core.hits", "NotesError": "core.errors"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    # Imported on demand, so that the window opens before anything heavy loads.
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"notes_app.{_HOMES[name]}"), name)
