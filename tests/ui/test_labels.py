from notes_app.core.hits import Hit
from notes_app.ui.labels import excerpt


def test_a_table_in_an_excerpt_keeps_its_rows_apart():
    table = "## Prices\n\n| Material | Price |\n|---|---:|\n| Oak | £1,460 |\n| Quartz | £2,900 |\n"
    assert excerpt(Hit(kind="note", text=table, score=1), 200) == "Material, Price; Oak, £1,460; Quartz, £2,900"


def test_an_excerpt_has_no_markup():
    note = "> [!tip] See [Faults on _Wikipedia_](https://example.org/a) and snake_case_name, 2 * 3 * 4"
    assert excerpt(Hit(kind="note", text=note), 200) == "See Faults on Wikipedia and snake_case_name, 2 * 3 * 4"
