import pytest

from notes_app.assistant.api.models import Usage
from tests.support.apps import asked, parts
from tests.support.claude_server import Offered
from tests.support.commands import run, run_json
from tests.support.files import QUESTION

UNKNOWN = "claude-saga-7"


@pytest.fixture
def unknown_model(app, claude):
    claude.models[UNKNOWN] = Offered()
    app.settings.change(model=UNKNOWN)


@pytest.mark.parametrize(("model", "dollars_in", "out"), [("claude-sonnet-5-6", 2, 10), ("claude-opus-5-6", 4, 20)])
def test_a_turn_costs_what_the_table_says(app, claude, model, dollars_in, out):
    app.settings.change(model=model)
    usage = app.conversations.usage_of(app.ask(QUESTION))
    assert usage.cost == pytest.approx((usage.cache_write * 1.25 * dollars_in + usage.output * out) / 1e6)
    assert "highest" not in str(usage)


def test_background_work_counts_towards_the_month(app, claude):
    usage = app.conversations.usage_of(app.ask(QUESTION))
    app.asking.do_queued_jobs()
    assert app.indexing.this_month().cost > usage.cost


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "claude-opus-5-6", UNKNOWN])
def test_the_cap_stops_every_model(app, claude, unknown_model, model):
    app.settings.change(model=model, monthly_cap=0.001)
    assert app.ask(QUESTION).state == "done"
    assert "cap" in app.ask(QUESTION).problem
    assert len(claude.requests) == 1


@pytest.mark.parametrize("conversation", ["kept", "private-1"])
def test_a_model_with_no_known_price_is_estimated_at_the_highest(app, unknown_model, conversation):
    usage = app.conversations.usage_of(asked(app, conversation, QUESTION))
    assert usage.cost == pytest.approx((usage.cache_write * 12.5 + usage.output * 50) / 1e6)
    assert "1 call estimated at the highest price" in str(usage)
    assert app.indexing.this_month() == usage


def test_the_command_line_shows_the_estimate_as_one(unknown_model):
    assert "estimated at the highest price" in run("ask", QUESTION).stderr
    assert "estimated at the highest price" in run("status").stdout
    assert run_json("status")["month"]["unpriced_calls"] == 1


@pytest.mark.parametrize(("model", "cost"), [("claude-opus-5-6", 4), (UNKNOWN, 10), ("llama3", None)])
def test_what_the_first_release_stored_without_a_cost_is_priced_now(bare_app, model, cost):
    parts(bare_app).spending.record(model, Usage(input=1_000_000), turn=None)
    assert bare_app.indexing.this_month().cost == cost


def test_spending_survives_a_restore_and_is_counted_once(app, claude, tmp_path):
    first = app.ask(QUESTION)
    cost_of_first = app.conversations.usage_of(first)
    app.backups.back_up(archive := tmp_path / "older.zip")
    app.ask(QUESTION)
    spent = app.indexing.this_month().cost
    app.settings.change(monthly_cap=(cost_of_first.cost + spent) / 2)
    replaced = app.backups.restore(archive).replaced
    assert "cap" in app.ask(QUESTION).problem
    assert app.conversations.usage_of(first) == cost_of_first
    for again in (archive, replaced):
        app.backups.restore(again)
        assert app.indexing.this_month().cost == pytest.approx(spent)
