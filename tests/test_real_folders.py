"""Folders as people really have them."""

import base64
import os
import random
import shutil
import zipfile

import pytest

from notes_app.core.errors import NotesError
from notes_app.core.hits import Filters
from notes_app.notes.dates import find_day
from notes_app.notes.decoding import decode
from notes_app.notes.note import Unreadable
from notes_app.notes.readers.formats import MAX_TEXT_FILE_BYTES
from notes_app.notes.readers.isolated import IsolatedReader
from notes_app.search.index import note_indexer, note_reading
from tests.support.apps import paths, tool
from tests.support.files import pdf, write, write_docx
from tests.support.system import linux_only, posix_only


def reasons(indexed):
    return {skipped.path: skipped.reason for skipped in indexed.skipped}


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
        files | {"image.md": random.Random(1).randbytes(5000), "photo.png": b"x", "good.md": "fine"}, keywords_only=True
    )
    expected = {"broken.pdf": "damaged", "scan.pdf": "no text", "locked.pdf": "encrypted", "bad.docx": "damaged"}
    expected |= {"image.md": "binary", "photo.png": "format"}
    assert done.notes == 1
    assert {path: word for path, word in expected.items() if word in reasons(done)[path]} == expected


def test_limits_are_named(bare_app, index_of, tmp_path):
    folder = write(tmp_path / "folder", {"line.md": "word " * 4_000_000})
    with zipfile.ZipFile(folder / "bomb.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("word/document.xml", b" " * 101_000_000)
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(MAX_TEXT_FILE_BYTES + 1)
    image = base64.b64encode(random.Random(1).randbytes(2_000_000)).decode()
    done = index_of({"picture.md": f"Before the heron\n![](data:image/png;base64,{image})\nAfter the ibis"})
    assert sorted(path for path, reason in reasons(done).items() if "limit of" in reason) == [
        "bomb.docx",
        "huge.txt",
        "line.md",
    ]
    assert (done.embedded, bare_app.search("ibis")[0].lines) == (2, (2, 3))


def test_re_index_tries_a_file_again_that_was_too_slow(index_of, monkeypatch):
    with monkeypatch.context() as busy:
        busy.setattr(note_indexer, "IsolatedReader", lambda: IsolatedReader(seconds=0.001))
        assert "took longer" in reasons(index_of({"a.pdf": pdf("A heron")}))["a.pdf"]
    assert (index_of({}).notes, index_of({}).skipped) == (1, ())


def test_a_file_that_the_child_cannot_open_is_not_called_damaged(tmp_path):
    with IsolatedReader() as reader, pytest.raises(FileNotFoundError):
        reader.read(str(tmp_path / "gone.md"))


@pytest.mark.parametrize(
    ("words", "encoding"),
    [("Herr Müller", "cp1252"), ("来週は京都へ旅行します。新幹線の切符を予約しました。", "cp932")],
)
def test_an_encoding_is_found_after_a_long_plain_start(words, encoding):
    assert decode(("1,plain\n" * 20_000 + words).encode(encoding)).endswith(words)


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("Meeting 4.3.2026 10.15", "2026-03-04"),
        ("12-15-2026 14-30", "2026-12-15"),
        ("Mar 4, 2026 10.15", "2026-03-04"),
        ("01-02-2024 10-15", ""),
        ("2026-13-40 moved to 2026-03-04", "2026-03-04"),
    ],
)
def test_a_time_after_a_date_is_not_taken_for_one(name, day):
    assert find_day(name) == day


def test_a_reader_that_takes_too_long_is_killed(tmp_path):
    file = write(tmp_path, {"a.pdf": pdf("text")}) / "a.pdf"
    with IsolatedReader(seconds=0.001) as reader, pytest.raises(Unreadable, match="limit of 0.001 seconds"):
        reader.read(str(file))


@posix_only
def test_links_and_pipes(bare_app, index_of, tmp_path):
    folder, outside = (
        write(tmp_path / "folder", {"a.md": "inside"}),
        write(tmp_path / "outside", {"far.md": "platypus"}),
    )
    os.mkfifo(folder / "pipe.md")
    for name, target in {
        "loop": folder,
        "dangling.md": tmp_path / "gone",
        "away": outside,
        "self": folder / "self",
    }.items():
        (folder / name).symlink_to(target)
    assert set(reasons(index_of({}, keywords_only=True))) == {"pipe.md", "loop", "dangling.md", "away", "self"}
    assert tool(bare_app, "read_note", path="away/far.md").use.failed
    assert tool(bare_app, "read_note", path="pipe.md").use.failed
    bare_app.settings.change(follow_links=True)
    assert index_of({}, keywords_only=True).notes == 2
    assert paths(bare_app.search("platypus")) == ["away/far.md"]
    assert "platypus" in tool(bare_app, "read_note", path="away/far.md").as_text()


