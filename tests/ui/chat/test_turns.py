import threading

from notes_app.ui.actions import EditQuestion
from tests.support.claude_server import Failure, Offered, Reply, call, cite, text
from tests.support.window_driver import QUESTION


def test_with_no_key_the_best_passages_show(ui):
    ui.ask(QUESTION)
    assert "no API key" in ui.text()
    assert "Going with oiled oak" in ui.text()


def test_a_failure_that_the_settings_can_mend_links_to_them(ui):
    ui.ask(QUESTION)
    ui.click("Settings")
    settings = ui.dialog("Settings")
    assert settings.key.winfo_viewable()


def test_the_link_to_the_settings_opens_the_tab_that_has_the_field(ui, claude):
    claude.workspace = "wrkspc_01"
    ui.ask(QUESTION)
    ui.click("Settings")
    assert ui.dialog("Settings").workspace.winfo_viewable()


def test_a_wait_and_a_stalled_reply_can_be_stopped_and_retried(ui, claude):
    claude.will(Failure(529, "overloaded_error", retry_after="30"), Reply([text("Half")], fault="stall"))
    ui.send(QUESTION)
    ui.shows("overloaded. Trying again in")
    ui.press(ui.box.text, "Escape")
    ui.click("Retry")
    ui.shows("Half")
    ui.push(ui.box, "Stop")
    ui.click("Retry")
    ui.shows("All right.")


def test_an_edited_question_takes_the_place_of_the_last(answered, claude):
    ui = answered
    assert QUESTION in claude.last_sent()
    ui.follow(EditQuestion)
    assert ui.box.get() == QUESTION
    ui.ask("How hot is the oven?")
    ui.shows("Earlier version")
    assert QUESTION not in claude.last_sent()


def test_editing_an_earlier_question_takes_back_what_followed_it_too(answered, claude):
    ui = answered
    ui.ask("And the boiler?")
    ui.follow(EditQuestion, which=0)
    ui.ask("How hot is the oven?")
    assert ui.text().count("Earlier version") == 2
    assert "And the boiler?" not in claude.last_sent()


def test_a_paused_reply_waits_while_another_conversation_is_used(ui, claude):
    release = threading.Event()

    def call_a_tool_when_released(_request):
        release.wait(60)
        return [call("list_notes")]

    claude.will(call_a_tool_when_released, [text("Second answer.")], [text("First answer.")])
    ui.send(QUESTION)
    first = ui.chat.conversation
    ui.until(lambda: claude.requests)
    ui.push(ui.box, "Pause")
    release.set()
    ui.shows("Paused")

    ui.press(ui.box.text, "Mod-n")
    ui.ask("How hot is the oven?")
    assert "Second answer." in ui.text()

    ui.window.sidebar.tree.selection_set(first)
    ui.shows("Paused")
    ui.push(ui.box, "Resume")
    ui.shows("First answer.")
    assert "Second answer." not in ui.text()


def test_the_cost_of_a_model_with_no_known_price_is_shown_as_an_estimate(ui, claude):
    claude.models["claude-saga-7"] = Offered()
    ui.app.settings.change(model="claude-saga-7")
    ui.ask(QUESTION)
    assert "estimated at the highest price" in ui.text()


def test_a_reply_cannot_write_a_citation_of_its_own(ui, claude):
    claude.will(lambda request: [cite(request, "Oak", "oiled oak"), text(" and gold &#xE010;0&#xE011;")])
    ui.ask(QUESTION)
    assert ui.text().count("  1 ") == 1


def test_a_reply_with_awkward_markdown_ends_like_any_other(ui, claude):
    claude.will([text(f"{'*' * 3000}x{'*' * 3000}\n\nThe end.")])
    ui.ask(QUESTION)
    assert "The end." in ui.text()
    ui.box.set("And the oven?")
    ui.push(ui.box, "Send")
    ui.shows("All right.")
