"""Kills indexing, chatting and typing at random moments, and writing at every point. Nothing may be lost."""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from notes_app.app import NotesApp
from tests.benchmarks.typing_kills import kill_typing
from tests.benchmarks.write_kills import kill_writes
from tests.support.apps import parts
from tests.support.claude_server import KEY, ClaudeServer, Reply, call, text
from tests.support.commands import COMMAND
from tests.support.files import write

WORDS = "harbour lantern orchard violin glacier pepper saddle comet ledger tunnel walnut beacon falcon mosaic".split()  # noqa: SIM905


def made_up_note(chance):
    return "\n\n".join(f"The {' and the '.join(chance.sample(WORDS, 6))} {chance.random()}. " * 4 for _ in range(4))


def tool_then_answer(request):
    if request["messages"][-1]["content"][0]["type"] == "tool_result":
        return Reply([text("An answer that takes a while to come. " * 4)], pause=0.02)
    return Reply([text("Let me look."), call("search_notes", query="harbour")], pause=0.02)


def stored_messages(home):
    # It leaves Chroma alone, so that what a kill left there is met by the next victim.
    with NotesApp(home, may_own_chroma=False) as app:
        return {tuple(row) for row in parts(app).database.rows("SELECT id, kind, text FROM messages")}


def kill_repeatedly(work, runs, seed):
    chance, server, home, folder = random.Random(seed), ClaudeServer(), work / "killed", work / "notes"
    server.default = tool_then_answer
    environment = os.environ | {"NOTES_APP_HOME": str(home), "ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": KEY}
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

    def edit():
        write(folder, {f"{chance.randrange(80)}.md": made_up_note(chance) for _ in range(20)})
        chance.choice(sorted(folder.iterdir())).unlink()

    def timed(arguments):
        start = time.monotonic()
        subprocess.run([*COMMAND, *arguments], check=True, **quiet)
        return time.monotonic() - start

    edit()
    seconds = {"index": timed(["index", folder]), "ask": timed(["ask", "About the harbour?"])}
    with NotesApp(home) as app:
        conversation = app.conversations.recent()[0].id
    faults, killed, known = [], {"index": 0, "ask": 0}, stored_messages(home)
    while sum(killed.values()) < runs:
        job, question = min(killed, key=killed.get), f"About the {chance.choice(WORDS)} {chance.random()}?"
        edit()
        child = subprocess.Popen(
            [*COMMAND, *(["index"] if job == "index" else ["ask", question, "--conversation", conversation])], **quiet
        )
        time.sleep(chance.uniform(0.1, 1) * seconds[job])
        child.kill()
        if child.wait() > 0:
            faults.append(f"{job} failed")
        killed[job] += child.returncode != 0
        now = stored_messages(home)
        faults += [f"lost message {message[0]}" for message in known - now]
        if question in server.last_sent() and question not in {message[2] for message in now}:
            faults.append("a question was sent but not stored")
        known = now
    timed(["ask", "Still there?", "--conversation", conversation])
    with NotesApp(home) as survivor, NotesApp(work / "fresh") as fresh:
        results = []
        for app in (survivor, fresh):
            app.index(folder)
            hits = [hit for word in WORDS for hit in app.search(f"{word} by the sea", scope="notes", limit=1000)]
            results.append([(hit.path, hit.lines, hit.text, round(hit.score, 3)) for hit in hits])
        faults += ["search differs from a fresh index's"] * (results[0] != results[1])
        faults += ["vectors are missing"] * (
            survivor.indexing.status().to_json()["store"]["vectors"]
            != sum(s.count() for s in parts(survivor).engine.spaces)
        )
    server.close()
    return {"kills": killed, "messages": len(known), "faults": faults + server.refused}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    with tempfile.TemporaryDirectory() as scratch:
        result = kill_repeatedly(Path(scratch), parser.parse_args().runs, seed=7)
    with tempfile.TemporaryDirectory() as scratch:
        result["typing"] = kill_typing(Path(scratch), runs=40)
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(result | {"writes": kill_writes(Path(scratch))}))
