import numpy as np

from notes_app.indexing.vectors.chroma import EmbeddedChroma
from notes_app.indexing.vectors.local_chroma import blank_spare_room


def unit_vectors(count):
    vectors = np.random.default_rng(0).normal(size=(count, 16)).astype("float32")
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def test_stray_memory_in_a_small_index_is_blanked(tmp_path):
    store = EmbeddedChroma(tmp_path)
    store.upsert([1, 2, 3], unit_vectors(3))
    store.close()
    (data,) = tmp_path.glob("*/data_level0.bin")
    data.write_bytes(b"a secret".ljust(data.stat().st_size))
    blank_spare_room(tmp_path)
    assert set(data.read_bytes()) == {0}


def test_an_open_index_holds_no_stray_memory(app, home):
    files = list((home / "index" / "chroma").rglob("data_level0.bin"))
    assert files
    assert all(set(file.read_bytes()) == {0} for file in files)


def test_no_vector_is_harmed(tmp_path):
    vectors = unit_vectors(2100)
    store = EmbeddedChroma(tmp_path)
    for start in range(0, len(vectors), 300):
        store.upsert(range(start, start + 300), vectors[start : start + 300])
        blank_spare_room(tmp_path)
    store.close()
    blank_spare_room(tmp_path)
    reopened = EmbeddedChroma(tmp_path)
    sample = list(range(0, len(vectors), 50))
    assert [reopened.search(vectors[id_], 1)[0] for id_ in sample] == sample
    reopened.close()
