"""Short ways to use an app, and to look behind its services."""

import asyncio

from notes_app.app import NotesApp
from notes_app.assistant.context import TurnContext
from notes_app.assistant.intents import Ask
from notes_app.assistant.tools.table import CHAT_TOOLS
from notes_app.assistant.tools.tool import run_tool
from notes_app.core.sources import Source


def parts(app):
    """The stores and the search engine, which front ends never see."""
    return app._parts


def paths(hits):
    return [hit.path for hit in hits]


def labels(hits):
    return [hit.label for hit in hits]


def links_of(app, label):
    return labels(parts(app).engine.catalog().links(Source.labelled(label)).links)


def texts(items):
    return [item.text for item in items]


def tool(app, name, tokens=4000, **arguments):
    return run_tool(CHAT_TOOLS, TurnContext(parts(app), app.settings.read(), tokens=tokens), name, arguments)


def run_turn(app, intent):
    """As the window does, so that the conversation may be new or private."""
    return asyncio.run(app.asking.start(intent, lambda _event: None).run())


def asked(app, conversation, question):
    return run_turn(app, Ask(conversation, question))


def only_conversation(app):
    (conversation,) = app.conversations.recent()
    return conversation.id


def remember(*statements):
    """Each in a run of its own, so that each leaves a snapshot."""
    for statement in statements:
        with NotesApp() as app:
            app.remember(statement)


def remembered(notices):
    """What the next start finds."""
    with NotesApp(notify=notices.append) as app:
        return texts(app.memories.recent())


def recall(app, question):
    return app.asking.recall(question)


def aside(recalled, kind):
    """The text of a turn's or a recall's aside, or nothing."""
    return "".join(each.text for each in recalled.asides if each.kind == kind)
