import pytest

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
