from dataclasses import replace

import pytest
from PIL import Image

from notes_app.app import NotesApp
from notes_app.core.hits import Hit
from notes_app.ui.actions import ExportResult, OpenCitation, OpenRows
from notes_app.ui.messages import OpenSource, ShowRows
from notes_app.ui.toolkit.bindings import focus_next
from notes_app.ui.views.recalled import OpenCard
from tests.support.claude_server import call, cite, text
from tests.support.documents import SAMPLES
from tests.support.files import write
from tests.support.tables import SPENDING

BY_MONTH = "SELECT strftime('%Y-%m', date) AS month, sum(amount) AS spent FROM spending GROUP BY 1"


@pytest.fixture
def ui(launch, tmp_path):
    files = {"Spending.csv": SPENDING, "Jobs.md": "Soon:\n\n- [ ] Paint\n"}
    with NotesApp() as app:
        app.folders.choose_folder(write(tmp_path / "folder", files))
    driver = launch()
    driver.indexed()
    return driver


def ask(ui, claude, sql, cited="", **more):
    claude.will(
        [call("query_tables", sql=sql, title="Spent", **more)],
        lambda request: [cite(request, "So much.", cited) if cited else text("So much.")],
    )
    ui.ask(f"How much, for the {len(ui.text())}th time?")
    return next(reversed(ui.chat.transcript.embedded.values()), None)


def rows_pane(ui, caption):
    ui.until(lambda: ui.reader.sheets and caption in ui.reader.sheets.caption.cget("text"))
    return ui.reader.sheets


def test_a_cited_figure_leads_to_its_rows_and_on_to_the_file(ui, claude):
    assert ask(ui, claude, "SELECT sum(amount) FROM spending WHERE payee = 'Corner Bistro'", "136.2") is None
    assert all(words in ui.text() for words in ("1  Spent", "€136.20", "Worked out from 4 rows of Spending", "pending"))
    ui.click("How", which=-1)
    ui.shows("SELECT sum(amount)")
    ui.follow(OpenCitation)
    pane = rows_pane(ui, "The 4 rows behind Spent  ×")
    assert pane.count.cget("text") == "of 7" and {"€64.00", "5", "€136.20"} <= set(ui.drawn(pane.rows))
    ui.press(pane.rows, "Down")
    ui.press(pane.rows, "Return")
    grid = ui.reads("Spending.csv").sheets.rows
    assert [grid.sheet.rows[row][3] for row in grid.marked] == ["€31.50"]
    ui.choose("Note", "Back")
    rows_pane(ui, "The 4 rows")
    ui.app.notes.exclude("Spending.csv")
    ui.shows("been excluded", ui.reader.view)
    assert ui.reader.sheets is None


def test_a_chart_is_read_by_keyboard_and_mouse_and_outlives_a_later_reply(ui, claude):
    chart = ask(ui, claude, BY_MONTH, chart="bar")
    assert {"Nov", "Dec", "€0"} <= set(ui.drawn(chart))
    ui.press(ui.chat.transcript.text, "Home")
    focus_next(ui.chat.transcript.text)
    ui.until(lambda: chart.has_focus)
    ui.press(chart, "Right")
    assert "December 2025 · €1,256.40" in ui.drawn(chart)
    ui.press(chart, "Return")
    rows_pane(ui, "The 5 rows behind December 2025")
    november = chart.plot.points[0]
    for event in ("<Motion>", "<ButtonRelease-1>"):
        chart.event_generate(event, x=round(november.x), y=20)
    assert "November 2025 · €18.00" in ui.drawn(chart)
    rows_pane(ui, "The row behind November 2025")

    claude.will([text("More.\n\n" * 60)])
    ui.ask("Go on")
    assert list(ui.chat.transcript.embedded.values()) == [chart]
    ui.chat.transcript.to_top()
    ui.step()
    chart.event_generate("<MouseWheel>", delta=-120)
    ui.until(lambda: ui.chat.transcript.share_scrolled_past() > 0)
    ui.click("Table")
    ui.until(lambda: not chart.winfo_exists())
    (table,) = ui.chat.transcript.embedded.values()
    assert ui.drawn(table) == ["month", "spent", "2025-11", "€18.00", "2025-12", "€1,256.40"]


def test_a_result_is_copied_and_saved(ui, claude, will_pick, tmp_path):
    ask(ui, claude, BY_MONTH, chart="line")
    ui.follow(ExportResult, which=0)
    assert ui.root.clipboard_get() == "month\tspent (€)\n2025-11\t18\n2025-12\t1256.4\n"
    for which, name in ((1, "a.csv"), (2, "a.png")):
        will_pick(tmp_path / name)
        ui.follow(ExportResult, which=which)
        ui.settle()
    assert (tmp_path / "a.csv").read_bytes().startswith("\ufeffmonth,spent (€)\r\n".encode())
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.size == (1600, 800)


def test_a_long_result_folds_and_plain_arithmetic_has_no_rows(ui, claude):
    sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) SELECT i FROM n"
    assert ui.drawn(ask(ui, claude, sql)) == ["i", *"123456"]
    ui.click("Show all 5,000 rows")
    ui.shows("Show fewer")
    (table,) = ui.chat.transcript.embedded.values()
    ui.drawn(table)
    ui.press(table, "End")
    assert ui.drawn(table)[0] == "i" and ui.drawn(table)[-1] == "5,000"
    ui.follow(OpenCard, ui.cards, which=0)
    ui.shows("from no table", ui.reader.view)


def test_a_row_of_a_table_about_the_notes_leads_to_its_note(ui, claude):
    ask(ui, claude, "SELECT count(*) FROM tasks")
    ui.follow(OpenRows, which=0)
    ui.press(rows_pane(ui, "The row behind").rows, "Return")
    assert ui.reads("Jobs.md").opened.note.marked == (3, 3)


def test_a_cited_row_stands_for_that_row_alone():
    def row_of(lines):
        shown = OpenSource.of_turn(None, Hit("result", "", lines=lines, id="r"))
        assert isinstance(shown, ShowRows)
        return shown.row

    assert [row_of(lines) for lines in ((), (1, 1), (1, 2), (4, 4), (2, 3))] == [None, None, 0, 2, None]


def test_an_attached_workbook_has_grids_too(ui, claude):
    ui.box.attach([SAMPLES / "book.xlsx"])
    ui.settle()
    claude.will(lambda request: [cite(request, "Okonkwo is coming.", "Okonkwo")])
    ui.ask("Is Okonkwo among the guests?")
    ui.follow(OpenCitation)
    assert ui.reads("book.xlsx").sheets.choice.get()


def test_rows_that_cannot_be_told_apart_are_not_passed_off_as_exact(ui, claude, monkeypatch):
    ask(ui, claude, "SELECT (SELECT count(*) FROM tasks) + (SELECT sum(amount) FROM spending)")
    rows_behind = ui.app.tables.rows_behind
    monkeypatch.setattr(ui.app.tables, "rows_behind", lambda *given: replace(rows_behind(*given), is_exact=False))
    ui.follow(OpenRows, which=0)
    pane = rows_pane(ui, "All ")
    assert "cannot tell which rows" in pane.problem.cget("text") and not pane.rows.sheet.footer
    assert set(pane.choice.cget("values")) == {"tasks", "Spending.csv"}
