"""What is neither indexed nor readable: hidden files, and what lies outside the folder."""

import os

import pytest

from tests.support.apps import paths, tool
from tests.support.files import write
from tests.support.indexing import reasons
from tests.support.system import posix_only

HIDDEN = [
    ".git/x.md",
    ".obsidian/x.md",
    ".trash/x.md",
    "node_modules/p/x.md",
    ".a.md.swp",
    "a.md~",
    ".env",
    "id_rsa",
    "k.pem",
]

NOT_IN_THE_FOLDER = ["../outside.md", "a/../../outside.md", "..\\outside.md", "a\0", "", "%2e%2e/outside.md"]


@pytest.fixture
def indexed(index_of, tmp_path):
    write(tmp_path, {"outside.md": "topsecret"})
    return index_of(dict.fromkeys([*HIDDEN, "logseq/bak/x.md"], "topsecret") | {"a/ok.md": "fine"}, keywords_only=True)


@pytest.fixture
def with_links_and_a_pipe(tmp_path):
    folder = write(tmp_path / "folder", {"a.md": "inside"})
    outside = write(tmp_path / "outside", {"far.md": "platypus"})
    os.mkfifo(folder / "pipe.md")
    (folder / "loop").symlink_to(folder)
    (folder / "dangling.md").symlink_to(tmp_path / "gone")
    (folder / "away").symlink_to(outside)
    (folder / "self").symlink_to(folder / "self")
    return folder


def test_hidden_files_are_neither_indexed_nor_listed_as_skipped(indexed):
    assert indexed.notes == 1
    assert indexed.skipped == ()


def test_hidden_and_outside_files_cannot_be_read(bare_app, indexed, tmp_path):
    assert "fine" in tool(bare_app, "read_note", path="a/ok.md").as_text()
    for path in [*HIDDEN, *NOT_IN_THE_FOLDER, str(tmp_path / "outside.md")]:
        result = tool(bare_app, "read_note", path=path)
        assert result.use.failed, path
        assert "topsecret" not in result.as_text()


@posix_only
def test_links_and_pipes_are_skipped_and_cannot_be_read(bare_app, with_links_and_a_pipe):
    done = bare_app.index(with_links_and_a_pipe, keywords_only=True)
    assert set(reasons(done)) == {"pipe.md", "loop", "dangling.md", "away", "self"}
    assert tool(bare_app, "read_note", path="away/far.md").use.failed
    assert tool(bare_app, "read_note", path="pipe.md").use.failed


@posix_only
def test_links_are_followed_once_the_settings_allow_it(bare_app, with_links_and_a_pipe):
    bare_app.index(with_links_and_a_pipe, keywords_only=True)
    bare_app.settings.change(follow_links=True)
    assert bare_app.index(keywords_only=True).notes == 2
    assert paths(bare_app.search("platypus")) == ["away/far.md"]
    assert "platypus" in tool(bare_app, "read_note", path="away/far.md").as_text()


@posix_only
def test_a_followed_link_does_not_reach_what_is_excluded(app, notes):
    (notes / "shortcut.md").symlink_to(notes / "private" / "diary.md")
    app.settings.change(follow_links=True, exclusions=["private/"])
    app.index()
    assert "zanzibar" not in str(app.search("zanzibar")) + tool(app, "read_note", path="shortcut.md").as_text()
