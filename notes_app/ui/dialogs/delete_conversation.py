"""Deleting a conversation."""

from collections.abc import Callable

from notes_app.core.text import counted
from notes_app.services.values import Conversation
from notes_app.services.withholding import Reach
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import TickBox, confirm_with_option
from notes_app.ui.dialogs.related_memories import offer_to_forget


def confirm_deletion(context: Context, conversation_id: str, leave_it: Callable[[], object]) -> None:
    """`leave_it` has the window show something else, just before the conversation goes."""

    def weigh(conversation: Conversation) -> None:
        def both_ways() -> tuple[Reach, Reach, int]:
            if_deleted = context.app.withholding.if_deleted
            changes = len(context.app.conversations.changes_in(conversation_id))
            with_its_memories = if_deleted(conversation_id, with_memories=True)
            return with_its_memories, if_deleted(conversation_id, with_memories=False), changes

        context.pump.call(context.root, both_ways, lambda reaches: ask(conversation, *reaches), slow=True)

    def ask(conversation: Conversation, with_its_memories: Reach, alone: Reach, changes: int) -> None:
        text = (
            f"“{conversation.title}” is removed for good: from search, from what other replies recalled "
            "and from the automatic snapshots. Backups made earlier still hold it."
        )
        if changes:
            text += f" The record of its {counted(changes, 'change')} goes too, and with that Undo. Your notes stay."
        if with_its_memories.replies:
            text += f"\n\n{with_its_memories}"
        if with_its_memories.replies != alone.replies:
            text += f" If its memories are kept, that number is {alone.replies:,}."

        def accepted(with_memories: bool) -> None:
            delete(with_memories, with_its_memories if with_memories else alone)

        option = TickBox("Also forget what was remembered from it", ticked=True)
        confirm_with_option(context, "Delete this conversation", text, "Delete", option, accepted)

    def delete(with_memories: bool, reach: Reach) -> None:
        context.background.turns.stop_turn(conversation_id)
        leave_it()
        context.change_data(
            lambda: context.app.conversations.delete(conversation_id, with_memories=with_memories),
            lambda: offer_to_forget(context, reach.memories),
        )

    context.with_conversation(conversation_id, weigh)
