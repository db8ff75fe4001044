"""The width that lines are laid out for, with a way to measure text that needs no widget."""

from collections.abc import Callable
from dataclasses import dataclass

# Against the body text, which is what is measured.
_SMALL_BOLD_RATIO = 1.08


@dataclass(frozen=True)
class Room:
    """In pixels."""

    width: int
    # It is here so that cached lines go when the font changes.
    text_size: int
    measure: Callable[[str], int]


def shortened(title: str, room: Room, width: int) -> str:
    """So that it fits the width in bold, with an ellipsis if it must."""
    title = " ".join(title[:200].split())
    needs = room.measure(title) * _SMALL_BOLD_RATIO
    return title if needs <= width else title[: max(int(len(title) * width / needs) - 1, 1)].rstrip() + "…"
