from tests.support.apps import parts
from tests.support.files import write
from tests.support.imports import lines, said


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
    assert bare_app.conversations.import_chats(file).messages == 2
    file.write_text(
        start + lines(entry("assistant", [{"type": "text", "text": "Use a lock."}], "a"), entry("user", "Thanks"))
    )
    assert bare_app.conversations.import_chats(file).messages == 1
    file.unlink()
    assert said(bare_app) == {"Fixing tests": ["Why is it flaky?", "A race.\n\nUse a lock.", "Thanks"]}
    assert parts(bare_app).database.value("SELECT project FROM conversations") == "shop"
