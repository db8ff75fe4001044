"""Tokens used, and how they and their cost are shown."""

from dataclasses import dataclass

from notes_app.core.text import counted, dollars


@dataclass(frozen=True)
class Usage:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    # None when no call was paid for, as with a local model.
    cost: float | None = None
    # Calls to models with no known price, which are in `cost` at the highest one.
    unpriced_calls: int = 0

    @property
    def prompt_tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.output

    def __str__(self) -> str:
        parts = [f"{_short(self.prompt_tokens)} in", f"{_short(self.output)} out"]
        if self.cache_read:
            parts.append(f"{_short(self.cache_read)} cached")
        if self.cost is not None:
            parts.append(about(self.cost, self.unpriced_calls))
        return " · ".join(parts)


def about(cost: float, unpriced_calls: int) -> str:
    if unpriced_calls:
        return f"about {dollars(cost)} ({counted(unpriced_calls, 'call')} estimated at the highest price)"
    return f"about {dollars(cost)}"


def _short(tokens: int) -> str:
    if tokens < 1000:
        return str(tokens)
    if tokens < 1_000_000:
        return f"{tokens / 1000:.1f}k"
    return f"{tokens / 1_000_000:.1f}M"
