import sys
import threading

import pytest

from notes_app.core.errors import NotesError
from notes_app.search.tables import worker
from notes_app.search.tables.query import rows_behind, run_query
from notes_app.search.tables.table_set import TableSet
from tests.support.apps import parts
from tests.support.commands import run_script
from tests.support.files import write
from tests.support.tables import SPENDING

FILES = {
    "Money/Spending.csv": SPENDING,
    "Money/Budget.md": "# Budget\n\n| Category | Limit |\n|-|-|\n| Eating out | €100 |\n| Bills | €1,500 |\n",
    "Giro.csv": "Payee,Debit,Credit\nREWE,10,\nREWE,,2\nBrewery,5,\nMÜLLER,3,\nMüller,4,\n",
    "Trip.csv": "What,Amount,Currency\nHotel,300,EUR\nTaxi,20,USD\n",
    "Log.md": "---\ntags: [health]\n---\n## 2025-12-01\nweight:: 80 kg\n\n## 2025-12-02\nweight:: 80 kg\n\n"
    "## 2025-12-03\nweight:: 79,5 kg\n- [ ] See [[Budget|it]] and [[Nowhere]] 📅 2026-01-02\n",
}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def write_files(folder):
    return write(folder, FILES)


@pytest.fixture
def query(index_once):
    return index_once(write_files).tables.query


@pytest.fixture
def tables(index_once):
    engine = parts(index_once(write_files)).engine
    return TableSet(engine.note_space, engine.indexed_folders())


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        (
            "SELECT sum(amount) FROM spending WHERE payee = 'corner bistro' AND date BETWEEN "
            "'2025-12-01' AND '2025-12-31'",
            [(118.2,)],
        ),
        ("SELECT count(*) FROM Spending WHERE Payee LIKE '%CAFÉ';", [(1,)]),
        (
            'SELECT b.category, sum(amount) - "Limit" FROM spending JOIN budget b USING (category) GROUP BY 1',
            [("Bills", -380), ("Eating out", 54.4)],
        ),
        ("SELECT count(*) FROM (SELECT amount FROM trip UNION ALL SELECT amount FROM spending)", [(9,)]),
        ("SELECT 0.1 + 0.2, 7 / 2, '1/2'", [(0.3, 3.5, "1/2")]),
        ("SELECT sum(debit) FROM giro WHERE payee LIKE 'muller'", [(7,)]),
        ("SELECT sum(debit) FROM giro GROUP BY payee ORDER BY 1", [(5,), (7,), (10,)]),
        ("SELECT lower('Ü'), upper('é'), lower(NULL)", [("ü", "É", None)]),
        ("SELECT 0.1 + 0.2 - 0.3", [(0,)]),
        (
            "SELECT date, number, unit FROM properties WHERE key = 'weight'",
            [("2025-12-01", 80, "kg"), ("2025-12-02", 80, "kg"), ("2025-12-03", 79.5, "kg")],
        ),
        ("SELECT path, tag FROM tags", [("Log.md", "health")]),
        ("SELECT line, status, due FROM tasks", [(12, "open", "2026-01-02")]),
        ("SELECT line, text, target FROM links", [(12, "Budget", "Money/Budget.md"), (12, "Nowhere", None)]),
        ("SELECT count(*), count(date), count(modified), max(folder) FROM notes", [(5, 0, 5, "notes")]),
    ],
)
def test_a_query_gives_the_exact_figure(query, sql, rows):
    assert list(query(sql).rows) == rows


@pytest.mark.parametrize(
    ("sql", "warning"),
    [
        ("SELECT sum(amount) FROM spending", "In “Amount” of Money/Spending.csv, 1 cell (“pending”) could not be read"),
        ("SELECT sum(amount) FROM trip", "2 currencies are mixed"),
        ("SELECT sum(payee) FROM spending", "“Payee” of Money/Spending.csv holds text"),
        ("SELECT currency, sum(amount) FROM trip GROUP BY 1", None),
        ("SELECT sum(debit - 1), sum(credit) - sum(debit) FROM giro", None),
        ("SELECT count(*) FROM spending WHERE date > '01/12/2025'", "'01/12/2025' does not compare as a date"),
        ("SELECT count(*) FROM spending WHERE date > '2025-12-01'", None),
        ("SELECT sum(debit - coalesce(credit, 0)) FROM giro", "“Debit” of Giro.csv is empty in 1 row"),
        ("SELECT sum(coalesce(debit, 0) - credit) FROM giro", "“Credit” of Giro.csv is empty in 4 rows"),
        ("SELECT sum(coalesce(debit, 0) - coalesce(credit, 0)) FROM giro", None),
        ("SELECT max(value) FROM properties WHERE key = 'weight'", "The figures are in “number”"),
        ("SELECT date FROM properties WHERE value > 80", "The figures are in “number”"),
        ("SELECT max(number) FROM properties WHERE value <> ''", None),
        ("SELECT count(*), max(payee) FROM spending", None),
    ],
)
def test_a_result_warns_of_what_is_doubtful_in_the_columns_that_it_used(query, sql, warning):
    assert [warning in each for each in query(sql).warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("DELETE FROM spending", "Only one SELECT"),
        ("SELECT 1; DROP TABLE spending", "Only one SELECT"),
        ("ATTACH 'other.db' AS other", "Only one SELECT"),
        ("VACUUM INTO 'other.db'", "Only one SELECT"),
        ("PRAGMA table_list", "Only one SELECT"),
        ("-- nothing", "Only one SELECT"),
        ("SELECT name FROM sqlite_master", "cannot list the tables"),
        ("SELECT * FROM memories", "no such table"),
        ("SELECT * FROM spendings", "Similar names: spending"),
        ('SELECT sum("Amout") FROM spending', 'spending has "Date"'),
        (ENDLESS + "SELECT i FROM n", "more rows than the limit"),
        (ENDLESS + "SELECT zeroblob(1000000) || i FROM n ORDER BY 1", "more memory than the limit"),
    ],
)
def test_a_refusal_names_its_cause_and_harms_nothing(query, sql, reason):
    with pytest.raises(NotesError, match=reason):
        query(sql)
    assert query("SELECT count(*) FROM spending").rows == ((7,),)


