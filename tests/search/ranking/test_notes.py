from dataclasses import replace

from notes_app.core.hits import Filters
from notes_app.core.relevance import RELEVANT, STRONG
from notes_app.search.ranking.notes import DEFAULT_WEIGHTS, NoteSearch
from tests.support.apps import parts


def test_a_hit_found_by_meaning_alone_says_so(shared_app):
    hit = shared_app.search("how hot should the oven be")[0]
    assert hit.path == "recipes/bread.md"
    assert hit.why == ("meaning",)


def test_a_hit_names_each_signal_that_found_it(shared_app):
    assert {"keyword", "meaning"} <= set(shared_app.search("kitchen worktop prices")[0].why)


def test_a_linked_hit_names_the_note_that_led_to_it(shared_app):
    hits = shared_app.search("kitchen worktop prices")
    assert next(hit for hit in hits if hit.path == "quotes.md").linked_from == "kitchen.md"


def test_hits_come_in_the_order_of_their_scores(shared_app):
    scores = [hit.score for hit in shared_app.search("kitchen worktop prices")]
    assert scores == sorted(scores, reverse=True)


def test_a_short_question_is_not_taken_for_a_lookup(bare_app, index_of):
    index_of({"a.md": "Going with oiled oak.", "b.md": "The ferry leaves at nine.", "c.md": "Bake it for an hour."})
    assert bare_app.search("when does the boat go")[0].path == "b.md"
    assert bare_app.search("go")[0].path == "a.md"


def test_near_words_raise_the_share_of_meaning(bare_app, index_of):
    index_of({"a.md": "Ship timetables and harbour fees.", "b.md": "Ask the physician.", "c.md": "Tax returns."})
    engine = parts(bare_app).engine

    def meaning_of_second(near_words):
        search = NoteSearch(engine.note_space, engine.retriever, replace(DEFAULT_WEIGHTS, near_words=near_words))
        hits = search.search(engine.folders.all(), "harbour timetable doctor", 3, Filters())
        return next(hit for hit in hits if hit.path == "b.md").shares["meaning"]

    assert meaning_of_second(True) > meaning_of_second(False)


def test_keywords_alone_make_no_strong_match(bare_app, index_of):
    index_of({"a.md": "The ferry leaves at nine.", "b.md": "Tax returns."}, keywords_only=True)
    assert RELEVANT < bare_app.search("ferry leaves")[0].relevance < STRONG
    bare_app.index()
    assert bare_app.search("ferry leaves")[0].relevance >= STRONG
