"""Today, and kept answers in the window."""

from datetime import date, timedelta

import pytest

from notes_app.services import today as service
from notes_app.ui.actions import KeepAnswer, OpenReason, RefreshAnswer, Suggest
from notes_app.ui.kept_answers import answer_commands
from notes_app.ui.views.today import Tick, Untick
from notes_app.workers.events import IndexState
from tests.support.claude_server import Failure, cite, text
from tests.support.files import write

WORKTOP = "# Worktop\n\nThe worktop will be oiled oak.\n"


@pytest.fixture
def today(ui):
    return ui.views["Today"].widget


def rows(ui):
    tree = ui.window.sidebar.tree
    return [tree.item(row, "text") for row in tree.get_children()]


def choose(items, label):
    next(item for item in items if label in item.label).command()


def test_the_window_opens_on_today_and_a_question_takes_its_place(ui, today, claude):
    ui.shows("Recent", today.page)
    assert today.winfo_ismapped() and ui.root.focus_get() is ui.box.text and claude.requests == []
    assert not any(title in ui.text(today.page) for title in ("Due", "Kept answers", "Waiting"))
    ui.follow(Suggest, today.page)
    ui.ask(ui.box.get())
    assert not today.winfo_ismapped()
    ui.window.sidebar.today.invoke()
    ui.until(today.winfo_ismapped)


def test_a_task_is_captured_ticked_in_place_taken_back_and_moved(ui, today, notes):
    today.capture.line.set(f"- [ ] Sign the lease 📅 {date.today() - timedelta(2)}")
    ui.press(today.capture.line, "Return")
    ui.shows("2 days late", today.page)
    assert today.capture.line.get() == "" and "📅" not in ui.text(today.page)
    (note,) = notes.rglob(f"{date.today()}.md")

    ui.follow(Tick, today.page)
    ui.until(lambda: "late" not in ui.text(today.page))
    assert "- [x] Sign" in note.read_text("utf-8")
    ui.follow(Untick, today.page)
    ui.shows("2 days late", today.page)

    choose(today.days_for(ui.app.today.read().tasks[0]), "Tomorrow")
    ui.click("1 in the next seven days", today.page)
    ui.shows("tomorrow", today.page)


def test_a_ticked_task_keeps_its_row_so_that_a_second_click_ticks_no_other(ui, today, notes):
    write(notes, {"a.md": "".join(f"- [ ] {task} 📅 {date.today()} ^id{task}\n" for task in ("Bins", "Bank", "Bread"))})
    ui.shows("Bread", today.page)
    ui.follow(Tick, today.page, 0)
    ui.until(lambda: [type(each) for each in today._first_actions] == [Untick, Tick, Tick])
    assert "^id" not in ui.text(today.page)


def test_it_follows_the_folder_and_midnight_and_otherwise_rests(ui, today, notes, monkeypatch):
    write(notes, {"a.md": f"- [ ] Bins out 📅 {date.today() + timedelta(1)}\n"})
    ui.shows("1 in the next seven days", today.page)
    ui.indexed()

    reads = []
    read = ui.app.today.read
    monkeypatch.setattr(ui.app.today, "read", lambda: reads.append(1) or read())
    states = []
    state = ui.app.today.state
    monkeypatch.setattr(ui.app.today, "state", lambda: states.append(state()) or states[-1])
    for count in range(1, 5):
        ui.context.pump.post(IndexState(notes=ui.context.index_state.notes))
        ui.until(lambda count=count: len(states) >= count and ui.context.pump.idle)
    assert len(reads) <= 1

    class Tomorrow(date):
        @classmethod
        def today(cls):
            return date.today() + timedelta(1)

    monkeypatch.setattr(service, "date", Tomorrow)
    ui.context.pump.post(IndexState(notes=ui.context.index_state.notes))
    ui.shows("Bins out", today.page)
    assert f"{Tomorrow.today():%A}" in today.heading.cget("text")


def test_an_answer_is_kept_goes_stale_and_is_refreshed_with_its_differences_marked(ui, today, claude, notes):
    write(notes, {"Worktop.md": WORKTOP})
    ui.shows("Worktop", today.page)
    claude.will(lambda request: [cite(request, "You chose oiled oak.", "will be oiled oak")])
    ui.ask("Which wood is the worktop?")
    ui.follow(KeepAnswer)
    ui.shows("up to date")
    ui.until(lambda: "Kept answers" in rows(ui))

    ui.window.sidebar.today.invoke()
    write(notes, {"Worktop.md": WORKTOP.replace("oak", "ash")})
    ui.shows("A line that it cites has changed in Worktop.", today.page)
    assert "Refresh · about $" in ui.text(today.page) and any("•" in title for title in rows(ui))
    ui.follow(OpenReason, today.page)
    assert ui.reads("Worktop.md").opened.note.marked == (3, 3)

    claude.will(Failure(403, "permission_error"), [text("You chose oiled ash.")])
    ui.follow(RefreshAnswer, today.page)
    ui.shows("Retry")
    assert ui.app.answers.listed()[0].answer == "You chose oiled oak."
    ui.click("Retry")
    ui.shows("No longer said")
    marked = [run.text for row in ui.chat.transcript.lines for run in row.runs if "added_word" in run.tags]
    assert marked == ["ash"]

    choose(answer_commands(ui.context, ui.app.answers.listed()[0]), "Version of")
    ui.shows("This is an earlier version")
    choose(answer_commands(ui.context, ui.app.answers.listed()[0]), "Stop keeping")
    ui.push(ui.dialog("Stop keeping"), "Stop keeping")
    ui.until(lambda: "Kept answers" not in rows(ui))


def test_a_kept_answer_opens_from_the_sidebar_and_can_be_renamed_and_followed_up(ui, claude):
    ui.ask("How hot is the oven?")
    ui.follow(KeepAnswer)
    (answer,) = ui.until(ui.app.answers.listed)
    ui.context.perform(lambda: ui.app.answers.rename(answer.id, "Oven"))
    ui.window.new_conversation()
    ui.until(lambda: "Oven" in rows(ui))
    ui.window.sidebar.tree.selection_set(f"answer {answer.id}")
    ui.shows("Kept answer of")
    ui.ask("And for how long?")
    assert "How hot is the oven?" in claude.last_sent()
    assert ui.window.sidebar.tree.selection() == (f"answer {answer.id}",)


def test_a_task_jotted_today_or_plainly_due_can_be_ticked_there(ui, today, notes):
    day = date.today()
    old = f"- [ ] Send reminders due {day - timedelta(2)}\n- [ ] Some day\n"
    write(notes, {f"{day}.md": "- [ ] Ring Bob\n", "club.md": old})
    for words in ("Ring Bob", "Send reminders", "2 days late"):
        ui.shows(words, today.page)
    assert "Some day" not in ui.text(today.page)
    ui.follow(Tick, today.page, 1)
    ui.until(lambda: "[x] Ring Bob" in (notes / f"{day}.md").read_text("utf-8"))
