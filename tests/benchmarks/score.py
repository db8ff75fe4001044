#!/usr/bin/env python3
"""Score a command's retrieval through the command line. docs/dev/benchmarks.md has the method."""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import tempfile
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUDGET_CHARS = 6000
TOP_TURNS = 10
UNANSWERABLE = 5  # LoCoMo's category for questions that the conversation does not answer


class App:
    """The command under test, with a data folder of its own."""

    def __init__(self, command: str, home: Path) -> None:
        self.command = shlex.split(command)
        services = ("ANTHROPIC_", "CHROMA_", "NOTES_APP_STORE")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(services)}
        self.env["NOTES_APP_HOME"] = str(home)

    def run(self, *args: str) -> float:
        start = time.perf_counter()
        subprocess.run([*self.command, *args], env=self.env, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    def search(self, queries: list[str], scope: str, limit: int) -> tuple[list[list[dict]], dict]:
        """Each query's hits from one process, and that process's time and memory."""
        args = ["search", "-", "--json", "--in", scope, "--limit", str(limit)]
        pipe = subprocess.PIPE
        child = subprocess.Popen([*self.command, *args], env=self.env, stdin=pipe, stdout=pipe, encoding="utf-8")
        assert child.stdin and child.stdout
        results, seconds = [], []
        for query in queries:
            start = time.perf_counter()
            print(query, file=child.stdin, flush=True)
            results.append(json.loads(child.stdout.readline())["hits"])
            seconds.append(time.perf_counter() - start)
        child.stdin.close()
        usage = os.wait4(child.pid, 0)[2]
        return results, {
            "first_search_s": round(seconds[0], 2),
            "median_search_ms": round(statistics.median(seconds) * 1000, 1),
            "search_peak_mb": usage.ru_maxrss // 1024,
        }


def found_within_budget(hits: list[dict], evidence: list[dict]) -> float:
    shown, left = [], BUDGET_CHARS
    for hit in hits:
        shown.append((hit["path"], hit["text"][: max(left, 0)]))
        left -= len(hit["text"])
    return statistics.mean(
        any(path == item["path"] and item["quote"] in text for path, text in shown) for item in evidence
    )


def summarise(scores: dict[str, list[float]]) -> dict:
    every = [score for group in scores.values() for score in group]
    by_kind = {kind: round(statistics.mean(group), 3) for kind, group in sorted(scores.items())}
    return {"recall": round(statistics.mean(every), 3), "questions": len(every), "by_kind": by_kind}


def score_notes(args: argparse.Namespace, work: Path) -> dict:
    app = App(args.app, work / "home")
    index_seconds = app.run("index", str(args.vault))
    cases = [json.loads(line) for line in args.questions.read_text("utf-8").splitlines()]
    results, costs = app.search([case["question"] for case in cases], "notes", 40)
    scores = defaultdict(list)
    for case, hits in zip(cases, results, strict=True):
        scores[case["kind"]].append(found_within_budget(hits, case["evidence"]))
    return {**summarise(scores), "index_s": round(index_seconds, 1), **costs}


def locomo_messages(sample: dict) -> Iterator[dict]:
    for key, turns in sample.items():
        if not re.fullmatch(r"session_\d+", key):
            continue
        when = datetime.strptime(sample[f"{key}_date_time"], "%I:%M %p on %d %B, %Y")
        for turn in turns:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            yield {
                "conversation": key,
                "id": turn["dia_id"],
                "role": "user" if turn["speaker"] == sample["speaker_a"] else "assistant",
                "name": turn["speaker"],
                "time": when.isoformat(),
                "text": turn["text"] + photo,
            }


def score_chats(args: argparse.Namespace, work: Path) -> dict:
    scores = defaultdict(list)
    with zipfile.ZipFile(args.locomo) as archive:
        samples = {Path(name).stem: json.loads(archive.read(name)) for name in archive.namelist()}
    for name, sample in samples.items():
        messages = list(locomo_messages(sample))
        export = work / f"{name}.jsonl"
        export.write_text("".join(json.dumps(message) + "\n" for message in messages))
        app = App(args.app, work / f"home-{name}")
        app.run("import", str(export))
        known = {message["id"] for message in messages}
        cases = []
        for qa in sample["qa"]:
            evidence = known.intersection(re.findall(r"D\d+:\d+", " ".join(qa["evidence"])))
            if evidence and qa["category"] != UNANSWERABLE:
                cases.append((" ".join(qa["question"].split()), evidence, qa["category"]))
        results, _ = app.search([case[0] for case in cases], "turns", TOP_TURNS)
        for (_, evidence, category), hits in zip(cases, results, strict=True):
            found = evidence.intersection(hit["source_id"] for hit in hits[:TOP_TURNS])
            scores[f"category {category}"].append(len(found) / len(evidence))
    return summarise(scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["notes", "chats"])
    parser.add_argument("--app", default="notes-app", help="the command to score")
    parser.add_argument("--keep", type=Path, help="work in this folder, reusing its index")
    parser.add_argument("--vault", type=Path, help="the notes folder")
    parser.add_argument("--questions", type=Path, default=HERE / "questions" / "notes.jsonl")
    parser.add_argument("--locomo", type=Path, help="a zip of LoCoMo conversations, one JSON file each")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        print(json.dumps((score_notes if args.suite == "notes" else score_chats)(args, work)))


if __name__ == "__main__":
    main()
