import json
import sqlite3
from contextlib import closing

import pytest

from notes_app.app import NotesApp
from notes_app.assistant.context import TurnContext
from notes_app.assistant.intents import Ask
from notes_app.assistant.tools.table import CHAT_TOOLS, NOTE_TOOLS, mcp_tools
from notes_app.assistant.tools.tool import Arguments, Effect, ProposalKind, Tool, ToolOutput, run_tool
from notes_app.conversations.turns import new_conversation_id
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.proposals.proposal import Proposal
from notes_app.services.proposals import KINDS
from tests.support.apps import asked, parts, run_turn, texts
from tests.support.claude_server import call, text
from tests.support.commands import run, run_json
from tests.support.released import SECOND


class Ring(Arguments):
    """Propose to ring someone."""

    whom: str


@pytest.fixture
def rung(monkeypatch):
    """Adds a tool that needs approval, and lists whom it has rung."""
    rung = []

    def ring(_parts, proposal):
        if proposal.payload["whom"] == "nobody":
            raise NotesError("The line is dead.")
        rung.append(proposal.payload["whom"])
        return "Rung."

    def propose(_context, given):
        return ToolOutput("Proposed a call", remark="Proposed.", proposal=Proposal("ring", given.whom, vars(given)))

    kind = ProposalKind("ring", "Ring them?", "Ring", ring)
    tool = Tool("ring", Ring, Effect.PROPOSES, propose, "Proposing to ring {whom}", proposes=kind)
    monkeypatch.setitem(KINDS, "ring", kind)
    CHAT_TOOLS.append(tool)
    yield rung
    CHAT_TOOLS.remove(tool)


def proposed(app, claude, whom, conversation=None, question="Ring them"):
    claude.will([call("ring", whom=whom)], [text("Shall I?")])
    turn = asked(app, conversation or new_conversation_id(), question)
    return app.proposals.waiting(turn.conversation)[-1].proposal


@pytest.mark.parametrize("private", [False, True])
def test_a_proposal_is_carried_out_once_and_only_when_it_is_accepted(bare_app, claude, rung, private):
    proposal = proposed(bare_app, claude, "Ana", new_conversation_id(private))
    (shown,) = bare_app.conversations.page(proposal.conversation, 5).shown
    assert [(each.summary, kind.title) for each, kind in shown.proposals] == [("Ana", "Ring them?")]
    assert rung == []
    assert bool(parts(bare_app).database.value("SELECT count(*) FROM proposals")) != private
    assert bare_app.proposals.accept(proposal.id) == "Rung."
    with pytest.raises(NotesError, match="is waiting"):
        bare_app.proposals.accept(proposal.id)
    assert rung == ["Ana"]


def test_one_that_fails_goes_on_waiting_until_it_is_rejected(bare_app, claude, rung):
    proposal = proposed(bare_app, claude, "nobody")
    with pytest.raises(NotesError, match="dead"):
        bare_app.proposals.accept(proposal.id)
    assert [each.proposal for each in bare_app.proposals.waiting()] == [proposal]
    bare_app.proposals.reject(proposal.id)
    assert bare_app.proposals.waiting() == []


def test_it_is_erased_with_its_conversation_and_with_a_memory_that_it_may_repeat(bare_app, claude, rung):
    bare_app.conversations.delete(proposed(bare_app, claude, "Ana").conversation)
    memory = bare_app.remember("My dentist is Dr Okafor.")
    proposed(bare_app, claude, "Dr Okafor", question="Who is my dentist? Ring them")
    assert "Okafor" in json.dumps(claude.requests[-2]["messages"])
    bare_app.forget(memory.id)
    assert parts(bare_app).database.value("SELECT count(*) FROM proposals") == 0


def test_it_is_out_of_reach_while_a_note_that_it_drew_on_is_excluded(app, claude, rung):
    proposal = proposed(app, claude, "the fitter", question="Which worktop did we choose for the kitchen? Ring them")
    app.notes.exclude("kitchen.md")
    with pytest.raises(NotesError, match="is waiting"):
        app.proposals.accept(proposal.id)
    app.notes.lift_exclusion("kitchen.md")
    assert app.proposals.accept(proposal.id) == "Rung."


def test_editing_its_question_withdraws_it(bare_app, claude, rung):
    proposal = proposed(bare_app, claude, "Ana")
    run_turn(bare_app, Ask(proposal.conversation, "Ring no one", replacing=proposal.turn))
    assert bare_app.proposals.waiting() == []


def test_one_from_another_assistant_waits_among_the_changes(app, rung):
    app.other_assistants.use(CHAT_TOOLS[-1], {"whom": "Ana"})
    ((proposal, _),) = app.proposals.waiting("")
    assert (proposal.summary, app.conversations.changes_waiting()) == ("Ana", 1)


