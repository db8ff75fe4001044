"""A short run of the search in tests/benchmarks/faults.py, which says what must hold."""

import json
import sys

from tests.support.commands import run
from tests.support.damage import needs_dbstat
from tests.support.system import linux_only


@linux_only
@needs_dbstat
def test_kills_a_full_disk_and_bad_pages_keep_the_promises(request):
    command = [sys.executable, "-m", "tests.benchmarks.faults"]
    done = run("--faults", 36, "--faults-per-world", 24, command=command, cwd=request.config.rootpath)
    result = json.loads(done.stdout)
    assert result["problems"] == []
    assert (result["faults in a small database"], result["faults in a large database"]) == (24, 12)
