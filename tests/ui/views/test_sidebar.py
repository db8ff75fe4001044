from datetime import date, datetime

import pytest

from notes_app.conversations.turns import Conversation
from notes_app.ui.views.sidebar import date_group
from tests.support.claude_server import STALL_BEFORE_HEADERS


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
    ui.app.conversations.import_chats(chat_export({"birds": ["A puffin."], "fish": ["A herring."]}))
    ui.until(lambda: len(ui.titles()) == 2)
    ui.window.sidebar.find.set("PUFFIN")
    ui.until(lambda: ui.titles() == ["birds"])
    ui.window.sidebar.step(1)
    ui.shows("A puffin.")


def test_a_pinned_conversation_stays_on_top_and_a_long_title_ends_in_an_ellipsis(launch, chat_export):
    ui = launch()
    long_title = "a title that is far too long for any sidebar to show in full"
    ui.app.conversations.import_chats(chat_export({long_title: ["A puffin."], "fish": ["A herring."]}))
    ui.until(lambda: len(ui.titles()) == 2)
    assert next(title for title in ui.titles() if title != "fish").endswith("…")
    last = ui.titles()[-1]
    ui.window.sidebar.step(1)
    ui.settle()
    ui.window.sidebar.step(1)
    ui.settle()
    ui.choose("Conversation", "Pin or unpin")
    ui.until(lambda: ui.titles()[0] == last)


def test_a_conversation_shows_that_it_is_busy(ui, claude):
    claude.will(STALL_BEFORE_HEADERS)
    ui.send("A slow one")
    ui.until(lambda: ui.titles() == ["● A slow one"])
    ui.choose("Conversation", "Stop")
    ui.until(lambda: ui.titles() == ["A slow one"])
