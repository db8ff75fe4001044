import json

from tests.support.files import write
from tests.support.imports import said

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


def test_claude_ai_and_a_file_cut_short(bare_app, tmp_path):
    done = bare_app.conversations.import_chats(
        write(tmp_path, {"c.json": json.dumps([CLAUDE_AI, CLAUDE_AI])[:-40]}) / "c.json"
    )
    assert said(bare_app) == {"Essay": ["A long paste", "Nice."]} and "cut short" in done.skipped[0].reason
