"""Ticking a task. The Org results are those of Emacs 28 with org-log-done, and the rules' those of rrule.js."""

from datetime import date, datetime

import pytest

from notes_app.core.errors import NotesError
from notes_app.notes.vault import NO_VAULT, Vault
from notes_app.notes.writing.obsidian_tasks import next_occurrence
from notes_app.notes.writing.ticks import completed

NOW = datetime(2026, 3, 20, 9, 6)
STAMP = "[2026-03-20 Fri 09:06]"
BINS = "Bins 🔁 every week 📅 2026-03-04"
NEXT_BINS = "- [ ] Bins 🔁 every week 📅 2026-03-11"


def ticked(text, line=1, path="a.md", vault=NO_VAULT):
    return completed(path, text, line, vault, NOW).text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [ ] Milk", "- [x] Milk"),
        ("- [ ] 🔁 Laundry", "- [x] 🔁 Laundry"),
        ("> 1. [/] Rates 📅 2026-03-10 ^a1  ", "> 1. [x] Rates 📅 2026-03-10 ✅ 2026-03-20 ^a1  "),
        ("- [ ] Rates @due(2026-03-10)", "- [x] Rates @due(2026-03-10) @done(2026-03-20)"),
        (f"- [ ] {BINS}", f"{NEXT_BINS}\n- [x] {BINS} ✅ 2026-03-20"),
        (f"- [ ] {BINS} 🏁 delete", f"{NEXT_BINS} 🏁 delete"),
        (
            "\t* [ ] Mow 🆔 m ⛔ a,b 🔁 every 2 weeks #home ➕ 2026-01-01 ⏳ 2026-03-02 📅 2026-03-04 ^x",
            "\t* [ ] Mow 🔁 every 2 weeks #home ⏳ 2026-03-16 📅 2026-03-18\n"
            "\t* [x] Mow 🆔 m ⛔ a,b 🔁 every 2 weeks #home ➕ 2026-01-01 ⏳ 2026-03-02 📅 2026-03-04 ✅ 2026-03-20 ^x",
        ),
        (
            "- [ ] Filter  [repeat:: every month when done]  [scheduled:: 2026-01-05]",
            "- [ ] Filter  [repeat:: every month when done]  [scheduled:: 2026-04-20]\n"
            "- [x] Filter  [repeat:: every month when done]  [scheduled:: 2026-01-05]  [completion:: 2026-03-20]",
        ),
        ("- [ ] Stretch 🔁 every day", "- [ ] Stretch 🔁 every day\n- [x] Stretch 🔁 every day ✅ 2026-03-20"),
        (
            "- [ ] Pill (@2026-03-19 08:00) 🔁 every day",
            "- [ ] Pill (@2026-03-20 08:00) 🔁 every day\n- [x] Pill (@2026-03-19 08:00) 🔁 every day ✅ 2026-03-20",
        ),
    ],
)
def test_a_checkbox(before, after):
    assert ticked(f"{before}\n- [ ] Other\n") == f"{after}\n- [ ] Other\n"


@pytest.mark.parametrize(
    ("settings", "before", "after"),
    [
        ({}, "- [ ] Milk", "- [x] Milk ✅ 2026-03-20"),
        ({"taskFormat": "dataview"}, "- [ ] Milk", "- [x] Milk  [completion:: 2026-03-20]"),
        ({"globalFilter": "#task"}, "- [ ] Milk", "- [x] Milk"),
        ({"setDoneDate": False, "recurrenceOnNextLine": True}, f"- [ ] {BINS}", f"- [x] {BINS}\n{NEXT_BINS}"),
        (
            {"setDoneDate": False, "setCreatedDate": True, "removeScheduledDateOnRecurrence": True},
            "- [ ] a 🔁 every day ⏳ 2026-03-01 📅 2026-03-04",
            "- [ ] a 🔁 every day ➕ 2026-03-20 📅 2026-03-05\n- [x] a 🔁 every day ⏳ 2026-03-01 📅 2026-03-04",
        ),
    ],
)
def test_the_settings_of_the_tasks_plug_in_hold(settings, before, after):
    assert ticked(before, vault=Vault(tasks_plugin=settings)) == after


