import os
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.search.embedding.conversion import OriginalEncoder, load_original
from notes_app.search.embedding.models import BOTH, ENGLISH, MULTILINGUAL, Models
from notes_app.search.ranking.notes import DEFAULT_WEIGHTS, NoteSearch
from tests.support.apps import parts, paths, tool
from tests.support.files import write

GERMAN = {
    "heizung.md": "Die Heizung wird im Oktober gewartet, und der Druck ist nicht zu hoch.",
    "brot.md": "Der Teig ruht über Nacht im Kühlschrank und wird dann mit Dampf gebacken.",
}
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


def test_each_signal_is_named(app):
    hit = app.search("how hot should the oven be")[0]
    assert (hit.path, hit.why) == ("recipes/bread.md", ("meaning",))
    hits = app.search("kitchen worktop prices")
    assert {"keyword", "meaning"} <= set(hits[0].why)
    assert next(hit for hit in hits if hit.path == "quotes.md").linked_from == "kitchen.md"
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_a_short_question_is_not_taken_for_a_lookup(bare_app, index_of):
    index_of({"a.md": "Going with oiled oak.", "b.md": "The ferry leaves at nine.", "c.md": "Bake it for an hour."})
    assert bare_app.search("when does the boat go")[0].path == "b.md"
    assert bare_app.search("go")[0].path == "a.md"


@pytest.mark.parametrize(
    ("name", "texts", "query"),
    [
        (ENGLISH, ["A physician and a ship.", "A doctor and a spoon.", "Tax and a spoon.", ""], "the doctor's boat"),
        (MULTILINGUAL, ["医師と会議", "医者とバナナ", "税金とバナナ", ""], "医者 会議"),
    ],
)
def test_near_words_count_each_word_of_the_query(bare_app, name, texts, query):
    models = parts(bare_app).engine.models
    list(models.prepare(name))
    near_words = models.load(name, models.fingerprint(name)).near_words
    match = near_words.matcher(query, lambda piece: piece.strip() not in ("the", "'", "s", ""))
    both, one, neither, empty, same = match([near_words.tokens(text) for text in [*texts, query]])
    assert same == pytest.approx(1) and both > one > max(neither, empty)
    assert near_words.matcher(query, lambda piece: 0) is None


def test_near_words_raise_the_share_of_meaning(bare_app, index_of):
    index_of({"a.md": "Ship timetables and harbour fees.", "b.md": "Ask the physician.", "c.md": "Tax returns."})
    library = parts(bare_app).engine

    def meaning_of_second(near_words):
        search = NoteSearch(library.note_space, library.retriever, replace(DEFAULT_WEIGHTS, near_words=near_words))
        hits = search.search(library.folders.main(), "harbour timetable doctor", 3, Filters())
        return next(hit for hit in hits if hit.path == "b.md").shares["meaning"]

    assert meaning_of_second(True) > meaning_of_second(False)


def test_near_duplicates_move_down_and_stay(bare_app, index_of):
    text = "The ferry to the island leaves the harbour at nine and comes back at five every day in summer"
    index_of({"a.md": text, "b.md": text + " too", "c.md": "The island ferry leaves the harbour at ten in winter."})
    found = paths(bare_app.search("when does the island ferry leave the harbour"))
    assert len(found) == 3 and found[2] != "c.md"


def test_filters_apply_before_the_cut(bare_app, index_of):
    files = {f"many/{number}.md": f"Apples and apples, {number}" for number in range(250)}
    index_of(
        files
        | {"few_/2019-02-03.md": "#Fruit/rare Pears and one apple, among many other words.", "fewx/b.md": "apples"}
    )
    for filters in (Filters(tag="fruit"), Filters(under="few_/"), Filters(after="2019-02-03", before="2019-02-03")):
        assert paths(bare_app.search("apples", limit=1, filters=filters)) == ["few_/2019-02-03.md"]
    with pytest.raises(NotesError, match="YYYY-MM-DD"):
        Filters(after="yesterday")


def test_exact_text_and_links(app, notes):
    write(notes, {"deep/bread.md": "Another of that name.", "deep/x.md": "[[bread]] and [k](../kitchen.md)"})
    app.index()
    assert [(hit.path, hit.lines) for hit in tool(app, "find_text", text="OILED o").use.hits] == [
        ("kitchen.md", (11, 11))
    ]
    assert not tool(app, "find_text", text="oiled.*").use.hits
    assert tool(app, "read_note", path="kitchen.md").remark.endswith("Links: quotes.md\nBacklinks: deep/x.md")
    assert "Links: deep/bread.md, kitchen.md" in tool(app, "read_note", path="deep/x.md").remark


