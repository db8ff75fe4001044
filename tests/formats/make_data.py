"""Makes the stored data that tests/formats/ keeps for a release, through that release's command line alone.

    python -m tests.formats.make_data "PYTHON_OF_THE_RELEASE -P -m notes_app" tests/formats/version-N

Run it once for each release. What it wrote for an earlier one is never made again.
"""

import argparse
import json
import os
import shlex
import shutil
import tempfile
from functools import partial
from pathlib import Path

from tests.formats.interface import describe_interface
from tests.support.claude_server import KEY, ClaudeServer, Failure, blank_form, call, cite, text
from tests.support.commands import run, run_json
from tests.support.files import NOTES, pdf, write
from tests.support.pictures import screenshot
from tests.support.reading import citing_every, quoting

IMPORTED_CHAT = [
    {"conversation": "trip", "id": "m1", "role": "user", "time": "2026-05-08T13:56:00", "text": "We sailed to Skye."},
    {"conversation": "trip", "id": "m2", "role": "assistant", "name": "Bo", "text": "That sounds windy."},
]
WORK_NOTES = {
    "plan.md": "# Plan\n\nShip the Kestrel firmware in spring.\n",
    "minutes.md": "We agreed on the [[plan]].\n\nPriya recommended the book Accelerate.\n",
    "todo.md": "- [ ] Order toner\n",
}


def tell_of_the_city(app, claude):
    """Leaves a memory, and another that supersedes it."""

    def extract(statement, user_words):
        def fill(request):
            form = blank_form(request)
            if "memories" not in form:
                return form
            existing = json.loads(request["messages"][0]["content"])["existing_memories"]
            older = next((id_ for id_, memory in existing.items() if "Oslo" in memory), "")
            decision = "supersedes" if older else "new"
            memory = {"text": statement, "user_words": user_words, "decision": decision, "existing_id": older}
            return {"memories": [memory]}

        return fill

    claude.fill = extract("The user lives in Oslo.", "I live in Oslo")
    conversation = app("ask", "I live in Oslo.")["conversation"]
    claude.fill = blank_form
    claude.will(lambda request: [cite(request, "Your city is Oslo.", "The user lives in Oslo")])
    app("ask", "Which city do I live in?")
    claude.fill = extract("The user lives in Lima.", "moved to Lima")
    app("ask", "I moved to Lima.", "--conversation", conversation)
    claude.fill = blank_form
    return conversation


def talk_of_the_kitchen(app, claude):
    """Leaves a summary, and after it a cited turn that used tools."""
    claude.fill = lambda request: dict(blank_form(request), summary="They talked about the boiler.")
    claude.default = lambda request: [text("The boiler is serviced every October. " * 60)]
    app("config", "history_tokens", 1000)
    conversation = app("ask", "When is the boiler serviced?")["conversation"]
    for _ in range(2):
        app("ask", "And what should its pressure be?", "--conversation", conversation)
    app("config", "history_tokens", 60_000)
    claude.default = lambda request: [text("All right.")]
    claude.will(
        [text("Let me look."), call("read_note", path="kitchen.md"), call("list_notes", tag="home")],
        lambda request: [cite(request, "Oak.", "oiled oak")],
    )
    app("ask", "Which worktop did we choose for the kitchen?", "--conversation", conversation)
    return conversation


def ask_then_exclude(app, claude):
    claude.will(lambda request: [cite(request, "It is zanzibar-7731.", "zanzibar")])
    conversation = app("ask", "What is the safe's combination?")["conversation"]
    claude.will(lambda request: [cite(request, "As I said, zanzibar-7731.", "It is zanzibar")])
    app("ask", "What did you say the safe's combination was?")
    app("exclude", "private/")
    return conversation


def ask_then_forget(app, claude):
    memory = app("memory", "add", "My locker code is quokka.")["id"]
    claude.will([text("It is quokka.")])
    conversation = app("ask", "What is my locker code?")["conversation"]
    app("memory", "forget", memory)
    return conversation


