"""Builds the vendors' exports, and stores a conversation as the first release did."""

import io
import json
import zipfile

from notes_app.conversations.steps import Question, Reply
from notes_app.conversations.store import TitledBy, short_title
from tests.support.apps import parts
from tests.support.imports import lines

PLACEHOLDER = "```\nThis block is not supported on your current device yet.\n```"


def marker(*fields):
    return "\ue200" + "\ue202".join(fields) + "\ue201"


def chatgpt(*messages, id_="g"):
    """Each message is a role, a text and perhaps a recipient. Their ids are m0, m1 and so on."""
    mapping = {}
    for number, (role, text, *recipient) in enumerate(messages):
        message = {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}}
        message["recipient"] = recipient[0] if recipient else "all"
        mapping[f"m{number}"] = {"parent": f"m{number - 1}", "message": message}
    return {"id": id_, "title": id_, "create_time": 1_700_000_000.5, "mapping": mapping}


def canvas(action, **arguments):
    return ("assistant", json.dumps(arguments), f"canmore.{action}_textdoc")


def claude_ai(*messages, id_="c"):
    numbered = [{"uuid": f"m{number}", **message} for number, message in enumerate(messages)]
    return {"uuid": id_, "name": id_, "chat_messages": numbered}


def human(text, *attached):
    return {"sender": "human", "text": text, "attachments": [{"extracted_content": each} for each in attached]}


def claude_said(text, *blocks):
    return {"sender": "assistant", "text": text, "content": list(blocks)}


def artifact(**given):
    return {"type": "tool_use", "name": "artifacts", "input": given}


def typed(content, **extra):
    return {"type": "user", "message": {"content": content}, **extra}


def replied(text, **message):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}], **message}}


def queued(prompt, **extra):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": prompt, **extra}}


def write_session(folder, *entries):
    path = folder / "s.jsonl"
    path.write_text(lines(*({"uuid": f"m{number}", **entry} for number, entry in enumerate(entries))), "utf-8")
    return path


def write_json(folder, value, name="conversations.json"):
    (folder / name).write_text(json.dumps(value), "utf-8")
    return folder / name


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return data.getvalue()


def store_as_first_release(app, origin, **messages):
    """Each keyword is a message's id in the export, with its role and text. Returns the conversation's id."""
    store = parts(app).conversations
    _, first_text = next(iter(messages.values()))
    store.create("old", short_title(first_text), origin=origin, titled=TitledBy.APP)
    turn = None
    for source_id, (role, text) in messages.items():
        if role == "user":
            turn = store.append("old", None, Question(content=[], text=text), source_id)
        else:
            store.append("old", turn, Reply(content=[], text=text), source_id)
    return "old"


def turns(app):
    """The texts of each turn of the one conversation."""
    (conversation,) = app.conversations.recent()
    return [[step.text for step in turn.steps] for turn in app.conversations.turns(conversation.id)]


def user_words(app):
    (conversation,) = app.conversations.recent()
    return [turn.question.text for turn in app.conversations.turns(conversation.id) if turn.question]
