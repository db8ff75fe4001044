"""Tokens used and what they are estimated to cost."""

import time
from dataclasses import astuple, dataclass
from datetime import datetime

from notes_app.storage.database import Database

# US dollars for a million tokens in and out.
PRICES = {"claude-sonnet-5-6": (2.0, 10.0), "claude-haiku-5-5": (0.1, 0.5)}
CACHE_READ_FACTOR, CACHE_WRITE_FACTOR = 0.1, 1.25
_SUMS = (
    "SELECT total(input), total(output), total(cache_read), total(cache_write), sum(cost), count(*) - "
    "count(cost) FROM usage"
)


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
            parts.append(("at least " if self.unpriced_calls else "about ") + dollars(self.cost))
        return " · ".join(parts)


def _short(tokens: int) -> str:
    return str(tokens) if tokens < 1000 else f"{tokens / 1000:.1f}k" if tokens < 10**6 else f"{tokens / 10**6:.1f}M"


def dollars(cost: float) -> str:
    return f"${cost:.2f}" if cost >= 0.1 or not cost else f"${max(cost, 0.001):.3f}"


def price(model: str, usage: Usage) -> float | None:
    if model not in PRICES:
        return None
    sent = usage.input + CACHE_READ_FACTOR * usage.cache_read + CACHE_WRITE_FACTOR * usage.cache_write
    return (sent * PRICES[model][0] + usage.output * PRICES[model][1]) / 1e6


class Spending:
    def __init__(self, database: Database, profile: str) -> None:
        self._database, self._profile = database, profile

    def record(self, model: str, usage: Usage, turn: int | None, *, priced: bool) -> None:
        cost = price(model, usage) if priced else None
        row = (self._profile, time.time(), turn, model, *astuple(usage)[:4], cost)
        self._database.run("INSERT INTO usage VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)

    def _sum(self, condition: str, value: float) -> Usage:
        row = self._database.rows(f"{_SUMS} WHERE {condition}", value)[0]
        return Usage(int(row[0]), int(row[1]), int(row[2]), int(row[3]), row[4], row[5])

    def of_turn(self, turn: int) -> Usage:
        return self._sum("turn = ?", turn)

    def this_month(self) -> Usage:
        """Over all profiles, since they share the key."""
        return self._sum(
            "time >= ?", datetime.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0).timestamp()
        )
