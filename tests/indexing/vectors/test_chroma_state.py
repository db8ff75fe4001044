import json

import pytest

from notes_app.indexing.vectors.local_chroma import STATE_FILE, ChromaState

RELEASED = {
    "stores": {
        "notes_ab5aa97074": {"epoch": "0a1b", "seq": 5, "folder": "notes_ab5aa97074-01", "files": {"header.bin": 7}},
        "turns_0123456789": {"epoch": "2c3d", "seq": 0, "folder": "turns_0123456789-02", "files": None},
    },
    "crashes": 2,
    "rest": 3,
}


def test_the_released_form_is_written_back_as_it_was_read(tmp_path):
    (tmp_path / STATE_FILE).write_text(json.dumps(RELEASED))
    ChromaState.read(tmp_path).write(tmp_path)
    assert json.loads((tmp_path / STATE_FILE).read_text()) == RELEASED


@pytest.mark.parametrize("content", ["", "[]", "{}", '{"stores": 1}', '{"stores": {"notes": {"epoch": "a"}}}'])
def test_a_damaged_file_vouches_for_no_store(tmp_path, content):
    (tmp_path / STATE_FILE).write_text(content)
    assert ChromaState.read(tmp_path) == ChromaState()
