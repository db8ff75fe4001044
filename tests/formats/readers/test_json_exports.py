"""Day One's and Roam's exports, the zips that they come in, and Obsidian's bases."""

import json

import pytest

from notes_app.core.hits import Filters
from notes_app.formats.note import Unreadable
from notes_app.formats.parser import UNKNOWN_FORMAT
from tests.support.apps import parts, paths, recall
from tests.support.documents import day_one, read, roam, zipped


def block(text, *children, **fields):
    return {"string": text, "children": children, **fields}


def days(note):
    return [entry.day for entry in note.entries]


@pytest.mark.parametrize(
    ("time", "zone", "day"),
    [
        ("2025-03-04T22:30:00Z", "Australia/Sydney", "2025-03-05"),
        ("2025-03-04T03:30:00Z", "America/Los_Angeles", "2025-03-03"),
        ("2025-03-04T12:00:00Z", "Nowhere/At all", "2025-03-04"),
        ("2025-03-04T12:00:00Z", None, "2025-03-04"),
        ("soon", "Europe/London", ""),
    ],
)
def test_an_entry_has_the_day_of_its_own_time_zone(tmp_path, time, zone, day):
    assert days(read(tmp_path, "a.json", day_one({"text": "oak", "creationDate": time, "timeZone": zone}))) == [day]


def test_an_entry_reads_as_day_one_shows_it(tmp_path):
    text = (
        "# The weir\nSaw a heron \\(grey\\)\\.![](dayone-moment://AD6F2A6E)![](dayone-moment:/video/76F9)\n- [X] Film"
    )
    place = {"placeName": "Mill Lane", "localityName": "Bath", "administrativeArea": "Bath", "country": "England"}
    note = read(tmp_path, "a.json", day_one({"text": text, "location": place, "tags": ["birds", "long walks"]}))
    assert note.text == (
        "2025-03-04 12:15\n\n# The weir\nSaw a heron (grey).\n- [X] Film\n\n"
        "Place: Mill Lane, Bath, England\nTags: birds, long walks\n"
    )
    assert [(task.text, task.status) for task in note.tasks] == [("Film", "done")]


def test_what_day_one_escaped_is_no_markup(tmp_path):
    lines = [
        r"# Hi\!",
        r"\# no heading \#notatag \[\[no link\]\] C:\\Users\\\.x",
        r"\- \[ \] no task",
        r"\`\`\`",
        r"- [ ] Call Bo\. #to\-do due:2025\-03\-09",
    ]
    note = read(tmp_path, "a.json", day_one({"text": "\n".join(lines)}))
    assert "# no heading #notatag [[no link]] C:\\Users\\.x\n- [ ] no task\n" in note.text
    assert [(task.text, task.due) for task in note.tasks] == [("Call Bo. #to-do due:2025-03-09", "2025-03-09")]
    assert (note.tags, note.links, [heading.text for heading in note.headings[1:]]) == (["to-do"], [], ["Hi!"])


def test_an_entry_with_only_rich_text_is_read(tmp_path):
    rich = json.dumps({"contents": [{"text": "Saw a "}, {"embeddedObjects": []}, {"text": "heron."}]})
    assert "Saw a heron." in read(tmp_path, "a.json", day_one({"text": "", "richText": rich})).text


def test_each_entry_is_found_by_its_own_date_and_tags(bare_app, index_of):
    later = {"text": "A heron flew off", "creationDate": "2025-06-01T09:00:00Z", "tags": ["birds"]}
    index_of({"Journal.json": day_one({"text": "A heron at the weir"}, later)}, keywords_only=True)
    for filters, page in ((Filters(before="2025-03-04"), 1), (Filters(tag="birds"), 2)):
        assert [hit.page for hit in bare_app.search("heron", filters=filters)] == [page]


