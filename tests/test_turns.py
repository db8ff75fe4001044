import asyncio
import json
import os
import subprocess

import pytest

from notes_app.assistant.events import Activity, Streamed
from notes_app.assistant.intents import Ask, AskAgain
from notes_app.assistant.turn import MAX_TOOL_ROUNDS
from notes_app.core.sources import Source
from tests.support.apps import parts, paths, run_turn
from tests.support.claude_server import (
    KEY,
    STALL_BEFORE_HEADERS,
    ClaudeServer,
    Failure,
    Reply,
    call,
    cite,
    search_results,
    text,
)
from tests.support.commands import COMMAND
from tests.support.files import files_holding, write
from tests.support.system import free_port, wait_until

QUESTION = "Which worktop did we choose for the kitchen?"


def only_conversation(app):
    (conversation,) = app.conversations.recent()
    return conversation.id


def thinking_blocks(request):
    return [block for message in request["messages"] for block in message["content"] if block["type"] == "thinking"]


def test_a_streamed_and_cited_answer(app, claude):
    claude.will(
        lambda request: [
            text("You chose "),
            cite(request, "oak", "oiled oak"),
            text(" "),
            cite(request, "over quartz.", "Quartz"),
        ]
    )
    events = []
    turn = app.ask(QUESTION, on_event=events.append)
    assert (
        "".join(event.text for event in events if isinstance(event, Streamed))
        == turn.answer
        == "You chose oak over quartz."
    )
    assert [(c.hit.path, c.lines, c.quote[:9]) for c in turn.citations] == [
        ("kitchen.md", (11, 11), "Going wit"),
        ("kitchen.md", (13, 13), "Quartz is"),
    ]
    assert app.conversations.sent_request(only_conversation(app), turn.id) | {"stream": True} == claude.requests[0]
    app.ask("And the second one?", only_conversation(app))
    first, second = claude.requests
    assert (
        second["messages"][:1] == first["messages"] and "cache_control" in second and len(thinking_blocks(second)) == 1
    )
    assert second["messages"][-1]["content"][0]["source"] == "kitchen.md"


@pytest.mark.parametrize(
    "lie", [{"search_result_index": 99}, {"cited_text": "Pine."}, {"source": "x.md"}, {"end_block_index": 9}]
)
def test_a_false_citation_is_dropped(app, claude, lie):
    claude.will(lambda request: [cite(request, "Oak.", "oiled oak", **lie)])
    turn = app.ask(QUESTION)
    assert (turn.answer, turn.citations) == ("Oak.", [])
    assert app.ask("Go on", only_conversation(app)).state == "done"


def test_tools_work_together_and_fail_as_results(app, claude):
    calls = [
        call("read_note", path="quotes.md"),
        call("read_note", path="../x"),
        call("search_notes", query=3),
        call("launch"),
    ]
    calls += [
        call("list_notes"),
        call("search_memory", query="x"),
        call("search_notes", query="oven"),
        call("find_text", text="bar"),
    ]
    claude.will(calls, lambda request: [cite(request, "Hot.", "240 degrees")])
    turn = app.ask("hello")
    assert [block.get("is_error", False) for block in claude.requests[1]["messages"][-1]["content"]] == [
        False,
        *[True] * 3,
        *[False] * 4,
    ]
    assert [(citation.hit.path, citation.lines) for citation in turn.citations] == [("recipes/bread.md", (5, 5))]


def test_the_round_cap_ends_in_an_answer(app, claude):
    claude.default = lambda request: [text("Enough.")] if "tool_choice" in request else [call("list_notes")]
    turn = app.ask(QUESTION)
    assert (turn.answer, len(turn.tool_uses)) == ("Enough.", MAX_TOOL_ROUNDS)


@pytest.mark.parametrize("question", ["thanks!", "Hello", "ok, great", "What is the capital of Mongolia?"])
def test_nothing_is_recalled_when_nothing_is_relevant(app, claude, question):
    app.remember("I am allergic to walnuts.")
    assert app.ask(question).recalled == []


def test_a_short_question_may_change_the_subject(app, claude):
    app.ask(QUESTION)
    assert "Boiler.md" in paths(app.ask("Boiler pressure?", only_conversation(app)).recalled)


def test_a_mention_narrows_recall(app, claude):
    assert set(paths(app.ask("What does @recipes/ say about the worktop?").recalled)) == {"recipes/bread.md"}


