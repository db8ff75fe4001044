"""Saving a conversation, or all memories, to a file of the user's choice."""

from collections.abc import Callable
from pathlib import Path

from notes_app.services.values import Conversation
from notes_app.ui.context import Context
from notes_app.ui.messages import Flash
from notes_app.ui.toolkit.file_choosers import choose_new_file


def export_conversation(context: Context, conversation_id: str) -> None:
    def write(path: Path) -> None:
        context.app.conversations.export(conversation_id, path)

    def ask_where(conversation: Conversation) -> None:
        _save(context, "Export conversation", f"{conversation.title}.md", write)

    context.with_conversation(conversation_id, ask_where)


def export_memories_as_markdown(context: Context) -> None:
    _save(context, "Export memories", "memories.md", lambda path: context.app.memories.export(path, as_json=False))


def export_memories_as_json(context: Context) -> None:
    _save(context, "Export memories", "memories.json", lambda path: context.app.memories.export(path, as_json=True))


def _save(context: Context, title: str, suggested_name: str, write: Callable[[Path], None]) -> None:
    def chosen(path: Path) -> None:
        context.pump.call(
            context.root,
            lambda: write(path),
            lambda _: context.pump.post(Flash(f"Saved {path.name}")),
            slow=True,
        )

    choose_new_file(context.root, title, suggested_name, chosen)