def test_reading_in_pages_gives_every_character(bare_app, index_of):
    text = "\n".join(f"line {number}" for number in range(300)) + "\n" + "long " * 600 + "\nthe end"
    index_of({"a.md": text}, keywords_only=True)
    read, arguments = "", {}
    while arguments is not None:
        result = tool(bare_app, "read_note", 200, path="a.md", **arguments)
        read += result.use.hits[0].text
        words = result.remark.rstrip(".").split()
        arguments = {
            name: int(words[words.index(name) + 1]) for name in ("start_line", "start_char") if name in words
        } or None
    assert read.replace("\n", "") == text.replace("\n", "")


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL])
def test_parity_with_sentence_transformers(bare_app, name):
    models = parts(bare_app).engine.models
    list(models.prepare(name))
    encoder, original = models.load(name, models.fingerprint(name)), load_original(name)
    texts = ["Where did I park?", "Замена масла через 10 000 км", "def f(x):\n    return x + 1", "Rain all week. " * 40]
    cosines = (
        np.stack([encoder.document(text) for text in texts])
        * original.encode_document(texts, normalize_embeddings=True)
    ).sum(1)
    assert encoder.manifest.form != "original" and cosines.min() > 0.97
    assert OriginalEncoder(original, encoder.manifest).query(texts[0]) @ encoder.query(texts[0]) > 0.97


def test_a_local_model_keeps_its_own_pooling_and_prompts(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling

    original = SentenceTransformer(
        modules=[load_original(ENGLISH)[0], Pooling(384, "cls")], prompts={"query": "find this: "}, device="cpu"
    )
    original.save(name := str(tmp_path / "model"))
    models = Models(tmp_path / "cache")
    interrupted = models.prepare(name)
    next(interrupted), next(interrupted)
    interrupted.close()
    assert models.fingerprint(name) is None
    list(models.prepare(name))
    encoder = models.load(name, models.fingerprint(name))
    assert (encoder.manifest.query_prompt, encoder.manifest.form != "original") == ("find this: ", True)
    assert encoder.query("a red bicycle") @ original.encode_query("a red bicycle", normalize_embeddings=True) > 0.97


def test_text_past_the_token_limit_counts(app):
    encoder, filler = parts(app).engine.embedder.encoder(), "The committee met and talked. " * 50
    asked = encoder.query("penguins in Antarctica")
    assert (
        encoder.document(filler + "Penguins breed in Antarctica. " * 10) @ asked
        > encoder.document(filler) @ asked + 0.1
    )


def test_the_language_chooses_the_model_and_does_not_flip(bare_app, index_of):
    index_of(GERMAN)
    assert bare_app.status.report().to_json()["model"] == MULTILINGUAL
    assert bare_app.search("how do I make bread")[0].path == "brot.md"
    index_of({f"{number}.md": f"This is the note with the number {number}." for number in range(6)})
    assert bare_app.status.report().to_json()["model"] == MULTILINGUAL


def test_changing_the_model_never_mixes_vectors(app):
    passages = app.status.report().to_json()["passages"]
    app.settings.change(embedding_model=BOTH)
    assert app.search("how hot should the oven be")[0].path == "recipes/bread.md"
    assert app.index().embedded == passages == app.status.report().to_json()["store"]["vectors"]
    assert app.search("how hot should the oven be")[0].why == ("meaning",)
    assert len(parts(app).engine.embedder.encoder().query("x")) == 768
    app.settings.change(embedding_model="auto")
    assert app.index().embedded == 0


def test_without_a_model_keywords_work_and_the_status_says_so(bare_app, notes, tmp_path):
    bare_app.settings.change(embedding_model=str(write(tmp_path / "not a model", {"readme": "x"})))
    with pytest.raises(NotesError, match="could not be prepared"):
        bare_app.index(notes)
    assert bare_app.search("quartz")[0].why[0] == "keyword"
    assert bare_app.status.report().to_json()["model_ready"] is False


def test_recent_notes_are_embedded_first(bare_app, notes):

    os.utime(notes / "quotes.md", (4e9, 4e9))
    bare_app.index(notes, keywords_only=True)
    list(parts(bare_app).engine.embedder.run(most=1))
    assert [note.path for note in parts(bare_app).engine.catalog().notes(Filters()) if not note.waiting] == [
        "quotes.md"
    ]
