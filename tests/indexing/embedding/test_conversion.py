import numpy as np
import pytest

from notes_app.indexing.embedding.conversion.original import OriginalEncoder, load_original
from notes_app.indexing.embedding.encoder import OnnxEncoder, PackedTable
from notes_app.indexing.embedding.manifest import Manifest
from notes_app.indexing.embedding.models import ENGLISH, MULTILINGUAL, Models
from tests.support.indexing import prepared
from tests.support.system import needs_pytorch

pytestmark = needs_pytorch
TEXTS = ["Where did I park?", "Замена масла через 10 000 км", "def f(x):\n    return x + 1", "Rain all week. " * 40]
# With any other fingerprint, everyone's notes would be embedded again.
RELEASED = {ENGLISH: ("b3c6f60771eff8fb", "int8"), MULTILINGUAL: ("2de326dcc9380ad0", "mixed")}


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL])
def test_parity_with_sentence_transformers(bare_app, name):
    encoder = prepared(bare_app, name)
    original = load_original(name)
    ours = np.stack([encoder.document(text) for text in TEXTS])
    theirs = original.encode_document(TEXTS, normalize_embeddings=True)
    assert (encoder.manifest.fingerprint, encoder.manifest.form) == RELEASED[name]
    assert isinstance(encoder._table, PackedTable)
    assert (ours * theirs).sum(1).min() > 0.97
    assert OriginalEncoder(original, encoder.manifest).query(TEXTS[0]) @ encoder.query(TEXTS[0]) > 0.97


def test_a_local_model_keeps_its_own_pooling_and_prompts_after_an_interruption(tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling

    original = SentenceTransformer(
        modules=[load_original(ENGLISH)[0], Pooling(384, "cls")], prompts={"query": "find this: "}, device="cpu"
    )
    name = str(tmp_path / "model")
    original.save(name)
    models = Models(tmp_path / "cache")

    interrupted = models.prepare(name)
    next(interrupted)
    next(interrupted)
    interrupted.close()
    assert models.fingerprint(name) is None

    list(models.prepare(name))
    encoder = models.load(name, models.fingerprint(name))
    assert encoder.manifest.query_prompt == "find this: "
    assert encoder.manifest.form != "original"
    assert encoder.query("a red bicycle") @ original.encode_query("a red bicycle", normalize_embeddings=True) > 0.97


def test_a_model_of_another_architecture_is_exported(tmp_path):
    import torch
    from sentence_transformers import SentenceTransformer
    from transformers import DistilBertConfig, DistilBertModel

    from notes_app.indexing.embedding.conversion.convert import convert

    torch.manual_seed(0)
    name = str(tmp_path / "model")
    DistilBertModel(DistilBertConfig(dim=32, hidden_dim=64, n_layers=1, n_heads=2)).save_pretrained(name)
    load_original(ENGLISH).tokenizer.save_pretrained(name)
    folder = tmp_path / "converted"
    folder.mkdir()
    convert(name, folder, say=lambda step: None)
    encoder = OnnxEncoder(folder, Manifest.read(folder))
    original = SentenceTransformer(name, device="cpu")
    assert encoder.near_words is not None
    assert encoder.document(TEXTS[0]) @ original.encode(TEXTS[0], normalize_embeddings=True) > 0.97
