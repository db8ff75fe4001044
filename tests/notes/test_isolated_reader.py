import pytest

from notes_app.notes.note import Unreadable
from notes_app.notes.readers.isolated import IsolatedReader
from tests.support.files import pdf, write


def test_a_file_that_the_child_cannot_open_is_not_called_damaged(tmp_path):
    with IsolatedReader() as reader, pytest.raises(FileNotFoundError):
        reader.read(str(tmp_path / "gone.md"))


def test_a_reader_that_takes_too_long_is_killed(tmp_path):
    file = write(tmp_path, {"a.pdf": pdf("text")}) / "a.pdf"
    with IsolatedReader(seconds=0.001) as reader, pytest.raises(Unreadable, match="limit of 0.001 seconds"):
        reader.read(str(file))
