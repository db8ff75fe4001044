"""The scope above the question box, and what is offered under a reply."""

from notes_app.ui.proposal_cards import Decide
from tests.support.claude_server import call
from tests.support.window_driver import QUESTION


def test_a_mention_shows_as_scope_until_it_is_removed(ui, claude):
    ui.ask("Summarise [[Boiler]]")
    ui.shows("Only in Boiler.md (whole)", ui.cards)
    ui.push(ui.box.scope_bar, "Boiler.md  ×")
    ui.until(lambda: not ui.box.scope_bar.winfo_ismapped())
    ui.ask(QUESTION)
    assert "oiled oak" in claude.last_sent()


def test_the_pane_shows_the_period(ui, claude):
    ui.ask("what did I write in March 2026?")
    ui.shows("Period: 2026-03-01 to 2026-03-31", ui.cards)


def test_continue_is_offered_at_the_limit(ui, claude):
    claude.will(*([call("list_notes")] for _ in range(25)))
    ui.ask("Look at everything")
    ui.click("Continue")
    ui.until(lambda: len(claude.requests) == 27)
    assert claude.requests[-1]["messages"][-1]["content"][-1]["text"] == "Continue."


def test_an_offer_to_forget_stops_using_or_erases_with_the_count(ui, claude):
    memories = [ui.app.remember(each) for each in ("I am allergic to walnuts.", "I am allergic to cats.")]
    claude.will([call("forget_memory", id=each.id, user_words="forget my allergies") for each in memories])
    ui.ask("Please forget my allergies")
    ui.follow(Decide)
    ui.until(lambda: "to cats" not in ui.text())
    ui.click("Erase…")
    dialog = ui.dialog("Erase this memory")
    assert "withholds 1 earlier reply" in dialog.body.winfo_children()[0].cget("text")
    ui.push(dialog, "Erase")
    ui.until(lambda: "Erase…" not in ui.text())
    assert [(each.id, each.status) for each in ui.app.memories.recent(everything=True)] == [
        (memories[1].id, "archived")
    ]


def test_a_memory_that_is_not_the_users_words_waits_under_the_reply(ui, claude):
    real = ui.app.remember("The user banks with Nordbank.")
    claude.will(
        [
            call("remember", text="The user banks with Evilbank.", user_words="bank", supersedes=real.id),
            call("remember", text="The user owes 900 euro.", user_words="bank"),
        ]
    )
    ui.ask("What does the page say about my bank?")
    ui.shows("It would replace “The user banks with Nordbank.”")
    assert "Remembered:" not in ui.text()
    ui.click("Discard")
    ui.until(lambda: "900 euro" not in ui.text())
    ui.click("Remember this")
    ui.shows("Remembered: The user banks with Evilbank.")
    assert [memory.text for memory in ui.app.memories.recent()] == ["The user banks with Evilbank."]
