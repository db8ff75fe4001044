"""Whatever is typed finds its words, and none of it is syntax."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from notes_app.indexing.embedding.models import ENGLISH
from tests.support.apps import paths

LOOKUPS = {
    "invoice.md": ("Paid INV-0042 in March.", "INV-0042"),
    "python.md": ("The server runs 3.11.2 now.", "3.11.2"),
    "git.md": ("Merge with --no-ff always.", "--no-ff"),
    "cpp.md": ("The engine is written in C++ mostly.", "C++"),
    "auth.md": ("Call verifyJWTWithScope first.", "jwt scope"),
    "snake.md": ("Set max_retry_count to five.", "retry_count"),
    "zh.md": ("明天讨论预算问题", "预算"),
    "ja.md": ("来週は京都へ旅行します", "京都"),
    "ko.md": ("내일 예산을 논의합니다", "예산"),
    "cat.md": ("我家的猫", "猫"),
    "ru.md": ("Говорили о бюджетах отделов", "бюджета"),
    "street.md": ("Die Straße am Café", "STRASSE cafe"),
    "typo.md": ("The Levenshtein distance counts edits.", "levenstien"),
    "phrase.md": ("It was a red letter day.", '"red letter"'),
    "alias.md": ("---\naliases: [furnace]\n---\nIt is in the cellar.", "furnace"),
    "Boiler.md": ("Serviced every October.", "boiler"),
}

DECOYS = {
    "decoy1.md": "INV-0043 and INV 7, then 0042. Versions 3.11 and 2.11.3. No ff here. C and C# and plain C.",
    "decoy2.md": "A letter, red. A red car and a letter. The boiler and the furnace were both mentioned.",
}


@pytest.mark.parametrize("keywords_only", [True, False])
def test_lookups_come_first(bare_app, index_of, keywords_only):
    bare_app.settings.change(embedding_model=ENGLISH)
    index_of({name: text for name, (text, _) in LOOKUPS.items()} | DECOYS, keywords_only=keywords_only)
    assert [bare_app.search(query)[0].path for _, query in LOOKUPS.values()] == list(LOOKUPS)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*"\"*():^-+{}'\\%\0\ud800", " AND ", "NEAR(", "OR", "oak", "names:"]) | st.text(max_size=5),
        max_size=8,
    )
)
def test_no_query_is_a_syntax_error(app, pieces):
    query = "".join(pieces)
    assert len(app.search(query)) <= 10
    assert "kitchen.md" in paths(app.search(f"{query} quartz"))


def test_a_verb_finds_its_irregular_past(bare_app, index_of):
    index_of({"a.md": "Swam at the lido.", "b.md": "Rained."}, keywords_only=True)
    assert [hit.path for hit in bare_app.search("swimming")] == ["a.md"]
