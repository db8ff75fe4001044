"""Deleting a conversation."""

from collections.abc import Callable

from notes_app.services.values import Conversation
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import TickBox, confirm_with_option


def confirm_deletion(context: Context, conversation_id: str, leave_it: Callable[[], object]) -> None:
    """`leave_it` has the window show something else, just before the conversation goes."""

    def delete(with_memories: bool) -> None:
        context.background.turns.stop_turn(conversation_id)
        leave_it()
        context.change_data(lambda: context.app.conversations.delete(conversation_id, with_memories=with_memories))

    def ask(conversation: Conversation) -> None:
        text = (
            f"“{conversation.title}” is removed for good: from search, from what other replies recalled "
            "and from the automatic snapshots. Backups made earlier still hold it."
        )
        option = TickBox("Also forget what was remembered from it", ticked=True)
        confirm_with_option(context, "Delete this conversation", text, "Delete", option, delete)

    context.with_conversation(conversation_id, ask)
