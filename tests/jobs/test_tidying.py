import json

import pytest

from notes_app.jobs import tidying
from tests.support.apps import parts, texts
from tests.support.claude_server import blank_form
from tests.support.memories import tell

MERGED = "The user runs 5 km on Mondays and Fridays."


@pytest.fixture
def runner(app, claude, monkeypatch):
    """Two pieces of one statement, one of them extracted, and a pair that disagree."""
    tell(
        app, claude, "Nice day. I run 5 km on Mondays, and my knee hurts.", "The user runs 5 km on Mondays.", "run 5 km"
    )
    app.remember("I run 5 km on Fridays.")
    app.remember("My desk is on floor 2.")
    app.remember("My desk is on floor 7.")
    app.remember("The user runs marathons.", agent="Codey")
    monkeypatch.setattr(tidying, "MANY", 4)
    monkeypatch.setattr(tidying, "NEW_ENOUGH", 1)
    return app


def tidy(app, claude, merged=MERGED):
    """Returns what the model was shown."""
    shown = {}

    def fill(request):
        if "merges" not in (form := blank_form(request)):
            return form
        shown.update(json.loads(request["messages"][0]["content"]))
        runs, desks = ([id_ for id_, said in shown.items() if word in str(said)] for word in ("run", "desk"))
        return {"merges": [{"ids": runs, "text": merged}], "contradictions": [{"ids": desks}]}

    claude.fill = fill
    app.asking.do_queued_jobs()
    return str(shown)


def waiting(app):
    return {proposal.kind: proposal for proposal, _ in app.proposals.waiting("")}


def test_few_memories_are_left_alone(app, claude):
    for number in range(tidying.MANY - 1):
        parts(app).memories.add(f"Crate {number} holds jam.")
    assert tidy(app, claude) == "{}"
    app.remember("The last crate is empty.")
    assert "Crate 1 holds jam." in tidy(app, claude)
    assert tidy(app, claude) == "{}"


def test_it_changes_nothing_and_quotes_only_the_user(runner, claude):
    before = texts(runner.memories.recent())
    shown = tidy(runner, claude)
    assert texts(runner.memories.recent()) == before
    assert "I run 5 km on Mondays" in shown and not any(each in shown for each in ("The user", "Nice day", "knee"))
    summary = waiting(runner)["merge"].summary
    assert "you said: “I run 5 km on Mondays”" in summary and summary.endswith(f"As one: “{MERGED}”")


def test_a_merge_keeps_its_originals_and_a_later_run_sees_those_and_not_the_merge(runner, claude):
    tidy(runner, claude)
    runner.proposals.accept(waiting(runner)["merge"].id)
    (merged,) = (memory for memory in runner.memories.recent() if memory.text == MERGED)
    assert len(runner.memories.details(merged.id).originals) == 2
    assert not runner.search("I run 5 km on Mondays", scope="turns")[0].outdated
    runner.remember("I run 5 km on Sundays.")
    shown = tidy(runner, claude)
    assert "I run 5 km on Fridays." in shown and "Mondays and Fridays" not in shown


@pytest.mark.parametrize("merged", ["The user runs 5 km on Mondays.", "The user runs 8 km on Mondays and Fridays."])
def test_a_merge_that_loses_or_invents_something_is_not_proposed(runner, claude, merged):
    tidy(runner, claude, merged)
    assert list(waiting(runner)) == ["contradiction"]


def test_of_two_that_disagree_the_user_may_keep_the_newer(runner, claude):
    tidy(runner, claude)
    assert waiting(runner)["contradiction"].summary.endswith("To stop using: “My desk is on floor 2.”")
    runner.proposals.accept(waiting(runner)["contradiction"].id)
    assert [each for each in texts(runner.memories.recent()) if "desk" in each] == ["My desk is on floor 7."]
    assert "My desk is on floor 2." in texts(runner.memories.recent(everything=True))


def test_a_proposal_goes_when_its_memory_changes_and_one_turned_down_does_not_return(runner, claude):
    tidy(runner, claude)
    runner.proposals.reject(waiting(runner)["contradiction"].id)
    runner.memories.archive(next(iter(waiting(runner)["merge"].payload["memories"])))
    runner.remember("My chair is by the window.")
    assert "desk" in tidy(runner, claude) and waiting(runner) == {}


@pytest.mark.parametrize(
    ("erased", "left"), [("The user runs 5 km on Mondays.", ["I run 5 km on Fridays."]), (MERGED, [])]
)
def test_erasing_reaches_through_a_merge_in_both_directions(runner, claude, erased, left):
    tidy(runner, claude)
    runner.proposals.accept(waiting(runner)["merge"].id)
    runner.forget(next(each.id for each in runner.memories.recent(everything=True) if each.text == erased))
    for memories in (runner.memories.recent(), runner.memories.recent(everything=True)):
        assert [each for each in texts(memories) if "5 km" in each] == left
    runner.ask("When do I run 5 km?")
    assert "Mondays" not in claude.last_sent()