def test_a_new_conversation_recalls_old_ones(app, claude):
    claude.will([call("read_note", path="quotes.md")], [text("Noted: the plumber is Wojciech.")])
    app.ask("My plumber is called Wojciech.")
    turns = [hit for hit in app.ask("What was the plumber's name?").recalled if hit.kind == "turn"]
    assert {(hit.role, hit.author) for hit in turns} >= {("user", ""), ("assistant", "this assistant")}
    assert "your own earlier answer" in claude.last_sent()
    found = app.search("read quotes.md joinery", scope="turns")[0]
    assert found.role == "tool" and "joinery" not in found.text


HALF = [text("Half an ans")]
FAILURES = [
    (Failure(401, "authentication_error"), "key"),
    (Failure(429, "rate_limit_error", retry_after="3600"), "60 minutes"),
    (Failure(400, "invalid_request_error", f"bad {KEY}"), "refused"),
    (Reply(HALF, fault="drop"), "broke"),
    (Reply(HALF, fault="end"), "broke"),
    (Reply(HALF, fault="error"), "overloaded"),
    (Reply([], stop="refusal"), "declined"),
    (Reply([*HALF, call("read_note", path="quo")], stop="max_tokens"), "length limit"),
    (Reply([text(" ")]), "without an answer"),
]


@pytest.mark.parametrize(("failure", "word"), FAILURES)
def test_a_failure_is_plain_is_no_answer_and_can_be_retried(app, claude, home, failure, word):
    claude.will(failure)
    turn = app.ask(QUESTION)
    assert word in turn.problem and turn.answer == "" and turn.tool_uses == []
    assert [hit.text for hit in app.search(f"half ans {word} worktop", scope="turns")] == [QUESTION]
    retried = app.ask(None, only_conversation(app))
    assert (retried.id, retried.state, retried.answer, retried.partial) == (turn.id, "done", "All right.", "")
    assert files_holding(home, KEY) == []


def test_no_key_no_network_and_an_unknown_model(app, claude, monkeypatch):
    app.settings.change(model="claude-imaginary")
    assert "claude-imaginary was not found" in app.ask(QUESTION).problem
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{free_port()}")
    assert "could not be reached" in app.ask(QUESTION).problem
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    turn = app.ask(QUESTION)
    assert "no API key" in turn.problem and turn.recalled[0].path == "kitchen.md"


def test_a_rate_limit_is_waited_out_in_view(app, claude):
    claude.will(
        Failure(429, "rate_limit_error", retry_after="0.05"), Failure(529, "overloaded_error", retry_after="0.02")
    )
    events = []
    assert app.ask(QUESTION, on_event=events.append).state == "done"
    assert [event.seconds for event in events if isinstance(event, Activity) and event.seconds] == [0.05, 0.02]


@pytest.mark.parametrize("stall", [STALL_BEFORE_HEADERS, Reply(HALF, fault="stall")])
def test_stop_works_while_the_server_stalls(app, claude, stall):
    claude.will(stall)
    events = []

    async def stop_it():
        task = asyncio.create_task(app.asking.start(Ask("c", QUESTION), events.append).run())
        while not claude.requests or (stall is not STALL_BEFORE_HEADERS and not isinstance(events[-1], Streamed)):
            await asyncio.sleep(0.01)
        task.cancel()
        return await task

    turn = asyncio.run(stop_it())
    assert (turn.state, turn.partial) == ("stopped", "" if stall is STALL_BEFORE_HEADERS else "Half an ans")
    assert app.ask("Go on", "c").state == "done"


def test_pause_holds_before_the_tools_and_stop_leaves_a_valid_history(app, claude):
    events = []

    async def pause_then_stop():
        run, loop = app.asking.start(Ask("c", QUESTION), events.append), asyncio.get_running_loop()
        claude.will(lambda _: (loop.call_soon_threadsafe(run.may_continue.clear), [call("list_notes")])[1])
        task = asyncio.create_task(run.run())
        while not any(isinstance(event, Activity) and event.text == "Paused" for event in events):
            await asyncio.sleep(0.01)
        task.cancel()
        return await task

    assert [type(step).__name__ for step in asyncio.run(pause_then_stop()).steps] == ["Question", "Reply"]
    assert app.ask(None, "c").state == app.ask("And then?", "c").state == "done"
    assert "interrupted" in claude.last_sent() and len(thinking_blocks(claude.requests[-1])) == 2


