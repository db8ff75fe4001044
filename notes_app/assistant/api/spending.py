"""The ledger of what each call used and is estimated to cost."""

import sqlite3
import time
from dataclasses import replace
from datetime import datetime

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.models import Usage, cost_of, has_known_price
from notes_app.storage.database import Database


def ledger_name(endpoint: Endpoint, model: str) -> str:
    """A local model is free, even if it has been given the name of one of Claude's."""
    return f"local/{model}" if endpoint.local else model


class Spending:
    def __init__(self, database: Database, profile: str) -> None:
        self._database = database
        self._profile = profile

    def record(self, model: str, usage: Usage, turn: int | None) -> None:
        self._database.insert(
            "usage",
            profile=self._profile,
            time=time.time(),
            turn=turn,
            model=model,
            input=usage.input,
            output=usage.output,
            cache_read=usage.cache_read,
            cache_write=usage.cache_write,
            cost=usage.cost,
            searches=usage.searches,
        )

    def of_turn(self, turn: int) -> Usage:
        return self._sum("turn = ?", turn)

    def cached_at_first(self, turn: int) -> int:
        """The tokens that the turn's first request found in the cache, which a later try would not."""
        sql = "SELECT cache_read FROM usage WHERE turn = ? ORDER BY rowid LIMIT 1"
        return int(self._database.value(sql, turn) or 0)

    def models_of(self, turn: int) -> list[str]:
        return self._database.column("SELECT DISTINCT model FROM usage WHERE turn = ?", turn)

    def this_month(self) -> Usage:
        """The sum covers all profiles, since they share the key."""
        start = datetime.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        return self._sum("time >= ?", start.timestamp())

    def _sum(self, condition: str, value: float) -> Usage:
        # The first release stored no cost for most of Claude's models, so such calls are priced as they are read.
        groups = self._database.rows(
            f"""SELECT model, count(*) AS calls, sum(input) AS input, sum(output) AS output,
                sum(cache_read) AS cache_read, sum(cache_write) AS cache_write, sum(cost) AS cost,
                sum(searches) AS searches
            FROM usage WHERE {condition} GROUP BY model, iif(cost IS NULL AND model LIKE 'claude-%', rowid, NULL)""",
            value,
        )
        usages = [_priced(group) for group in groups]
        costs = [usage.cost for usage in usages if usage.cost is not None]
        return Usage(
            input=sum(usage.input for usage in usages),
            output=sum(usage.output for usage in usages),
            cache_read=sum(usage.cache_read for usage in usages),
            cache_write=sum(usage.cache_write for usage in usages),
            cost=sum(costs) if costs else None,
            unpriced_calls=sum(usage.unpriced_calls for usage in usages),
            searches=sum(group["searches"] for group in groups),
        )


def _priced(group: sqlite3.Row) -> Usage:
    model = group["model"]
    usage = Usage(group["input"], group["output"], group["cache_read"], group["cache_write"], group["cost"])
    if usage.cost is None and model.startswith("claude-"):
        usage = replace(usage, cost=cost_of(model, usage))
    if usage.cost is not None and not has_known_price(model):
        usage = replace(usage, unpriced_calls=group["calls"])
    return usage
