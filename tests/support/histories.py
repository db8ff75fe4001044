"""Fills a data folder with conversations, and reads back what a later start finds."""

from contextlib import contextmanager

from notes_app.app import NotesApp
from notes_app.conversations.steps import Question
from tests.support.apps import parts


def start(notices=None):
    return NotesApp(notify=([] if notices is None else notices).append, may_own_chroma=False)


@contextmanager
def run_without_snapshot():
    """As a run that is killed in the end."""
    app = start()
    yield app
    parts(app).engine.close()
    parts(app).database.close()


def add_conversations(app, name, count=60, words=60):
    """Each has one question, which starts with its id. They fill several pages."""
    store = parts(app).conversations
    ids = [f"{name}-{number:03}" for number in range(count)]
    with store.database.write():
        for id_ in ids:
            store.create(id_, f"About {id_} " + "and more " * 15)
            store.append(id_, None, Question(content=[], text=f"{id_} " + "word " * words))
    return ids


def questions(app):
    """The conversation of each, by the question's id."""
    return dict(map(tuple, parts(app).database.rows("SELECT id, conversation FROM messages WHERE turn")))


def questions_at_next_start(notices=None):
    with start(notices) as app:
        return questions(app)


def snapshot_names(home):
    return sorted(path.name for path in (home / "snapshots").glob("*.db"))
