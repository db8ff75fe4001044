"""Requests keep to what the API lists of a model, and to the table where it lists nothing."""

import pytest

from tests.support.claude_server import Offered, call
from tests.support.files import QUESTION

PLAIN = Offered(efforts=(), structured_outputs=False, max_tokens=4096)


def use(app, claude, name, offered):
    claude.models[name] = offered
    app.settings.change(model=name, background_model=name, effort="xhigh")


@pytest.mark.parametrize("name", ["claude-saga-7", "claude-opus-5-6"])
def test_a_listed_model_without_effort_or_formats_chats_and_fills_forms(app, claude, name):
    use(app, claude, name, PLAIN)
    assert app.ask(QUESTION).state == "done"
    app.asking.do_queued_jobs()
    assert app.conversations.recent()[0].title == "A made-up title"


def test_an_effort_that_the_model_lacks_becomes_the_next_below_and_is_said_once(app, claude, notices):
    use(app, claude, "claude-saga-7", Offered(efforts=("low", "high", "max")))
    app.ask(QUESTION)
    app.ask(QUESTION)
    assert claude.requests[0]["output_config"] == {"effort": "high"}
    assert sum("xhigh" in notice for notice in notices) == 1


def test_an_alias_gets_what_is_listed_under_its_dated_id(app, claude):
    offered = Offered(efforts=("medium",))
    claude.models = {"claude-saga-7-20261201": offered}
    use(app, claude, "claude-saga-7", offered)
    claude.unlisted.add("claude-saga-7")
    app.ask(QUESTION)
    assert claude.requests[0]["output_config"] == {"effort": "medium"}


@pytest.mark.parametrize(
    ("name", "offered", "effort"),
    [
        ("claude-sonnet-5-6", Offered(), "xhigh"),
        ("claude-haiku-4-5", Offered(efforts=()), None),
        ("claude-saga-7", Offered(efforts=(), structured_outputs=False), None),
    ],
)
def test_behind_a_gateway_with_no_list_the_table_decides(app, claude, name, offered, effort):
    claude.lists_models = False
    use(app, claude, name, offered)
    assert app.ask(QUESTION).state == "done"
    app.asking.do_queued_jobs()
    assert claude.requests[0].get("output_config", {}).get("effort") == effort
    assert app.asking.queued_jobs() == 0


def test_the_list_is_fetched_once(app, claude):
    app.ask(QUESTION)
    requests_so_far = len(claude.headers_seen)
    app.ask(QUESTION)
    assert len(claude.headers_seen) == requests_so_far + 1


@pytest.mark.parametrize("capabilities", [None, ["chat"], {"effort": True}])
def test_a_gateways_list_in_a_form_of_its_own_leaves_the_table_in_force(app, claude, capabilities):
    class InItsOwnForm(Offered):
        def listing(self, name):
            return {"id": name, "max_tokens": None, "max_input_tokens": "plenty", "capabilities": capabilities}

    use(app, claude, "claude-sonnet-5-6", InItsOwnForm())
    assert app.ask(QUESTION).state == "done"
    assert claude.requests[0]["output_config"] == {"effort": "xhigh"}


def test_a_small_listed_context_is_kept_to(app, claude, notes):
    use(app, claude, "claude-saga-7", Offered(max_input_tokens=16_000))
    (notes / "long.md").write_text("Many words on many lines.\n" * 3000)
    claude.will(*([call("read_note", path="long.md")] for _ in range(7)))
    assert app.ask(QUESTION).state == "done"


@pytest.mark.parametrize("name", ["claude-sonnet-5-6", "claude-haiku-5-5"])
@pytest.mark.parametrize(("retires_at", "when"), [("2027-03-01T00:00:00Z", "on 2027-03-01"), (None, "not set yet")])
def test_a_deprecated_model_answers_with_one_warning_and_is_not_offered(app, claude, notices, name, retires_at, when):
    claude.models[name] = Offered(lifecycle="deprecated", retires_at=retires_at)
    assert [app.ask(QUESTION).state for _ in range(2)] == ["done", "done"]
    assert sum(name in notice and when in notice for notice in notices) == 1
    assert set(app.asking.list_models()) == set(claude.models) - {name}
