"""Strikes chatting, importing, forgetting, backup, restore and repair with kills, a full disk and bad pages.

After each fault the app starts again, and these must hold:

- a kill or a full disk has lost nothing that was committed
- a bad page has lost at most the rows that were on it and in no snapshot
- nothing forgotten has come back, and no file holds it but those that the manual names
- the user was told of each failure and each repair
- the database and the backup are whole, and no scratch copy is left
"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.support import interruptions
from tests.support.apps import parts
from tests.support.claude_server import KEY, ClaudeServer, call, text
from tests.support.damage import PAGE_SIZE, ids_on, overwrite_page, pages_of
from tests.support.fault_activities import ACTIVITIES, Chatting, Repairing, Restoring
from tests.support.fault_world import World

FAULTS_PER_WORLD = 20
# One world in so many has a database that is too large to be checked at the start.
LARGE_EVERY = 4
KILL = "kill"
FULL_DISK = "full disk"
BAD_PAGE = "bad page"


def tool_then_answer(request):
    if request["messages"][-1]["content"][0]["type"] == "tool_result":
        return [text("Here is the answer.")]
    return [text("Let me look."), call("search_memory", query="worth remembering")]


def bad_page(world):
    """Any kind of page, the header too. Half of them are among the newest messages, which no snapshot holds."""
    chance = random.Random(world.chance.random())

    def strike(report):
        with closing(sqlite3.connect(world.file, timeout=0)) as connection:
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            pages = pages_of(connection)
            if chance.random() < 0.5:
                page = chance.choice([page for page in pages if page.owner == "messages"][-6:])
            else:
                owner = chance.choice(sorted({page.owner for page in pages}))
                page = chance.choice([page for page in pages if page.owner == owner])
            report(on_page=ids_on(connection, page), page=f"{page.kind} {page.number} of {page.owner}")
        content = chance.choice([bytes(PAGE_SIZE), b"\xff" * PAGE_SIZE, chance.randbytes(PAGE_SIZE)])
        overwrite_page(world.file, page.number, content)

    return strike


def strike_of(fault, world):
    size = int(world.chance.choice([0, 0.1, 1.1]) * world.chance.random() * world.file.stat().st_size)
    if fault == KILL:
        return interruptions.kill if world.chance.random() < 0.7 else interruptions.kill_inside_a_write(size)
    return interruptions.fill_disk(size) if fault == FULL_DISK else bad_page(world)


class Search:
    def __init__(self, server):
        self.server = server
        self.struck = Counter()
        self.tally = Counter()
        self.problems = []
        # How many points each activity had when it last ran to its end.
        self._points = {}

    def step(self, world):
        """Says whether the fault struck: one that was set for a late point or a large size may not."""
        kind = world.chance.choice(ACTIVITIES)
        activity = kind(world)
        fault = world.chance.choice([KILL, FULL_DISK] if kind is Repairing else [KILL, FULL_DISK, BAD_PAGE])
        strike = strike_of(fault, world) if kind in self._points else None
        point = world.chance.randint(1, self._points.get(kind, 1))
        in_snapshot = world.in_newest_snapshot()
        earlier_damage = {}
        if kind is Repairing:
            bad_page(world)(earlier_damage.update)

        def work(report):
            with world.app(lambda notice: report(notice=notice)) as app:
                activity.do(app, report)

        outcome = interruptions.interrupted(work, world.folder, strike, point)
        has_struck = outcome.killed or outcome.ran_out_of_room or "page" in outcome.details
        if not has_struck:
            self._points[kind] = outcome.points
        outcome.details.update(earlier_damage)
        where = f"{world.folder.name}, {kind.__name__}, {fault} at point {point}, {outcome.details.get('page', '')}"
        found = self._problems_after(world, activity, outcome, in_snapshot)
        if outcome.failure and not has_struck:
            found.append(f"it failed with no fault: {outcome.failure}")
        self.problems += [f"{where}: {problem}" for problem in found]
        if has_struck:
            self.struck[fault, kind.__name__] += 1
        return has_struck

    def _problems_after(self, world, activity, outcome, in_snapshot):
        notices = list(outcome.notices)
        with world.app_that_takes_no_snapshot(notices.append) as app:
            if "page" in outcome.details:
                # In a large database that no read has stumbled on, the next snapshot, backup or `doctor` would find it.
                parts(app).database.check()
            now = world.read(app)

        problems = self._losses(activity, outcome, now, in_snapshot)
        problems += activity.problems(now, outcome)
        problems += [f"{row.text[:20]} has come back" for row in world.forgotten & now]
        problems += [f"{path.name} is left over" for path in world.leftovers()]
        problems += [f"the database has a flaw: {flaw}" for flaw in world.flaws()]
        problems += self._untold(world, outcome, notices)

        with world.app_that_takes_no_snapshot(notices.append) as app:
            if isinstance(activity, Restoring) or world.chance.random() < 0.2:
                app.backups.snapshot_if_due()
            world.add_some(app)
        return problems

    def _losses(self, activity, outcome, now, in_snapshot):
        on_page = outcome.details.get("on_page", [])
        expected = activity.must_keep(now, outcome)
        lost = expected - now
        if expected is activity.world.in_archive:
            # The snapshots are of the history that the restore replaced.
            in_snapshot = set()
        excused = {row for row in lost if row.id in on_page and row not in in_snapshot}
        # A tool's results go with their call.
        calls = {row.id for row in excused if row.kind == "tool_calls"}
        excused |= {row for row in lost if row.kind == "tool_results" and row.id - 1 in calls}
        self.tally["rows lost to a bad page"] += len(excused)
        self.tally["rows that no snapshot held, saved from a damaged file"] += (
            len(now & expected - in_snapshot) if any(activity.world.home.glob("user.db.damaged-*")) else 0
        )

        problems = [f"lost {row.table} {row.id}" for row in lost - excused]
        known_ids = {row.id for row in activity.world.stored}
        if known_ids.issuperset(on_page):
            last_sent = self.server.last_sent() if self.server.requests else ""
            problems += [f"lost {what}" for what in activity.missing(now, outcome, last_sent)]
        return problems

    def _untold(self, world, outcome, notices):
        problems = []
        for name in world.take_away_copies_set_aside():
            if name.startswith("user.db") and not name.endswith(("-wal", "-shm")):
                self.tally["repairs"] += 1
                if not any("has been repaired" in notice and name in notice for notice in notices):
                    problems.append("the user was not told of the repair")
        causes = ["disk is full"] if outcome.ran_out_of_room else ["damaged"]
        if outcome.failure and not any(cause in outcome.failure for cause in causes):
            problems.append(f"the user was not told the cause: {outcome.failure}")
        return problems


def search(work, faults, seed, faults_per_world=FAULTS_PER_WORLD):
    server = ClaudeServer()
    server.default = tool_then_answer
    # With no model there, search is by keywords alone.
    os.environ.update(ANTHROPIC_BASE_URL=server.url, ANTHROPIC_API_KEY=KEY, NOTES_APP_MODELS=str(work / "no-models"))
    state = Search(server)
    _warm_up(World(work / "warm-up", seed, large=False))
    for number, first in enumerate(range(0, faults, faults_per_world)):
        size = "large" if number % LARGE_EVERY == 1 else "small"
        world = World(work / f"{size}-{number}", f"{seed} {number}", large=size == "large")
        for _ in range(min(faults_per_world, faults - first)):
            while not state.step(world):
                server.requests.clear()
            state.tally[f"faults in a {size} database"] += 1
        shutil.rmtree(world.folder)
        print(f"{state.struck.total()} faults, {len(state.problems)} problems", file=sys.stderr)
    server.close()
    struck = {f"{fault} while {activity}": count for (fault, activity), count in sorted(state.struck.items())}
    return {"faults": state.struck.total(), **state.tally, **struck, "problems": state.problems + server.refused}


def _warm_up(world):
    """So that no forked process has to import what a question needs."""
    with world.app() as app:
        Chatting(world).do(app, lambda **_facts: None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults-per-world", type=int, default=FAULTS_PER_WORLD)
    options = parser.parse_args()
    started = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        result = search(Path(scratch), options.faults, options.seed, options.faults_per_world)
    print(json.dumps(result | {"seconds": round(time.monotonic() - started)}, indent=2))
    sys.exit(1 if result["problems"] else 0)
