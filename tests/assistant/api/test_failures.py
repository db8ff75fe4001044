import shutil

import pytest

from notes_app.assistant.api import metering
from notes_app.assistant.events import Activity
from notes_app.core.errors import Remedy
from tests.support.apps import only_conversation
from tests.support.claude_server import DROP_BEFORE_HEADERS, FILTERED, KEY, Failure, Page, Reply, call, text
from tests.support.files import QUESTION, files_holding
from tests.support.proxies import socks_proxy
from tests.support.system import free_port
from tests.support.vector_servers import tls_proxy

HALF = [text("Half an ans")]
FAILURES = [
    (Failure(401, "authentication_error"), "key"),
    (Failure(429, "rate_limit_error", retry_after="3600"), "60 minutes"),
    (Failure(400, "invalid_request_error", f"bad {KEY}"), "did not accept"),
    (Reply(HALF, fault="drop"), "broke"),
    (Reply(HALF, fault="end"), "broke"),
    (Reply(HALF, fault="error"), "overloaded"),
    (Reply([*HALF, call("read_note", path="quo")], stop="max_tokens"), "length limit"),
    (Reply([text(" ")]), "without an answer"),
]
LOW_CREDIT = "Your credit balance is too low to access the Anthropic API."
OWN_LIMIT = "You have reached your specified workspace API usage limits. You will regain access on 2027-01-01."
MONEY = [
    (Failure(429, "rate_limit_error", code="enforced_spend_limit_reached"), "spending limit is reached"),
    (Failure(429, "rate_limit_error", code="contract_spend_limit_reached"), "spending limit is reached"),
    (Failure(400, "invalid_request_error", OWN_LIMIT), "spending limit is reached"),
    (Failure(400, "invalid_request_error", LOW_CREDIT), "out of credit"),
    (Failure(402, "billing_error"), "out of credit"),
]


@pytest.fixture
def no_back_off(monkeypatch):
    monkeypatch.setattr(metering, "FIRST_WAIT_SECONDS", 0.001)


@pytest.fixture
def use_proxy(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return lambda url: monkeypatch.setenv("ALL_PROXY", url)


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


@pytest.mark.parametrize("drop", [DROP_BEFORE_HEADERS, Reply(fault="drop"), Reply(fault="end")])
def test_a_connection_dropped_before_any_text_is_tried_again(app, claude, no_back_off, drop):
    claude.will(drop)
    assert app.ask(QUESTION).answer == "All right."


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("invalid_request_error", "did not accept the request"),
        ("permission_error", "did not accept the request"),
        ("authentication_error", "key was not accepted"),
    ],
)
def test_a_lasting_error_within_a_stream_is_not_tried_again(app, claude, no_back_off, kind, words):
    claude.default = Reply(fault="error", error=(kind, "No"))
    assert words in app.ask(QUESTION).problem
    assert len(claude.requests) == 1


def test_a_servers_fault_within_a_stream_is_tried_again(app, claude, no_back_off):
    claude.will(Reply(fault="error", error=("api_error", "Internal")))
    assert app.ask(QUESTION).answer == "All right."


def test_a_filtered_reply_asks_for_other_words_and_not_for_another_try(app, claude, no_back_off):
    claude.default = FILTERED
    turn = app.ask(QUESTION)
    assert "content filter" in turn.problem and "again" not in turn.problem
    assert (turn.remedy, len(claude.requests)) == (Remedy.REWORD, 1)


def test_a_connection_that_always_drops_is_given_up(app, claude, no_back_off):
    claude.default = Reply(fault="drop")
    assert "broke" in app.ask(QUESTION).problem
    assert len(claude.requests) == 4


def test_the_cap_holds_between_tries(app, claude, no_back_off):
    app.settings.change(monthly_cap=0.001)
    claude.default = Reply(fault="drop")
    assert "cap" in app.ask(QUESTION).problem
    assert len(claude.requests) == 1


@pytest.mark.parametrize(("failure", "words"), MONEY)
def test_a_lack_of_money_is_named_and_not_tried_again(app, claude, no_back_off, failure, words):
    claude.default = failure
    assert words in app.ask(QUESTION).problem
    assert len(claude.requests) == 1


def test_a_proxys_404_is_not_blamed_on_the_model(app, claude):
    claude.will(Page(404, "<html><h1>Not Found</h1></html>"))
    problem = app.ask(QUESTION).problem
    assert f"no Messages API at {claude.url}" in problem
    assert "<html>" not in problem


def test_an_address_is_shown_without_its_password(app, claude, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://ana:hunter2@127.0.0.1:{free_port()}")
    problem = app.ask(QUESTION).problem
    assert "127.0.0.1" in problem
    assert "hunter2" not in problem


def test_a_socks_proxy_is_used(app, claude, use_proxy):
    ports_asked_for = []
    with socks_proxy(claude.server_port, ports_asked_for) as port:
        use_proxy(f"socks5://127.0.0.1:{port}")
        assert app.ask(QUESTION).answer == "All right."
    assert set(ports_asked_for) == {claude.server_port}


@pytest.mark.parametrize("scheme", ["socks5", "http", "socks4"])
def test_a_proxy_that_is_down_or_of_no_known_kind_is_named(app, claude, use_proxy, scheme):
    use_proxy(f"{scheme}://ana:hunter2@127.0.0.1:{free_port()}")
    problem = app.ask(QUESTION).problem
    assert "proxy" in problem
    assert "hunter2" not in problem


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate_is_named_and_the_advice_works(app, claude, tmp_path, monkeypatch):
    with tls_proxy(tmp_path, claude.server_port, []) as (port, certificate):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"https://127.0.0.1:{port}")
        problem = app.ask(QUESTION).problem
        assert "certificate is not trusted" in problem
        assert "SSL_CERT_FILE" in problem
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert app.ask(QUESTION).answer == "All right."


@pytest.mark.parametrize("workspace", ["", "wrkspc_other"])
def test_a_missing_or_wrong_workspace_points_to_the_settings(app, claude, workspace):
    claude.workspace = "wrkspc_01"
    app.settings.change(workspace=workspace)
    turn = app.ask(QUESTION)
    assert "workspace ID" in turn.problem
    assert turn.remedy is Remedy.OPEN_ADVANCED


def test_the_workspace_goes_with_every_kind_of_request(app, claude):
    claude.workspace = "wrkspc_01"
    app.settings.change(workspace="wrkspc_01")
    assert app.ask(QUESTION).state == "done"
    app.asking.do_queued_jobs()
    assert len(claude.forms) == 2
    assert app.asking.list_models() == list(claude.models)


def test_the_workspace_in_the_environment_overrides_the_setting(app, claude, monkeypatch):
    claude.workspace = "wrkspc_01"
    app.settings.change(workspace="wrkspc_other")
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc_01")
    assert app.ask(QUESTION).state == "done"
    assert app.asking.list_models(typed_workspace="") == list(claude.models)
    monkeypatch.setenv("ANTHROPIC_WORKSPACE_ID", "wrkspc 01 ü")
    assert "ANTHROPIC_WORKSPACE_ID has spaces" in app.ask(QUESTION).problem
