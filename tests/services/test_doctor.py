import json

from tests.support.claude_server import (
    call,
    cite,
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