@pytest.mark.parametrize(
    ("rule", "reference", "following"),
    [
        ("every weekday", "2025-08-22", "2025-08-25"),
        ("every Sunday", "2021-04-25", "2021-05-02"),
        ("every week on Tuesday, Friday", "2026-03-04", "2026-03-06"),
        ("every 3 weeks on Friday", "2025-08-22", "2025-09-12"),
        ("every month", "2021-10-31", "2021-11-30"),
        ("every month on the 31st", "2022-01-31", "2022-03-31"),
        ("every month on the last", "2022-02-28", "2022-03-31"),
        ("every month on the 2nd last Friday", "2026-03-04", "2026-03-20"),
        ("every 6 months on the 2nd Wednesday", "2026-03-11", "2026-09-09"),
        ("every April and December on the 1st and 24th", "2026-04-24", "2026-12-01"),
        ("every February on the last", "2027-02-28", "2028-02-29"),
        ("every year", "2024-02-29", "2025-02-28"),
        ("every 10 days when done", "2020-01-01", "2026-03-30"),
    ],
)
def test_rules(rule, reference, following):
    assert str(next_occurrence(rule, date.fromisoformat(reference), NOW.date())) == following


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("- [ ] a 🔁 every blue moon", "would end the series"),
        ("- [ ] a 🔁 every February on the 30th", "would end the series"),
        ("- [ ] a 🔁 every month on the 99th Friday", "would end the series"),
        ("- [ ] a 🔁 every year 📅 2026-02-30", "does not exist"),
        ("- [ ] a 🔁 every day 📅 9999-12-31", "does not exist"),
        ("- [ ] a 🔁 every day 📅 4 March 2026", "no known format"),
        ("- [x] a", "is done already"),
        ("a", "no task at line 1"),
    ],
)
def test_what_cannot_be_ticked_is_refused_with_the_reason(text, problem):
    with pytest.raises(NotesError, match=problem):
        ticked(text)


LOGGED = f':PROPERTIES:\n:LAST_REPEAT: {STAMP}\n:END:\n- State "DONE"       from "TODO"       {STAMP}\n'


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("* TODO a\n", f"* DONE a\nCLOSED: {STAMP}\n"),
        ("* TODO a\n  DEADLINE: <2026-03-04 Wed>\n", f"* DONE a\n  CLOSED: {STAMP} DEADLINE: <2026-03-04 Wed>\n"),
        ("* TODO a\n#+STARTUP: nologdone\n", "* DONE a\n#+STARTUP: nologdone\n"),
        ("* TODO a\nSCHEDULED: <2026-03-04 Wed +1w>\n", f"* TODO a\nSCHEDULED: <2026-03-11 Wed +1w>\n{LOGGED}"),
        (
            "* TODO a\nSCHEDULED: <2026-03-04 Mi 10:00-11:00 ++1w>\n",
            f"* TODO a\nSCHEDULED: <2026-03-25 Wed 10:00-11:00 ++1w>\n{LOGGED}",
        ),
        ("* TODO a\n<2026-03-04 Wed .+1m/2m>\n", f"* TODO a\n{LOGGED}<2026-04-20 Mon .+1m/2m>\n"),
        (
            "* TODO a\nDEADLINE: <2026-01-31 Sat +1m -3d> SCHEDULED: <2026-01-28 Wed>\n",
            f"* TODO a\nDEADLINE: <2026-03-03 Tue +1m -3d>\n{LOGGED}",
        ),
        (
            "* NEXT a\nSCHEDULED: <2026-03-04 Wed 10:00 .+3h>\n:PROPERTIES:\n:LAST_REPEAT: [x]\n:STYLE: habit\n:END:\n"
            ":LOGBOOK:\n- older\n:END:\n#+TODO: OPEN NEXT | FIN NO\n",
            f"* OPEN a\nSCHEDULED: <2026-03-20 Fri 12:06 .+3h>\n:PROPERTIES:\n:LAST_REPEAT: {STAMP}\n:STYLE: habit\n"
            f':END:\n:LOGBOOK:\n- State "FIN"        from "NEXT"       {STAMP}\n- older\n:END:\n'
            "#+TODO: OPEN NEXT | FIN NO\n",
        ),
    ],
)
def test_an_org_heading(before, after):
    below = "** TODO b\nSCHEDULED: <2026-03-04 Wed +1d>\n"
    assert ticked(before + below, path="a.org") == after + below


