"""The dialogs that rename, delete, export, import and distil conversations, and that export memories."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from notes_app.conversations.turns import Conversation
from notes_app.core.text import counted
from notes_app.ui.context import Context
from notes_app.ui.dialogs.dialog import TickBox, ask_line, confirm, confirm_with_option, show_text
from notes_app.ui.dialogs.withholding import offer_to_forget
from notes_app.ui.messages import Flash, Notice
from notes_app.ui.toolkit.file_choosers import choose_file, choose_folder, choose_new_file

if TYPE_CHECKING:
    from notes_app.importers.chats import Imported
    from notes_app.jobs.extraction import Estimate
    from notes_app.services.withholding import Impact


def ask_for_title(context: Context, conversation_id: str) -> None:
    def rename(title: str) -> None:
        context.perform(lambda: context.app.conversations.rename(conversation_id, title))

    def ask(conversation: Conversation) -> None:
        ask_line(context, "Rename", conversation.title, rename)

    context.with_conversation(conversation_id, ask)


def confirm_deletion(context: Context, conversation_id: str, leave_it: Callable[[], object]) -> None:
    """`leave_it` is called just before the deletion, to make the window show another conversation."""

    def weigh(conversation: Conversation) -> None:
        def both_ways() -> "tuple[Impact, Impact, int, int]":
            if_deleted = context.app.withholding.if_deleted
            changes = len(context.app.conversations.changes_in(conversation_id))
            kept = len(context.app.conversations.kept_from(conversation_id))
            with_its_memories = if_deleted(conversation_id, with_memories=True)
            return with_its_memories, if_deleted(conversation_id, with_memories=False), changes, kept

        context.pump.call(context.root, both_ways, lambda reaches: ask(conversation, *reaches), slow=True)

    def ask(conversation: Conversation, with_its_memories: "Impact", alone: "Impact", changes: int, kept: int) -> None:
        text = (
            f"“{conversation.title}” is removed for good: from search, from what other replies recalled "
            "and from the automatic snapshots. Backups made earlier still hold it."
        )
        if changes:
            text += f" The record of its {counted(changes, 'change')} goes too, and with that Undo. Your notes stay."
        if kept:
            text += f" {counted(kept, 'kept answer')} from it will go too, in all versions."
        if with_its_memories.replies:
            text += f"\n\n{with_its_memories}"
        if with_its_memories.replies != alone.replies:
            text += f" If its memories are kept, that number is {alone.replies:,}."

        def accepted(with_memories: bool) -> None:
            delete(with_memories, with_its_memories if with_memories else alone)

        option = TickBox("Also erase what was remembered from it", ticked=True)
        confirm_with_option(context, "Delete this conversation", text, "Delete", option, accepted)

    def delete(with_memories: bool, impact: "Impact") -> None:
        context.background.turns.stop_turn(conversation_id)
        leave_it()
        context.perform(
            lambda: context.app.conversations.delete(conversation_id, with_memories=with_memories),
            then=lambda _: offer_to_forget(context, impact.memories),
        )

    context.with_conversation(conversation_id, weigh)


def export_conversation(context: Context, conversation_id: str) -> None:
    def write(path: Path) -> None:
        context.app.conversations.export(conversation_id, path)

    def ask_where(conversation: Conversation) -> None:
        _save(context, "Export conversation", f"{conversation.title}.md", write)

    context.with_conversation(conversation_id, ask_where)


def export_memories(context: Context, *, as_json: bool) -> None:
    name = "memories.json" if as_json else "memories.md"
    _save(context, "Export memories", name, lambda path: context.app.memories.export(path, as_json=as_json))


def _save(context: Context, title: str, suggested_name: str, write: Callable[[Path], None]) -> None:
    def chosen(path: Path) -> None:
        context.perform(lambda: write(path), f"Saved {path.name}")

    choose_new_file(context.root, title, suggested_name, chosen)


def import_file(context: Context) -> None:
    choose_file(context.root, "Chat export", "*.zip *.json *.jsonl", lambda path: import_from(context, path))


def import_folder(context: Context) -> None:
    title = "Choose an unpacked export, or .claude/projects"
    choose_folder(context.root, title, lambda folder: import_from(context, Path(folder)))


def import_from(context: Context, path: Path) -> None:
    context.pump.post(Flash(f"Importing {path.name}…"))
    context.perform(
        lambda: context.app.conversations.import_chats(path, on_progress=context.pump.post),
        _import_outcome,
        then=lambda imported: _list_skipped(context, imported),
    )


def _import_outcome(imported: "Imported") -> Notice:
    text = f"Imported {counted(imported.conversations, 'conversation')} and {counted(imported.messages, 'message')}."
    if imported.mended:
        text += f" Mended {counted(imported.mended, 'message')} from an earlier import."
    if imported.messages:
        text += " To make memories of them, choose File › More… › Learn from imported chats."
    return Notice(text, passing=True)


def _list_skipped(context: Context, imported: "Imported") -> None:
    if imported.skipped:
        reasons = [f"{skipped.name}: {skipped.reason}" for skipped in imported.skipped]
        show_text(context, "Not imported", "\n".join(reasons))


def offer_distilling(context: Context) -> None:
    def estimate() -> "Estimate":
        context.app.asking.check_can_ask()
        return context.app.asking.estimate_distilling()

    context.pump.call(context.root, estimate, lambda estimate: _confirm_distilling(context, estimate), slow=True)


def _confirm_distilling(context: Context, estimate: "Estimate") -> None:
    if not estimate.conversations:
        context.pump.post(Notice("You have no imported chats left to learn from.", passing=True))
        return
    text = f"Your imported chats are sent to the model, which keeps a few points from each as memories.\n\n{estimate}"
    confirm(context, "Learn from imported chats", text, "Start", lambda: _distil(context))


def _distil(context: Context) -> None:
    context.perform(
        context.app.asking.queue_distilling,
        "Learning from your chats in the background",
        then=lambda _: context.background.turns.work_on_jobs(),
    )
