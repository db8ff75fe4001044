import pytest

from notes_app.indexing.embedding.models import ENGLISH, MULTILINGUAL
from tests.support.indexing import prepared


@pytest.mark.parametrize(
    ("name", "texts", "query"),
    [
        (ENGLISH, ["A physician and a ship.", "A doctor and a spoon.", "Tax and a spoon.", ""], "the doctor's boat"),
        (MULTILINGUAL, ["医師と会議", "医者とバナナ", "税金とバナナ", ""], "医者 会議"),
    ],
)
def test_near_words_count_each_word_of_the_query(bare_app, name, texts, query):
    near_words = prepared(bare_app, name).near_words
    match = near_words.matcher(query, lambda piece: piece.strip() not in ("the", "'", "s", ""))
    both, one, neither, empty, same = match([near_words.tokens(text) for text in [*texts, query]])
    assert same == pytest.approx(1)
    assert both > one > max(neither, empty)


@pytest.mark.parametrize(("name", "query"), [(ENGLISH, "the doctor's boat"), (MULTILINGUAL, "医者 会議")])
def test_a_query_in_which_no_word_counts_has_no_matcher(bare_app, name, query):
    assert prepared(bare_app, name).near_words.matcher(query, lambda piece: 0) is None


def test_a_passage_scores_the_same_whatever_was_matched_before(bare_app):
    near_words = prepared(bare_app, ENGLISH).near_words
    passages = [near_words.tokens(text) for text in ["A physician and a ship.", "A doctor and a spoon.", "Tax"]]
    at_once = near_words.matcher("doctor boat", lambda piece: 1)(passages)
    match = near_words.matcher("doctor boat", lambda piece: 1)
    one_by_one = [match([passage])[0] for passage in [*passages, passages[0]]]
    assert one_by_one == pytest.approx([*at_once, at_once[0]], abs=1e-6)
