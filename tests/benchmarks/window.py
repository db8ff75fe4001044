"""How quickly the window opens, how smoothly it runs under load, and what it costs when idle."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from notes_app.app import NotesApp
from notes_app.conversations.blocks import text_block
from notes_app.conversations.steps import Question, Reply
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.ui import launch
from notes_app.ui.actions import Command
from notes_app.ui.messages import OpenConversation, OpenSource
from tests.support.apps import parts
from tests.support.claude_server import KEY, ClaudeServer, text
from tests.support.commands import COMMAND
from tests.support.files import NOTES, write
from tests.support.system import use_virtual_screen
from tests.support.window_driver import Driver

EMPTY = "import tkinter, os; root = tkinter.Tk(); root.update(); print(flush=True); os._exit(0)"
VISIBLE = "import os; from notes_app.ui import launch; launch.Startup(); print(flush=True); os._exit(0)"
READY = """import os; from notes_app.ui import launch; launch.tune_interpreter(); l = launch.Startup()
while not l.session: l.root.dooneevent()
l.root.update(); print(flush=True); os._exit(0)"""
ANSWER = (
    "## A heading\n\nSome **bold** text with `code` and more words to fill a line.\n\n- one\n- "
    "two\n\n```python\nx = 1\n```\n\n"
)
SERVER = f"""import time; from tests.support.claude_server import *
server = ClaudeServer(); server.default = lambda _: Reply([text({ANSWER!r} * 50)], pause=0.02)
print(server.url, flush=True); time.sleep(600)"""
BARE = """import tkinter; root = tkinter.Tk(); root.update(); import anthropic
question = [{"role": "user", "content": "How do CRDTs merge?"}]
with anthropic.Anthropic().messages.stream(model="claude-sonnet-5-6", max_tokens=99, messages=question) as reply:
    reply.until_done()"""
# Enters a question in the first box that shows, and later ones once the window has rested. It prints when it did so.
ASKING = """import os, sys, time; from notes_app.ui import launch; launch.tune_interpreter(); l = launch.Startup()
def enter(box, question):
    box.insert("end", question); box.focus_force(); l.root.update()
    print(time.time(), flush=True); box.event_generate("<Return>")
enter(l.early_box, sys.argv[1])
for number, question in enumerate(sys.argv[2:]):
    l.root.after(7000 + 1500 * number, lambda q=question: enter(l.session.window.chat.composer.text, q))
def leave():
    l.quit(); os._exit(0)
