"""What grouping a large table costs, against SQLite alone. docs/dev/benchmarks.md has the method."""

import json
import os
import random
import sqlite3
import statistics
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from notes_app.app import NotesApp
from tests.support.apps import tool
from tests.support.files import write

SIZES = (20_000, 200_000)
SQL = "SELECT payee, substr(date, 1, 4), sum(amount), count(*) FROM bank GROUP BY 1, 2"
ROUNDS = 9


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def measure(work, size):
    chance = random.Random(1)
    days = (date(2016, 1, 1) + timedelta(number * 3650 // size) for number in range(size))
    rows = [(str(day), f"Shop {chance.randrange(200)}", chance.randrange(-50_000, 50_000) / 100) for day in days]
    text = "Date,Payee,Amount\n" + "".join(f"{day},{payee},{amount:.2f}\n" for day, payee, amount in rows)
    alone = sqlite3.connect(":memory:")
    alone.execute("CREATE TABLE bank (date, payee, amount)")
    alone.executemany("INSERT INTO bank VALUES (?, ?, ?)", rows)
    with NotesApp(work / "home", may_own_chroma=False) as app:
        folder = write(work / "notes", {"Bank.csv": text})

        def query():
            assert not tool(app, "query_tables", sql=SQL).use.failed

        times = {"index": seconds(lambda: app.index(folder, keywords_only=True)), "first query": seconds(query)}
        rounds = [(seconds(query), seconds(lambda: alone.execute(SQL).fetchall())) for _ in range(ROUNDS)]
    times["later query"], times["SQLite alone"] = map(statistics.median, zip(*rounds, strict=True))
    return times


def main():
    times = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["NOTES_APP_MODELS"] = str(Path(scratch, "no-models"))
            times.append(measure(Path(scratch), size))
    small, large = times
    for name in large:
        print(
            json.dumps(
                {name: [round(small[name], 3), round(large[name], 3)], "ratio": round(large[name] / small[name], 1)}
            )
        )
    print(json.dumps({"against SQLite alone": round(large["later query"] / large["SQLite alone"], 2)}))


if __name__ == "__main__":
    main()
