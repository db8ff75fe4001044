from notes_app.indexing.embedding.models import ENGLISH
from tests.support.indexing import prepared


def test_text_past_the_token_limit_counts(bare_app):
    encoder = prepared(bare_app, ENGLISH)
    filler = "The committee met and talked. " * 50
    asked = encoder.query("penguins in Antarctica")
    with_the_answer = encoder.document(filler + "Penguins breed in Antarctica. " * 10) @ asked
    without_it = encoder.document(filler) @ asked
    assert with_the_answer > without_it + 0.1
