import json
import zipfile

import pytest

from notes_app.core.errors import NotesError
from tests.support.apps import parts
from tests.support.files import write
from tests.test_memory import extracts


def node(parent, role, *parts, time=1_700_000_000.5, **extra):
    content = extra.pop("content", {"content_type": "multimodal_text", "parts": list(parts)})
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": time, **extra}}


CHATGPT = {
    "conversation_id": "g1",
    "title": "Tomatoes",
    "create_time": 1_700_000_000.5,
    "current_node": "end",
    "mapping": {
        "root": {"parent": None, "message": None},
        "hidden": node("root", "user", "context", metadata={"is_visually_hidden_from_conversation": True}),
        "old": node("hidden", "user", "an edited-away question"),
        "q": node(
            "hidden",
            "user",
            {"content_type": "image"},
            {"content_type": "audio_transcription", "text": "I grow tomatoes"},
        ),
        "tool": node("q", "assistant", "search()", recipient="web"),
        "thought": node("tool", "assistant", content={"content_type": "thoughts"}),
        "end": node("thought", "assistant", "Water them【3†source】 daily\ue200cite\ue202x\ue201. \ud83d", time=None),
    },
}
CLAUDE_AI = {
    "uuid": "c1",
    "name": "Essay",
    "created_at": "2025-01-02T03:04:05Z",
    "chat_messages": [
        {"uuid": "m1", "sender": "human", "text": "", "attachments": [{"extracted_content": "A long paste"}]},
        {
            "uuid": "m2",
            "sender": "assistant",
            "text": "unsupported",
            "content": [{"type": "thinking"}, {"type": "text", "text": "Nice."}],
        },
    ],
}


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def said(app):
    return {
        c.title: [m.text for turn in app.conversations.turns(c.id) for m in turn.steps]
        for c in app.conversations.recent()
    }


@pytest.mark.parametrize("form", ["file", "object", "folder", "zip", "utf-16"])
def test_chatgpt_in_every_wrapping(bare_app, tmp_path, form):
    items = [
        {"id": "bad", "title": "Broken", "mapping": 7},
        CHATGPT,
        {**CHATGPT, "id": "no", "is_do_not_remember": True},
        {"id": "empty"},
    ]
    data = json.dumps({"conversations": items} if form == "object" else items).encode(
        "utf-16" if form == "utf-16" else "utf-8"
    )
    path = write(tmp_path / "export", {"conversations-000.json": data, "user.json": "{}"})
    if form == "zip":
        with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
            archive.writestr("export/conversations.json", data)
    elif form != "folder":
        path /= "conversations-000.json"
    done = bare_app.imports.import_chats(path)
    assert (done.conversations, done.messages, [left.name for left in done.skipped]) == (
        1,
        2,
        ["Broken", "Tomatoes", "empty"],
    )
    assert said(bare_app) == {"Tomatoes": ["I grow tomatoes", "Water them daily. \ufffd"]}
    assert bare_app.conversations.recent()[0].updated == 1_700_000_000.5
    assert bare_app.imports.import_chats(path).messages == 0


def test_a_deep_tree_without_a_current_node(bare_app, tmp_path):
    mapping = {str(n): node(str(n - 1), "user", f"m{n}") for n in range(3000)}
    assert (
        bare_app.imports.import_chats(
            write(tmp_path, {"c.json": json.dumps([{"id": "d", "mapping": mapping}])}) / "c.json"
        ).messages
        == 3000
    )


def test_claude_ai_and_a_file_cut_short(bare_app, tmp_path):
    done = bare_app.imports.import_chats(
        write(tmp_path, {"c.json": json.dumps([CLAUDE_AI, CLAUDE_AI])[:-40]}) / "c.json"
    )
    assert said(bare_app) == {"Essay": ["A long paste", "Nice."]} and "cut short" in done.skipped[0].reason


