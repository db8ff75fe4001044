"""Reads a whole vault against the stand-in server, with planted findings, invented quotes, failures and a kill."""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from notes_app.app import NotesApp
from notes_app.core.hits import NO_FILTERS
from tests.support.apps import parts
from tests.support.claude_server import KEY, ClaudeServer, Failure, Reply, text
from tests.support.commands import COMMAND
from tests.support.reading import citing_every, notes_sent, quoting
from tests.support.system import wait_until

QUESTION = "List every book that anyone recommended to me."
MARK = "zealously recommended"
PLANTED = 200
BATCHES_BEFORE_THE_KILL = 15
FAILING_SHARE = 0.25
FAILURES = {
    "rate limit": Failure(429, "rate_limit_error", retry_after="1"),
    "overloaded": Failure(529, "overloaded_error"),
    "server fault": Failure(500),
    "dropped": Reply(fault="drop"),
    "not JSON": Reply([text("Sorry.")]),
}


def plant(vault, chance):
    """Returns each planted line's path and number."""
    planted = set()
    for number, file in enumerate(chance.sample(sorted(vault.rglob("*.md")), PLANTED)):
        lines = file.read_text("utf-8").split("\n")
        at = chance.choice([at for at, line in enumerate(lines) if not line] or [len(lines)])
        lines[at:at] = ["", f"Reader {number} {MARK} the book number {number}."]
        file.write_text("\n".join(lines), "utf-8")
        planted.add((file.relative_to(vault).as_posix(), at + 2))
    return planted


class BackgroundModel:
    def __init__(self, chance, refused_note):
        self._chance = chance
        self._refused_note = refused_note
        self._lock = threading.Lock()
        self.injected = Counter()
        self.batches_answered = 0
        self.parts_answered = Counter()

    def __call__(self, request):
        notes = notes_sent(request)
        filled = quoting(MARK)(request)
        if not notes:
            return filled
        time.sleep(0.2)
        with self._lock:
            if any(note["path"] == self._refused_note for note in notes):
                self.injected["refusal"] += 1
                return Reply(stop="refusal")
            if self._chance.random() < FAILING_SHARE:
                name = self._chance.choice(sorted(FAILURES))
                self.injected[name] += 1
                return FAILURES[name]
            self.batches_answered += 1
            self.parts_answered.update((note["path"], note["text"]) for note in notes)
        return {"quotes": [*filled["quotes"], {"number": 1, "quote": f"Nobody {MARK} an invented book."}]}


def measure(source, work):
    chance = random.Random(15)
    vault = Path(shutil.copytree(source, work / "vault"))
    planted = plant(vault, chance)
    others = sorted(
        {file.relative_to(vault).as_posix() for file in vault.rglob("*.md")} - {path for path, _ in planted}
    )
    refused_note = chance.choice(others)
    server = ClaudeServer()
    server.fill = model = BackgroundModel(chance, refused_note)
    server.default = citing_every(MARK)
    os.environ.update(NOTES_APP_HOME=str(work / "home"), ANTHROPIC_BASE_URL=server.url, ANTHROPIC_API_KEY=KEY)
    with NotesApp() as app:
        app.index(vault, keywords_only=True)
        offer = app.asking.offer_read_all("", QUESTION, NO_FILTERS)

    victim = subprocess.Popen([*COMMAND, "ask", "--read-all", QUESTION], stderr=subprocess.DEVNULL)
    wait_until(lambda: model.batches_answered >= BATCHES_BEFORE_THE_KILL, seconds=600)
    victim.kill()
    victim.wait()
    with NotesApp() as app:
        (conversation,) = app.conversations.recent()
    resumed = subprocess.check_output([*COMMAND, "ask", "--retry", "--conversation", conversation.id, "--json"])
    result = json.loads(resumed)
    server.close()
    with NotesApp() as app:
        spent = parts(app).database.value("SELECT sum(cost) FROM usage WHERE model LIKE '%haiku%'")

    cited = {(each["path"], each["lines"][0]) for each in result["citations"]}
    return {
        "offer": str(offer),
        "batches answered": model.batches_answered,
        "failures injected": model.injected,
        "planted": len(planted),
        "cited at their line": len(planted & cited),
        "cited and not planted": len(cited - planted),
        "invented quotes sent on": server.last_sent().count("an invented book"),
        "notes answered twice": len({path for (path, _), times in model.parts_answered.items() if times > 1}),
        "refused note": refused_note,
        "reading": result["reading"],
        "dollars for the background model": round(spent, 3),
        "requests refused as invalid": server.refused,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(parser.parse_args().vault, Path(scratch)), indent=2))
