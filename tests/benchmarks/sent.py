"""What `recall` sends for the vault's questions: the evidence in it, the notes that it names, and its size."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks import score
from tests.benchmarks.notes import PRODUCT, QUESTIONS, cases_in

UNANSWERED = score.HERE / "questions" / "unanswered.txt"


def recalled(app, questions):
    lines = "".join(f"{question}\n" for question in questions)
    command = [*app.command, "recall", "-", "--json"]
    done = subprocess.run(command, env=app.env, input=lines, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def measures(case, found):
    hits = found["hits"]
    named = {note["path"] for note in hits + found["further"]}
    evidence = case["evidence"]
    is_sent = [any(hit["path"] == item["path"] and item["quote"] in hit["text"] for hit in hits) for item in evidence]
    return {
        "evidence sent": statistics.mean(is_sent),
        "note sent or named": statistics.mean(item["path"] in named for item in evidence),
        "characters": sum(len(hit["text"]) for hit in hits),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--keep", type=Path, help="work in this folder, reusing its index")
    parser.add_argument("--questions", type=Path, nargs="+", default=QUESTIONS)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        app = score.App(PRODUCT, (args.keep or Path(scratch)) / "home")
        app.run("index", str(args.vault))
        for file in args.questions:
            cases = cases_in(file)
            found = recalled(app, [case["question"] for case in cases])
            rows = [measures(*pair) for pair in zip(cases, found, strict=True)]
            means = {name: round(statistics.mean(row[name] for row in rows), 3) for name in rows[0]}
            print(json.dumps({"questions": file.stem, **means}), flush=True)
        found = recalled(app, UNANSWERED.read_text("utf-8").splitlines())
        sizes = [sum(len(hit["text"]) for hit in each["hits"]) for each in found]
        report = {"characters": round(statistics.mean(sizes)), "over 2,000": sum(size > 2000 for size in sizes)}
        print(json.dumps({"questions": UNANSWERED.stem, "of": len(sizes), **report}))


if __name__ == "__main__":
    main()
