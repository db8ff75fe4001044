"""What a scan reads again when the table of formats changes."""

import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from notes_app.core.progress import run_to_end
from notes_app.formats import table as formats
from notes_app.formats.note import Note, Unreadable
from notes_app.formats.parser import read_unguarded
from notes_app.formats.plain_text import read_plain
from notes_app.formats.slow_text import TextCache
from notes_app.formats.table import Format, FromText
from notes_app.indexing import parsing
from notes_app.indexing import scan as note_indexer
from notes_app.indexing.database import IndexDatabase
from notes_app.indexing.scan import NoteIndexer
from notes_app.indexing.space import NOTES, Space
from notes_app.notes.folder import Folder
from tests.support.apps import paths
from tests.support.files import pdf, write

RELEASED_INDEX = Path(__file__).parents[1] / "version-1" / "home" / "index" / "index.db"
FILES = {
    "a.md": "An aardvark.",
    "b.md": "A badger.",
    "c.txt": "A coyote.",
    "d.pdf": pdf("A dingo"),
    "e.madeup": "An emu.",
}
MADE_UP = Format("Made up", (".madeup",), FromText(read_plain))


@pytest.fixture
def parsed(monkeypatch):
    """The names of the files that have been given to a reader. A child would not see a changed table."""
    names = []

    def listing_parse(location, *_):
        names.append(Path(location).name)
        return read_unguarded(location)

    monkeypatch.setattr(parsing, "parse", listing_parse)
    return names


@pytest.fixture
def change_format(monkeypatch):
    def change(name, **fields):
        table = [replace(row, **fields) if row.name == name else row for row in formats.FORMATS]
        monkeypatch.setattr(formats, "FORMATS", tuple(table))

    return change


@pytest.fixture
def folder(tmp_path):
    return Folder(write(tmp_path / "folder", FILES))


@pytest.fixture
def indexer(tmp_path, folder, parsed):
    """It has scanned the folder once."""
    with closing(IndexDatabase(tmp_path / "index.db", print)) as index:
        indexer = NoteIndexer(Space(index, NOTES), TextCache(tmp_path / "recognised"))
        run_to_end(indexer.scan(folder, as_it_is))
        assert sorted(parsed) == ["a.md", "b.md", "c.txt", "d.pdf"]
        parsed.clear()
        yield indexer


def as_it_is(folder, *_):
    """No exclusion has to follow anything here."""
    return folder


@pytest.mark.parametrize("verify", [False, True])
def test_a_raised_version_has_exactly_its_files_read_once(indexer, folder, parsed, change_format, verify):
    change_format("Markdown", version=102)
    run_to_end(indexer.scan(folder, as_it_is, verify=verify))
    run_to_end(indexer.scan(folder, as_it_is, verify=verify))
    assert sorted(parsed) == ["a.md", "b.md"]


def test_each_further_version_has_them_read_again(indexer, folder, parsed, change_format):
    for version in (102, 103):
        change_format("Plain text", version=version)
        run_to_end(indexer.scan(folder, as_it_is))
    assert parsed == ["c.txt", "c.txt"]


def test_a_scan_that_stops_half_way_goes_on_with_the_rest(indexer, folder, parsed, change_format, monkeypatch):
    monkeypatch.setattr(note_indexer, "BATCH_SECONDS", -1)
    change_format("Markdown", version=102)
    with closing(indexer.scan(folder, as_it_is)) as scan:
        next(scan)
    assert len(parsed) == 1
    run_to_end(indexer.scan(folder, as_it_is))
    assert sorted(parsed) == ["a.md", "b.md"]


def test_each_part_of_a_scan_reads_its_own_files_again(indexer, folder, parsed, change_format):
    change_format("Plain text", version=102)
    change_format("PDF", version=102)
    run_to_end(indexer.scan(folder, as_it_is, part="text"))
    assert parsed == ["c.txt"]
    run_to_end(indexer.scan(folder, as_it_is, part="documents"))
    assert parsed == ["c.txt", "d.pdf"]


def test_a_scan_of_the_text_tells_whether_documents_are_left(indexer, folder, change_format):
    change_format("PDF", version=102)
    assert run_to_end(indexer.scan(folder, as_it_is, part="text")) is True
    assert run_to_end(indexer.scan(folder, as_it_is, part="documents")) is False
    assert run_to_end(indexer.scan(folder, as_it_is, part="text")) is False


def test_a_move_is_followed_at_a_raised_version(indexer, folder, change_format):
    change_format("Markdown", version=102)
    run_to_end(indexer.scan(folder, as_it_is))
    (folder.root / "a.md").rename(folder.root / "moved.md")
    run_to_end(indexer.scan(folder, as_it_is))
    assert indexer.moved_to(folder.source("a.md")).key == "moved.md"


def test_a_file_that_the_old_version_refused_is_tried_again(indexer, folder, change_format):
    def refuse(_text):
        raise Unreadable("too hard")

    change_format("Plain text", version=102, reader=FromText(refuse))
    run_to_end(indexer.scan(folder, as_it_is))
    assert paths(indexer.skipped(folder)) == ["c.txt", "e.madeup"]
    change_format("Plain text", version=103, reader=FromText(read_plain))
    run_to_end(indexer.scan(folder, as_it_is))
    assert paths(indexer.skipped(folder)) == ["e.madeup"]


def test_a_new_format_picks_up_exactly_the_files_that_were_skipped(indexer, folder, parsed, monkeypatch):
    assert paths(indexer.skipped(folder)) == ["e.madeup"]
    monkeypatch.setattr(formats, "FORMATS", (*formats.FORMATS, MADE_UP))
    run_to_end(indexer.scan(folder, as_it_is))
    assert parsed == ["e.madeup"]
    assert indexer.skipped(folder) == ()


def test_what_the_new_version_makes_of_a_file_is_found(bare_app, index_of, parsed, change_format):
    index_of({"c.txt": "A coyote."}, keywords_only=True)
    change_format("Plain text", version=102, reader=FromText(lambda text: Note(f"{text} And a jackal.")))
    bare_app.refresh()
    assert bare_app.search("jackal")[0].text == "A coyote. And a jackal."


def test_passages_that_come_out_the_same_embed_nothing(bare_app, index_of, parsed, change_format):
    assert index_of({"a.md": "An aardvark."}).embedded == 1
    change_format("Markdown", version=102)
    assert bare_app.index().embedded == 0
    assert parsed == ["a.md", "a.md"]


def test_the_index_of_the_first_release_is_read_again_only_past_version_1(tmp_path, notes, parsed, change_format):
    folder = Folder(notes, ["private/"])
    shutil.copy(RELEASED_INDEX, tmp_path / "index.db")
    with closing(IndexDatabase(tmp_path / "index.db", print)) as index:
        index.set_meta("folder", str(notes))
        indexer = NoteIndexer(Space(index, NOTES), TextCache(tmp_path / "recognised"))
        change_format("Markdown", version=1)
        run_to_end(indexer.scan(folder, as_it_is))
        assert parsed == []
        change_format("Markdown", version=2)
        run_to_end(indexer.scan(folder, as_it_is))
        assert sorted(parsed) == ["Boiler.md", "bread.md", "kitchen.md", "quotes.md"]
