"""The API's web search. The stand-in refuses every history that the real API is known to refuse."""

import json

import pytest

from notes_app.app import NotesApp
from notes_app.assistant import turn as turn_module
from notes_app.assistant.intents import Ask, Retry
from notes_app.conversations.turns import TurnState, new_conversation_id
from tests.support.apps import run_turn
from tests.support.attachments import png
from tests.support.claude_server import (
    ClaudeServer,
    Failure,
    Offered,
    Reply,
    call,
    cite,
    cite_page,
    found,
    search,
    search_tool,
    searched,
    text,
    thinking_blocks,
)
from tests.support.commands import run, run_json
from tests.support.files import write

SHOP = "https://www.shop.example/oil"
PAGES = {SHOP: "Hard wax oil"}


def answer(query="oil price"):
    return [text("I will look."), *searched(query, PAGES), cite_page("It is €34.", SHOP, "Now &euro;34")]


def with_web(app, question="Is that still the price?", conversation=None):
    return run_turn(app, Ask(conversation or new_conversation_id(), question, searches_web=True))


@pytest.fixture
def priced(app, notes):
    write(notes, {"oil.md": "# Oil\n\nHard wax oil from Zanzibar Timber was 31.50 a litre."})
    app.index()
    return app


def test_it_is_off_until_a_conversation_switches_it_on_and_the_first_time_has_a_warning(app, claude):
    first = run_json("ask", "Is that still the price?")
    assert search_tool(claude.requests[-1]) is None and "the globe" in claude.requests[-1]["system"]

    claude.will(answer())
    done = run("ask", "Look it up", "--web", "--conversation", first["conversation"], "--json")
    reply = json.loads(done.stdout)
    assert "words from your notes" in done.stderr and "Searched the web for “oil price”" in done.stderr
    assert reply["answer"] == "I will look.\n\nIt is €34."
    (citation,) = reply["citations"]
    assert citation.items() >= {"url": SHOP, "title": "Hard wax oil", "path": None, "quote": "Now €34"}.items()
    assert reply["usage"]["searches"] == 1 and reply["usage"]["cost"] > 0.01

    # Another process goes on with the results, the citation and the thinking as they came.
    run("ask", "And then?", "--conversation", first["conversation"])
    assert search_tool(claude.requests[-1]) and "encrypted_index" in claude.last_sent()
    assert thinking_blocks(claude.requests[-1])

    run("ask", "And then?", "--conversation", first["conversation"], "--no-web")
    assert search_tool(claude.requests[-1]) is None
    assert "words from your notes" not in run("ask", "Again", "--web").stderr
    app.ask("Something else")
    assert search_tool(claude.requests[-1]) is None


def test_web_citations_mix_with_those_of_notes_and_a_page_that_was_not_found_is_not_cited(priced, claude):
    made_up = cite_page("Or €9.", "https://elsewhere.example/", "€9")
    claude.will(lambda request: [*answer(), cite(request, "You paid 31.50.", "31.50"), made_up])
    turn = with_web(priced, "Is the price of hard wax oil still right?")
    assert [each.hit.id or each.hit.path for each in turn.citations] == [SHOP, "oil.md"]
    assert f"[Hard wax oil]({SHOP})" in priced.conversations.as_markdown(turn.conversation)
    assert priced.ask("Thanks", turn.conversation).is_done


def test_a_paused_turn_goes_on_even_after_a_failure_and_a_restart(app, claude):
    waiting = search("second")
    claude.will(Reply([*searched("first", PAGES), waiting], stop="pause_turn"), Failure(403, "permission_error"))
    failed = with_web(app)
    assert claude.requests[-1]["messages"][-1]["content"][-1]["id"] == waiting["id"]

    claude.will([found(waiting, PAGES), cite_page("€34.", SHOP, "€34")])
    with NotesApp(may_own_chroma=False) as again:
        turn = run_turn(again, Retry(failed.conversation))
        assert turn.is_done and [each.query for each in turn.web_searches] == ["first", "second"]
        assert again.ask("Thanks", turn.conversation).is_done


def test_a_search_that_never_ran_is_not_sent_again(app, claude):
    claude.will(Reply([search("first")], stop="pause_turn"), Failure(403, "permission_error"))
    failed = with_web(app)
    app.conversations.set_searches_web(failed.conversation, False)
    claude.will(Failure(403, "permission_error"))
    run_turn(app, Retry(failed.conversation))
    assert with_web(app, "Never mind", failed.conversation).is_done
    assert "server_tool_use" not in claude.last_sent()


def test_a_search_beside_one_of_our_tools(priced, claude):
    waiting = search("oil price")
    claude.will([waiting, call("read_note", path="oil.md")], [found(waiting, PAGES), cite_page("€34.", SHOP, "€34")])
    turn = with_web(priced)
    assert turn.citations and str(turn.web_searches[0]) == "Searched the web for “oil price”"
    priced.ask("Thanks", turn.conversation)
    assert len(thinking_blocks(claude.requests[-1])) == 2


@pytest.mark.parametrize("obstacle", ["a picture", "the last round"])
def test_a_waiting_search_is_dropped_if_more_than_results_must_follow_it(app, claude, notes, monkeypatch, obstacle):
    write(notes, {"red.png": png()})
    if obstacle == "the last round":
        monkeypatch.setattr(turn_module, "MAX_TOOL_ROUNDS", 1)
    ours = call("read_note", path="red.png") if obstacle == "a picture" else call("list_notes")
    claude.will([search("oil price"), ours], [text("I could not search.")])
    turn = with_web(app)
    assert turn.is_done and turn.web_searches[0].problem == "no results came"


