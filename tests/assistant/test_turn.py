import asyncio
import subprocess

import pytest

from notes_app.assistant.events import Activity, Streamed
from notes_app.assistant.intents import Ask, AskAgain
from notes_app.core.sources import Source
from tests.support.apps import only_conversation, parts, run_turn
from tests.support.claude_server import (
    STALL_BEFORE_HEADERS,
    Reply,
    call,
    text,
    thinking_blocks,
)
from tests.support.commands import COMMAND
from tests.support.files import QUESTION
from tests.support.system import wait_until

HALF = [text("Half an ans")]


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


def test_editing_and_answering_without_a_source(app, claude):
    first = app.ask(QUESTION)
    conversation = only_conversation(app)
    claude.will([call("read_note", path="kitchen.md"), call("search_notes", query="oak")])
    run_turn(app, AskAgain(conversation, first.id, without=Source.note("", "kitchen.md")))
    assert "oiled oak" not in claude.last_sent() and claude.last_sent().count(QUESTION) == 1
    assert [turn.replaced for turn in app.conversations.turns(conversation)] == [True, False]