def test_orgs_counts_follow():
    assert ticked("* A [0/2]\n** TODO b\n*** TODO x\n** TODO c\n", 2, "a.org").startswith("* A [1/2]\n** DONE b\n")
    boxes = "* A [%]\n- [ ] a\n  - [ ] x\n- [X] b\n- [ ] c\n* B\n- [ ] d"
    assert ticked(boxes, 5, "a.org") == "* A [66%]\n- [ ] a\n  - [ ] x\n- [X] b\n- [X] c\n* B\n- [ ] d"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- LATER [#A] a\n", "- DONE [#A] a\n"),
        (
            "- DOING a\n  :LOGBOOK:\n  CLOCK: [2026-03-20 Fri 08:00:30]\n  :END:\n",
            "- DONE a\n  :LOGBOOK:\n"
            "  CLOCK: [2026-03-20 Fri 08:00:30]--[2026-03-20 Fri 09:06:00] =>  01:05:30\n  :END:\n",
        ),
        (
            "- NOW a\n  SCHEDULED: <2026-01-31 Sat +1m>\n",
            f"- LATER a\n  SCHEDULED: <2026-02-28 Sat +1m>\n"
            f'  :LOGBOOK:\n  * State "DONE" from "NOW" {STAMP}\n  :END:\n',
        ),
    ],
)
def test_a_block_of_logseq(before, after):
    below = "\t- TODO b\n\t  SCHEDULED: <2026-03-04 Wed +1d>\n"
    assert ticked(before + below) == after + below


def test_logseqs_log_grows():
    twice = ticked(ticked("- TODO a\n  SCHEDULED: <2026-03-04 Wed +1d>"))
    entry = f'  * State "DONE" from "TODO" {STAMP}\n'
    assert twice == f"- TODO a\n  SCHEDULED: <2026-03-06 Fri +1d>\n  :LOGBOOK:\n{entry * 2}  :END:"


@pytest.mark.parametrize(
    "form", ["📅 [[2026-03-{}]]", "[due:: [[2026-03-{}]]]", "@{{{}.03.2026}}", "(@[[{}.03.2026]] 10:00)"]
)
def test_the_next_date_is_written_as_the_last_one_was(form):
    result = ticked(f"- [ ] a 🔁 every week {form.format('04')}", vault=Vault(task_date_formats=("DD.MM.YYYY",)))
    assert result.startswith(f"- [ ] a 🔁 every week {form.format('11')}\n- [x] a")


def test_a_timestamp_in_code_is_not_the_tasks():
    code = "#+begin_src org\nSCHEDULED: <2026-03-04 Wed +1w>\n#+end_src\n"
    assert ticked(f"* TODO a\n{code}", path="a.org") == f"* DONE a\nCLOSED: {STAMP}\n{code}"
    fence = "  ```\n  std:: vector <2026-03-04 Wed +1w>\n  ```\n"
    assert ticked(f"- TODO a\n{fence}") == f"- DONE a\n{fence}"
    assert ticked(f"- TODO a\n  SCHEDULED: <2026-03-04 Wed +1d>\n{fence}").endswith(f"  :END:\n{fence}")


def test_both_ends_of_a_time_move_by_hours():
    assert "<2026-03-04 Wed 12:00-13:00 +2h>" in ticked("* TODO a\n<2026-03-04 Wed 10:00-11:00 +2h>", path="a.org")


def test_an_org_box_follows_the_boxes_under_it():
    boxes = "* P [0/1]\n- [ ] a [0/2]\n  - [ ] b\n  - [ ] c"
    half = ticked(boxes, 3, "a.org")
    assert half == "* P [0/1]\n- [-] a [1/2]\n  - [X] b\n  - [ ] c"
    assert ticked(half, 4, "a.org") == "* P [1/1]\n- [X] a [2/2]\n  - [X] b\n  - [X] c"
    recursive = "* P [0/3]\n:PROPERTIES:\n:COOKIE_DATA: todo recursive\n:END:\n** TODO a\n*** TODO b\n** TODO c"
    assert ticked(recursive, 7, "a.org").startswith("* P [1/3]")