l.root.after(7000 + 1500 * len(sys.argv[2:]), leave); l.root.mainloop()"""
QUESTIONS = (
    "How do CRDTs merge?",
    "How do I list the indexes of a Postgres table?",
    "What is the tragedy of the commons?",
    "How can I undo the last commit in git?",
    "Why is Byzantine agreement hard?",
    "How do I jump between buffers in Vim?",
)
TICK_MS = 10
KEYS = 300
PAUSES_MS = (1000, 2500, 3000, 5000, 10_000)
TWO_FRAMES_MS = 2000 / 60


def time_to_first_line(script):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        return time.perf_counter() - start


def opening():
    runs = [[time_to_first_line(script) for script in (EMPTY, VISIBLE, READY)] for _ in range(7)]
    empty, visible, ready = map(statistics.median, zip(*runs, strict=True))
    return {
        "empty_ms": round(empty * 1000),
        "typing_ratio": round(visible / empty, 2),
        "filled_ratio": round(ready / empty, 2),
    }


def asking(vault):
    """The time until the request reaches the stand-in, against a bare program of Tk and the SDK, run by turns."""
    with NotesApp() as app:
        app.index(vault)
    server, arrivals = ClaudeServer(), []
    server.default = lambda _: arrivals.append(server.last_arrival) or [text("All right.")]
    environment = os.environ | {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": KEY}
    # As `main` sets it.
    environment["OPENBLAS_NUM_THREADS"] = "1"

    def waits(script, *questions):
        arrivals.clear()
        launched = time.time()
        entered = subprocess.check_output([sys.executable, "-c", script, *questions], env=environment).split()
        return [came - began for came, began in zip(arrivals, [launched, *map(float, entered[1:])], strict=True)]

    runs = [(waits(BARE)[0], waits(ASKING, *QUESTIONS)) for _ in range(5)]
    bare = statistics.median(bare for bare, _ in runs)
    first = statistics.median(ours[0] for _, ours in runs)
    later = statistics.median(wait for _, ours in runs for wait in ours[1:])
    server.close()
    return {
        "bare_ms": round(bare * 1000),
        "first_question_ratio": round(first / bare, 2),
        "later_question_ratio": round(later / bare, 3),
    }


def idle():
    with subprocess.Popen(COMMAND) as child:
        time.sleep(10)
        process = psutil.Process(child.pid)
        figures = {"idle_percent_of_a_core": process.cpu_percent(20), "idle_mb": process.memory_info().rss // 10**6}
        child.terminate()
    return figures


def until_searchable(ui, file, word):
    start = time.perf_counter()
    file.write_text(word)
    ui.until(lambda: any(word in hit.text for hit in ui.app.search(word, scope="notes")))
    return time.perf_counter() - start


def under_load(vault):
    vault = Path(shutil.copytree(vault, Path(os.environ["NOTES_APP_HOME"]).with_name("vault")))
    with subprocess.Popen([sys.executable, "-c", SERVER], stdout=subprocess.PIPE, text=True) as server:
        os.environ.update(ANTHROPIC_BASE_URL=server.stdout.readline().strip(), ANTHROPIC_API_KEY=KEY)
        ui, moments = Driver(), []

        def tick():
            moments.append(time.perf_counter())
            if not ui.chat.running:
                ui.chat.composer.set("How do CRDTs merge?")
                ui.chat.act(Command.SEND)
            ui.root.after(TICK_MS, tick if moments[-1] - moments[0] < 40 else ui.root.quit)

        ui.app.folders.choose_folder(vault)
        ui.root.after(0, tick)
        ui.root.mainloop()
        assert ui.window.status.index_state.progress and "A heading" in ui.text()
        delays = [until_searchable(ui, vault / "benchmark edit.md", f"freshword{number}") for number in range(5)]
        ui.close()
        server.kill()
    gaps = sorted(1000 * (later - earlier) for earlier, later in zip(moments, moments[1:], strict=False))
    within = round(100 * sum(gap <= 50 for gap in gaps) / len(gaps), 2)
    return {
        "slowest_save_to_search_ms": round(max(delays) * 1000),
        "ticks": len(gaps),
        "percent_within_50_ms": within,
        "p99_ms": round(gaps[len(gaps) * 99 // 100]),
        "worst_ms": round(gaps[-1]),
    }


def launcher_and_reader(vault):
    """On ten copies of the vault. A key's time runs until its rows are drawn."""
    folder = Path(os.environ["NOTES_APP_HOME"]).with_name("ten vaults")
    for copy in range(10):
        shutil.copytree(vault, folder / f"copy {copy}")
    texts = (file.read_text("utf-8") for file in sorted(Path(vault).rglob("*.md")))
    huge = "\n\n".join(texts)[:1_000_000]
    write(folder, {"huge.md": huge})
    with NotesApp() as app:
        notes = app.index(folder, keywords_only=True).notes
    ui = Driver()
    ui.context.background.index.pause(True)
    ui.window.open_launcher()
    launcher = ui.window.launcher
    ui.until(lambda: launcher.rows)
    ui.settle()
    keys = []
    for word in ("crdt", "postgres index", "vim buffer", "philosphy", "javscript arary", "git rebase"):
        launcher.query.set("")
        ui.until(lambda: launcher.rows)
        for letter in word:
            began = time.perf_counter()
            launcher.query.insert("end", letter)
            while launcher._follow_typing.is_due:
                ui.root.dooneevent()
            ui.root.update_idletasks()
            keys.append(1000 * (time.perf_counter() - began))
            ui.step()
    launcher.close()
    ui.settle()

    def opening(hit):
        return longest_stall(ui, lambda: ui.context.pump.post(OpenSource(hit)))[0]

    small, _ = ui.app.search("CRDT", scope="notes", limit=2)
    opening(small)
    lines = huge.split("\n")
    middle = next(at for at in range(len(lines) // 2, len(lines)) if len(lines[at]) > 80)
    stall = opening(Hit("note", lines[middle], path="huge.md", lines=(middle + 1, middle + 1)))
    figures = {"small_note_stall_ms": opening(small), "megabyte_note_stall_ms": stall}
    ui.close()
    return {"notes": notes, "key_median_ms": round(statistics.median(keys)), "key_worst_ms": round(max(keys))} | figures


def longest_stall(ui, act):
    """Returns the longest that the window was held up, and the time until it was idle again, in milliseconds."""
    start = time.perf_counter()
    act()
    stalls = [time.perf_counter() - start]
    while len(stalls) < 3 or not ui.context.pump.idle:
        began = time.perf_counter()
        ui.root.update()
        stalls.append(time.perf_counter() - began)
        time.sleep(0.002)
    return round(1000 * max(stalls)), round(1000 * (time.perf_counter() - start))


def editor(vault):
    """Keys are due ten times a second, with a pause after each fifty. A key's time runs until it is drawn."""
    huge = "\n\n".join(file.read_text("utf-8") for file in sorted(Path(vault).rglob("*.md")))[:1_000_000]
    folder = write(Path(os.environ["NOTES_APP_HOME"]).with_name("two"), {"huge.md": huge, "small.md": huge[:2000]})
    with NotesApp() as app:
        app.index(folder)
    ui = Driver()
    ui.indexed()
    figures = {}
    for name in ("small", "huge"):
        ui.context.pump.post(OpenSource(Hit.top_of(Source.note("", f"{name}.md"))))
        ui.reads(f"{name}.md")
        figures[f"{name}_opening_ms"] = longest_stall(ui, ui.reader.edit)[1]
        pane = ui.until(lambda: ui.reader.editing)
        box = pane.editor.text
        pane.editor.go_to(int(float(box.index("end"))) // 2)
        ui.press(box, "Return")
        delays = []

        def press(due, box=box, delays=delays):
            box.event_generate("<space>" if len(delays) % 6 == 5 else "<Key-a>")
            ui.root.update_idletasks()
            delays.append(1000 * (time.perf_counter() - due))
            if len(delays) == KEYS:
                ui.root.quit()
            else:
                pause = 100 if len(delays) % 50 else PAUSES_MS[len(delays) // 50 - 1]
                ui.root.after(pause, press, time.perf_counter() + pause / 1000)

        ui.root.after(0, press, time.perf_counter())
        ui.root.mainloop()
        delays.sort()
        figures[name] = {
            "median_ms": round(statistics.median(delays), 1),
            "percent_within_two_frames": round(100 * sum(delay <= TWO_FRAMES_MS for delay in delays) / KEYS, 1),
            "worst_ms": round(delays[-1]),
        }
    ui.close()
    return figures


def tree():
    """Half of the notes are in one subfolder, and the others in subfolders of 50."""
    figures = {}
    for notes in (250, 25_000):
        files = {f"{'flat' if n % 2 else f'deep/{n // 100}'}/note {n}.md": f"Note {n}." for n in range(notes)}
        with NotesApp() as app:
            app.index(write(Path(os.environ["NOTES_APP_HOME"]).with_name(str(notes)), files), keywords_only=True)
            app.settings.change(window={})
        ui = Driver()
        ui.context.background.index.pause(True)
        # The first scan and the search model's loading would be measured too.
        quiet = time.monotonic() + 10
        ui.until(lambda quiet=quiet: time.monotonic() > quiet)
        shown = longest_stall(ui, ui.window.sidebar.show_notes)
        rows = ui.window.sidebar.notes.tree
        rows.focus("flat/")
        unfolded = longest_stall(ui, partial(ui.press, rows, "Right"))
        assert len(rows.get_children("flat/")) > 100
        figures[notes] = {"show_stall_and_whole_ms": shown, "unfold_stall_and_whole_ms": unfolded}
        ui.close()
    return figures


def add_conversations(app, names, messages):
    store = parts(app).conversations
    with store.database.write():
        for name in names:
            store.create(name, f"Conversation {name}")
            for number in range(messages // 2):
                turn = store.append(name, None, Question(content=[], text=f"Question {number}"))
                store.append(name, turn, Reply(content=[text_block(f"{name} {number}\n\n{ANSWER}")], text="An answer"))


def long_lists():
    ui = Driver()
    ui.context.background.index.pause(True)

    def seconds(start, done):
        began = time.perf_counter()
        start()
        while not done():
            ui.root.dooneevent()
        ui.root.update_idletasks()
        return time.perf_counter() - began

    def open_one(name):
        return seconds(lambda: ui.context.pump.post(OpenConversation(name)), lambda: f"{name} " in ui.text())

    def refill_list():
        ui.window.sidebar.show([])
        return seconds(ui.window.sidebar.refresh, lambda: len(ui.window.sidebar.tree.get_children()) > 1)

    names = {size: [f"c{size}x{number}" for number in range(7)] for size in (20, 1000)}
    for size, group in names.items():
        add_conversations(ui.app, group, size)
    ui.settle()
    short, long = map(
        statistics.median, zip(*([open_one(a), open_one(b)] for a, b in zip(*names.values(), strict=True)), strict=True)
    )
    lists = []
    for more in (range(86), range(86, 4986)):
        add_conversations(ui.app, map(str, more), 2)
        ui.settle()
        lists.append(statistics.median(refill_list() for _ in range(15)))
    ui.close()
    return {
        "open_20_ms": round(short * 1000),
        "open_1000_ratio": round(long / short, 2),
        "list_5000_over_100": round(lists[1] / lists[0], 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--only", nargs="+", help="opening, asking, idle, lists, load, launcher, editor or tree")
    use_virtual_screen()
    launch.tune_interpreter()
    options = parser.parse_args()
    measures = {
        "opening": opening,
        "asking": lambda: asking(options.vault),
        "idle": idle,
        "lists": long_lists,
        "load": lambda: under_load(options.vault),
        "launcher": lambda: launcher_and_reader(options.vault),
        "editor": lambda: editor(options.vault),
        "tree": tree,
    }
    for measure in [measures[name] for name in options.only or measures]:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["NOTES_APP_HOME"] = scratch + "/home"
            with NotesApp() as prepared:
                prepared.folders.choose_folder(write(Path(scratch, "notes"), NOTES))
            print(json.dumps(measure()), flush=True)
