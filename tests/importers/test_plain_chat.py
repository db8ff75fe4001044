import json

import pytest

from notes_app.core.errors import NotesError
from tests.support.files import write
from tests.support.imports import said


@pytest.mark.parametrize("content", ["", "hello", "[1, 2]", '{"a": 1}', "\0\1\2"])
def test_what_is_no_export_is_refused(bare_app, tmp_path, content):
    with pytest.raises(NotesError, match="holds no"):
        bare_app.conversations.import_chats(write(tmp_path, {"x.json": content}) / "x.json")


def test_plain_files_as_people_save_them(bare_app, tmp_path):
    times = ["8.5.2026 1:56 pm", "2026/05/08 13:56", "01/02/2026"]
    entries = [
        {"conversation": "c", "role": "User", "time": time, "text": f"Müller {n}"} for n, time in enumerate(times)
    ]
    data = "\r\n".join(json.dumps(entry, ensure_ascii=False) for entry in entries).encode("cp1252")
    done = bare_app.conversations.import_chats(write(tmp_path, {"t.jsonl": data}) / "t.jsonl")
    assert said(bare_app) == {"c": ["Müller 0", "Müller 1"]} and "01/02/2026" in done.skipped[0].reason
    assert {hit.time[:16] for hit in bare_app.search("Müller")} == {"2026-05-08T13:56"}