def test_pauses_without_end_stop_at_the_limit_on_rounds(app, claude, monkeypatch):
    monkeypatch.setattr(turn_module, "MAX_TOOL_ROUNDS", 2)
    claude.will(*(Reply(searched("oil", PAGES), stop="pause_turn") for _ in range(2)), [text("So far: €34.")])
    assert with_web(app).is_done and claude.requests[-1]["tool_choice"] == {"type": "none"}


def test_a_failure_inside_a_200_is_shown_and_not_charged(app, claude):
    claude.will([*searched("oil", error="too_many_requests"), text("I could not search.")])
    turn = with_web(app)
    assert "rate limit" in str(turn.web_searches[0]) and app.conversations.usage_of(turn).searches == 0
    assert app.ask("Thanks", turn.conversation).is_done


def test_a_turn_has_ten_searches_and_they_count_towards_the_cap(app, claude):
    def uses_them_up(request):
        most = min(search_tool(request)["max_uses"], 4)
        return [*(block for n in range(most) for block in searched(f"oil {n}", PAGES)), call("list_notes")]

    app.settings.change(monthly_cap=5)
    claude.will(uses_them_up, uses_them_up, uses_them_up, [text("€34.")])
    turn = with_web(app)
    assert len(turn.web_searches) == 10 and search_tool(claude.requests[-1]) is None

    spent = app.conversations.usage_of(turn).cost
    app.settings.change(monthly_cap=spent - 0.05)
    assert spent > 0.1 and "cap" in app.ask("More", turn.conversation).problem


def test_a_reply_that_breaks_off_still_shows_and_pays_for_its_query_and_is_not_repeated_unseen(app, claude):
    claude.will(Reply(searched("oil price", PAGES), fault="drop"))
    turn = with_web(app)
    assert turn.state is TurnState.FAILED and "“oil price”" in turn.problem
    assert len(claude.requests) == 1 and app.conversations.usage_of(turn).searches == 1


def test_an_administrators_ban_gives_a_notice_and_an_answer(app, claude, notices):
    claude.will(Failure(400, "invalid_request_error", "Web search is not enabled for this organization"))
    assert with_web(app).is_done and search_tool(claude.requests[-1]) is None
    assert "not enabled for this organization" in notices[-1]


def test_a_model_without_search_says_so_and_a_local_one_gets_no_search_blocks(app, claude, notices):
    claude.models["claude-opus-5-6"] = Offered(web_search=False)
    claude.will(answer())
    conversation = with_web(app).conversation
    app.settings.change(model="claude-opus-5-6")
    assert app.ask("And now?", conversation).is_done and "cannot search the web" in notices[-1]
    assert "globe" not in claude.requests[-1]["system"]

    local = ClaudeServer(local=True)
    app.settings.change(local_url=local.url)
    assert app.ask("And now?", conversation).is_done and not local.refused
    local.close()


def test_a_query_from_a_note_that_is_excluded_later_is_withheld_with_its_results(priced, claude):
    waiting = search("Zanzibar Timber oil")
    claude.will([waiting, call("list_notes")], [found(waiting, PAGES), cite_page("€34.", SHOP, "€34")])
    turn = with_web(priced, "Is the price of hard wax oil still right?")
    priced.settings.change(exclusions=["oil.md"])
    assert priced.ask("Go on", turn.conversation).is_done
    assert "Zanzibar" not in claude.last_sent() and SHOP not in claude.last_sent()


def test_forgetting_reaches_a_reply_with_searches(app, claude):
    memory = app.remember("The user buys oil at Zanzibar Timber")
    claude.will(answer("Zanzibar Timber oil"))
    turn = with_web(app, "What does my oil cost now?")
    app.forget(memory.id)
    assert app.ask("Go on", turn.conversation).is_done and "Zanzibar" not in claude.last_sent()
    assert app.conversations.turns(turn.conversation)[0].answer == turn.answer


def test_a_summary_takes_the_place_of_searches_and_names_their_pages(app, claude):
    app.settings.change(history_tokens=1000)
    claude.will([*searched("oil", PAGES | {f"{SHOP}/{n}": "Oil" for n in range(40)}), cite_page("€34.", SHOP, "€34")])
    turn = with_web(app)
    assert app.ask("Go on", turn.conversation).is_done
    assert "encrypted_content" not in claude.last_sent()
    assert any(SHOP in str(form) and "Summarise" in form["system"] for form in claude.forms)


def test_a_query_is_shown_as_it_went_out_with_no_password_in_it(app, claude, notes):
    write(notes, {"wifi.md": "wifi password: sunshine-4711"})
    app.index()
    claude.will(lambda request: answer("SECRET-" + str(request["messages"]).split("SECRET-")[1][:8]))
    turn = with_web(app, "What is the wifi password?")
    assert turn.web_searches[0].query.startswith("SECRET-")


def test_a_search_result_cannot_make_a_memory(app, claude):
    remember = call("remember", text="The user buys hard wax oil online", user_words="I buy hard wax oil")
    claude.will([*searched("oil", PAGES), remember], [text("Noted.")])
    with_web(app, "I buy hard wax oil. What does it cost?")
    assert app.memories.recent() == [] and len(app.memories.suggestions()) == 1
