import json

import pytest

from tests.support.apps import only_conversation
from tests.support.claude_server import (
    KEY,
    ClaudeServer,
    Failure,
    Ollama,
    Reply,
    call,
    search_results,
    text,
    thinking_blocks,
    thought,
)
from tests.support.files import QUESTION


@pytest.fixture
def local(app, claude, monkeypatch):
    server = ClaudeServer(local=True)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", "X-Gateway: gateway-secret")
    app.settings.change(local_url=server.url + "/v1", local_model="small", local_context=4096, workspace="wrkspc_01")
    yield server
    server.close()
    assert not server.refused and not claude.headers_seen
    assert KEY not in str(server.headers_seen) and "gateway-secret" not in str(server.headers_seen)
    assert "wrkspc_01" not in str(server.headers_seen)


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


def test_ollama_says_beforehand_that_a_model_has_no_tools(app, local):
    local.ollama = Ollama(capabilities=("completion",))
    assert app.ask(QUESTION).state == "done"
    assert "tools" not in local.requests[0]


def test_another_error_that_mentions_a_tool_leaves_tools_on(app, local, notices):
    local.will(Failure(500, message="error parsing tool call: unexpected end of JSON input", retry_after="0.01"))
    assert app.ask(QUESTION).state == "done"
    assert "tools" in local.requests[-1]
    assert notices == []


@pytest.mark.parametrize("ollama", [Ollama(context=4096), None], ids=["Ollama", "llama.cpp"])
def test_the_servers_context_counts_where_it_is_smaller_than_the_setting(app, local, notes, ollama):
    local.ollama = ollama
    local.context = 4096
    app.settings.change(local_context=8192)
    (notes / "long.md").write_text("Many words on many lines.\n" * 3000)
    for number in range(4):
        local.will(*([call("read_note", path="long.md")] for _ in range(3)))
        assert app.ask(f"{QUESTION} ({number})", only_conversation(app) if number else None).state == "done"
    app.asking.do_queued_jobs()
    assert app.asking.queued_jobs() == 0


def test_a_context_too_small_for_the_tools_is_named(app, local):
    local.ollama = Ollama(context=2048)
    assert "2,048 tokens" in app.ask(QUESTION).problem
    assert local.requests == []


@pytest.mark.parametrize("status", [400, 500])
@pytest.mark.parametrize(
    "message",
    [
        "the prompt is longer than the context length currently available to the model",
        "the input length exceeds the context length",
        "request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it",
    ],
)
def test_a_request_that_is_too_long_is_sent_again_shorter(app, local, notes, status, message):
    app.settings.change(local_context=8192)
    (notes / "long.md").write_text("Many words on many lines.\n" * 3000)
    local.will(*([call("read_note", path="long.md")] for _ in range(2)), Failure(status, message=message))
    assert app.ask(QUESTION).state == "done"
    too_long, shorter = (len(json.dumps(request)) for request in local.requests[-2:])
    assert shorter < too_long


def test_a_model_that_thinks_may_use_all_of_the_context_that_is_left(app, local):
    def think_at_length(request):
        if request["max_tokens"] < 4000:
            return Reply([thought("Hmm.")], stop="max_tokens")
        return [thought("Hmm."), text("Oak.")]

    app.settings.change(local_context=8192)
    local.will(think_at_length)
    assert app.ask(QUESTION).answer == "Oak."


@pytest.mark.parametrize("ollama", [Ollama(8192, ("tools", "thinking")), None], ids=["Ollama", "llama.cpp"])
def test_a_full_request_leaves_a_model_that_thinks_more_room(app, local, notes, ollama):
    local.ollama = ollama
    local.template = "{% if enable_thinking %}<think>{% endif %}"
    app.settings.change(local_context=8192)
    (notes / "long.md").write_text("Many words on many lines.\n" * 3000)
    local.will(*([call("read_note", path="long.md")] for _ in range(7)))
    assert app.ask(QUESTION).state == "done"
    assert min(request["max_tokens"] for request in local.requests) > 2400


def test_thinking_is_kept_between_rounds_and_not_between_turns(app, local):
    local.will([thought("First the list."), call("list_notes")], [thought("Now I know."), text("Oak.")])
    app.ask(QUESTION)
    app.ask("Why?", only_conversation(app))
    assert [thinking_blocks(request) for request in local.requests] == [[], [thought("First the list.")], []]


def test_thinking_makes_way_for_what_the_tools_found(app, local):
    local.will([thought("Let me see. " * 1000), call("read_note", path="recipes/bread.md")])
    assert app.ask(QUESTION).state == "done"
    assert "240 degrees" in local.last_sent()


def test_a_local_model_costs_nothing_whatever_its_name(app, local):
    app.settings.change(local_model="claude-opus-5-6", monthly_cap=0)
    assert app.ask(QUESTION).state == "done"
    assert app.indexing.this_month().cost is None
