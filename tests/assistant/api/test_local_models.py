import json

import pytest

from tests.support.apps import only_conversation
from tests.support.claude_server import (
    KEY,
    ClaudeServer,
    Failure,
    call,
    search_results,
    text,
)
from tests.support.files import QUESTION


@pytest.fixture
def local(app, claude, monkeypatch):
    server = ClaudeServer(local=True)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: gateway-secret")
    app.settings.change(local_url=server.url + "/v1", local_model="small", local_context=4096)
    yield server
    server.close()
    assert not server.refused and not claude.headers_seen
    assert KEY not in str(server.headers_seen) and "gateway-secret" not in str(server.headers_seen)


def test_a_local_model_gets_plain_text_and_its_citations_are_checked(app, local):
    local.will([text("You went with oiled oak [1]. The moon is cheese [1]. See [40], `a [1]`.")])
    turn = app.ask("Is the worktop oak or quartz?")
    assert not search_results(local.requests[0]) and "[1] kitchen.md" in local.last_sent()
    assert [(citation.hit.path, citation.lines) for citation in turn.citations] == [("kitchen.md", (11, 11))]
    assert turn.answer == "You went with oiled oak. The moon is cheese [1]. See [40], `a [1]`."


def test_a_local_context_is_respected(app, local, notes):
    (notes / "long.md").write_text("Many words on many lines.\n" * 3000)
    for number in range(8):
        local.will(*([call("read_note", path="long.md")] for _ in range(4)))
        assert app.ask(f"{QUESTION} ({number})", only_conversation(app) if number else None).state == "done"
    assert all(
        "tools" in request and len(json.dumps(request)) / 3.5 + request["max_tokens"] < 4096
        for request in local.requests
    )


@pytest.mark.parametrize("says_so_beforehand", [False, True])
def test_a_local_model_without_tools_answers_from_recall(app, local, notices, says_so_beforehand):
    local.template_has_tools = not says_so_beforehand
    local.default = lambda request: (
        Failure(400, message="small does not support tools") if "tools" in request else [text("Oak.")]
    )
    assert app.ask(QUESTION).answer == "Oak."
    assert "cannot call tools" in notices[-1] and "oiled oak" in local.last_sent()
    assert len(local.requests) == 2 - says_so_beforehand
