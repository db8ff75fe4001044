"""What programs can rely on, read off a running copy: commands, options, JSON fields and MCP tools."""

import json
import re
from functools import partial

from tests.support.claude_server import blank_form, call, cite
from tests.support.commands import COMMAND, run, run_json, with_mcp
from tests.support.files import NOTES, pdf, write
from tests.support.reading import quoting


def describe_interface(claude, scratch, command=COMMAND):
    """Each part is a sorted list of facts, so that a later version can be checked to have them all."""
    return {
        "commands": sorted(commands_and_options(command)),
        "json": sorted(json_fields(claude, scratch, command)),
        "mcp": sorted(mcp_tools(command)),
    }


def commands_and_options(command, *words):
    described, _, listed = run(*words, "--help", command=command).stdout.partition("\nCommands:\n")
    facts = {" ".join((*words, option)) for option in re.findall(r"^  (--[\w-]+)", described, re.MULTILINE)}
    for name in re.findall(r"^  (\w+)", listed, re.MULTILINE):
        facts |= commands_and_options(command, *words, name)
    return facts


def fields_of(value, place):
    """Every field with the type of its value. The API's own blocks, and the names of signals, are left closed."""
    if value is None:
        return {place}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    facts = {place, f"{place}: {kind}"}
    if isinstance(value, dict) and not place.endswith(".shares"):
        for name, item in value.items():
            facts |= fields_of(item, f"{place}.{name}")
    if isinstance(value, list) and not place.endswith(".content"):
        for item in value:
            facts |= fields_of(item, f"{place}[]")
    return facts


def json_fields(claude, scratch, command):
    facts = set()
    app = partial(run_json, command=command)

    def note(name, *arguments):
        printed = app(*name.split(), *arguments)
        facts.update(fields_of(printed, name))
        return printed

    notes = write(scratch / "notes", NOTES | {"photo.xyz": "x", "warranty.pdf": pdf("The compressor is covered")})
    chat = {"conversation": "trip", "id": "m1", "role": "user", "name": "Ana", "text": "We sailed to Skye."}
    export = write(scratch, {"chat.jsonl": json.dumps(chat) + "\n{"}) / "chat.jsonl"
    note("index", notes)
    note("import", export)
    memory = note("memory add", "I like oak.", "--agent", "Codey", "--topic", "wood")["id"]
    claude.will([call("read_note", path="kitchen.md")], lambda request: [cite(request, "It is oak.", "oiled oak")])
    conversation = note("ask", "Which worktop did we choose for the kitchen?")["conversation"]
    note("ask", "kitchen worktop prices")
    note("search --in notes", "kitchen worktop prices compressor")
    note("search --in turns", "oak Skye")
    note("search --in memories", "oak")
    note("history")
    note("history", conversation)
    note("status --files")
    for name in ("show", "pin", "archive", "restore"):
        note(f"memory {name}", memory)
    note("memory edit", memory, "I like elm.")
    for name in ("memory list", "memory export", "distil", "config", "doctor"):
        note(name)
    note_what_reads_and_changes_notes(note, claude, scratch)
    note("exclude", "private/")
    note("backup", scratch / "backup.zip")
    note("memory forget", memory)
    note("delete", conversation)
    note("restore", scratch / "backup.zip")
    return facts


def note_what_reads_and_changes_notes(note, claude, scratch):
    todo = "---\ntags: [work]\nowner: Ana\n---\n- [ ] Order toner 📅 2026-05-01\n"
    note("folders add", write(scratch / "work", {"2026-04-30.md": todo}))
    note("index")
    for name in ("folders", "list", "tasks"):
        note(name)
    note("recall", "Which worktop did we choose for the kitchen?")

    quote = write(scratch, {"quote.pdf": pdf("The granite costs 2,140 euros")}) / "quote.pdf"
    calls = [
        call("read_note", path="warranty.pdf", look=True),
        call("read_everything", look_for="prices"),
        call("move_note", path="quotes.md", new_path="prices.md"),
        call("create_note", path="ideas.md", text="Green."),
    ]
    claude.will(calls, lambda request: [cite(request, "2,140 euros.", "granite")])
    moved, made = note("ask", "File this quote", "--attach", quote)["changes"]
    note("changes")
    note("changes apply", moved["id"])
    note("changes undo", moved["id"])
    note("changes reject", made["id"])
    note("changes forget", made["id"])

    claude.fill = quoting("deposit")
    note("ask", "What must be paid?", "--read-all")
    claude.fill = blank_form
    note("folders remove", "work")


def mcp_tools(command):
    facts = set()

    async def describe(use, tools):
        for name, tool in tools.items():
            facts.add(f"{name}: read-only is {tool.annotations.read_only_hint}")
            facts.add(f"{name}: requires {sorted(tool.input_schema.get('required', []))}")
            for argument, schema in tool.input_schema.get("properties", {}).items():
                facts.add(f"{name}({argument}: {schema.get('type')})")
        facts.update(fields_of(json.loads(await use("status")), "status"))

    with_mcp(describe, "--propose", command=command)
    return facts
