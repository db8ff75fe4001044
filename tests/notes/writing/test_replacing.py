import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from notes_app.core.errors import NotesError
from notes_app.notes.writing.edits import as_note
from notes_app.notes.writing.replacing import replaced_throughout


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#work and (#work), #Work.", "#job and (#job), #job."),
        ("#work/urgent #workshop #work-life #home/work", "#job/urgent #workshop #work-life #home/work"),
        ("work, a#work, https://x.org/#work and [[Note#work]]", None),
        ("`#work` and\n\n```\n#work\n```\n", None),
        ("#[[work]] and #[[work life]]", "#[[job]] and #[[work life]]"),
        (
            "---\ntags: [work, workshop, 'work/a']\ntitle: work\n---\n",
            "---\ntags: [job, workshop, 'job/a']\ntitle: work\n---\n",
        ),
        (
            "---\ntags:\n  - work\n  - hard work\nx:\n  - work\n---\n",
            "---\ntags:\n  - job\n  - hard work\nx:\n  - work\n---\n",
        ),
        ('---\ntags:\n- "#work"\n---\n', '---\ntags:\n- "#job"\n---\n'),
        ("---\ntags: home work\n---\n", "---\ntags: home job\n---\n"),
        ("---\ntags: work life, work\n---\n", "---\ntags: work life, job\n---\n"),
        ('+++\ntags = ["work"]\n+++\n', '+++\ntags = ["job"]\n+++\n'),
        ("tags:: home, work\n\n- work", "tags:: home, job\n\n- work"),
        ("Tags: work is what I do", None),
    ],
)
def test_a_tag_is_renamed_as_a_tag(before, after):
    text = replaced_throughout("a.md", before, "#work", "#job").text
    assert text == (after or before)
    assert not [tag for tag in as_note("a.md", text).tags if tag.lower().partition("/")[0] == "work"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.md", "---\ntags: [work, home, job]\n---\n#work #job", "---\ntags: [job, home]\n---\n#job #job"),
        ("a.md", "---\ntags: ['Job', 'work', job/a, work/a, work/b]\n---\n", "---\ntags: ['Job', job/a, job/b]\n---\n"),
        ("a.md", '---\ntags:\n  - job\n  - "#work"\n  - x\na: b\n---\n', "---\ntags:\n  - job\n  - x\na: b\n---\n"),
        ("a.md", "---\ntags: work job home\n---\n", "---\ntags: job home\n---\n"),
        ("a.md", "---\ntags: [\n  job,\n  work\n  ]\n---\n", "---\ntags: [\n  job\n  ]\n---\n"),
        ("a.md", "tags:: [[job]], [[work]], x\n\n- a\n  tags:: work", "tags:: [[job]], x\n\n- a\n  tags:: job"),
        ("a.md", "#work\n\n```\ntags:: job, job\n```\n", "#job\n\n```\ntags:: job, job\n```\n"),
        ("a.org", "#+filetags: :work:job:\n* Go :job:x:work:\n", "#+filetags: :job:\n* Go :job:x:\n"),
    ],
)
def test_a_tag_that_is_merged_into_another_is_listed_once(path, before, after):
    assert replaced_throughout(path, before, "#work", "#job").text == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tags:\n- job/client A\n- work/client B", "tags:\n- job/client A\n- job/client B"),
        ("tags: [job/life, work/life balance]", "tags: [job/life, job/life balance]"),
        ('tags: [job, "work, life", "life, work", status:work, work:urgent, 🎉 work, work#1]', None),
        ("tags: [work, c++ job, job's]", "tags: [job, c++ job, job's]"),
        ("tags:\n# - job\n- work\n- x", "tags:\n# - job\n- job\n- x"),
        ("tags: [work, x] # was: job, work", "tags: [job, x] # was: job, work"),
        ("tags:\n- job # by day\n- work # old", "tags:\n- job # by day\n- job # old"),
        ("meta:\n  tags: [work]\n  kind: job\n  other: [work]", "meta:\n  tags: [job]\n  kind: job\n  other: [work]"),
        ('tags: "x job work"', 'tags: "x job"'),
    ],
)
def test_only_whole_items_of_a_list_are_renamed_or_merged(before, after):
    assert (
        replaced_throughout("a.md", f"---\n{before}\n---\n", "#work", "#job").text == f"---\n{after or before}\n---\n"
    )


_NAMES = ["work", "Work", "job", "work/a b", "job/a b", "job/a", "work life", "my job", "a:work", "job's", "🎉 work"]
_LISTS = [
    lambda names: f"---\ntags: [{', '.join(names)}]\nkind: job\n---\n",
    lambda names: f"---\ntags: {json.dumps(names, ensure_ascii=False)} # job\n---\n",
    lambda names: "---\ntags:\n" + "".join(f"  - {name}\n" for name in names) + "kind: work\n---\n",
    lambda names: f"+++\ntags = {json.dumps(names, ensure_ascii=False)}\n+++\n",
    lambda names: f"tags:: {', '.join(f'[[{name}]]' for name in names)}\n",
]


@given(st.lists(st.sampled_from(_NAMES), min_size=1, max_size=6, unique=True), st.sampled_from(_LISTS))
def test_a_merged_list_is_spelt_as_if_it_had_been_written_so(names, written):
    merged = dict.fromkeys(re.sub("(?i)^work(?=/|$)", "job", name) for name in names)
    assert replaced_throughout("a.md", written(names), "#work", "#job").text == written(list(merged))


def test_orgs_tags_are_renamed():
    text = "#+filetags: :work:home:\n* Go to work :work:workshop:\n"
    assert (
        replaced_throughout("a.org", text, "#work", "job").text
        == "#+filetags: :job:home:\n* Go to work :job:workshop:\n"
    )


def test_a_property_is_renamed_and_its_word_is_not():
    text = "---\nstatus: open\nmeta:\n  status: x\n---\nstatus: fine\n- [ ] Call [status:: late]\nStatus:: done\n"
    renamed = "---\nstate: open\nmeta:\n  status: x\n---\nstatus: fine\n- [ ] Call [state:: late]\nstate:: done\n"
    assert replaced_throughout("a.md", text, "status:", "state:").text == renamed
    with pytest.raises(NotesError, match="has the property “meta” already"):
        replaced_throughout("a.md", text, "status:", "meta")


def test_text_is_replaced_as_whole_words_outside_code_and_link_targets_and_the_rest_is_counted():
    text = "Jon met Jonathan. [[Jon]] [[Team#Jon|Jon]] [Jon](Jon.md) `Jon` https://x.org/Jon"
    replaced = replaced_throughout("a.md", text, "Jon", "John")
    assert replaced == ("John met Jonathan. [[Jon]] [[Team#John|John]] [John](Jon.md) `Jon` https://x.org/Jon", 4, 5)


@pytest.mark.parametrize(
    ("text", "old", "new", "after"),
    [
        ("See [[Old]].", "[[Old]]", "[[New]]", "See [[New]]."),
        (
            "Acme, a@Acme.com www.Acme.com Acme.pdf #Acme. Acme.",
            "Acme",
            "A & B",
            "A & B, a@Acme.com www.Acme.com Acme.pdf #Acme. A & B.",
        ),
        ("Write to a@acme.com.", "a@acme.com", "b@apex.com", "Write to b@apex.com."),
        ("東京に行く", "東京", "大阪", "大阪に行く"),
        ("a.* b", ".*", r"\1", r"a\1 b"),
    ],
)
def test_links_on_request_scripts_without_spaces_and_signs_of_patterns(text, old, new, after):
    assert replaced_throughout("a.md", text, old, new).text == after
