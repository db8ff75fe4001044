"""What Today lists, and moving a task to another day."""

from datetime import date, timedelta

import pytest

from notes_app.core.errors import NotesError


def day(offset):
    return date.today() + timedelta(offset)


def test_it_lists_what_is_due_or_scheduled_and_then_what_is_late(desk):
    dates = {"Old": f"📅 {day(-30)}", "Late": f"📅 {day(-1)}", "Now": f"📅 {day(0)}", "Soon": f"📅 {day(3)}"}
    dates |= {"Start": f"⏳ {day(0)} 📅 {day(20)}", "Far": f"📅 {day(20)}", "Undated": ""}
    lines = [f"- [ ] {name} {when}" for name, when in dates.items()] + [f"- [x] Done 📅 {day(0)}"]
    desk.has({"a.md": "\n".join(lines), "Templates/t.md": f"- [ ] Pattern 📅 {day(0)}"})
    today = desk.app.today.read()
    assert [task.text.split()[0] for task in today.tasks] == ["Now", "Start", "Late", "Old"]
    assert [task.text.split()[0] for task in today.coming] == ["Soon"]
    assert [hit.path for hit, _ in today.recent] == ["a.md"]


NEW = date(2099, 3, 2)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.md",
            "- [ ] Pay 2020-01-06 bill 📅 2020-01-06 🔁 every week",
            "- [ ] Pay 2020-01-06 bill 📅 2099-03-02 🔁 every week",
        ),
        (
            "a.md",
            "- [ ] Pay ⏳ 2020-01-05 📅 2020-01-06 ➕ 2020-01-01",
            "- [ ] Pay ⏳ 2099-03-02 📅 2099-03-02 ➕ 2020-01-01",
        ),
        ("a.md", "- [ ] Pay ⏳ 2020-01-05 📅 2099-12-01", "- [ ] Pay ⏳ 2099-03-02 📅 2099-12-01"),
        ("a.md", "- [ ] Pay [due:: [[2020-01-06]]]", "- [ ] Pay [due:: [[2099-03-02]]]"),
        ("a.md", "- [ ] Pay @due(2020-01-06 14:00)", "- [ ] Pay @due(2099-03-02 14:00)"),
        ("a.md", "- [ ] Pay, due: 16 January 2020 at the latest", "- [ ] Pay, due: 2099-03-02 at the latest"),
        (
            "a.org",
            "* TODO Pay\n  DEADLINE: <2020-01-06 Mo 10:00 +1w>",
            "* TODO Pay\n  DEADLINE: <2099-03-02 Mon 10:00 +1w>",
        ),
    ],
)
def test_moving_a_task_changes_only_the_dates_that_have_come(desk, path, before, after):
    desk.has({path: f"Intro\r\n\r\n{before}\n"})
    (task,) = desk.app.today.read().tasks
    change = desk.app.changes.move_task(task.hit, NEW)
    assert desk.text(path) == f"Intro\r\n\r\n{after}\n" and desk.app.today.read().tasks == ()
    desk.app.changes.undo(change.id)
    assert len(desk.app.today.read().tasks) == 1


def test_a_task_that_has_changed_since_it_was_listed_is_not_moved(desk):
    desk.has({"a.md": "- [ ] Pay 📅 2020-01-06\n"})
    (task,) = desk.app.today.read().tasks
    desk.has({"a.md": "- [ ] Ring 📅 2020-01-06\n- [ ] Pay 📅 2020-01-06\n"})
    with pytest.raises(NotesError, match="just changed"):
        desk.app.changes.move_task(task.hit, NEW)
