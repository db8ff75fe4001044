import pytest

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from tests.support.apps import paths


def test_filters_apply_before_the_cut(bare_app, index_of):
    files = {f"many/{number}.md": f"Apples and apples, {number}" for number in range(250)}
    files["few_/2019-02-03.md"] = "#Fruit/rare Pears and one apple, among many other words."
    files["fewx/b.md"] = "apples"
    index_of(files)
    for filters in (Filters(tag="fruit"), Filters(under="few_/"), Filters(after="2019-02-03", before="2019-02-03")):
        assert paths(bare_app.search("apples", limit=1, filters=filters)) == ["few_/2019-02-03.md"]


def test_a_filter_refuses_what_is_not_a_date():
    with pytest.raises(NotesError, match="YYYY-MM-DD"):
        Filters(after="yesterday")
