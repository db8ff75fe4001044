import json

from tests.support.claude_cache import PromptCache
from tests.support.claude_server import (
    call,
    cite,
    text,
)


def test_the_live_check_passes_on_a_tool_using_cited_reply(app, claude):
    claude.will([call("read_note", path="lighthouse.md")], lambda request: [cite(request, "Biscuit.", "Biscuit")])
    assert {check.state for check in app.settings.run_checks(live=True)} == {"ok"}
    assert "worktop" not in json.dumps(claude.requests)


def test_the_live_check_names_the_workspace(bare_app, claude):
    claude.workspace = "wrkspc_01"
    bare_app.settings.change(workspace="wrkspc_01")
    claude.will([call("read_note", path="lighthouse.md")], lambda request: [cite(request, "Biscuit.", "Biscuit")])
    assert bare_app.settings.run_checks(live=True)[-1].state == "ok"


def live_states(app):
    return {check.name: check.state for check in app.settings.run_checks(live=True) if "live" in check.name}


def test_the_live_check_says_which_parts_worked(bare_app, claude):
    claude.will([text("Biscuit.")])
    assert live_states(bare_app) == {"live": "ok", "live tool": "failed", "live citation": "failed", "live cache": "ok"}


def test_the_live_check_notices_a_cache_that_is_never_hit(bare_app, claude):
    def answer_and_forget(_request):
        claude.cache = PromptCache()
        return [text("Ginger.")]

    claude.will([call("read_note", path="lighthouse.md")], lambda request: [cite(request, "Biscuit.", "Biscuit")])
    claude.default = answer_and_forget
    assert live_states(bare_app) == {"live": "ok", "live tool": "ok", "live citation": "ok", "live cache": "failed"}


def test_the_live_check_is_paid_for_by_the_month_and_by_none_of_the_users_replies(app, claude):
    turn = app.ask("Which worktop?")
    before = app.conversations.usage_of(turn)
    live_states(app)
    assert app.conversations.usage_of(turn) == before
    assert app.indexing.this_month().cost > before.cost
