"""Index time, disk, memory and search time at one and at ten times the vault."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from tests.benchmarks import score
from tests.benchmarks.notes import PRODUCT, QUESTIONS, cases_in
from tests.support.commands import COMMAND


def copy_vault(vault, target, copies):
    """Each copy's titles are numbered, so that no passage can reuse another's vector."""
    for file in vault.rglob("*.md"):
        for number in range(copies):
            path = target / f"copy{number}" / file.relative_to(vault)
            path.parent.mkdir(parents=True, exist_ok=True)
            text = re.sub(
                r"^(?:title: .*[^\"'\n]|# .*)", rf"\g<0> {number}", file.read_text("utf-8"), count=1, flags=re.MULTILINE
            )
            path.write_text(text, "utf-8")


def measured(arguments, environment):
    """Seconds, and peak memory in MB."""
    start = time.perf_counter()
    child = subprocess.Popen(
        [*COMMAND, *arguments], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return round(time.perf_counter() - start, 1), usage.ru_maxrss // 1024


def measure(vault, work, copies):
    copy_vault(vault, work / "vault", copies)
    app = score.App(PRODUCT, work / "home")
    seconds, peak = measured(["index", work / "vault"], app.env)
    status = json.loads(subprocess.check_output([*COMMAND, "status", "--json"], env=app.env))
    disk = sum(file.stat().st_size for file in (work / "home").rglob("*")) // 10**6
    _, costs = app.search([case["question"] for case in cases_in(QUESTIONS[0])], "notes", 40)
    return {"passages": status["passages"], "index_s": seconds, "index_peak_mb": peak, "disk_mb": disk, **costs}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as scratch:
            print(json.dumps({"copies": size, **measure(parser.parse_args().vault, Path(scratch), size)}), flush=True)
