import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from notes_app.core.child_processes import start_child
from notes_app.core.errors import NotesError
from notes_app.formats import child
from notes_app.formats.child import Supervisor
from notes_app.formats.note import Unreadable
from notes_app.formats.parser import PARSE, parse, read_note
from tests.support.commands import run_script
from tests.support.files import pdf, write
from tests.support.system import windows_only
from tests.support.windows import is_under_wine


def test_a_file_that_the_child_cannot_open_is_not_called_damaged(tmp_path):
    with Supervisor(PARSE) as reader, pytest.raises(FileNotFoundError):
        reader.read(str(tmp_path / "gone.md"))


def test_a_reader_that_takes_too_long_is_killed(tmp_path):
    file = write(tmp_path, {"a.pdf": pdf("text")}) / "a.pdf"
    with Supervisor(replace(PARSE, seconds=0.001)) as reader, pytest.raises(Unreadable, match="limit of 0.001 seconds"):
        reader.read(str(file))


def test_a_small_text_file_has_the_time_limit_too(tmp_path):
    slow = b"> " * 39 + b"quote\n" + b"a\n" * 200_000
    file = write(tmp_path, {"slow.md": slow}) / "slow.md"
    with Supervisor(replace(PARSE, seconds=0.01)) as reader, pytest.raises(Unreadable, match="limit of 0.01 seconds"):
        parse(str(file), slow, reader)


def test_the_file_after_a_slow_one_gets_its_own_text(tmp_path):
    write(tmp_path, {"slow.md": "a\n" * 200_000, "next.md": "A heron"})
    with Supervisor(replace(PARSE, seconds=0.001)) as reader, pytest.raises(Unreadable, match="took longer"):
        reader.read(str(tmp_path / "slow.md"))
    assert read_note(str(tmp_path / "next.md")).text == "A heron"


@pytest.mark.skipif(sys.platform == "darwin" or is_under_wine(), reason="macOS and Wine enforce no limit on memory")
def test_a_child_cannot_take_more_memory_than_its_limit():
    script = (
        "import io, sys; from notes_app.formats import child, parser\n"
        "parser.read_unguarded = lambda _: len(bytes(2 * 10**9))\n"
        "sys.stdin = io.StringIO('[\"a.pdf\"]')\n"
        "child.serve('[\"parser:read_unguarded\", 60, 1000000000]')"
    )
    assert "more memory than the limit of 1 GB" in run_script(script)


def test_a_setup_that_fails_is_not_blamed_on_the_file(tmp_path):
    file = write(tmp_path, {"a.md": "A heron"}) / "a.md"
    with Supervisor(replace(PARSE, setup="parser:missing")) as reader, pytest.raises(NotesError) as raised:
        reader.read(str(file))
    assert "did not load" in str(raised.value) and not isinstance(raised.value, Unreadable)


@windows_only
def test_windows_accepts_the_limit_on_memory():
    """A child would carry on without one."""
    assert run_script("from notes_app.core.windows import limit_own_memory; limit_own_memory(10**9); print('set')")


@pytest.fixture
def children(monkeypatch):
    """Those that are started from here on."""
    started = []

    def listing_start(*arguments):
        started.append(start_child(*arguments))
        return started[-1]

    child.stop_spare_child()
    monkeypatch.setattr(child, "start_child", listing_start)
    return started


def test_one_child_serves_notes_that_are_read_one_by_one(tmp_path, children):
    write(tmp_path, {"a.md": "A heron", "b.txt": "A crane"})
    assert [read_note(str(tmp_path / name)).text for name in ("a.md", "b.txt")] == ["A heron", "A crane"]
    assert len(children) == 1


def test_a_child_that_died_while_waiting_costs_no_note(tmp_path, children):
    file = write(tmp_path, {"a.md": "A heron"}) / "a.md"
    read_note(str(file))
    children[0].kill()
    children[0].wait()
    assert read_note(str(file)).text == "A heron"


def test_a_child_that_has_read_a_document_is_not_kept(tmp_path, children):
    read_note(str(write(tmp_path, {"a.pdf": pdf("A heron")}) / "a.pdf"))
    assert children[0].poll() is not None


def located(folder, files):
    write(folder, files)
    return [str(folder / name) for name in files]


def test_files_that_are_read_ahead_each_get_their_own_text(tmp_path, children):
    files = located(tmp_path, {"a.md": "A heron", "b.txt": "A crane", "c.md": "A stork"})
    with Supervisor(PARSE) as reader:
        reader.read_ahead(files)
        assert [reader.read(file)["text"] for file in files] == ["A heron", "A crane", "A stork"]
    assert len(children) == 1


def test_more_files_than_one_request_holds_are_all_read(tmp_path, children):
    texts = {f"{'цапля' * 8} {number}.md": f"Heron {number}" for number in range(32)}
    files = located(tmp_path, texts)
    with Supervisor(PARSE) as reader:
        reader.read_ahead(files)
        assert [reader.read(file)["text"] for file in files] == list(texts.values())
    assert len(children) == 1


def test_a_file_that_is_wanted_out_of_turn_gets_its_own_text(tmp_path):
    first, second = located(tmp_path, {"a.md": "A heron", "b.md": "A crane"})
    with Supervisor(PARSE) as reader:
        reader.read_ahead([first, second])
        assert [reader.read(second)["text"], reader.read(first)["text"]] == ["A crane", "A heron"]


def test_what_was_read_ahead_and_left_reaches_no_later_reader(tmp_path):
    left, wanted = located(tmp_path, {"a.md": "A heron", "b.md": "A crane"})
    with Supervisor(PARSE) as reader:
        reader.read_ahead([left])
    assert read_note(wanted).text == "A crane"


def test_a_crash_while_reading_ahead_costs_only_the_file_in_hand(tmp_path, children):
    before, slow, after = located(tmp_path, {"a.md": "A heron", "slow.md": "a\n\n" * 1_000_000, "c.md": "A stork"})
    with Supervisor(PARSE) as reader:
        reader.read_ahead([before, slow, after])
        assert reader.read(before)["text"] == "A heron"
        children[0].kill()
        with pytest.raises(Unreadable, match="crashed the reader"):
            reader.read(slow)
        assert reader.read(after)["text"] == "A stork"


def test_a_child_can_be_stopped_while_a_process_that_it_started_keeps_its_output_open(tmp_path, monkeypatch):
    release = tmp_path / "release"
    survivor = (
        "import os, sys, time\n"
        "print('{}', flush=True)\n"
        "give_up = time.monotonic() + 120\n"
        "while not os.path.exists(sys.argv[1]) and time.monotonic() < give_up: time.sleep(0.05)"
    )
    launcher = "import subprocess, sys; subprocess.run([sys.executable, '-c', *sys.argv[1:]], stdout=sys.stdout)"
    command = [sys.executable, "-c", launcher, survivor, str(release)]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    monkeypatch.setattr(child, "start_child", lambda *_: process)
    reader = child._Child(PARSE)
    assert reader.next_reply(60) == {}
    stopping = threading.Thread(target=reader.stop)
    stopping.start()
    stopping.join(30)
    has_stopped = not stopping.is_alive()
    release.touch()
    assert has_stopped
