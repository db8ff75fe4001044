"""The long form of tests/scenarios/test_withholding_by_search.py. docs/dev/benchmarks.md has the method."""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.claude_server import KEY, ClaudeServer
from tests.support.withholding_runs import WithholdingRun


def one_run(seed, steps):
    claude = ClaudeServer()
    os.environ.update(ANTHROPIC_BASE_URL=claude.url, ANTHROPIC_API_KEY=KEY)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            tally = WithholdingRun(seed, Path(scratch, "home"), Path(scratch, "notes"), claude).run(steps)
        assert not claude.refused, claude.refused
        return tally
    finally:
        claude.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=60)
    parser.add_argument("--steps", type=int, default=80)
    parser.add_argument("--first-seed", type=int, default=100)
    given = parser.parse_args()
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    total = Counter()
    failures = 0
    for seed in range(given.first_seed, given.first_seed + given.runs):
        try:
            total += one_run(seed, given.steps)
        except AssertionError as failure:
            failures += 1
            print(f"seed {seed}: {failure}", flush=True)
    print(f"{given.runs} runs of {given.steps} actions, {failures} failed: {dict(total)}")
    raise SystemExit(1 if failures else 0)


if __name__ == "__main__":
    main()
