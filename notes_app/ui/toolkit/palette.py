"""The colours of the light and the dark theme."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Palette:
    page: str
    panel: str
    raised: str
    border: str
    text: str
    muted: str
    accent: str
    accent_hovered: str
    on_accent: str
    tint: str
    mark: str
    danger: str
    green: str
    amber: str
    violet: str
    # The grounds of a diff's lines, and of the words that differ in them.
    added: str
    added_word: str
    removed: str
    removed_word: str


LIGHT = Palette(
    page="#ffffff",
    panel="#f6f6f4",
    raised="#ededea",
    border="#dededa",
    text="#1b1e23",
    muted="#5f6167",
    accent="#2457c5",
    accent_hovered="#1c47a3",
    on_accent="#ffffff",
    tint="#e4ebfb",
    mark="#fff1b8",
    danger="#b3261e",
    green="#17693a",
    amber="#8a4f00",
    violet="#7138b8",
    added="#e3f5e8",
    added_word="#b0e5bf",
    removed="#fceaea",
    removed_word="#f7c2c0",
)
DARK = Palette(
    page="#1d1e21",
    panel="#151618",
    raised="#2a2b30",
    border="#383a41",
    text="#e7e9ed",
    muted="#a8afba",
    accent="#8fb2ff",
    accent_hovered="#abc5ff",
    on_accent="#0c1a2e",
    tint="#26334f",
    mark="#4a3f12",
    danger="#ff9d94",
    green="#7fd49d",
    amber="#f0b866",
    violet="#cdaaff",
    added="#16291d",
    added_word="#1f5132",
    removed="#321b1c",
    removed_word="#662b2c",
)
