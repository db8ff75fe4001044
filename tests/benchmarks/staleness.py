"""Whether kept answers notice the changes that bear on them, and only those, and what checking costs.

It works on a copy of the vault. The stand-in answers each question by citing the first paragraphs that it was sent. For
every other question the line with its evidence is taken out beforehand, and planted later: text that is relevant,
and is not made from the question's words.
"""

import argparse
import json
import os
import random
import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from notes_app.app import NotesApp
from notes_app.assistant.kept.staleness import AMONG_THE_BEST
from tests.benchmarks.notes import QUESTIONS, cases_in
from tests.support.claude_server import KEY, ClaudeServer, search_results, text

# Model-written lines of everyday life, which no question of the vault is about.
CHATTER = [
    "- Buy oat milk, lemons and washing-up liquid.",
    "The plumber comes on the 14th, between eight and twelve.",
    "- [ ] Renew the parking permit",
    "Ran 5 km along the canal; the left knee held up.",
    "Granny's birthday lunch moves to the Sunday after.",
    "The tomatoes need repotting before the frost.",
    "Paid the dentist 85 euros for the check-up.",
    "- Return the drill to the neighbours",
    "The cat refuses the new food again.",
    "Train leaves at 7:42 from platform 3.",
    "Soak the lentils overnight, and add the cumin late.",
    "TODO: tidy this page up some day",
]
CHANGES_OF_EACH_KIND = 40


def citing(request):
    """Cites a paragraph of each of the first two passages, as a short answer would."""
    blocks = [text("In short:")]
    for index, result in list(enumerate(search_results(request)))[:2]:
        at, block = max(enumerate(result["content"]), key=lambda each: len(each[1]["text"]))
        place = {"search_result_index": index, "start_block_index": at, "end_block_index": at + 1}
        source = {"source": result["source"], "title": result["title"], "cited_text": block["text"]}
        blocks.append(text(" So it says.") | {"citations": [{"type": "search_result_location", **source, **place}]})
    return blocks


class Trial:
    def __init__(self, app, vault, seed):
        self.app = app
        self.vault = vault
        self.random = random.Random(seed)
        self.seconds = []
        self.outcomes = defaultdict(list)

    def read(self, path):
        return (self.vault / path).read_text("utf-8")

    def put(self, files):
        """Writes the files, deletes those that are None, or renames one. Returns what takes that back."""
        if isinstance(new := next(iter(files.values())), Path):
            (old,) = files
            (self.vault / old).rename(self.vault / new)
            return {new.as_posix(): Path(old)}
        before = {path: self.read(path) if (self.vault / path).exists() else None for path in files}
        for path, content in files.items():
            (self.vault / path).write_text(content, "utf-8") if content is not None else (self.vault / path).unlink()
        return before

    def stale(self):
        self.app.index()
        began = time.process_time()
        self.app.answers.check()
        self.seconds.append(time.process_time() - began)
        return {answer.id: answer.reasons for answer in self.app.answers.listed() if answer.reasons}

    def plant(self, kind, files, answer=None, evidence=""):
        """With an answer, that one should notice. With none, no answer should."""
        before = self.put(files)
        stale = self.stale()
        if evidence:
            hits = self.app.search(self.app.answers.get(answer).question, scope="notes", limit=AMONG_THE_BEST)
            is_found = any(hit.path in files and evidence.strip()[:40] in hit.text for hit in hits)
            kind += ", among the best" if is_found else ", where a search misses it"
        self.outcomes[kind].append(answer in stale if answer else bool(stale))
        if self.outcomes[kind][-1] != bool(answer):
            print(
                json.dumps({"wrong": kind, "answer": answer, "files": list(files), "stale": str(stale)[:300]}),
                flush=True,
            )
        self.put(before)
        self.outcomes["taken back, and still stale"].append(bool(self.stale()))


def take_evidence_out(trial, cases):
    taken = {}
    for case in cases:
        path, quote = case["evidence"][0]["path"], case["evidence"][0]["quote"]
        lines = trial.read(path).split("\n")
        if len(case["evidence"]) == 1 and (holding := [at for at, line in enumerate(lines) if quote in line]):
            taken[case["question"]] = (path, holding[0], lines.pop(holding[0]))
            trial.put({path: "\n".join(lines)})
    return taken


