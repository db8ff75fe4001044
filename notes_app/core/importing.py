"""Keeps the garbage collector from slowing a large import."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """Imports make many objects and no garbage, so collecting among them only costs time.

    What exists at the end is never walked again, which also keeps later collections from holding up the window.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
