import pytest

from tests.support.apps import parts
from tests.support.files import QUESTION


def test_cost_and_the_monthly_cap(app, claude):
    usage = parts(app).spending.of_turn(app.ask(QUESTION).id)
    assert usage.cost == pytest.approx((usage.cache_write * 2.5 + usage.output * 10) / 1e6)
    app.asking.do_queued_jobs()
    assert parts(app).spending.this_month().cost > usage.cost
    app.settings.change(model="claude-opus-5-6")
    assert "$" not in str(parts(app).spending.of_turn(app.ask(QUESTION).id))
    app.settings.change(monthly_cap=0.001)
    assert "cap" in app.ask(QUESTION).problem and len(claude.requests) == 2