def show_files(app, claude, scratch):
    """Leaves two attachments, and a picture of the notes that Claude looked at."""
    files = {"quote.pdf": pdf("The granite costs 2,140 euros"), "label.png": screenshot("Serial number 48213")}
    attach = [word for name in files for word in ("--attach", write(scratch, files) / name)]
    claude.will(
        [call("read_note", path="work://receipt.png")], lambda request: [cite(request, "2,140 euros.", "granite")]
    )
    return app("ask", "What does this quote come to?", *attach)["conversation"]


def read_everything(app, claude):
    claude.fill = quoting("recommended")
    claude.will(citing_every("recommended"))
    conversation = app("ask", "Which books were recommended to me?", "--read-all")["conversation"]
    claude.fill = blank_form
    return conversation


def change_notes(app, claude):
    """Leaves a change that waits, one that is applied, and one that is undone."""
    claude.will(
        [
            call("append_to_note", path="quotes.md", text="The deposit is 300 euros."),
            call("move_note", path="work://plan.md", new_path="2027/roadmap.md"),
            call("create_note", path="ideas.md", text="Paint the door green.\n"),
        ],
        [text("I have proposed three changes.")],
    )
    turn = app("ask", "Note the deposit, file the plan, and start a note of ideas.")
    _waiting, applied, undone = (change["id"] for change in turn["changes"])
    app("changes", "apply", applied, undone)
    app("changes", "undo", undone)
    return turn["conversation"]


def make_data(command, target, scratch):
    claude = ClaudeServer()
    home = scratch / "home"
    os.environ.update(NOTES_APP_HOME=str(home), ANTHROPIC_BASE_URL=claude.url, ANTHROPIC_API_KEY=KEY)
    app = partial(run_json, command=command)
    app("index", write(scratch / "notes", NOTES))
    work = write(scratch / "work", WORK_NOTES | {"receipt.png": screenshot("Toner cartridge 59 euros")})
    app("folders", "add", work)
    app("index")
    app("config", "instructions", "Be brief.")
    export = write(scratch, {"chat.jsonl": "\n".join(map(json.dumps, IMPORTED_CHAT))}) / "chat.jsonl"
    app("import", export)
    conversations = {
        "city": tell_of_the_city(app, claude),
        "safe": ask_then_exclude(app, claude),
        "locker": ask_then_forget(app, claude),
        "files": show_files(app, claude, scratch),
        "reading": read_everything(app, claude),
        "changes": change_notes(app, claude),
        "kitchen": talk_of_the_kitchen(app, claude),
    }
    app("answers", "keep", conversations["kitchen"], "--every", "week")
    claude.will(Failure(401, "authentication_error"))
    failed = run("ask", "How hot is the oven?", "--json", command=command, status=1)
    conversations["failed"] = json.loads(failed.stdout)["conversation"]
    app("index")

    # What the release itself shows of this data, which every later version must show too.
    listed = app("history")["conversations"]
    shown = {
        "conversations": conversations,
        "histories": {item["id"]: app("history", item["id"]) for item in listed},
        "memories": app("memory", "list", "--all")["memories"],
        "changes": app("changes", "--all")["changes"],
        "answers": app("answers")["answers"],
    }
    target.mkdir(parents=True)
    (target / "shown.json").write_text(json.dumps(shown, indent=1) + "\n", "utf-8")
    app("backup", target / "backup.zip", "--vectors")
    shutil.copytree(home, target / "home", ignore=shutil.ignore_patterns("*.lock", "logs", "snapshots"))
    shutil.copytree(work, target / "work")

    os.environ["NOTES_APP_HOME"] = str(scratch / "second home")
    interface = describe_interface(claude, scratch / "second", command)
    (target / "interface.json").write_text(json.dumps(interface, indent=1, sort_keys=True) + "\n", "utf-8")
    claude.close()
    assert not claude.refused


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=shlex.split)
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="notes-app-") as folder:
        make_data(arguments.command, arguments.target.absolute(), Path(folder))
