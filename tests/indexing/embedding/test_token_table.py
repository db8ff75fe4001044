import numpy as np
import pytest

from notes_app.indexing.embedding import encoder
from notes_app.indexing.embedding.encoder import open_table, unit, write_packed_table

ROWS = np.random.default_rng(0).normal(0.3, 1, (50, 64)).astype(np.float32)
TOKENS = [49, 0, 7, 7]


@pytest.fixture(params=[("eight bits", 0.9999), ("four bits", 0.99)], ids=lambda param: param[0])
def packed(request, tmp_path, monkeypatch):
    """The table, and the cosine that it keeps."""
    bits, least_cosine = request.param
    if bits == "four bits":
        monkeypatch.setattr(encoder, "LARGE_TABLE", 0)
    write_packed_table(tmp_path, ROWS)
    return open_table(tmp_path), least_cosine


def test_a_packed_table_gives_its_rows_back(packed):
    table, least_cosine = packed
    error = np.linalg.norm(table.vectors(TOKENS) - ROWS[TOKENS], axis=1) / np.linalg.norm(ROWS[TOKENS], axis=1)
    assert error.max() < np.sqrt(2 * (1 - least_cosine))


def test_directions_are_unit_vectors_without_the_mean(packed):
    table, least_cosine = packed
    cosines = (table.directions(TOKENS) * unit(ROWS - ROWS.mean(axis=0))[TOKENS]).sum(axis=1)
    assert cosines == pytest.approx(np.ones(len(TOKENS)), abs=max(1 - least_cosine, 0.001))


def test_a_row_that_is_the_mean_has_no_direction(tmp_path):
    write_packed_table(tmp_path, np.ones((3, 64), np.float32))
    table = open_table(tmp_path)
    assert not table.directions([1]).any()
    assert (table.vectors([1]) == 1).all()
