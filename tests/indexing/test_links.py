"""Which of several notes with one name a link means."""

import pytest

from notes_app.indexing import links
from tests.support.apps import links_of


@pytest.mark.parametrize(
    ("others", "meant"),
    [
        (["Roof.md", "a/b/Roof.md"], "Roof.md"),
        (["a/Roof.md", "a/b/deep/Roof.md", "z/Roof.md"], "a/b/deep/Roof.md"),
        (["a/c/long/Roof.md", "a/d/Roof.md", "z/Roof.md"], "a/d/Roof.md"),
        (["y/Roof.md", "z/Roof.md", "a/b/titled.md"], "y/Roof.md"),
        (["a/titled.md", "a/b/titled.md"], "a/b/titled.md"),
    ],
)
def test_the_whole_path_then_a_file_name_then_the_nearest(bare_app, index_of, others, meant):
    index_of({"a/b/from.md": "[[Roof]]"} | dict.fromkeys(others, "# Roof"), keywords_only=True)
    assert links_of(bare_app, "a/b/from.md") == [meant]


def test_each_note_of_a_name_is_looked_at_once_however_many_link_to_it(bare_app, index_of, monkeypatch):
    index_of({f"{number}.md": "# Meeting\n\n[[Meeting]]" for number in range(200)}, keywords_only=True)
    looked_at = []
    bare = links._bare
    monkeypatch.setattr(links, "_bare", lambda path: looked_at.append(path) or bare(path))
    assert len(bare_app.search("meeting")) == 10
    assert len(looked_at) == 200
