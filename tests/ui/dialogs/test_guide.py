"""Help shows the pages under docs/."""

import time

import pytest

from notes_app.ui.dialogs import guide
from notes_app.ui.richtext.lines import OpenLinked, Room
from notes_app.ui.richtext.markdown import render
from tests.support.files import write

ROOM = Room(700, 11, lambda text: 8 * len(text))


@pytest.fixture
def packaged(tmp_path, monkeypatch):
    """Puts pages where a wheel and the bundle have them."""
    monkeypatch.setattr(guide, "PACKAGE", tmp_path)
    return lambda pages: write(tmp_path / "data" / "docs", pages)


def open_guide(ui):
    ui.press(ui.window.welcome.folder, "F1")
    dialog = ui.dialog("User guide")
    ui.until(lambda: dialog.page)
    return dialog


def top_line(dialog):
    return dialog.view.text.get("@0,0 linestart", "@0,0 lineend")


def test_f1_opens_the_guide_with_pictures_links_and_a_way_back(launch):
    ui = launch()
    dialog = open_guide(ui)
    ui.click("Getting started", dialog.view)
    ui.until(lambda: dialog.page.path == "guide/getting-started.md")
    shown = {run.picture for line in dialog.view.lines for run in line.runs}
    assert dialog.page.pictures and shown.issuperset(dialog.page.pictures.values())
    assert "[image:" not in ui.text(dialog.view)
    ui.push(dialog, "Back")
    assert dialog.page.path == guide.CONTENTS


def test_an_anchor_scrolls_to_its_heading_and_back_returns_to_the_place(launch, packaged):
    filler = "".join(f"Paragraph {number}.\n\n" for number in range(80))
    contents = f"{filler}See [the limits](../reference/limits.md#what-wont-work-1).\n\n{filler}"
    packaged({guide.CONTENTS: contents, "reference/limits.md": f"{filler}## What won't `work`: 1\n\n{filler}"})
    ui = launch()
    dialog = open_guide(ui)
    ui.click("the limits", dialog.view)
    ui.until(lambda: top_line(dialog) == "What won't work: 1")
    ui.press(dialog.view.text, "Alt-Left" if not guide.platform.MAC else "Mod-Option-Left")
    ui.until(lambda: dialog.page.path == guide.CONTENTS)
    assert dialog.view.share_scrolled_past() > 0.25


def test_a_link_that_leads_nowhere_says_so(launch, packaged):
    packaged({guide.CONTENTS: "[a lost page](gone.md)\n\n[a lost section](#gone)"})
    ui = launch()
    dialog = open_guide(ui)
    ui.click("a lost page", dialog.view)
    ui.until(lambda: "gone.md does not come with the app" in dialog.problem.cget("text"))
    # The message makes the view smaller, and must outlast the redraw that follows.
    redrawn = time.monotonic() + 3 * guide.AFTER_RESIZE_MS / 1000
    ui.until(lambda: time.monotonic() > redrawn)
    assert dialog.problem.winfo_ismapped()
    ui.click("a lost section", dialog.view)
    ui.until(lambda: "no section called “gone”" in dialog.problem.cget("text"))


def test_wrapped_lines_are_joined_except_in_code(packaged):
    packaged({"page.md": "One\ntwo.\n\n- three\n  four\n- five\n\n```\nsix\nseven\n```\n"})
    assert guide.read_page("page.md", 700, 1).text == "One two.\n\n- three four\n- five\n\n```\nsix\nseven\n```\n"


def test_every_link_of_the_guide_and_the_reference_leads_somewhere():
    docs = guide.docs_folder()
    pages = {file.relative_to(docs).as_posix() for file in docs.rglob("*.md")}
    lines = {page: render(guide.read_page(page, 50, 1).text, ROOM) for page in pages}
    dead = []
    for page in (page for page in pages if not page.startswith("dev/")):
        actions = {run.action for line in lines[page] for run in line.runs}
        for target in (action.target for action in actions if isinstance(action, OpenLinked)):
            address, _, anchor = target.partition("#")
            path = guide.linked_path(page, address)
            if not (docs / path).is_file() or (anchor and anchor not in guide.heading_rows(lines[path])):
                dead.append((page, target))
    assert dead == []
