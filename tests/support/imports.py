"""Writes chat exports, and reads back what was imported."""

import json


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def said(app):
    """The messages of each conversation, by its title."""
    return {
        conversation.title: [step.text for turn in app.conversations.turns(conversation.id) for step in turn.steps]
        for conversation in app.conversations.recent()
    }
