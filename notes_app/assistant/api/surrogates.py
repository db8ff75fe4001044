"""Mends halves of surrogate pairs. JSON can carry one, and then nothing that holds it can be sent or printed."""

from typing import Any

_FIRST_HALVES = range(0xD800, 0xDC00)


def mended(value: Any) -> Any:
    """Throughout any JSON value, halves that belong together are joined, and the rest become U+FFFD."""
    if isinstance(value, str):
        return value.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    if isinstance(value, list):
        return [mended(item) for item in value]
    if isinstance(value, dict):
        return {mended(name): mended(item) for name, item in value.items()}
    return value


class StreamMender:
    """For text that comes in pieces, which may part in the middle of a pair."""

    def __init__(self) -> None:
        self._held_back = ""

    def next_piece(self, piece: str) -> str:
        text = self._held_back + piece
        self._held_back = ""
        if text and ord(text[-1]) in _FIRST_HALVES:
            self._held_back = text[-1]
            text = text[:-1]
        return str(mended(text))
