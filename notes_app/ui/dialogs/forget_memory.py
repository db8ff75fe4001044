"""Forgetting a memory for good."""

from notes_app.services.values import Conversation, Memory
from notes_app.services.withholding import Reach
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import TickBox, confirm_with_option
from notes_app.ui.dialogs.related_memories import offer_to_forget
from notes_app.ui.richtext.lines import clipped


def confirm_forgetting(context: Context, memory: Memory, conversation: Conversation | None) -> None:
    """`conversation` is the one that the memory came from, if it is still there."""
    context.pump.call(
        context.root,
        lambda: context.app.withholding.if_forgotten(memory.id),
        lambda reach: _ask(context, memory, conversation, reach),
        slow=True,
    )


def _ask(context: Context, memory: Memory, conversation: Conversation | None, reach: Reach) -> None:
    def accepted(with_conversation: bool) -> None:
        context.change_data(
            lambda: context.app.memories.forget(memory.id, with_source=with_conversation),
            lambda: offer_to_forget(context, reach.memories),
        )

    text = (
        f"“{clipped(memory.text, 200)}”\n\n"
        "This removes it from search, from what earlier replies recalled and from the automatic snapshots, for good. "
    )
    option = None
    if conversation:
        text += f"The conversation “{conversation.title}” still holds your words, though they are no longer recalled. "
        option = TickBox("Delete that conversation too", ticked=False)
    text += f"Backups made earlier still hold it.\n\n{reach}"
    confirm_with_option(context, "Forget this memory", text, "Forget", option, accepted)