def test_a_killed_process_loses_nothing(app, claude):
    claude.will([call("read_note", path="quotes.md")], Reply(HALF, fault="stall"))
    child = subprocess.Popen([*COMMAND, "ask", QUESTION], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wait_until(lambda: parts(app).database.value("SELECT partial FROM outcomes"))
    child.kill()
    child.wait()
    (turn,) = app.conversations.turns(only_conversation(app))
    assert ([type(step).__name__ for step in turn.steps], turn.partial) == (
        ["Question", "Reply", "ToolResults"],
        "Half an ans",
    )
    assert app.ask("Go on", only_conversation(app)).state == "done"


def test_a_changed_prefix_drops_thinking_once(app, claude):
    claude.will(lambda request: [cite(request, "Oak.", "oiled oak")])
    app.ask(QUESTION)
    app.settings.change(instructions="Answer in French.", effort="low")
    for question in ("Two", "Three"):
        app.ask(question, only_conversation(app))
    assert [len(thinking_blocks(request)) for request in claude.requests] == [0, 0, 1]
    assert "French" in claude.requests[-1]["system"] and claude.requests[-1]["output_config"] == {"effort": "low"}


def test_editing_and_answering_without_a_source(app, claude):
    first = app.ask(QUESTION)
    conversation = only_conversation(app)
    claude.will([call("read_note", path="kitchen.md"), call("search_notes", query="oak")])
    run_turn(app, AskAgain(conversation, first.id, without=Source.note("", "kitchen.md")))
    assert "oiled oak" not in claude.last_sent() and claude.last_sent().count(QUESTION) == 1
    assert [turn.replaced for turn in app.conversations.turns(conversation)] == [True, False]


def test_an_exclusion_reaches_back(app, claude, home):
    claude.will(
        [call("read_note", path="private/diary.md"), call("list_notes")],
        lambda r: [cite(r, "It is zanzibar-7731.", "zanzibar")],
    )
    app.ask("What is the safe's combination?")
    first = only_conversation(app)
    claude.will([call("list_notes")], lambda request: [cite(request, "Oak.", "oiled oak")])
    app.ask(QUESTION, first)
    claude.will(lambda request: [cite(request, "I said zanzibar-7731.", "It is zanzibar")])
    app.ask("What did you say the safe's combination was?")
    app.notes.exclude("Private/")
    assert "zanzibar" not in str(app.search("safe combination zanzibar", limit=50))
    for conversation in [None, *(conversation.id for conversation in app.conversations.recent())]:
        claude.will(
            [
                call("search_memory", query="safe"),
                call("read_note", path="private/diary.md"),
                call("find_text", text="7731"),
            ]
        )
        claude.requests.clear()
        app.ask("Tell me the safe's combination again", conversation)
        assert "zanzibar" not in json.dumps(claude.requests) and "diary" not in json.dumps(claude.requests[0])
    assert "Oak." in claude.last_sent()
    app.asking.do_queued_jobs()
    assert "zanzibar" not in json.dumps(claude.forms)


def test_three_hundred_turns_stay_within_a_budget(app, claude):
    app.settings.change(history_tokens=6000, extract_memories=False)
    claude.default = lambda request: [text("A reply of some length. " * 12)]
    app.ask("The code word is marzipan.")
    conversation = only_conversation(app)
    for number in range(299):
        claude.will(*[[call("read_note", path="kitchen.md")]] * (number % 5 == 0))
        assert app.ask(f"Question {number} about the kitchen worktop", conversation).state == "done"
    sizes = [len(json.dumps(request)) for request in claude.requests]
    assert max(sizes[200:]) < 1.25 * max(sizes[:100]) < 60_000
    assert "A made-up summary" in claude.last_sent() and len(claude.requests[-1]["messages"]) < 40
    assert len(app.conversations.turns(conversation)) == 300
    assert any(shown.summary for shown in app.conversations.page(conversation, 30).shown)
    assert "marzipan" in str(app.ask("What was the code word?", conversation).recalled)


def test_a_summary_of_an_excluded_note_is_not_sent(app, claude):
    app.settings.change(history_tokens=1000)
    claude.fill = lambda request: {"summary": request["messages"][0]["content"][:600]}
    claude.will(lambda request: [cite(request, "It is zanzibar-7731.", "zanzibar")])
    app.ask("What is the safe's combination?")
    for _ in range(4):
        app.ask(QUESTION, only_conversation(app))
    assert "zanzibar" in claude.last_sent() and parts(app).conversations.summaries(only_conversation(app))
    app.notes.exclude("private/")
    claude.forms.clear()
    app.ask(QUESTION, only_conversation(app))
    assert "zanzibar" not in claude.last_sent() + json.dumps(claude.forms)


def test_cost_and_the_monthly_cap(app, claude):
    usage = parts(app).spending.of_turn(app.ask(QUESTION).id)
    assert usage.cost == pytest.approx((usage.input * 2 + usage.output * 10) / 1e6)
    app.asking.do_queued_jobs()
    assert parts(app).spending.this_month().cost > usage.cost
    app.settings.change(model="claude-opus-5-6")
    assert "$" not in str(parts(app).spending.of_turn(app.ask(QUESTION).id))
    app.settings.change(monthly_cap=0.001)
    assert "cap" in app.ask(QUESTION).problem and len(claude.requests) == 2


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


def test_the_live_check_passes_on_a_tool_using_cited_reply(app, claude):
    claude.will([call("read_note", path="lighthouse.md")], lambda request: [cite(request, "Biscuit.", "Biscuit")])
    assert {check.state for check in app.doctor.run_checks(live=True)} == {"ok"}
    assert "worktop" not in json.dumps(claude.requests)


@pytest.mark.live
@pytest.mark.skipif(not os.environ.get("ANTHROPIC_API_KEY"), reason="needs ANTHROPIC_API_KEY")
def test_the_live_api(app):
    turn = app.ask("Read kitchen.md with read_note, and tell me which worktop we chose.")
    assert turn.tool_uses and "kitchen.md" in [citation.hit.path for citation in turn.citations]
    assert app.ask("Remember that I like oak.", only_conversation(app)).state == "done"
    app.asking.do_queued_jobs()
    assert app.memories.recent() and app.asking.queued_jobs() == 0


def test_an_exclusion_follows_a_moved_note_and_uncited_repeats(app, claude, notes):
    claude.will(lambda request: [cite(request, "It is zanzibar-7731.", "zanzibar")])
    claude.will(lambda request: [cite(request, "Oak. And the code was 7731.", "oiled oak")])
    app.ask("What is the safe's combination?")
    conversation = only_conversation(app)
    app.ask(QUESTION, conversation)
    app.notes.exclude(f"./{write(notes / 'hidden', {'x.md': 'x'}).name}")
    (notes / "private" / "diary.md").rename(notes / "hidden" / "moved.md")
    for where in (conversation, None):
        app.ask("Tell me the worktop and the safe's code again", where)
        assert "7731" not in claude.last_sent()


def test_requests_stay_bounded_when_no_summary_can_be_had(app, claude):
    app.settings.change(history_tokens=2000)
    claude.fill = lambda _: Failure(404, "not_found_error")
    app.ask(QUESTION)
    assert {app.ask(f"{QUESTION} {number}", only_conversation(app)).state for number in range(30)} == {"done"}
    assert len(claude.forms) > len(parts(app).conversations.summaries(only_conversation(app))) > 0
    assert max(len(request["messages"]) for request in claude.requests) < 25


def test_with_no_key_a_doubtful_passage_beats_none(bare_app):
    bare_app.notes.use_sample_notes()
    bare_app.index()
    turn = bare_app.ask("which stone did we rule out for the counter?")
    assert "no API key" in turn.problem and "Quartz" in turn.recalled[0].text
    assert bare_app.ask("hello").recalled == []


def test_a_note_excluded_during_its_answer_is_not_sent_again(app, claude):
    claude.will(lambda request: (app.notes.exclude("private/"), [cite(request, "It is zanzibar-7731.", "zanzibar")])[1])
    claude.will([text("I cannot say any more.")])
    app.ask("What is the safe's combination?")
    conversation = only_conversation(app)
    for where in (conversation, None, conversation):
        app.ask("Tell me the safe's combination again", where)
        assert "zanzibar" not in claude.last_sent()
    assert "I cannot say any more." in claude.last_sent()


def test_an_answer_that_names_an_excluded_note_is_not_sent_again(app, claude):
    claude.will([call("list_notes")], lambda request: [cite(request, "Oak. See private/diary.md too.", "oiled oak")])
    app.ask(QUESTION)
    app.notes.exclude("private/")
    app.ask("Go on", only_conversation(app))
    assert "diary" not in claude.last_sent()