def test_the_rows_behind_a_figure_start_with_the_columns_that_explain_it(tables):
    result = run_query(tables, "SELECT sum(amount) FROM spending").result
    (table,) = rows_behind(tables, result, 0, 0).tables
    assert table.columns[:4] == ("Date", "Payee", "Amount", "Date_time")
    assert table.rows[0][:3] == ("2025-11-28", "Corner Bistro", 18)


def write_names(folder):
    files = {
        "Paid.csv": "Payee,Town,Amount\nMüller,Évry,4\nИванов,Омск,5\nÉVRY,Oslo,6\nmüller,Oslo,7\n",
        "People.csv": "Name,Share\nMÜLLER,2\nИВАНОВ,3\n",
        "Gym.md": "## 2025-12-01\nlift:: 80\nrun:: 5\n## 2025-12-02\nlift:: 90\nrun:: 6\n"
        "## 2025-12-03\nlift:: none\nrun:: 7\n",
    }
    return write(folder, files)


@pytest.mark.parametrize(
    ("rest", "total"),
    [
        ("WHERE payee = 'MÜLLER'", 11),
        ("WHERE payee = 'MU\u0308LLER'", 11),
        ("WHERE payee IN ('иванов', 'évry')", 11),
        ("WHERE town != 'омск'", 17),
        ("WHERE town = 'evry'", None),
        ("WHERE payee IN (SELECT town FROM paid)", 6),
        ("JOIN people ON name = payee", 16),
        ("JOIN people ON payee = name", 16),
    ],
)
def test_text_is_compared_without_regard_to_case_in_any_script(index_once, rest, total):
    query = index_once(write_names).tables.query
    # The table is then already loaded, for a query that compared nothing.
    assert query("SELECT sum(amount) FROM paid").rows == ((22,),)
    assert query(f"SELECT sum(amount) FROM paid {rest}").rows == ((total,),)


@pytest.mark.parametrize(
    ("condition", "warnings"),
    [("key = 'Lift'", 1), ("key LIKE 'li%'", 1), ("date > '2025-01-01'", 1), ("key = 'run'", 0)],
)
def test_a_propertys_warning_is_left_out_only_if_the_query_names_another(index_once, condition, warnings):
    result = index_once(write_names).tables.query(f"SELECT sum(number) FROM properties WHERE {condition}")
    assert ["property lift, 1 cell (“none”)" in each for each in result.warnings] == [True] * warnings


def test_a_difference_of_columns_with_empty_cells_has_a_warning(query):
    debit, credit = query('SELECT sum(g."Debit" - credit) FROM giro g').warnings
    assert "“Debit” of Giro.csv is empty in 1 row," in debit and "empty in 4 rows" in credit


def test_a_query_that_never_ends_is_refused(monkeypatch):
    monkeypatch.setattr(worker, "MAX_SECONDS", 0)
    with pytest.raises(NotesError, match="longer than the limit"):
        worker.Workspace().run(ENDLESS + "SELECT count(*) FROM n")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_no_query_writes_a_temporary_file():
    script = """
import resource, sys
from notes_app.search.tables.worker import Workspace
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
workspace = Workspace()
data = repr([list(range(1, 60_001)), [f"{at:0200}" for at in range(60_000)]]).replace("'", '"')
workspace.hold([{"name": "t", "digest": "", "columns": [("a", "text")], "meets_other_text": False, "data": data}])
for sql in sys.argv[1:]:
    print(workspace.run(sql)[1][0][0])
"""
    queries = [
        "SELECT count(*) FROM t GROUP BY a",
        "SELECT count(DISTINCT a) FROM t",
        "SELECT count(*) FROM t JOIN t u USING (a)",
    ]
    assert run_script(script, *queries).split() == ["1", "60000", "60000"]


def test_stop_ends_a_query(tables):
    stopped = threading.Event()
    threading.Timer(0.3, stopped.set).start()
    with pytest.raises(NotesError, match="stopped"):
        run_query(tables, ENDLESS + "SELECT count(*) FROM n", stopped=stopped)


