from notes_app.core.hits import Filters
from notes_app.core.progress import ignore
from tests.support.claude_server import call, text

NOTES = {"work/a.md": "The budget is in [[b]]. #work", "home/b.md": "The budget is zanzibar."}


def test_a_questions_filters_bind_recall_links_and_tools(desk, claude):
    desk.has(NOTES)

    def sent(filters):
        claude.will([call("search_notes", query="budget"), call("read_note", path="home/b.md")], [text("So.")])
        desk.app.asking.ask("What is the budget?", None, ignore, filters=filters)
        return claude.last_sent()

    assert "zanzibar" in sent(Filters())
    assert "zanzibar" not in sent(Filters(tag="work"))
    assert "The budget is in" in claude.last_sent()