@posix_only
def test_a_followed_link_does_not_reach_what_is_excluded(app, notes):
    (notes / "shortcut.md").symlink_to(notes / "private" / "diary.md")
    app.settings.change(follow_links=True, exclusions=["private/"])
    app.index()
    assert "zanzibar" not in str(app.search("zanzibar")) + tool(app, "read_note", path="shortcut.md").as_text()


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


def test_hidden_files_are_neither_indexed_nor_readable(bare_app, index_of, tmp_path):
    write(tmp_path, {"outside.md": "topsecret"})
    done = index_of(dict.fromkeys([*HIDDEN, "logseq/bak/x.md"], "topsecret") | {"a/ok.md": "fine"}, keywords_only=True)
    assert (done.notes, done.skipped) == (1, ())
    for path in [
        *HIDDEN,
        "../outside.md",
        "a/../../outside.md",
        str(tmp_path / "outside.md"),
        "..\\outside.md",
        "a\0",
        "",
        "%2e%2e/outside.md",
    ]:
        result = tool(bare_app, "read_note", path=path)
        assert result.use.failed and "topsecret" not in result.as_text()


def test_a_passing_read_failure_keeps_the_old_entry(app, notes, monkeypatch):
    write(notes, {"Boiler.md": "Replaced by a heat pump."})

    def locked(location):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        # As root no permission can be taken away, so the refusal is put in by hand.
        patch.setattr(note_reading, "load", locked)
        assert "for now" in reasons(app.index())["Boiler.md"]
        assert "October" in app.search("serviced")[0].text
    app.refresh()
    assert app.status.report().to_json()["skipped"] == ()
    assert "heat pump" in app.search("boiler")[0].text


def test_a_missing_folder_keeps_the_index(app, notes, notices):
    notes.rename(notes.with_name("unplugged"))
    with pytest.raises(NotesError, match="missing"):
        app.index(rebuild=True)
    app.refresh()
    assert "missing" in notices[-1]
    assert app.search("worktop")[0].path == "kitchen.md"


def test_only_what_changed_is_embedded(app, notes):
    (notes / "Boiler.md").rename(notes / "recipes" / "Heating.md")
    (notes / "quotes.md").unlink()
    os.utime(notes / "kitchen.md", (1, 1))
    assert app.index().embedded == 0
    assert {"Boiler.md", "quotes.md"}.isdisjoint(paths(app.search("serviced joinery")))
    file = notes / "kitchen.md"
    before = file.stat()
    file.write_bytes(file.read_bytes().replace(b"oak", b"elm"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert app.index().embedded == 1
    assert "elm" in app.search("elm")[0].text


def test_switching_folders_and_back_embeds_nothing(app, notes, tmp_path):
    app.index(write(tmp_path / "other", {"x.md": "The other folder is about sailing."}))
    assert paths(app.search("worktop")) == ["x.md"]
    assert app.index(notes).embedded == 0
    assert app.status.report().to_json()["store"]["vectors"] == app.status.report().to_json()["passages"]


def test_the_folder_is_left_as_it_was(bare_app, notes, tmp_path):
    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in notes.rglob("*")}

    before = state()
    bare_app.index(notes)
    assert state() == before


def test_an_emptied_folder_empties_the_index(app, notes):
    shutil.rmtree(notes)
    notes.mkdir()
    assert app.index().notes == 0


def test_last_week_and_all_of_a_tag(bare_app, index_of):
    files = {f"daily/2026-05-{day:02}.md": "Worked." for day in range(1, 29)}
    files |= {f"r{number}.md": f"#recipe/soup number {number}" for number in range(40)}
    index_of(files | {"2020-01-01.md": "---\ndate: 2026-05-12\n---\nDated inside."}, keywords_only=True)
    week = tool(bare_app, "list_notes", after="2026-05-11", before="2026-05-17").use.named
    assert sorted(source.key for source in week) == [
        "2020-01-01.md",
        *(f"daily/2026-05-{day}.md" for day in range(11, 18)),
    ]
    first, rest = (tool(bare_app, "list_notes", tag="#Recipe", limit=30, offset=offset) for offset in (0, 30))
    assert "40 notes in all" in first.remark and "offset 30" in first.remark
    assert len({*first.use.named, *rest.use.named}) == 40
