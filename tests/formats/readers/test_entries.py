"""Each entry of a diary that is kept in one file has its own date."""

import pytest

from notes_app.formats.dates import day_in_path, find_day
from notes_app.formats.markdown import read_markdown
from notes_app.formats.parser import read_unguarded
from notes_app.formats.passages import split_note
from tests.support.files import write

MARCH_AND_APRIL = {
    "headings": ("log.md", "# Log\n\n## 2024-03-05\nplaned\n### Tools\nsawed\n## 2024-04-06 Saturday\nglued\n"),
    "words": ("log.md", "## Tuesday, 5 March 2024\nplaned\n\nsawed\n\n## [[April 6th, 2024]]: glue\nglued\n"),
    "German": ("log.md", "## 5. März 2024\nplaned\n\nsawed\n## 6. April 2024\nglued\n"),
    "Russian": ("log.md", "## 5 марта 2024\nplaned\n\nsawed\n## 6 апреля 2024\nglued\n"),
    "Japanese": ("log.md", "# 2024\n## 3月5日\nplaned\n\nsawed\n## 4月6日\nglued\n"),
    "year above": ("log.md", "# 2024\n## March\n### Tue 5\nplaned\n\nsawed\n## April\n### 6th\nglued\n"),
    "year in the name": ("Diary 2024.md", "## Mar 5\nplaned\n\nsawed\n## Sat 6 April\nglued\n"),
    "day first": ("log.md", "## 05/03/2024\nplaned\n\nsawed\n## 06/04/2024\nglued\n## 25/04/2024\nrested\n"),
    "bullets": ("log.md", "- 2024-03-05: planed\n  - sawed\n- **2024-04-06** glued\n"),
    "rows": ("log.md", "| Day | Work |\n|---|---|\n| 2024-03-05 | planed, sawed |\n| 2024-04-06 | glued |\n"),
    "plain text": ("log.txt", "Tuesday 5 March 2024\nplaned\n\nsawed\n\n2024-04-06\nglued\n"),
    "date tree": (
        "log.org",
        "* 2024\n** 2024-03 March\n*** 2024-03-05 Tuesday\nplaned\n**** Saw\nsawed\n** 2024-04-06\nglued\n",
    ),
    "timestamps": (
        "log.org",
        "* Plane <2024-03-05 Tue>\nplaned\nsawed\n* DONE Glue\nCLOSED: [2024-04-06 Sat 10:00]\nglued\n",
    ),
    "drawer": (
        "log.org",
        "* A\n:PROPERTIES:\n:CREATED: [2024-03-05 Tue]\n:END:\nplaned sawed\n* B\n<2024-04-06 Sat>\nglued\n",
    ),
    "CRLF": ("log.md", "## 2024-03-05\r\nplaned\r\n\r\nsawed\r\n## 2024-04-06\r\nglued\r\n"),
}


def days_of(tmp_path, name, text, *words):
    passages = split_note(read_unguarded(str(write(tmp_path / "notes", {name: text}) / name)))
    return [next(passage.day for passage in passages if word in passage.text) for word in words]


@pytest.mark.parametrize("layout", MARCH_AND_APRIL)
def test_entries_have_their_dates(tmp_path, layout):
    days = days_of(tmp_path, *MARCH_AND_APRIL[layout], "planed", "sawed", "glued")
    assert days == ["2024-03-05", "2024-03-05", "2024-04-06"]


def test_an_entry_ends_at_a_heading_without_a_date(tmp_path):
    assert days_of(tmp_path, "a.md", "## 2024-03-05\nplaned\n## Ideas\na stool\n", "planed", "stool") == [
        "2024-03-05",
        "",
    ]


def test_a_dated_item_ends_with_its_list(tmp_path):
    text = "- 2024-03-05 planed\n- 2024-03-06 sawed\n\nOak is hard.\n"
    assert days_of(tmp_path, "a.md", text, "sawed", "Oak") == ["2024-03-06", ""]


def test_weekdays_in_a_weekly_note_are_dates(tmp_path):
    text = "## Monday\nplaned\n## Friday\nsawed\n"
    assert days_of(tmp_path, "2024-W10.md", text, "planed", "sawed") == ["2024-03-04", "2024-03-08"]


@pytest.mark.parametrize(
    "text",
    [
        "## 1. Set up\nfirst\n## 2. Set down\nwords\n",
        "## 1\nfirst\n## 2\nwords\n",
        "## Venus\nfirst\n## Mars\nwords\n",
        "2024-01-05 was cold.\n\nMore words.\n",
        "```\n2024-01-05 start\n2024-01-06 words\n```\n",
    ],
)
def test_what_is_no_diary_has_no_entries(tmp_path, text):
    assert days_of(tmp_path, "2024-03-05.md", text, "words") == [""]


@pytest.mark.parametrize(
    ("path", "day"),
    [
        ("Journal/2024/March/05.md", "2024-03-05"),
        ("2024/03-März/05.md", "2024-03-05"),
        ("5 de marzo de 2024.md", "2024-03-05"),
        ("Weekly/2024-W10.md", "2024-03-04"),
        ("Monthly/2024-03.md", "2024-03"),
        ("2024/March.md", "2024-03"),
        ("Season 2011-12 results.md", ""),
    ],
)
def test_a_path_gives_a_date(path, day):
    assert day_in_path(path) == day


def test_a_word_that_is_no_month_gives_no_date():
    assert find_day("chapter 4, 2024") == ""


def test_a_short_section_is_not_named_after_the_heading_that_follows_it():
    (passage,) = split_note(read_markdown("## Tasks\n- [x] Water plants\n\n## Gratitude\n"))
    assert passage.heading == "Tasks"