def test_a_daily_page_is_dated_by_its_title_and_another_by_its_creation(tmp_path):
    daily = {"title": "January 2nd, 2025", "create-time": 1_772_625_600_000, "children": [block("Snow #weather")]}
    note = read(tmp_path, "a.json", roam(block("Oak #[[tall trees]]"), others=[{"title": "weather"}, daily]))
    assert days(note) == ["2026-03-04", "2025-01-02"]
    assert [page.name for page in note.page_names] == ["page “Garden”", "page “January 2nd, 2025”"]
    assert note.page_tags == [(1, "tall trees"), (2, "weather")]


def test_blocks_keep_their_nesting(tmp_path):
    note = read(tmp_path, "a.json", roam(block("Trees", block("Oak\nand ash", block("old")), heading=2)))
    assert note.text == "Garden\n\n- ## Trees\n  - Oak\n    and ash\n    - old\n"


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("See ((0pSgJZc-l))", "See Plant the oak"),
        ("{{[[embed]]: ((0pSgJZc-l))}}", "Plant the oak"),
        ("{{embed: ((0pSgJZc-l))}}", "Plant the oak"),
        ("See [that job](((0pSgJZc-l)))", "See that job"),
        ("See ((gone))", "See ((gone))"),
    ],
)
def test_a_reference_shows_its_block_and_is_no_second_task(tmp_path, written, shown):
    blocks = [block(written), block("{{[[TODO]]}} Plant ((tree))", uid="0pSgJZc-l"), block("the oak", uid="tree")]
    note = read(tmp_path, "a.json", roam(*blocks))
    assert f"- {shown}" in note.text.split("\n")
    assert [task.text for task in note.tasks] == ["Plant the oak"]


def test_a_block_that_refers_to_itself_ends(tmp_path):
    assert read(tmp_path, "a.json", roam(block("oak ((a))", uid="a"))).text.count("oak") == 4


def test_roams_checkboxes_are_tasks_at_any_depth(tmp_path):
    nested = block("{{[[DONE]]}} Dig")
    for _ in range(30):
        nested = block("Bed", nested)
    note = read(tmp_path, "a.json", roam(block("{{TODO}} Sow"), nested))
    assert [(task.text, task.status) for task in note.tasks] == [("Sow", "open"), ("Dig", "done")]


@pytest.mark.parametrize(
    "value",
    [
        {"metadata": {}, "entries": [{"creationDate": "2025-03-04T12:00:00Z", "password": "b"}]},
        [{"title": "Bookmarks", "type": "string", "children": [{"url": "b"}]}],
        {"title": "Schema", "children": [{"string": "b"}]},
    ],
)
def test_json_that_only_has_the_same_names_stays_unread(tmp_path, value):
    with pytest.raises(Unreadable, match="not an export of"):
        read(tmp_path, "a.json", json.dumps(value))


def test_an_export_that_is_cut_short_is_named(tmp_path):
    with pytest.raises(Unreadable, match="a damaged Day One journal"):
        read(tmp_path, "a.json", day_one({"text": "oak"})[:-5])


def test_the_reason_for_a_zip_says_what_to_do_also_after_an_upgrade(bare_app, index_of):
    index_of({"Export.zip": zipped({"Journal.json": day_one({"text": "oak"})})}, keywords_only=True)
    parts(bare_app).engine.index.run("UPDATE files SET problem = ?", UNKNOWN_FORMAT)
    bare_app.refresh()
    assert "unpack it" in parts(bare_app).engine.index.value("SELECT problem FROM files")


def test_a_base_is_text_and_does_not_take_the_links_of_a_note_with_its_name(bare_app, index_of):
    files = {"Books.base": 'filters: file.hasTag("novel") #book', "Books.md": "My shelf."}
    assert index_of(files, keywords_only=True).skipped == ()
    assert paths(bare_app.search("novel", limit=1)) == ["Books.base"]
    assert not bare_app.search("novel", filters=Filters(tag="book"))
    assert paths(recall(bare_app, "Summarise [[Books]]").hits)[0] == "Books.md"
