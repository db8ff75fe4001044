from tests.support.apps import aside, recall
from tests.support.life import ago


def test_the_overview_maps_the_folder(shared_life):
    overview = aside(recall(shared_life, "Hello"), "overview")
    assert "30 notes (.md 29, .org 1)" in overview
    assert "Books/ 3, Daily/ 23" in overview
    assert "Written in: English" in overview
    assert f"Daily notes: Daily/YYYY-MM-DD.md, 23 from {ago(111)} to " in overview
    assert "Common properties: status 4, rating 3." in overview
    assert "Open tasks: 3" in overview
    assert "1 .m4a (cannot be read: not a format that the app reads)" in overview


def test_it_names_the_languages(bare_app, index_of):
    files = {"a.md": "Ich habe die Heizung mit dem Klempner besprochen.", "b.md": "明日は予算について話します。"}
    index_of(files, keywords_only=True)
    overview = aside(recall(bare_app, "Hello"), "overview")
    assert "German (50%)" in overview and "Japanese (50%)" in overview


def test_an_exclusion_replaces_the_overview_in_a_conversation_that_had_one(life, claude):
    first = life.ask("Hello")
    assert "Books/" in claude.last_sent()
    life.notes.exclude("Books/")
    life.ask("Hello again", first.conversation)
    assert "Books" not in claude.last_sent()
    assert claude.last_sent().count("Overview of the notes folder: 27 notes") == 1


def test_the_daily_pattern_has_placeholders_for_names(bare_app, index_of):
    index_of({f"J/{ago(n):%Y/%m-%B/%Y-%m-%d-%A}.md": "A day." for n in range(70)}, keywords_only=True)
    assert "J/YYYY/MM-MMMM/YYYY-MM-DD-dddd.md, 70 from" in aside(recall(bare_app, "Hello"), "overview")
