import json

from tests.support.files import write


def shown_panes(ui):
    panes = {"sidebar": ui.window.sidebar, "sources": ui.window.right}
    return [name for name, pane in panes.items() if pane.winfo_ismapped()]


def test_a_narrow_window_has_one_side_pane_at_a_time(launch):
    ui = launch()
    assert shown_panes(ui) == ["sidebar", "sources"]
    ui.root.geometry("700x500")
    ui.until(lambda: shown_panes(ui) == ["sources"])
    ui.choose("View", "Sidebar")
    ui.until(lambda: shown_panes(ui) == ["sidebar"])


def test_the_stored_layout_is_used_and_kept(launch, home):
    stored = {
        "geometry": "1100x640+30+40",
        "maximised": False,
        "background": "#ffffff",
        "conversation": None,
        "sidebar": 250,
        "sidebar hidden": False,
        "sources": 333,
        "sources hidden": True,
        "shows notes": False,
    }
    write(home, {"settings.json": json.dumps({"theme": "light", "window": stored})})
    ui = launch()
    assert shown_panes(ui) == ["sidebar"]
    assert ui.window.sidebar.winfo_width() == 250
    ui.root.geometry("1000x640")
    ui.settle()
    launch()
    kept = json.loads((home / "settings.json").read_text())["window"]
    assert kept == stored | {"geometry": "1000x640+30+40"}
