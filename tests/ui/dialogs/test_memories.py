from notes_app.memory.memory import Description
from tests.support.apps import parts, texts
from tests.support.commands import with_mcp
from tests.support.memories import tell


def open_memories(ui):
    ui.choose("View", "Memory…")
    return ui.dialog("Memory").page


def test_a_memory_stored_through_mcp_appears(launch):
    ui = launch()
    page = open_memories(ui)

    async def work(use, _tools):
        await use("store_memory", text="The user prefers tabs.", agent="Codey")

    with_mcp(work)
    ui.shows("You prefer tabs.  from Codey", page)


def test_the_page_goes_by_subject_in_the_second_person_and_a_click_opens_the_source(launch, claude):
    ui = launch()
    turn = tell(ui.app, claude, "I live in Oslo.", "The user lives in Oslo.", "I live in Oslo")
    parts(ui.app).memories.add("Priya leitet das Team.", description=Description("People", "Priya leitet dein Team."))
    brief = ui.app.remember("I like short briefs.", kind="preference")
    page = open_memories(ui)
    ui.shows("You like short briefs.", page)
    rows = [row.strip("•\t").partition("  ")[0] for row in ui.text(page).split("\n") if row.strip()]
    assert rows[1:] == [
        *("How you like things", "You like short briefs."),
        *("About you", "You live in Oslo."),
        *("People", "Priya leitet dein Team."),
    ]
    assert brief.id not in ui.text(page)
    ui.click("said", page)
    ui.until(lambda: ui.chat.conversation == turn.conversation)


def test_a_memory_is_edited_pinned_stopped_used_again_and_erased(launch):
    ui = launch()
    ui.app.remember("The user prefers tabs.")
    page = open_memories(ui)
    ui.click("prefer tabs", page)
    ui.click("Edit…", page)
    editor = ui.dialog("Edit memory")
    editor.text.replace("1.0", "end", "The user prefers spaces.")
    ui.push(editor, "Save")
    ui.shows("It used to say: “The user prefers tabs.”", page)

    ui.click("Pin", page)
    ui.shows("pinned", page)
    ui.click("Stop using", page)
    ui.shows("No longer used", page)
    assert ui.app.memories.recent() == [] and "spaces" not in ui.text(page)
    ui.click("Show 1", page)
    ui.click("prefer spaces", page)
    ui.click("Use again", page)

    ui.shows("Stop using", page)
    ui.click("Erase…", page)
    ui.push(ui.dialog("Erase this memory"), "Erase")
    ui.shows("Nothing is remembered", page)


def test_waiting_memories_come_first_and_are_accepted_or_discarded(launch):
    ui = launch()
    parts(ui.app).memories.suggest("The user owes 900 euro.", None)
    parts(ui.app).memories.suggest("The user prefers spaces.", ui.app.remember("The user prefers tabs."))
    page = open_memories(ui)
    ui.shows("It would replace “The user prefers tabs.”", page)
    ui.click("Remember this", page)
    ui.shows("You prefer spaces.", page)
    ui.click("Discard", page)
    ui.until(lambda: "900 euro" not in ui.text(page))
    assert texts(ui.app.memories.recent()) == ["The user prefers spaces."]
    assert ui.app.memories.suggestions() == []
