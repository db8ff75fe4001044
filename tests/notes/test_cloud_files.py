import os
from types import SimpleNamespace

import pytest

from notes_app.notes import access
from notes_app.notes.access import ONLY_IN_THE_CLOUD, STUB_OF_ICLOUD, is_only_in_the_cloud
from tests.support.apps import paths, tool

TEXT = "The ferry leaves at nine."
EVICTED_AT = 1_600_000_000


@pytest.fixture
def evict(monkeypatch, tmp_path):
    """Only a cloud drive can set the flags, so the file is told by a time that it is given."""

    def to_the_cloud(path):
        os.utime(tmp_path / "folder" / path, (EVICTED_AT, EVICTED_AT))
        monkeypatch.setattr(access, "is_only_in_the_cloud", lambda info: info.st_mtime == EVICTED_AT)

    return to_the_cloud


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"st_file_attributes": 0x401620}, True),
        # OneDrive's "always keep on this device".
        ({"st_file_attributes": 0x80420}, False),
        ({"st_flags": 0x40000060}, True),
        ({"st_flags": 0x40}, False),
    ],
)
def test_the_flags_of_windows_and_macos(flags, expected):
    assert is_only_in_the_cloud(SimpleNamespace(**flags)) is expected


def test_a_cloud_file_is_listed_and_not_read_until_the_user_allows_it(bare_app, index_of, evict, tmp_path):
    index_of({"a.md": "Other"}, keywords_only=True)
    (tmp_path / "folder" / "ferry.md").write_text(TEXT)
    evict("ferry.md")
    assert [(file.path, file.reason) for file in bare_app.index().skipped] == [("ferry.md", ONLY_IN_THE_CLOUD)]
    assert ONLY_IN_THE_CLOUD in tool(bare_app, "read_note", path="ferry.md").remark
    bare_app.settings.change(download_cloud_files=True)
    assert bare_app.index().notes == 2


def test_a_note_that_goes_to_the_cloud_is_still_found(bare_app, index_of, evict):
    index_of({"ferry.md": TEXT}, keywords_only=True)
    evict("ferry.md")
    bare_app.refresh()
    assert paths(bare_app.search("ferry")) == ["ferry.md"]


def test_a_stub_of_icloud_is_listed_as_its_file(bare_app, index_of):
    skipped = index_of({"trips/.ferry.pdf.icloud": "bplist00"}, keywords_only=True).skipped
    assert [(file.path, file.reason) for file in skipped] == [("trips/ferry.pdf", STUB_OF_ICLOUD)]
    assert STUB_OF_ICLOUD in tool(bare_app, "read_note", path="trips/ferry.pdf").remark
