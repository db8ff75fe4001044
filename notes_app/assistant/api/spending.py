"""The ledger of what each call used and is estimated to cost."""

import time
from datetime import datetime

from notes_app.assistant.api.usage import Usage
from notes_app.storage.database import Database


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
        )

    def of_turn(self, turn: int) -> Usage:
        return self._sum("turn = ?", turn)

    def this_month(self) -> Usage:
        """Over all profiles, since they share the key."""
        start = datetime.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
        return self._sum("time >= ?", start.timestamp())

    def _sum(self, condition: str, value: float) -> Usage:
        (sums,) = self._database.rows(
            f"""SELECT coalesce(sum(input), 0) AS input, coalesce(sum(output), 0) AS output,
                coalesce(sum(cache_read), 0) AS cache_read, coalesce(sum(cache_write), 0) AS cache_write,
                sum(cost) AS cost, count(*) - count(cost) AS unpriced_calls
            FROM usage WHERE {condition}""",
            value,
        )
        return Usage(**dict(sums))
