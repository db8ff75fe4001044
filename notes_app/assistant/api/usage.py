"""Tokens used, and how they and their cost are shown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    # None when no price is known.
    cost: float | None = None
    unpriced_calls: int = 0

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __str__(self) -> str:
        parts = [f"{_short(self.tokens - self.output)} in", f"{_short(self.output)} out"]
        if self.cache_read:
            parts.append(f"{_short(self.cache_read)} cached")
        if self.cost is not None:
            hedge = "at least" if self.unpriced_calls else "about"
            parts.append(f"{hedge} {dollars(self.cost)}")
        return " · ".join(parts)


def dollars(cost: float) -> str:
    """A small cost gets a third decimal, and never shows as nothing."""
    if 0 < cost < 0.1:
        return f"${max(cost, 0.001):.3f}"
    return f"${cost:.2f}"


def _short(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    if tokens < 1_000_000:
        return f"{tokens / 1000:.1f}k"
    return f"{tokens / 1_000_000:.1f}M"
