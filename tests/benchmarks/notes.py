"""The product beside the baseline, in one run: recall, speed and memory, and what each signal adds."""

import argparse
import json
import shlex
import statistics
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from notes_app.app import NotesApp
from notes_app.core.hits import NO_FILTERS
from notes_app.search.ranking.notes import DEFAULT_WEIGHTS, NoteSearch
from tests.benchmarks import score
from tests.support.apps import parts
from tests.support.commands import COMMAND

PRODUCT = shlex.join(COMMAND)
BASELINE = shlex.join([sys.executable, str(score.HERE / "baseline.py")])
QUESTIONS = [score.HERE / "questions" / name for name in ("notes.jsonl", "development.jsonl", "unseen.jsonl")]
WITHOUT = {
    "everything": {},
    "no keywords": {"keyword_when_short": 0, "keyword_when_long": 0, "literal": 0},
    "no meaning": {"keyword_when_short": 1, "keyword_when_long": 1},
    "no near words": {"near_words": False},
    "no links": {"link": 0},
    "no share from the note": {"note": 0},
    "no spelling": {"spelling": False},
    "no two-part questions": {"two_parts": False},
    "no literal matches": {"literal": 0},
}


def scored(command, vault, work, questions=QUESTIONS[0]):
    return score.score_notes(argparse.Namespace(app=command, vault=vault, questions=questions), work)


def cases_in(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def recall_and_costs(app, file):
    cases = cases_in(file)
    results, costs = app.search([case["question"] for case in cases], "notes", 40)
    found = (score.found_within_budget(hits, case["evidence"]) for hits, case in zip(results, cases, strict=True))
    return round(statistics.mean(found), 3), costs


def signals(home):
    with NotesApp(home) as app:
        engine, table = parts(app).engine, {}
        for name, changes in WITHOUT.items():
            search = NoteSearch(engine.note_space, engine.retriever, replace(DEFAULT_WEIGHTS, **changes))

            def found(case, search=search):
                hits = search.search(engine.folders.all(), case["question"], 40, NO_FILTERS)
                return score.found_within_budget([hit.to_json() for hit in hits], case["evidence"])

            table[name] = [round(statistics.mean(map(found, cases_in(file))), 3) for file in QUESTIONS]
    return table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    vault = parser.parse_args().vault
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        ours, theirs = (scored(command, vault, work / name) for name, command in (("a", PRODUCT), ("b", BASELINE)))
        product = score.App(PRODUCT, work / "a" / "home")
        apps = (product, score.App(BASELINE, work / "b" / "home"))
        # By turns, so that a busy spell on the machine does not fall on one side alone.
        rounds = [[recall_and_costs(app, file) for app in apps] for file in QUESTIONS]
        for report, results in zip((ours, theirs), zip(*rounds, strict=True), strict=True):
            report.update({file.stem: recall for file, (recall, _) in zip(QUESTIONS, results, strict=True)})
            report.update({name: statistics.median(costs[name] for _, costs in results) for name in results[0][1]})
        ours["unchanged_s"] = statistics.median(product.run("index") for _ in range(3))
        keyword_runs = (
            score.App(PRODUCT, work / f"k{n}").run("index", str(vault), "--keywords-only") for n in range(3)
        )
        ours["keywords_only_s"] = statistics.median(keyword_runs)
        measures = ("index_s", "first_search_s", "median_search_ms", "search_peak_mb", "keywords_only_s", "unchanged_s")
        ratios = {name: round(theirs.get(name, theirs["index_s"]) / ours[name], 2) for name in measures}
        report = {
            "product": ours,
            "baseline": theirs,
            "baseline over product": ratios,
            "signals": signals(work / "a" / "home"),
        }
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
