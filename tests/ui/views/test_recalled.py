from notes_app.core.hits import Hit
from notes_app.ui.actions import OpenCitation
from notes_app.ui.views.recalled import ToggleCard, reason_for
from tests.support.apps import paths
from tests.support.files import write


def test_the_cards_are_those_of_the_reply_that_was_clicked(answered):
    ui = answered
    ui.ask("What is the boiler's pressure?")
    ui.shows("Serviced every October", ui.cards)
    ui.click("It is oak")
    ui.shows("Going with oiled oak", ui.cards)
    assert "Strong match, by meaning and words" in ui.text(ui.cards)
    assert "Serviced every October" not in ui.text(ui.cards)


def test_a_note_is_excluded_from_its_card(answered):
    ui = answered
    assert "kitchen.md" in paths(ui.app.search("worktop"))
    ui.follow(ToggleCard, ui.cards, which=0)
    ui.click("Keep from Claude…", ui.cards, which=0)
    ui.push(ui.dialog("Keep from Claude"), "Exclude")
    assert "kitchen.md" not in paths(ui.app.search("worktop"))


def test_a_question_is_answered_again_without_a_source(ui, claude):
    ui.ask("When can the joinery start?")
    assert "2 May" in claude.last_sent()
    ui.click("Details", ui.cards)
    ui.click("Answer without", ui.cards, which=0)
    ui.shows("Earlier version")
    ui.until(lambda: len(claude.requests) == 2)
    assert "2 May" not in claude.last_sent()


def test_excluding_says_what_it_withholds_and_offers_the_memories(answered):
    ui = answered
    ui.app.remember("The worktop is oak.", conversation=ui.chat.conversation)
    ui.app.remember("The sink is steel.", conversation=ui.chat.conversation)
    ui.follow(ToggleCard, ui.cards, which=0)
    ui.click("Keep from Claude…", ui.cards, which=0)
    question = ui.dialog("Keep from Claude")
    assert "withholds 1 earlier reply" in question.body.winfo_children()[0].cget("text")
    ui.push(question, "Exclude")
    offer = ui.dialog("Related memories")
    offer.table.selection_set(offer.table.get_children()[1])
    ui.settle()
    ui.push(offer, "Erase selected")
    assert [memory.text for memory in ui.app.memories.recent()] == ["The sink is steel."]


def test_a_poor_hit_that_owes_all_to_meaning_is_called_weak():
    hit = Hit("note", "x", score=0.99, why=("meaning",), shares={"meaning": 0.99}, relevance=0.16, path="a.md")
    assert reason_for(hit) == "Weak match, by meaning"


def test_a_citation_previews_its_quote_on_keyboard_focus(answered):
    ui = answered
    view = ui.chat.transcript
    while not isinstance(view.links.focused_action(), OpenCitation):
        ui.press(view.text, "Right")
    assert ui.until(lambda: view.tooltip.label and "Kitchen" in view.tooltip.label.cget("text"))
    assert view.tooltip.label.cget("text") == "Kitchen · line 11\nGoing with oiled oak."


def test_with_no_key_nothing_is_said_to_have_been_sent(ui, notes):
    write(notes, {f"boats/{n}.md": f"The dinghy's sail number {n} needs a patch." for n in range(8)})
    ui.app.index()
    ui.ask("Which dinghy sail needs a patch?")
    ui.shows("more were found", ui.cards)
    assert "were sent" not in ui.text(ui.cards)
