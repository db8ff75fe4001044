from collections import Counter

import pytest

from tests.support.withholding_runs import WithholdingRun


@pytest.mark.parametrize("seed", range(3))
def test_no_request_holds_a_withheld_word(seed, home, tmp_path, claude):
    tally = Counter(WithholdingRun(seed, home, tmp_path / "notes", claude).run(steps=45))
    assert tally["requests after a sent word was withheld"] > 5
    assert tally["requests with placeholders"] > 5