def test_forgetting_one_of_two_offered_memories_leaves_the_other_offer(bare_app, claude):
    memories = [bare_app.remember(each) for each in ("I like oak.", "I like elm.")]
    claude.will([call("forget_memory", id=each.id, user_words="Forget what I like") for each in memories])
    bare_app.ask("Forget what I like")
    first, second = bare_app.proposals.waiting()
    assert bare_app.proposals.accept(first.proposal.id) == "That memory is no longer used, and has not been erased."
    bare_app.forget(memories[0].id)
    assert (texts(bare_app.memories.recent()), bare_app.proposals.waiting()) == (["I like elm."], [second])


def test_an_offer_to_read_everything_lapses_when_the_conversation_goes_on(app, claude):
    claude.will([call("read_everything", look_for="prices")])
    turn = app.ask("What does it all cost?")
    assert len(app.proposals.waiting()) == 1
    app.ask("Never mind", turn.conversation)
    assert app.proposals.waiting() == []


def test_the_command_line_lists_and_decides_every_kind(app, claude, notes):
    memory = app.remember("I like oak.")
    parts(app).memories.suggest("The user likes elm.", None)
    calls = [
        call("read_everything", look_for="prices"),
        call("forget_memory", id=memory.id, user_words="forget the oak"),
        call("create_note", path="ideas.md", text="Green."),
    ]
    claude.will(calls, [text("Shall I?")])
    said = run("ask", "List the prices, and forget the oak").stderr
    ids = {each["kind"]: each["id"] for each in run_json("proposals")["proposals"]}
    assert set(ids) == {"read_all", "forget", "remember", "change"}
    assert all(f"proposals accept {ids[kind]}" in said for kind in ("read_all", "forget"))
    assert run_json("proposals", "accept", ids["read_all"])["reading"]["notes_read"] > 0
    run("proposals", "accept", ids["change"])
    run("proposals", "accept", ids["remember"])
    run("proposals", "reject", ids["forget"])
    assert (notes / "ideas.md").read_text().strip() == "Green."
    assert sorted(texts(app.memories.recent())) == ["I like oak.", "The user likes elm."]
    assert run("proposals").stdout.strip() == "Nothing is waiting."
    assert "No proposal" in run("proposals", "accept", ids["change"], status=1).stderr


def test_the_offers_and_jobs_that_the_last_release_stored_still_wait(home, notes, english_model):
    SECOND.copy_data_folder(home, notes)
    with closing(sqlite3.connect(home / "user.db")) as database, database:
        step, conversation, turn = database.execute(
            """SELECT id, conversation, turn FROM messages m WHERE kind = 'tool_results'
            AND turn = (SELECT max(turn) FROM messages WHERE conversation = m.conversation)"""
        ).fetchone()
        offer = {"look_for": "prices", "filters": {"tag": "home"}, "notes": 4, "cost": 0.002}
        memory = Hit("memory", "I like oak.", id="abc").to_json()
        use = {"summary": "", "hits": [], "named": [], "failed": False}
        uses = [use | {"name": "read_everything", "offer": offer}, use | {"name": "forget_memory", "hits": [memory]}]
        database.execute("UPDATE messages SET record = ? WHERE id = ?", (json.dumps({"tool_uses": uses}), step))
        database.execute("DELETE FROM jobs")
        for kind, of in (("title", turn), ("distil", 0)):
            database.execute("INSERT INTO jobs (conversation, kind, turn) VALUES (?, ?, ?)", (conversation, kind, of))
    with NotesApp() as app:
        reading, forgetting = (each.proposal for each in app.proposals.waiting(conversation, changes=False))
        assert (forgetting.summary, forgetting.payload) == ("“I like oak.”", {"memory": "abc"})
        accepted = app.proposals.accept(reading.id)
        assert isinstance(accepted, Ask) and accepted.filters.tag == "home"
        jobs = [(job.kind, job.subject) for job in parts(app).jobs.due()]
        assert jobs == [("title", str(turn)), ("distil", conversation)]


def test_a_tool_that_uses_the_network_is_never_offered_to_other_assistants():
    fetch = Tool("fetch", Ring, Effect.READS | Effect.USES_THE_NETWORK, None, "")
    NOTE_TOOLS.append(fetch)
    try:
        assert fetch not in mcp_tools(read_only=False, propose=True)
    finally:
        NOTE_TOOLS.remove(fetch)


def test_after_stop_a_tool_proposes_nothing(desk):
    context = TurnContext(parts(desk.app), desk.app.settings.read(), tokens=4000, drafts=desk.drafts)
    context.stopped.set()
    result = run_tool(CHAT_TOOLS, context, "create_note", {"path": "a.md", "text": "A"})
    assert "stopped" in result.remark and desk.app.changes.listed() == []