def plant_changes(trial, kept, taken):
    chance = trial.random
    notes = sorted(path.relative_to(trial.vault).as_posix() for path in trial.vault.rglob("*.md"))
    cited = [(id_, each) for id_, turn in kept.items() for each in turn.citations[:1] if len(each.quote) > 60]
    for id_, citation in chance.sample(cited, min(CHANGES_OF_EACH_KIND // 2, len(cited))):
        path = citation.hit.path
        old = trial.read(path)
        line = max(citation.quote.split("\n"), key=lambda each: len(re.findall(r"\w", each)))
        word = chance.choice(re.findall(r"\w+", line))
        trial.plant("relevant: a cited word changes", {path: old.replace(line, line.replace(word, "seven", 1))}, id_)
        trial.plant("relevant: a cited line goes", {path: old.replace(line, "")}, id_)
        trial.plant("unrelated: a cited note is renamed", {path: Path(path.replace(".md", " old.md"))})
        trial.plant("unrelated: cited lines move down", {path: old.replace(line, "\n\n" + line)})
        trial.plant("unrelated: a line in a cited note", {path: f"{old}\n{chance.choice(CHATTER)}\n"})

    with_evidence = [(id_, taken[turn.opening_text]) for id_, turn in kept.items() if turn.opening_text in taken]
    for id_, (path, at, line) in chance.sample(with_evidence, min(CHANGES_OF_EACH_KIND, len(with_evidence))):
        lines = trial.read(path).split("\n")
        back = "\n".join([*lines[:at], line, *lines[at:]])
        trial.plant("relevant: evidence comes into its note", {path: back}, id_, line)
        new = f"# {Path(path).stem}\n\n{line}\n"
        trial.plant("relevant: evidence comes in a new note", {"New.md": new}, id_, line)
        jottings = "\n".join([*chance.sample(CHATTER, 2), line, *chance.sample(CHATTER, 2)])
        trial.plant("relevant: evidence comes among jottings", {"Today.md": jottings}, id_, line)

    sent = {hit.path for turn in kept.values() for hit in turn.hits}
    for _ in range(CHANGES_OF_EACH_KIND):
        path = chance.choice(notes)
        trial.plant("unrelated: a line in any note", {path: f"{trial.read(path)}\n{chance.choice(CHATTER)}\n"})
        trial.plant("unrelated: a new note", {"Today.md": "\n\n".join(chance.sample(CHATTER, 3))})
        path = chance.choice([each for each in notes if each not in sent and " the " in trial.read(each)])
        trial.plant(
            "unrelated: a word in a note that no answer saw", {path: trial.read(path).replace(" the ", " a ", 1)}
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--keep", type=Path, help="work in this folder, reusing its vectors")
    parser.add_argument("--questions", type=Path, default=QUESTIONS[0])
    parser.add_argument("--answers", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    claude = ClaudeServer()
    claude.default = citing
    os.environ.update(ANTHROPIC_BASE_URL=claude.url, ANTHROPIC_API_KEY=KEY)
    with tempfile.TemporaryDirectory() as scratch, NotesApp((args.keep or Path(scratch)) / "home") as app:
        vault = shutil.copytree(args.vault, (args.keep or Path(scratch)) / "vault", dirs_exist_ok=True)
        app.settings.change(use_memory=False, extract_memories=False)
        for answer in app.answers.listed():
            app.answers.drop(answer.id)
        trial = Trial(app, vault, args.seed)
        cases = cases_in(args.questions)
        cases = trial.random.sample(cases, min(args.answers, len(cases)))
        taken = take_evidence_out(trial, cases[::2])
        app.index(vault)
        turns = [app.ask(case["question"]) for case in cases]
        kept = {app.answers.keep(turn.conversation).id: turn for turn in turns}
        print(json.dumps({"kept": len(kept), "stale at once": len(trial.stale())}))
        plant_changes(trial, kept, taken)
        for kind, marked in sorted(trial.outcomes.items()):
            print(json.dumps({"change": kind, "of": len(marked), "marked": sum(marked)}))
        began = time.process_time()
        for case in cases:
            app.search(case["question"], scope="notes")
        to_searching = statistics.median(trial.seconds) / (time.process_time() - began)
        print(
            json.dumps(
                {
                    "median_check_ms": round(statistics.median(trial.seconds) * 1000),
                    "to_searching_all": round(to_searching, 3),
                }
            )
        )


if __name__ == "__main__":
    main()
