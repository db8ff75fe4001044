import re
from pathlib import Path

import pytest

from notes_app.formats.note import Unreadable
from notes_app.formats.parser import read_note
from notes_app.formats.table import FORMATS, OCR, format_of
from tests.support.files import write, write_docx

ENDINGS = [ending for format_ in FORMATS for ending in format_.endings]


def test_no_ending_belongs_to_two_formats():
    assert len(set(ENDINGS)) == len(ENDINGS)


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_ending_is_written_as_it_is_looked_up(ending):
    assert re.fullmatch(r"\.[a-z0-9]+", ending)


def test_the_docs_list_every_ending():
    page = (Path(__file__).parents[3] / "docs" / "reference" / "formats.md").read_text("utf-8")
    assert set(ENDINGS) <= set(re.findall(r"\.\w+", page))


@pytest.mark.parametrize(("path", "name"), [("a/b.md", "Markdown"), ("NOTE.MD", "Markdown"), ("a.md.pdf", "PDF")])
def test_a_format_is_found_by_the_last_ending_in_any_case(path, name):
    assert format_of(path).name == name


@pytest.mark.parametrize("path", ["song.mp3", "md", "folder.md/README"])
def test_other_files_have_no_format(path):
    assert format_of(path) is None


def test_a_file_without_a_format_is_refused_in_the_words_that_indexes_hold(tmp_path):
    write(tmp_path, {"a.madeup": "text"})
    with pytest.raises(Unreadable, match="^not a format that the app reads$"):
        read_note(str(tmp_path / "a.madeup"))


def test_the_problems_of_pictures_have_the_words_that_indexes_hold():
    assert OCR.not_read_yet == "a picture or scan whose text has not been recognised"
    assert OCR.no_text == "a picture or scan with no text in it"


def test_a_heading_from_the_child_process_has_named_fields(tmp_path):
    write_docx(tmp_path / "lease.docx")
    assert read_note(str(tmp_path / "lease.docx")).headings[0].text == "Tenancy"
