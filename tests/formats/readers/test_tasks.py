import pytest

from notes_app.formats.markdown import read_markdown
from notes_app.formats.org import read_org
from notes_app.formats.plain_text import read_plain


def brief(note):
    return [(task.line, task.status, task.due) for task in note.tasks]


@pytest.mark.parametrize(
    ("line", "status", "due"),
    [
        ("- [ ] Ring", "open", ""),
        ("* [x] Ring", "done", ""),
        ("1. [X] Ring", "done", ""),
        ("> - [/] Ring", "open", ""),
        ("\t\t- [-] Ring", "cancelled", ""),
        ("- [ ] Ring ⏳ 2026-01-01 📅 2026-03-04 🔁 every week", "open", "2026-03-04"),
        ("- [ ] Ring 🛫 2026-01-01", "open", ""),
        ("- [x] Ring 📅 ✅ 2026-01-01", "done", ""),
        ("- [ ] Ring [due:: 2026-03-04] [created:: 2026-01-01]", "open", "2026-03-04"),
        ("- [ ] Ring (due:: [[2026-03-04]])", "open", "2026-03-04"),
        ("- TODO Ring\n  DEADLINE: <2026-03-04 Wed>", "open", "2026-03-04"),
        ("- LATER Ring\n  SCHEDULED: <2026-03-04 Wed .+1w>", "open", "2026-03-04"),
        ("- [ ] Ring @{2026-03-04}", "open", "2026-03-04"),
        ("- [ ] Ring and\n  go on 📅 2026-03-04", "open", "2026-03-04"),
        ("- DONE\u00a0Ring", "done", ""),
    ],
)
def test_a_task_in_markdown(line, status, due):
    note = read_markdown(f"---\ntitle: A\n---\nCalls:\n\n{line}\n")
    assert brief(note) == [(6, status, due)]
    assert note.tasks[0].text.startswith("Ring")


@pytest.mark.parametrize(
    "text",
    ["```\n- [ ] code\n```", "- [ ]", "- [a](b.md) c", "- [1] A footnote", "- TODOs are many", "%%\n- [ ] hidden\n%%"],
)
def test_what_is_no_task(text):
    assert brief(read_markdown(f"- [ ] Real\n\n{text}\n")) == [(1, "open", "")]


def test_tasks_in_org_with_the_files_own_keywords():
    text = """#+TODO: IDEA(i) | SOLD(s@/!) CANCELLED
* TODO [#A] Pay :money:
  SCHEDULED: <2026-03-01 Sun> DEADLINE: <2026-03-04 Wed>
** IDEA Shed
   - [X] Measure
* SOLD Cello
* CANCELLED Trip
* NASA launch
#+begin_src org
- [ ] quoted
#+end_src
"""
    found = brief(read_org(text))
    assert found == [(2, "open", "2026-03-04"), (4, "open", ""), (5, "done", ""), (6, "done", ""), (7, "cancelled", "")]


def test_a_partly_done_box_in_org_is_open():
    assert brief(read_org("- [-] Pack")) == [(1, "open", "")]


def test_checkboxes_in_plain_text():
    assert brief(read_plain("Shop\n- [ ] milk\n")) == [(2, "open", "")]
