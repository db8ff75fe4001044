import json
import zipfile

import pytest

from tests.support.files import write
from tests.support.imports import said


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
    done = bare_app.conversations.import_chats(path)
    assert (done.conversations, done.messages, [left.name for left in done.skipped]) == (
        1,
        2,
        ["Broken", "Tomatoes", "empty"],
    )
    assert said(bare_app) == {"Tomatoes": ["I grow tomatoes", "Water them daily. \ufffd"]}
    assert bare_app.conversations.recent()[0].updated == 1_700_000_000.5
    assert bare_app.conversations.import_chats(path).messages == 0


def test_a_deep_tree_without_a_current_node(bare_app, tmp_path):
    mapping = {str(n): node(str(n - 1), "user", f"m{n}") for n in range(3000)}
    assert (
        bare_app.conversations.import_chats(
            write(tmp_path, {"c.json": json.dumps([{"id": "d", "mapping": mapping}])}) / "c.json"
        ).messages
        == 3000
    )
