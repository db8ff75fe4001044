"""The menu's ways in and out: import, distilling, export, backup and restore."""

import json
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TypeVar

from notes_app.assistant.extraction import Estimate
from notes_app.conversations.export import conversation_markdown
from notes_app.core.text import counted
from notes_app.importers.storing import Imported
from notes_app.memory.memories import as_markdown
from notes_app.services.backup import Restored
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import confirm, show_text
from notes_app.ui.dialogs.file_choosers import choose_file, choose_folder, choose_new_file
from notes_app.ui.messages import Flash, Notice, SettingsChanged
from notes_app.workers.background import DataChanged

T = TypeVar("T")


class Transfers:
    def __init__(self, context: Context) -> None:
        self._context, self._root, self._app, self._post = context, context.root, context.app, context.pump.post

    def _run(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        self._context.pump.call(self._root, work, then, slow=True)

    def _write(self, title: str, name: str, content: Callable[[], str]) -> None:
        def write(path: Path) -> None:
            self._run(lambda: path.write_text(content(), "utf-8"), lambda _: self._post(Flash(f"Saved {path.name}")))

        choose_new_file(self._root, title, name, write)

    def import_file(self) -> None:
        choose_file(self._root, "Chat export", "*.zip *.json *.jsonl", self.import_from)

    def import_folder(self) -> None:
        choose_folder(
            self._root, lambda folder: self.import_from(Path(folder)), "Choose an unpacked export, or .claude/projects"
        )

    def import_from(self, path: Path) -> None:
        def finished(done: Imported) -> None:
            added = f"Imported {counted(done.conversations, 'conversation')} and {counted(done.messages, 'message')}."
            self._post(
                Notice(
                    added + " Memory › Distil imported chats can turn them into memories." * bool(done.messages),
                    passing=True,
                )
            )
            self._post(DataChanged())
            if done.skipped:
                show_text(
                    self._context, "Not imported", "\n".join(f"{left.name}: {left.reason}" for left in done.skipped)
                )

        self._post(Flash(f"Importing {path.name}…"))
        self._run(lambda: self._app.import_chats(path, on_progress=self._post), finished)

    def distil(self) -> None:
        extraction, background = self._app.services.extraction, self._context.background

        def estimate() -> Estimate:
            self._app.services.gateway.endpoint()
            return extraction.estimate_distilling()

        def begin(_: bool) -> None:
            self._post(Flash("Distilling in the background"))
            self._run(extraction.queue_distilling, lambda _: background.work_on_jobs())

        def offer(found: Estimate) -> None:
            if not found.conversations:
                self._post(Notice("There are no imported chats left to distil.", passing=True))
                return
            text = (
                f"The chats go to the background model, which keeps a few takeaways from each as memories.\n\n{found}"
            )
            confirm(self._context, "Distil imported chats", text, "Distil", begin)

        self._run(estimate, offer)

    def export_conversation(self, conversation: str, title: str) -> None:
        store = self._app.chat.store_of(conversation)
        self._write(
            "Export conversation", f"{title}.md", lambda: conversation_markdown(title, store.turns(conversation))
        )

    def export_memories(self, *, as_json: bool) -> None:
        def content() -> str:
            memories = self._app.memories.recent(everything=True)
            return (
                json.dumps({"memories": [m.to_json() for m in memories]}, indent=2, ensure_ascii=False)
                if as_json
                else as_markdown(memories)
            )

        self._write("Export memories", f"memories.{'json' if as_json else 'md'}", content)

    def backup(self) -> None:
        def write(path: Path, with_vectors: bool) -> None:
            self._run(
                lambda: self._app.moving.backup(path, with_vectors=with_vectors),
                lambda _: self._post(Notice(f"Backed up to {path}.", passing=True)),
            )

        def choose(with_vectors: bool) -> None:
            choose_new_file(
                self._root, "Back up", f"notes-assistant-{date.today()}.zip", lambda path: write(path, with_vectors)
            )

        text = (
            "One archive holds your conversations, memories and settings. It holds neither your key nor the "
            "notes folder."
        )
        confirm(
            self._context,
            "Back up",
            text,
            "Choose a file…",
            choose,
            ("Include the vectors, which saves embedding again", False),
        )

    def restore(self) -> None:
        def finished(done: Restored) -> None:
            for event in (Notice(str(done)), SettingsChanged(), DataChanged()):
                self._post(event)

        def ask(path: Path) -> None:
            text = (
                f"Conversations, memories and settings are replaced by those in {path.name}. A backup of the "
                "present ones is kept."
            )
            confirm(
                self._context,
                "Restore",
                text,
                "Restore",
                lambda _: self._run(lambda: self._app.moving.restore(path), finished),
            )

        choose_file(self._root, "Backup", "*.zip", ask)
