"""Folders as people really have them, from the files to a search and a reading."""

import base64
import os
import random
import zipfile

from notes_app.core.hits import Filters
from notes_app.formats.table import MAX_TEXT_FILE_BYTES
from tests.support.apps import paths, tool
from tests.support.files import pdf, write, write_docx
from tests.support.indexing import reasons
from tests.support.system import linux_only


def test_encodings_give_the_same_hit(bare_app, index_of):
    text = "First line\n\n# Visit\n\nHerr Müller kommt."
    forms = {"bom": text.encode("utf-8-sig"), "wide": text.replace("\n", "\r\n").encode("utf-16")}
    forms |= {"ansi": text.replace("\n", "\r").encode("cp1252"), "nfd": text.replace("ü", "u\u0308").encode()}
    index_of({f"{name}.md": data for name, data in forms.items()}, keywords_only=True)
    assert [(hit.text, hit.lines) for hit in bare_app.search("MULLER")] == [(text, (1, 5))] * 4


def test_awkward_names(bare_app, index_of):
    names = ["NOTE.MD", "🌱.md", "a b.md", "a_b.md", "a-b.md"]
    index_of({name: f"marker{number}" for number, name in enumerate(names)}, keywords_only=True)
    assert [bare_app.search(f"marker{number}")[0].path for number in range(5)] == names


@linux_only
def test_a_name_that_is_not_utf8(bare_app, index_of):
    index_of({os.fsdecode(b"caf\xe9.md"): "espresso"}, keywords_only=True)
    assert tool(bare_app, "read_note", path=bare_app.search("espresso")[0].path).use.hits[0].text == "espresso"


def test_bad_front_matter_and_empty_files(bare_app, index_of):
    files = {"bad.md": "---\n: [x {\n---\naardvark", "open.md": "---\ntitle: x\nbadger", "empty.md": ""}
    done = index_of(
        files | {"odd.md": '---\ntitle: "\\ud800"\ntags: {a: b}\n---\ncoyote', "only.md": "---\nrating: dingo\n---\n"}
    )
    assert (done.notes, done.skipped) == (5, ())
    found = [bare_app.search(word)[0].path for word in ("aardvark", "badger", "coyote", "dingo")]
    assert found == ["bad.md", "open.md", "odd.md", "only.md"]


def test_every_format_is_searched_and_read(bare_app, index_of, tmp_path):
    write_docx(write(tmp_path / "folder", {"plain.txt": "walrus"}) / "lease.docx")
    files = {
        "a.org": "#+TITLE: Garden\n#+FILETAGS: :plants:\n\nSome words about the garden to begin with.\n* Beds\nrhubarb",
        "b.rst": "Guide\n=====\n\nSome words of introduction, to open it.\n\nSetup\n-----\n\nquokka",
        "c.html": "<h2>Trip</h2>\n<p>We saw a <i>narwhal</i>.</p>",
        "d.csv": "name;city\n" + "Someone;Somewhere\n" * 200 + "Ines;Tbilisi\n",
        "e.pdf": pdf("Nothing here", "The warranty covers the compressor"),
    }
    assert index_of(files, keywords_only=True).skipped == ()
    expected = {"walrus": "", "rhubarb": "Beds", "quokka": "Setup", "narwhal": "Trip", "Tbilisi": "name, city"}
    for word, heading in (expected | {"Okonkwo": "Tenancy", "compressor": ""}).items():
        hit = bare_app.search(word)[0]
        assert hit.heading == heading
        assert (
            word in tool(bare_app, "read_note", path=hit.path, start_line=hit.lines[0], end_line=hit.lines[1]).as_text()
        )
    assert bare_app.search("compressor")[0].place == "page 2"
    assert [hit.text for hit in tool(bare_app, "read_note", path="e.pdf", page=2).use.hits] == [
        "The warranty covers the compressor"
    ]
    assert set(paths(bare_app.search("rhubarb", filters=Filters(tag="plants")))) == {"a.org"}


def test_unreadable_files_are_skipped_with_their_reasons(index_of):
    locked = b"/Encrypt << /Filter /Standard /V 1 /R 2 /O <%s> /U <%s> /P -4 >> /ID [<00> <00>]" % (
        b"ab" * 32,
        b"cd" * 32,
    )
    files = {
        "broken.pdf": b"%PDF-1.4 no",
        "scan.pdf": pdf(""),
        "locked.pdf": pdf("x", trailer=locked),
        "bad.docx": b"no",
    }
    done = index_of(
        files | {"image.md": random.Random(1).randbytes(5000), "song.mp3": b"x", "good.md": "fine"}, keywords_only=True
    )
    expected = {"broken.pdf": "damaged", "scan.pdf": "no text", "locked.pdf": "encrypted", "bad.docx": "damaged"}
    expected |= {"image.md": "binary", "song.mp3": "format"}
    assert done.notes == 1
    assert {path: word for path, word in expected.items() if word in reasons(done)[path]} == expected


def test_a_file_past_a_limit_is_skipped_and_the_limit_named(index_of, tmp_path):
    folder = write(tmp_path / "folder", {"line.md": "word " * 4_000_000})
    with zipfile.ZipFile(folder / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("word/document.xml", b" " * 101_000_000)
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(MAX_TEXT_FILE_BYTES + 1)
    past_a_limit = [path for path, reason in reasons(index_of({})).items() if "limit of" in reason]
    assert sorted(past_a_limit) == ["bomb.docx", "huge.txt", "line.md"]


def test_an_embedded_image_is_left_out_and_the_lines_stay_right(bare_app, index_of):
    image = base64.b64encode(random.Random(1).randbytes(2_000_000)).decode()
    done = index_of({"picture.md": f"Before the heron\n![](data:image/png;base64,{image})\nAfter the ibis"})
    assert done.skipped == ()
    assert done.embedded == 2
    assert bare_app.search("ibis")[0].lines == (2, 3)


def test_reading_in_pages_gives_every_character(bare_app, index_of):
    text = "\n".join(f"line {number}" for number in range(300)) + "\n" + "long " * 600 + "\nthe end"
    index_of({"a.md": text}, keywords_only=True)
    read, arguments = "", {}
    while arguments is not None:
        result = tool(bare_app, "read_note", 200, path="a.md", **arguments)
        read += result.use.hits[0].text
        words = result.remark.rstrip(".").split()
        arguments = {
            name: int(words[words.index(name) + 1]) for name in ("start_line", "start_char") if name in words
        } or None
    assert read.replace("\n", "") == text.replace("\n", "")
