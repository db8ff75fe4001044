"""Renaming a conversation."""

from notes_app.services.values import Conversation
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import ask_line


def ask_for_title(context: Context, conversation_id: str) -> None:
    def rename(title: str) -> None:
        context.change_data(lambda: context.app.conversations.rename(conversation_id, title))

    def ask(conversation: Conversation) -> None:
        ask_line(context, "Rename", conversation.title, rename)

    context.with_conversation(conversation_id, ask)
