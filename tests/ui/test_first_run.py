from tests.support.claude_server import KEY, call
from tests.support.window_driver import QUESTION, cited_answer


def test_first_run_to_the_next_day(launch, claude, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    ui = launch()
    assert ui.root.title() == "Notes Assistant"
    welcome = ui.window.welcome
    ui.push(welcome, "Start")
    assert "Choose the folder" in welcome.problem.cget("text")

    welcome.key.set("sk-ant-wrong")
    ui.push(welcome, "Try it with sample notes")
    assert "was not accepted" in welcome.problem.cget("text")

    welcome.key.set(KEY)
    ui.push(welcome, "Try it with sample notes")
    ui.indexed()
    assert ui.window.welcome is None
    assert "only you can read" in ui.window.banner.notices[0]

    claude.will([call("search_notes", query="oak"), call("list_notes"), call("list_notes")], cited_answer)
    ui.ask(QUESTION)
    assert "It is oak  1 ." in ui.text()
    assert "**" not in ui.text()
    assert "1 more step" in ui.text()
    ui.until(lambda: ui.titles() == ["A made-up title"])

    ui.box.set("An unsent thought")
    ui.root.geometry("1000x600")
    ui.settle()
    ui = launch()
    assert ui.views["Today"].widget.winfo_ismapped()
    ui.open_conversation("A made-up title")
    ui.shows("It is oak")
    assert ui.box.get() == "An unsent thought"
    assert ui.root.winfo_width() == 1000
    assert "Cited" in ui.text(ui.cards)
    assert "$0.0" in ui.window.status.settings.detail.cget("text")


def test_the_welcome_screen_leads_to_the_way_without_a_key(launch):
    ui = launch()
    ui.push(ui.window.welcome, "Use Claude Desktop instead…")
    guide = ui.dialog("User guide")
    ui.until(lambda: guide.page and guide.page.path == "guide/without-a-key.md")
    assert ".mcpb" in guide.view.text.get("@0,0", "@0,2000 lineend")
