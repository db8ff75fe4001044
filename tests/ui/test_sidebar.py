from datetime import date, datetime

import pytest

from notes_app.conversations.turns import Conversation
from notes_app.ui.sidebar import date_group


@pytest.mark.parametrize(
    ("day", "group"), [(20, "Today"), (19, "Yesterday"), (13, "Previous 7 days"), (12, "March 2026")]
)
def test_conversations_are_grouped_by_day(day, group):
    conversation = Conversation("id", "A title", updated=datetime(2026, 3, day, 12).timestamp())
    assert date_group(conversation, today=date(2026, 3, 20)) == group


def test_a_long_list_grows_as_it_is_scrolled(launch, chat_export, will_pick):
    ui = launch()
    will_pick(chat_export({f"chat {number}": [f"message {number}"] for number in range(151)}))
    ui.choose("File", "Import chats from a file…")
    ui.until(lambda: len(ui.titles()) == 100)
    ui.window.sidebar.tree.yview_moveto(1)
    ui.until(lambda: len(ui.titles()) == 151)


def test_a_conversation_is_found_by_its_words(launch, chat_export):
    ui = launch()
    ui.app.imports.import_chats(chat_export({"birds": ["A puffin."], "fish": ["A herring."]}))
    ui.until(lambda: len(ui.titles()) == 2)
    ui.window.sidebar.find.set("PUFFIN")
    ui.until(lambda: ui.titles() == ["birds"])
    ui.window.sidebar.step(1)
    ui.shows("A puffin.")
