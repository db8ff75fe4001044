import json
from datetime import date, datetime

import pytest

from notes_app.notes.writing.date_formats import formatted

OBSIDIAN = {
    ".obsidian/daily-notes.json": json.dumps({"folder": "Daily", "format": "YYYY/MMMM/DD ddd", "template": "T/Day"}),
    "T/Day.md": "# {{date:dddd, D MMMM}}\n\n[[{{yesterday}}]] <% tp.file.title %>\n\n## Log\n\n## Tasks\n",
}


def test_a_new_day_starts_from_obsidians_pattern_and_template(desk):
    desk.has(OBSIDIAN)
    desk.do("append_to_note", path="2026-03-04", heading="Log", text="- Met Ana")
    assert desk.text("Daily/2026/March/04 Wed.md") == (
        "# Wednesday, 4 March\n\n[[03 Tue]] 04 Wed\n\n## Log\n\n- Met Ana\n\n## Tasks\n"
    )


def test_a_day_that_has_a_note_is_added_to(desk):
    desk.has(OBSIDIAN | {"Daily/2026/March/04 Wed.md": "- one\n"})
    desk.do("append_to_note", path="2026-03-04", text="- two")
    assert desk.text("Daily/2026/March/04 Wed.md") == "- one\n- two\n"


def test_the_path_of_a_day_without_a_note_starts_one_too(desk):
    desk.has(OBSIDIAN)
    desk.do("append_to_note", path="Daily/2026/March/04 Wed.md", text="- x")
    assert desk.text("Daily/2026/March/04 Wed.md").startswith("# Wednesday")


def test_an_excluded_template_is_not_used(desk):
    desk.has(OBSIDIAN)
    desk.app.notes.exclude("T/")
    desk.do("append_to_note", path="2026-03-04", text="- x")
    assert desk.text("Daily/2026/March/04 Wed.md") == "- x\n"


def test_logseq_keeps_its_days_in_journals(desk):
    desk.has({"logseq/config.edn": '{;; :journals-directory "no"\n :preferred-format :org}'})
    assert desk.propose("append_to_note", path="today", text="* x").path == f"journals/{date.today():%Y_%m_%d}.org"


def test_without_settings_the_notes_themselves_show_the_pattern(desk):
    meetings = {f"Meetings/2026-02-0{day} Standup.md": "x" for day in range(1, 6)}
    desk.has(meetings | {"Diary/2026/2026-02-02.md": "x", "Templates/Daily.md": "# {{title}}\n"})
    desk.do("append_to_note", path="2027-01-05", text="Snow.")
    assert desk.text("Diary/2027/2027-01-05.md") == "# 2027-01-05\nSnow.\n"


def test_with_nothing_to_go_by_no_place_is_guessed(desk):
    desk.has({"a.md": "x"})
    assert "no daily notes to go by" in desk.refusal("append_to_note", path="today", text="x")


def test_weeks_and_ordinals_are_those_of_moment():
    assert formatted("gggg-[W]ww GGGG-[W]WW Do [Q]Q", datetime(2027, 1, 1)) == "2027-W01 2026-W53 1st Q1"


@pytest.mark.parametrize("files", [OBSIDIAN, {".obsidian/daily-notes.json": "{}"}])
def test_entries_from_two_conversations_go_into_a_day_that_neither_found(desk, files):
    desk.has(files)
    first = desk.propose("append_to_note", path="today", text="- one")
    desk.next_turn("another conversation")
    second = desk.propose("append_to_note", path="today", text="- two")
    assert desk.app.changes.apply_all({first.id: (), second.id: ()}) == {}
    assert desk.text(first.path).endswith("- one\n- two\n")


def test_a_day_that_the_note_app_has_made_empty_meanwhile_is_filled(desk):
    desk.has(OBSIDIAN)
    change = desk.propose("append_to_note", path="2026-03-04", text="- one")
    desk.has({change.path: ""})
    desk.app.changes.apply(change.id)
    assert desk.text(change.path).startswith("# Wednesday")


def test_today_can_be_read_and_a_note_named_so_is_still_its_own(desk):
    desk.has(OBSIDIAN | {"Today.md": "A list"})
    desk.propose("append_to_note", path="today", text="- one")
    assert "- one" in desk.use("read_note", path="today").remark
    assert desk.propose("append_to_note", path="Today", text="more").path == "Today.md"
