"""Renaming a folder of many notes."""

import os

import pytest

from notes_app.core.sources import Source
from notes_app.indexing import scan
from tests.support.apps import parts
from tests.support.files import write

TAILS = [f"{number}/index.md" for number in range(6)]


@pytest.fixture
def root(bare_app, tmp_path):
    """Its notes have one name, size and time, as after unpacking an archive."""
    root = write(tmp_path / "folder", {f"old/{tail}": f"Note {tail}" for tail in TAILS})
    for file in root.rglob("*.md"):
        os.utime(file, (1000, 1000))
    bare_app.index(root, keywords_only=True)
    return root


def test_each_note_is_followed_through_two_renames(bare_app, root):
    for old, new in (("old", "between"), ("between", "new")):
        (root / old).rename(root / new)
        bare_app.index(keywords_only=True)
    indexer = parts(bare_app).engine.note_indexer
    assert [indexer.moved_to(Source.labelled(f"old/{tail}")).key for tail in TAILS] == [f"new/{tail}" for tail in TAILS]


def test_earlier_moves_are_looked_up_and_not_gone_through(bare_app):
    plan = parts(bare_app).engine.index.row("EXPLAIN QUERY PLAN UPDATE moves SET new = 'b' WHERE new = 'a'")
    assert plan["detail"].startswith("SEARCH")


def test_the_lock_is_free_between_batches_and_no_note_is_gone_unrecorded(bare_app, root, monkeypatch):
    index = parts(bare_app).engine.index
    seen = []

    def look(_seconds):
        with index.connection() as connection:
            counts = connection.execute("SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM moves)").fetchone()
            seen.append((connection.in_transaction, *counts))

    monkeypatch.setattr(scan, "REMOVED_AT_ONCE", 2)
    monkeypatch.setattr(scan, "sleep", look)
    (root / "old").rename(root / "new")
    bare_app.index(keywords_only=True)
    assert seen == [(False, 4, 2), (False, 2, 4)]
