import pytest


@pytest.fixture
def search(ui):
    ui.press(ui.box.text, "Mod-k")
    return ui.dialog("Search")


def test_results_follow_what_is_typed(ui, search):
    search.query.set("asdfgh")
    ui.shows("Nothing found", search.preview)
    search.query.set("workt")
    ui.shows("Related notes\nquotes.md", search.preview)
    ui.press(search.query, "Return")
    assert ui.dialog("kitchen.md")


def test_enter_opens_the_hit_for_what_was_typed_last(ui, search):
    search.query.set("worktop")
    ui.shows("oiled oak", search.preview)
    search.query.set("boiler")
    search.query.event_generate("<Return>")
    ui.until(lambda: not search.winfo_exists())
    assert ui.dialog(".md").title().startswith("Boiler.md")


def test_one_of_several_folders_can_be_chosen(two_folders, launch):
    ui = launch()
    ui.press(ui.box.text, "Mod-k")
    search = ui.dialog("Search")
    search._scope.set("Notes in work")
    search.query.set("may cost")
    ui.shows("90,000", search.preview)
    assert {hit.folder for hit in search._hits} == {"work"}
