"""The built bundle, moved to an awkward and read-only place, with an empty environment."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from notes_app.indexing.embedding.models import MULTILINGUAL
from tests.support.bundles import BUNDLE, bare_environment
from tests.support.claude_server import call, cite, images
from tests.support.commands import run, run_json, with_mcp
from tests.support.documents import SAMPLES, one_of_each_format
from tests.support.files import pdf, write, write_docx
from tests.support.indexing import GERMAN
from tests.support.pictures import printed, scanned_pdf, screenshot
from tests.support.released import RELEASES
from tests.support.site import OIL
from tests.support.system import linux_only, wait_until
from tests.support.tables import SPENDING
from tests.support.vector_servers import chroma_server

pytestmark = pytest.mark.bundle


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    moved = tmp_path_factory.mktemp("moved") / "Mes applications à moi"
    shutil.copytree(BUNDLE, moved, symlinks=True)
    before = sorted(moved.rglob("*"))
    for path in (moved, *before):
        path.chmod(path.stat().st_mode & ~0o222)
    yield moved
    assert sorted(moved.rglob("*")) == before
    for path in (moved, *before):
        path.chmod(path.stat().st_mode | 0o200)


@pytest.fixture
def options(bundle, home, claude):
    return {"command": [str(bundle / "notes-app")], "env": bare_environment(home, claude)}


def test_index_search_ask_restart_and_mcp(options, notes, claude, tmp_path):
    write_docx(
        write(notes, {"a.pdf": pdf("The compressor"), "b.org": "* rhubarb", "c.html": "<p>narwhal"}) / "lease.docx"
    )
    write(notes, {"d.txt": "Завтра обсудим бюджет".encode("cp1251"), "e.csv": "a,b\n1,2", "f.rst": "Guide\n=====\n"})
    assert run_json("index", notes, **options)["notes"] == 12
    hit = run_json("search", "how hot shuold the oven be", **options)["hits"][0]
    assert (hit["path"], hit["why"][0]) == ("recipes/bread.md", "meaning")
    claude.will([call("read_note", path="lease.docx")], lambda request: [cite(request, "Okonkwo.", "Okonkwo")])
    asked = run_json("ask", "Who is the landlord?", **options)
    assert asked["citations"][0]["path"] == "lease.docx"
    assert len(run_json("history", asked["conversation"], **options)["messages"]) == 4
    export = [{"uuid": "c", "name": "Old", "chat_messages": [{"sender": "human", "text": "Hello there"}]}]
    assert run_json("import", write(tmp_path, {"c.json": json.dumps(export)}) / "c.json", **options)["messages"] == 1
    assert run_json("doctor", **options)["ok"] and run_json("status", **options)["store"]["name"] == "chroma"

    async def work(use, _tools):
        assert "a.pdf (page 1" in await use("search_notes", query="compressor")

    with_mcp(work, **options)


def test_the_library_behind_each_format_is_inside(options, tmp_path):
    files = one_of_each_format() | {"form.pdf": (SAMPLES / "form.pdf").read_bytes()}
    # The hyphen is kept only with the list of English words.
    files["wall.pdf"] = pdf("It is a load-) Tj 0 -14 Td (bearing wall")
    assert run_json("index", write(tmp_path / "formats", files), "--keywords-only", **options)["notes"] == len(files)
    assert "load-bearing" in run_json("search", "load-bearing wall", **options)["hits"][0]["text"]


def test_what_formats_numbers_and_dates_is_inside(options, tmp_path):
    files = {
        "shown.xls": (SAMPLES / "shown.xls").read_bytes(),
        ".obsidian/daily-notes.json": '{"format": "D MMMM YY"}',
        "4 marzo 26.md": "- [ ] Bins 🔁 every month on the last Friday 📅 2026-03-27\n",
    }
    run("index", write(tmp_path / "vault", files), "--keywords-only", **options)
    assert "4.75%" in run_json("search", "4.75", **options)["hits"][0]["text"]
    assert run_json("list", **options)["notes"][0]["date"] == "2026-03-04"
    run("tick", "4 marzo 26.md", 1, **options)
    assert run_json("tasks", **options)["tasks"][0]["due"] == "2026-04-24"


def test_a_query_runs_and_its_rows_are_traced(options, claude, tmp_path):
    run("index", write(tmp_path / "money", {"Spending.csv": SPENDING}), "--keywords-only", **options)
    claude.will([call("query_tables", sql="SELECT sum(amount) FROM spending WHERE amount < 20")])
    assert run_json("ask", "What did the small things cost?", **options)["results"][0]["rows"] == [[36.2]]
    assert "Worked out from 2 rows" in json.dumps(claude.requests)


def test_pictures_are_read_and_shown(options, claude, tmp_path):
    files = {"receipt.png": screenshot("Compressor 249 euros"), "scan.pdf": scanned_pdf([printed("The deposit")])}
    assert run_json("index", write(tmp_path / "pictures", files), **options)["notes"] == 2
    assert run_json("search", "compressor", **options)["hits"][0]["text"] == "Compressor 249 euros"
    claude.will([call("read_note", path="scan.pdf", look=True)])
    run("ask", "What is this?", "--attach", tmp_path / "pictures" / "receipt.png", **options)
    assert len(images(claude.requests[1])) == 2


def test_the_multilingual_model_is_inside_and_others_are_explained(options, tmp_path):
    run("index", write(tmp_path / "de", GERMAN), **options)
    assert run_json("status", **options)["model"] == MULTILINGUAL
    assert run_json("search", "how do I make bread", **options)["hits"][0]["path"] == "brot.md"
    run("config", "embedding_model", "some/other", **options)
    assert "installed from source" in run("index", status=1, **options).stderr


def test_a_chroma_server_works_from_the_bundle(options, notes, tmp_path):
    with chroma_server(tmp_path / "server") as url:
        options["env"]["NOTES_APP_STORE"] = url
        run("index", notes, **options)
        assert run_json("status", **options)["store"]["name"] == "chroma-server"


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_released_data_folder_opens_and_its_conversation_goes_on(release, options, home, notes, claude):
    release.copy_data_folder(home, notes)
    options["env"]["NOTES_APP_HOME"] = str(home)
    listed = run_json("history", **options)["conversations"]
    assert [conversation["id"] for conversation in listed] == list(release.shown["histories"])
    assert run_json("index", **options)["embedded"] == 0
    run("ask", "And what did we rule out?", "--conversation", release.conversations["kitchen"], **options)
    assert "They talked about the boiler." in json.dumps(claude.requests[0])


@pytest.mark.parametrize(
    "part", ["anthropic", "chromadb", "Python", "Tcl", "Tk", "OpenSSL", "model all-MiniLM-L6-v2", "model PP-OCRv6"]
)
def test_the_licence_is_inside(bundle, part):
    assert "copyright" in (bundle / "_internal" / "licences" / f"{part}.txt").read_text("utf-8").lower()


def test_the_library_for_dropping_files_is_inside_and_pytorch_is_not(bundle):
    assert list(bundle.rglob("libtkdnd*"))
    assert not list(bundle.rglob("torch"))


@linux_only
def test_the_menu_entry(bundle, tmp_path):
    subprocess.run([bundle / "add-to-menu.sh"], env={"HOME": tmp_path}, check=True)
    assert f'Exec="{bundle}/notes-assistant"' in (tmp_path / ".local/share/applications/notes-app.desktop").read_text()


def test_a_real_window(bundle, options, notes, claude, screen):
    run("index", notes, "--keywords-only", **options)
    display = {name: os.environ[name] for name in ("DISPLAY", "XAUTHORITY") if name in os.environ}
    window = subprocess.Popen([bundle / "notes-assistant"], env=options["env"] | display)
    try:
        # Vectors come only once the window is built and its workers run. Each look starts the bundle, so they are few.
        wait_until(
            lambda: window.poll() is not None or not run_json("status", **options)["waiting"],
            step=lambda: time.sleep(3),
            seconds=180,
        )
        assert window.poll() is None
        if sys.platform == "linux" and shutil.which("xdotool"):
            subprocess.run(["xdotool", "search", "--name", "Notes Assistant$", "windowfocus", "--sync"], check=True)
            subprocess.run(["xdotool", "type", "Which worktop?"], check=True)
            subprocess.run(["xdotool", "key", "Return"], check=True)
            wait_until(lambda: claude.requests and "oiled oak" in claude.last_sent())
        assert window.poll() is None
    finally:
        window.terminate()
        window.wait()


def test_a_page_is_clipped_with_its_date(options, notes, site):
    run("index", notes, "--keywords-only", **options)
    (change,) = run_json("clip", site.has("/oak"), **options)["changes"]
    assert "published: 2026-03-04" in change["diff"] and "| Hard wax | 31.50 |" in change["diff"]
    dated_in_words = site.has("/de", f'<meta name="date" content="4. März 2026"><time>le 4 mars</time><p>{OIL}</p>')
    assert OIL in run_json("clip", dated_in_words, **options)["changes"][0]["diff"]
