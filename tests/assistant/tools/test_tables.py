import json
from datetime import date, timedelta

import pytest

from notes_app.core.errors import NotesError
from tests.support.apps import aside, tool
from tests.support.claude_server import call, cite, text
from tests.support.commands import run, run_json, with_mcp
from tests.support.files import write
from tests.support.tables import SPENDING

QUESTION = "How much did I spend at Corner Bistro in December 2025?"
SUM = "SELECT sum(amount) AS spent FROM spending WHERE payee = 'Corner Bistro' AND date >= '2025-12-01'"


@pytest.fixture
def app(desk, english_model):
    desk.has({"Spending.csv": SPENDING, "Other.md": "Nothing to see."})
    return desk.app


@pytest.fixture
def answered(app, claude):
    claude.will(
        [call("query_tables", sql=SUM, title="At the bistro")], lambda request: [cite(request, "€118.20.", "118.2")]
    )
    return app.ask(QUESTION)


def test_an_ordinary_sum_takes_one_round_and_is_cited(app, answered, claude):
    assert 'spending (7 rows, in Spending.csv): "Date" date, 2025-11-28 to 2025-12-31' in aside(answered, "overview")
    assert "'Corner Bistro'" in aside(answered, "tables") and "“pending”" in aside(answered, "tables")
    assert {hit.time for hit in answered.recalled if "Bistro" in hit.text} >= {"2025-12-03", "2025-12-12", "2025-12-31"}
    assert "Worked out from 3 rows of Spending.csv" in claude.last_sent()
    (result,) = app.conversations.turns(answered.conversation)[0].results
    assert (result.rows, result.units, answered.citations[0].hit.id) == (((118.2,),), ("€",), result.id)
    assert app.tables.rows_behind(answered, result, 0, 0).tables[0].lines == (3, 5, 8)
    assert "| 118.2 |" in app.conversations.as_markdown(answered.conversation)


def test_excluding_its_file_withholds_a_result_and_takes_the_table_away(app, answered, claude):
    app.notes.exclude("Spending.csv")
    claude.will(
        [call("query_tables", sql=SUM), call("list_tables"), call("query_tables", sql="SELECT path FROM notes")]
    )
    turn = app.ask("And again?", answered.conversation)
    sent = claude.last_sent()
    assert "118.2" not in sent and "Spending.csv" not in sent and "no such table" in sent
    assert turn.results[0].rows == (("Other.md",),)
    with pytest.raises(NotesError, match="excluded"):
        app.tables.rows_behind(answered, answered.results[0])


@pytest.mark.parametrize(
    "given",
    [
        {"sql": "SELECT count(*) FROM spending a JOIN spending b USING (payee)"},
        {"sql": "WITH unused AS (SELECT payee FROM spending) SELECT 1"},
        {"sql": "SELECT payee FROM spending", "chart": "bar"},
        {"sql": "SELECT payee FROM spending, nowhere"},
    ],
)
def test_excluding_a_file_withholds_every_query_that_names_its_table(app, claude, given):
    claude.will([call("query_tables", **given)])
    turn = app.ask("Hello")
    app.notes.exclude("Spending.csv")
    app.ask("And again?", turn.conversation)
    assert given["sql"] not in claude.last_sent()


def test_a_sum_of_nothing_shows_the_values_that_there_are(app, claude):
    claude.will([call("query_tables", sql="SELECT sum(amount) FROM spending WHERE category = 'Food'")])
    app.ask("Hello")
    assert "in the rows used: none. In other rows: 'Eating out'" in claude.last_sent()


def test_every_table_that_recall_meets_is_named(desk, english_model, claude):
    desk.has({f"Trip {number}.csv": f"What,Cost\nFerry ticket,{number}\nHotel,80\n" for number in range(6)})
    told = aside(desk.app.ask("What did the ferry ticket cost?"), "tables")
    assert all(f"trip_{number} (" in told for number in range(6))


def test_a_reply_that_repeats_a_table_from_the_overview_draws_on_its_file(app, claude):
    claude.will([text("You keep a table of your spending.")])
    turn = app.ask("Hello")
    assert app.withholding.if_excluded(["Spending.csv"]).replies == 1 and not turn.recalled


def test_the_rows_behind_a_figure_are_not_shown_once_they_give_another(app, answered, desk):
    desk.has({"Spending.csv": SPENDING.replace("64.00", "46.00")})
    with pytest.raises(NotesError, match="no longer give this figure"):
        app.tables.rows_behind(answered, answered.results[0], 0, 0)


def test_an_attached_table_can_be_queried_in_its_own_conversation_alone(app, claude, tmp_path):
    bill = write(tmp_path, {"bill.csv": "Item;Price\nTea;2,50\nCake;4,10\n"}) / "bill.csv"
    claude.will([call("query_tables", sql="SELECT sum(price) FROM bill")])
    turn = app.ask("What does it come to?", attach=bill)
    assert "bill (2 rows" in aside(turn, "tables") and turn.results[0].rows == ((6.6,),)
    assert tool(app, "query_tables", sql="SELECT * FROM bill").use.failed


def test_a_query_cannot_spell_out_a_key(desk):
    key = "sk-ant-api03-" + "Ab1x" * 12
    desk.has({"Keys.csv": f"Service,Remark\nClaude,use {key}\nOther,none\n"})
    pieces = tool(desk.app, "query_tables", sql="SELECT substr(remark, 1, 20), substr(remark, 21) FROM keys")
    assert "Ab1x" not in pieces.as_text() + tool(desk.app, "list_tables").as_text()


def test_a_long_result_says_how_much_of_it_is_left_out(app):
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 500) SELECT i, i * i FROM n"
    result = tool(app, "query_tables", sql=rows, chart="line")
    assert "the last 300 rows of 500" in result.remark and len(result.use.result.rows) == 500


def test_a_long_table_does_not_fill_the_room_of_a_period(app, desk):
    rows = "".join(f"{date(2024, 1, 1) + timedelta(day)},Shop {day},{day}\n" for day in range(300))
    desk.has({"Bank.csv": f"Date,Payee,Amount\n{rows}", "2024-06-01.md": "Sailed to the island and back again."})
    assert len(app.asking.recall("What did the shops cost in 2024?").hits) < 25
    recalled = app.asking.recall("What happened in 2024?")
    assert "2024-06-01.md" in {hit.path for hit in recalled.hits} and len(recalled.hits) < 25
    assert "Only part is sent" in aside(recalled, "period") and "bank (300 rows" in aside(recalled, "tables")


def test_a_chart_needs_numbers(app):
    assert "A chart needs" in tool(app, "query_tables", sql="SELECT payee FROM spending", chart="bar").remark


def test_the_commands_and_other_assistants_need_no_key(app):
    (table,) = run_json("tables", "--period", "December 2025")["tables"]
    assert (table["name"], table["path"], table["rows"]) == ("spending", "Spending.csv", 7)
    assert [column["type"] for column in table["columns"]] == ["date", "text", "text", "text", "number"]
    assert run_json("tables", "--after", "2026-02-01")["tables"] == []
    found = run_json("query", SUM)
    assert (found["columns"], found["rows"], found["sources"]) == (
        ["spent"],
        [[118.2]],
        [{"path": "Spending.csv", "folder": "desk"}],
    )
    assert "pending" in json.dumps(found["warnings"])
    assert "Only one SELECT" in run("query", "DROP TABLE spending", status=1).stderr

    async def work(use, _tools):
        assert "118.2" in await use("query_tables", sql=SUM) and "spending (7 rows" in await use("list_tables")

    with_mcp(work, "--read-only")