def test_claude_code_grows_and_outlives_its_source(bare_app, tmp_path):
    def entry(role, content, id_=None, **extra):
        return {
            "type": role,
            "sessionId": "s",
            "cwd": "C:\\work\\shop",
            "uuid": str(content),
            "message": {"id": id_, "content": content},
            **extra,
        }

    start = lines(
        {"type": "summary", "summary": "Fixing tests"},
        entry("user", "<system-reminder>x</system-reminder>Why is it flaky?"),
        entry("user", "meta", isMeta=True),
        entry("assistant", [{"type": "text", "text": "A race."}], "a"),
        entry("user", [{"type": "tool_result", "content": "noise"}]),
    )
    file = write(tmp_path, {"s.jsonl": start + '{"type": "assi'}) / "s.jsonl"
    assert bare_app.imports.import_chats(file).messages == 2
    file.write_text(
        start + lines(entry("assistant", [{"type": "text", "text": "Use a lock."}], "a"), entry("user", "Thanks"))
    )
    assert bare_app.imports.import_chats(file).messages == 1
    file.unlink()
    assert said(bare_app) == {"Fixing tests": ["Why is it flaky?", "A race.\n\nUse a lock.", "Thanks"]}
    assert parts(bare_app).database.value("SELECT project FROM conversations") == "shop"


@pytest.fixture
def trip(bare_app, tmp_path):
    messages = [
        ("assistant", "Bo", "2026-05-08", "Hello Ana, where did you go on holiday?"),
        ("user", "Ana", "2026-05-08", "Lisbon, and it was lovely."),
        ("assistant", "Bo", "2026-05-08", "I adopted a puppy, Ana."),
        ("user", "Ana", "2026-07-20", "I adopted a kitten."),
    ]
    entries = [
        {"conversation": "trip", "id": f"m{n}", "role": r, "name": who, "time": day, "text": t}
        for n, (r, who, day, t) in enumerate(messages)
    ]
    file = write(tmp_path, {"t.jsonl": lines(*entries, {"conversation": "trip", "role": "user"})}) / "t.jsonl"
    assert "line 5" in bare_app.imports.import_chats(file).skipped[0].name
    bare_app.indexing.embed_waiting()
    return file


def test_neighbours_speakers_and_dates_count(bare_app, trip):
    def best(query, count=1):
        return [hit.source_id for hit in bare_app.search(query, scope="turns", limit=count)]

    assert "m1" in best("holiday", 2)
    assert (best("What did Ana adopt?"), best("What did Bo adopt?")) == (["m3"], ["m2"])
    assert best("Which pet was adopted in July 2026?") == ["m3"]


def test_an_imported_chat_can_be_carried_on_and_stays_deleted(bare_app, trip, claude):
    conversation = bare_app.conversations.recent()[0].id
    assert bare_app.ask("And then?", conversation).state == "done"
    bare_app.conversations.delete(conversation)
    assert bare_app.imports.import_chats(trip).conversations == 0


def test_distilling_is_estimated_first_and_yields_to_newer_memories(bare_app, trip, claude):
    bare_app.remember("Ana's kitten ran away.")
    extraction = bare_app.asking
    assert extraction.estimate_distilling().cost > 0 and claude.forms == []
    extracts(claude, "Ana has a kitten.", "adopted a kitten", "supersedes", "ran away")
    extraction.queue_distilling()
    bare_app.asking.do_queued_jobs(distil=True)
    states = {memory.text: memory.status for memory in bare_app.memories.recent(everything=True)}
    assert states == {"Ana's kitten ran away.": "active", "Ana has a kitten.": "superseded"}
    assert extraction.estimate_distilling().conversations == 0


@pytest.mark.parametrize("content", ["", "hello", "[1, 2]", '{"a": 1}', "\0\1\2"])
def test_what_is_no_export_is_refused(bare_app, tmp_path, content):
    with pytest.raises(NotesError, match="holds no"):
        bare_app.imports.import_chats(write(tmp_path, {"x.json": content}) / "x.json")


def test_plain_files_as_people_save_them(bare_app, tmp_path):
    times = ["8.5.2026 1:56 pm", "2026/05/08 13:56", "01/02/2026"]
    entries = [
        {"conversation": "c", "role": "User", "time": time, "text": f"Müller {n}"} for n, time in enumerate(times)
    ]
    data = "\r\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries).encode("cp1252")
    done = bare_app.imports.import_chats(write(tmp_path, {"t.jsonl": data}) / "t.jsonl")
    assert said(bare_app) == {"c": ["Müller 0", "Müller 1"]} and "01/02/2026" in done.skipped[0].reason
    assert {hit.time[:16] for hit in bare_app.search("Müller")} == {"2026-05-08T13:56"}
