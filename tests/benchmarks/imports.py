"""Peak memory while a generated ChatGPT export is read, stored and keyword-indexed, at two sizes."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

CHILD = """
import resource, sys, time
from notes_app import NotesApp
start = time.monotonic()
with NotesApp(sys.argv[1]) as app:
    messages = app.conversations.import_chats(sys.argv[2]).messages
    app.refresh(notes=False)
print(messages, round(time.monotonic() - start), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024)
"""


def conversation(number):
    """As in real exports, most of the bytes are tool output and metadata."""
    mapping = {}
    for at, role in enumerate(("user", "tool", "assistant") * 4):
        parts = [f"Message {at} of chat {number}, with some words in it. " * (150 if role == "tool" else 15)]
        message = {"author": {"role": role}, "content": {"content_type": "text", "parts": parts}}
        mapping[str(at)] = {"parent": str(at - 1), "message": message}
    return {"id": str(number), "title": f"Chat {number}", "mapping": mapping}


if __name__ == "__main__":
    for megabytes in (50, 500):
        with tempfile.TemporaryDirectory() as scratch:
            export, count = Path(scratch, "conversations.json"), 0
            with export.open("w") as file:
                while file.tell() < megabytes * 10**6:
                    file.write(("," if count else "[") + json.dumps(conversation(count)))
                    count += 1
                file.write("]")
            figures = subprocess.check_output(
                [sys.executable, "-c", CHILD, Path(scratch, "home"), export], text=True
            ).split()
            print(
                json.dumps(
                    {
                        "export_mb": megabytes,
                        **dict(zip(("messages", "seconds", "peak_mb"), map(int, figures), strict=True)),
                    }
                ),
                flush=True,
            )
