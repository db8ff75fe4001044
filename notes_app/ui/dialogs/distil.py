"""Distilling imported chats into memories, once the user has seen what it would cost."""

from notes_app.services.values import Estimate
from notes_app.ui.context import Context
from notes_app.ui.dialogs.prompts import confirm
from notes_app.ui.messages import Flash, Notice


def offer_distilling(context: Context) -> None:
    def estimate() -> Estimate:
        context.app.asking.check_can_ask()
        return context.app.asking.estimate_distilling()

    context.pump.call(context.root, estimate, lambda estimate: _ask(context, estimate), slow=True)


def _ask(context: Context, estimate: Estimate) -> None:
    if not estimate.conversations:
        context.pump.post(Notice("There are no imported chats left to distil.", passing=True))
        return
    text = f"The chats go to the background model, which keeps a few takeaways from each as memories.\n\n{estimate}"
    confirm(context, "Distil imported chats", text, "Distil", lambda: _begin(context))


def _begin(context: Context) -> None:
    context.pump.post(Flash("Distilling in the background"))
    context.pump.call(
        context.root,
        context.app.asking.queue_distilling,
        lambda _: context.background.turns.work_on_jobs(),
        slow=True,
    )
