from tests.support.apps import parts, texts
from tests.support.commands import with_mcp


def open_memories(ui):
    ui.choose("Memory", "Memories…")
    return ui.dialog("Memory")


def test_a_memory_stored_through_mcp_appears(launch):
    ui = launch()
    dialog = open_memories(ui)

    async def work(use, _tools):
        await use("store_memory", text="The user prefers tabs.", agent="Codey")

    with_mcp(work)
    ui.shows("prefers tabs", dialog.details)
    assert "Codey" in dialog.table.item(dialog.table.selected_row(), "values")


def test_a_memory_is_edited_pinned_and_forgotten(launch):
    ui = launch()
    ui.app.remember("The user prefers tabs.")
    dialog = open_memories(ui)
    ui.shows("prefers tabs", dialog.details)

    ui.push(dialog, "Edit…")
    editor = ui.dialog("Edit memory")
    editor.text.replace("1.0", "end", "The user prefers spaces.")
    ui.push(editor, "Save")
    ui.shows("edited: The user prefers spaces.", dialog.details)

    ui.push(dialog, "Pin")
    assert [memory.pinned for memory in ui.app.memories.recent()] == [True]

    ui.push(dialog, "Forget…")
    ui.push(ui.dialog("Forget"), "Forget")
    ui.shows("No memories", dialog.details)


def test_waiting_memories_come_first_and_are_accepted_or_discarded(launch):
    ui = launch()
    parts(ui.app).memories.suggest("The user owes 900 euro.", None)
    parts(ui.app).memories.suggest("The user prefers spaces.", ui.app.remember("The user prefers tabs."))
    dialog = open_memories(ui)
    ui.shows("Accepting it replaces: The user prefers tabs.", dialog.details)
    ui.push(dialog, "Accept")
    ui.shows("accepted: The user prefers spaces.", dialog.details)
    dialog.table.selection_set(dialog.table.get_children()[0])
    ui.shows("900 euro", dialog.details)
    ui.push(dialog, "Discard")
    assert texts(ui.app.memories.recent()) == ["The user prefers spaces."]
    assert ui.app.memories.suggestions() == []