def test_the_database_holds_no_table_of_the_query_before():
    workspace = worker.Workspace()
    shape = {"columns": [("a", "number")], "meets_other_text": False}
    workspace.hold([{"name": "trip", "digest": "", "data": "[[1], [2]]", **shape}])
    workspace.hold([])
    assert workspace.run("SELECT name FROM sqlite_master")[1] == []


def test_a_table_that_is_only_joined_is_a_source_too(tables):
    result = run_query(tables, "SELECT sum(amount) FROM spending JOIN budget USING (category)").result
    assert result.tables == ("budget", "spending")
    assert len(rows_behind(tables, result, 0, 0).tables) == 2


def test_an_explained_sum_tells_which_values_it_took_and_which_it_left(tables):
    sql = "SELECT sum(debit) FROM giro WHERE payee LIKE '%rewe%'"
    assert run_query(tables, sql, explain=True).values == (
        "\"Payee\" in the rows used: 'REWE', 'Brewery'. In other rows: 'MÜLLER', 'Müller'.",
    )
    assert run_query(tables, "SELECT payee, sum(debit) FROM giro GROUP BY 1", explain=True).values == ()


@pytest.mark.parametrize(
    ("sql", "cell", "lines"),
    [
        (
            "SELECT substr(date, 1, 7), sum(amount) FROM spending WHERE payee LIKE '%bistro' GROUP BY 1",
            (1, 1),
            [[3, 5, 8]],
        ),
        ("SELECT * FROM spending s ORDER BY amount DESC LIMIT 2", (1, 0), [[5]]),
        (
            "SELECT total(amount) FILTER (WHERE amount > 60), sum(CASE WHEN amount < 20 THEN amount "
            "ELSE 0 END) FROM spending",
            (0, 0),
            [[5, 6]],
        ),
        ("SELECT total(amount), sum(iif(amount < 20, amount, 0)) FROM spending", (0, 1), [[2, 4]]),
        (
            'SELECT sum(amount) - "Limit" FROM spending JOIN budget USING (category) GROUP BY category',
            (0, 0),
            [[6], [6]],
        ),
        (
            "WITH m(p, t) AS (SELECT payee, sum(amount) FROM spending GROUP BY 1) SELECT avg(t) FROM m WHERE t < 200",
            (0, 0),
            [[2, 3, 4, 5, 8]],
        ),
        (
            "SELECT sum(amount) FROM (SELECT amount FROM trip UNION ALL SELECT amount FROM "
            "spending) WHERE amount > 100",
            (0, 0),
            [[6], [2]],
        ),
        ("SELECT sum(credit), count(*) FROM giro", (0, 0), [[3]]),
        ("SELECT sum(debit * (payee = 'Brewery')) FROM giro", (0, 0), [[4]]),
        ("SELECT avg(iif(amount > 100, 1, 0)) FROM trip", (0, 0), [[2, 3]]),
        ("SELECT what FROM (SELECT what, rank() OVER (ORDER BY amount) r FROM trip) WHERE r = 1", (0, 0), [[3]]),
        ("SELECT (SELECT sum(amount) FROM trip) / 2", (0, 0), [[2, 3]]),
    ],
)
def test_the_rows_behind_a_figure_are_those_that_went_into_it(tables, sql, cell, lines):
    behind = rows_behind(tables, run_query(tables, sql).result, *cell)
    assert behind.is_exact and [list(part.lines) for part in behind.tables] == lines


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT DISTINCT category FROM spending",
        "SELECT sum(amount) OVER (ORDER BY date) FROM spending",
        "SELECT a FROM (SELECT sum(amount) FILTER (WHERE amount > 60) a, sum(amount) b FROM spending)",
    ],
)
def test_rows_that_cannot_be_told_apart_are_not_passed_off_as_exact(tables, sql):
    assert not rows_behind(tables, run_query(tables, sql).result, 0, 0).is_exact


def test_an_explained_result_has_its_units_and_its_count_of_rows(tables):
    result = run_query(
        tables, "SELECT count(*), round(sum(amount), 2) FROM spending WHERE amount < 100", explain=True
    ).result
    assert (result.units, result.rows_used) == (("", "€"), 5)


def test_every_table_gets_a_name_of_its_own_that_needs_no_quotes(desk):
    table = "a,b\n1,2\n"
    two = "## Costs\n| a | b |\n|-|-|\n| 1 | 2 |\n\n## Pay\n| a | b |\n|-|-|\n| 1 | 2 |\n"
    desk.has(
        dict.fromkeys(("2025/Bank.csv", "2026/Bank.csv", "order.csv", "notes.csv", "Käse 1.tsv"), table) | {"x.md": two}
    )
    names = sorted(each.name for each in desk.app.tables.listed())
    assert names == ["kase_1", "table_2025_bank", "table_2026_bank", "table_notes", "table_order", "x_costs", "x_pay"]
    assert all(desk.app.tables.query(f"SELECT count(*) FROM {name}").rows == ((1,),) for name in names)
