from contextlib import closing

import pytest

from notes_app.core.installation import PACKAGE
from notes_app.formats.passages import Passage
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.embedding import embedder
from notes_app.indexing.embedding.embedder import Language, automatic_model, identify, model_for
from notes_app.indexing.embedding.models import ENGLISH, MULTILINGUAL
from notes_app.indexing.space import NOTES, Indexable, Space
from tests.support import files

GERMAN = "Der Teig ruht über Nacht im Kühlschrank und wird dann mit Dampf gebacken."
ENGLISH_NOTES = list(files.NOTES.values())
SAMPLE_NOTES = [file.read_text("utf-8") for file in (PACKAGE / "data" / "sample_notes").rglob("*.md")]


@pytest.fixture
def index(tmp_path):
    with closing(IndexDatabase(tmp_path / "index.db", print)) as database:
        yield database


@pytest.fixture
def identified(monkeypatch):
    """The texts of each call to the costly identifier."""
    calls = []

    def recording(texts):
        calls.append(texts)
        return identify(texts)

    monkeypatch.setattr(embedder, "identify", recording)
    return calls


def add(index, texts, space=NOTES):
    for text in texts:
        Space(index, space).put(text, [Indexable(Passage(text, 1, 1), label="", names="")], time=0)


@pytest.mark.parametrize(
    ("texts", "model"),
    [
        pytest.param(ENGLISH_NOTES, ENGLISH, id="five English notes"),
        pytest.param(SAMPLE_NOTES, ENGLISH, id="the sample notes"),
        pytest.param([GERMAN], MULTILINGUAL, id="German"),
        pytest.param(["Купить молоко"], MULTILINGUAL, id="Russian"),
        pytest.param(["来週は京都へ旅行します"], MULTILINGUAL, id="Japanese"),
        pytest.param(["明天讨论预算问题"], MULTILINGUAL, id="Chinese"),
    ],
)
def test_the_notes_choose_the_model(index, texts, model):
    add(index, texts)
    assert automatic_model(index, may_identify=True) == model


@pytest.mark.parametrize(("text", "model"), [("Tea, no milk.", ENGLISH), ("Ich wohne in Berlin.", MULTILINGUAL)])
def test_without_notes_a_single_memory_chooses(index, text, model):
    add(index, [text], space="memories:default")
    assert automatic_model(index, may_identify=True) == model


def test_with_notes_memories_have_no_say(index):
    add(index, ENGLISH_NOTES[:1])
    add(index, ["Купить молоко", "Я живу в Москве."], space="memories:default")
    assert automatic_model(index, may_identify=True) == ENGLISH


@pytest.mark.parametrize(
    ("earlier", "percent_foreign", "model"),
    [
        ("", 35, ENGLISH),
        (ENGLISH, 35, ENGLISH),
        (ENGLISH, 36, MULTILINGUAL),
        (MULTILINGUAL, 11, MULTILINGUAL),
        (MULTILINGUAL, 10, ENGLISH),
    ],
)
def test_a_mixed_folder_keeps_the_model_it_had(earlier, percent_foreign, model):
    languages = [Language.OTHER if number < percent_foreign else Language.ENGLISH for number in range(100)]
    assert model_for(languages, earlier) == model


def test_unclear_text_changes_nothing():
    assert model_for([Language.UNCLEAR], MULTILINGUAL) == MULTILINGUAL


def test_a_passage_that_cannot_change_the_choice_is_not_identified(index, identified):
    add(index, ENGLISH_NOTES)
    automatic_model(index, may_identify=True)
    assert len(identified) == 1
    add(index, [GERMAN])
    automatic_model(index, may_identify=True)
    assert len(identified) == 1


def test_enough_new_passages_change_the_choice(index):
    add(index, ENGLISH_NOTES)
    assert automatic_model(index, may_identify=True) == ENGLISH
    add(index, [f"{GERMAN} {number}" for number in range(3)])
    assert automatic_model(index, may_identify=True) == MULTILINGUAL


def test_a_cheap_guess_is_not_taken_for_the_choice(index):
    add(index, [GERMAN])
    assert automatic_model(index, may_identify=False) == ENGLISH
    assert automatic_model(index, may_identify=True) == MULTILINGUAL


def test_a_failure_of_the_identifier_only_puts_the_choice_off(index, monkeypatch):
    def no_room(texts):
        raise OSError("No space left on device")

    add(index, [GERMAN])
    with monkeypatch.context() as patch:
        patch.setattr(embedder, "identify", no_room)
        assert automatic_model(index, may_identify=True) == ENGLISH
    assert automatic_model(index, may_identify=True) == MULTILINGUAL


def test_an_unchanged_index_identifies_nothing(bare_app, notes, identified):
    bare_app.index(notes)
    assert len(identified) == 1
    bare_app.index()
    assert len(identified) == 1


def test_catching_up_for_a_search_identifies_nothing(bare_app, notes, identified):
    bare_app.index(notes)
    files.write(notes, {f"brot{number}.md": f"{GERMAN} {number}" for number in range(10)})
    bare_app.refresh()
    assert bare_app.search("Kühlschrank")[0].path.startswith("brot")
    assert len(identified) == 1
