"""The globe, web citations, and links in the capture box."""

from notes_app.ui.actions import OpenCitation
from notes_app.ui.proposal_cards import Decide
from notes_app.ui.toolkit import platform
from tests.support.claude_server import call, cite, cite_page, search_tool, searched, text
from tests.support.site import OIL

SHOP = "https://www.shop.example/oil"


def is_on(ui):
    return "is on" in ui.chat.composer.globe.cget("text")


def test_the_globe_warns_once_holds_for_one_conversation_and_citations_open_the_browser(ui, claude, monkeypatch):
    opened = []
    monkeypatch.setattr(platform, "_open", opened.append)
    ui.chat.composer.globe.invoke()
    ui.push(ui.dialog("Search the web"), "Switch it on")
    ui.until(lambda: is_on(ui))

    claude.will([*searched("oil price", {SHOP: "Hard wax oil"}), cite_page("It is €34.", SHOP, "€34")])
    ui.ask("Is that still the price?")
    assert "Searched the web for “oil price”" in ui.text() and "shop.example ↗" in ui.text()
    ui.follow(OpenCitation)
    ui.until(lambda: opened == [SHOP])

    conversation = ui.chat.conversation
    ui.window.new_conversation()
    ui.ask("Something else")
    assert not is_on(ui) and search_tool(claude.requests[-1]) is None

    ui.chat.open(conversation)
    ui.until(lambda: is_on(ui))
    ui.chat.composer.globe.invoke()
    ui.ask("And now?")
    assert search_tool(claude.requests[-1]) is None
    ui.chat.composer.globe.invoke()
    ui.until(lambda: is_on(ui))


def test_a_proposed_address_is_opened_by_a_click_and_its_citation_opens_the_reader(ui, claude, site):
    url = site.has("/oak?from=notes")
    claude.will(
        [call("read_page", url=url)], [text("May I?")], lambda request: [cite(request, "Twice.", "twice a year")]
    )
    ui.ask("What does that link say?")
    ui.shows(url)
    assert site.asked_for == []
    ui.follow(Decide)
    ui.shows("Twice.")
    ui.follow(OpenCitation)
    ui.reads("Caring for oiled oak.md")


def test_a_link_in_the_capture_box_becomes_a_note_and_one_that_fails_can_be_added_as_a_line(ui, site, notes):
    ui.window.workbench.show_dialog("Capture", "")
    ui.dialog("Add to today").box.drop(site.has("/oak") + "\n")
    ui.reads("Caring for oiled oak.md")
    assert OIL in (notes / "Clippings/Caring for oiled oak.md").read_text("utf-8")

    ui.window.workbench.show_dialog("Capture", site.url + "/gone")
    box = ui.dialog("Add to today").box
    ui.press(box.line, "Return")
    ui.until(lambda: "no such page" in box.status.cget("text"))
    ui.push(box, "Add only the link")
    ui.until(lambda: any("/gone" in note.read_text("utf-8") for note in notes.rglob("20*.md")))
