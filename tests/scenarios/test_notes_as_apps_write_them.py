"""Drawings, tags, scripts and links, as Obsidian, Logseq, org-roam, Hugo, Notion and Bear write them."""

import base64
import hashlib
import json
import random
import textwrap

import pytest

from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.core.times import day_of
from notes_app.formats.markdown import read_markdown
from notes_app.formats.plain_text import read_plain
from tests.support.apps import links_of, parts, paths

BASE64 = base64.b64encode(random.Random(1).randbytes(3000)).decode()
DRAWING = """---
excalidraw-plugin: parsed
---
==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠==
# Excalidraw Data
## Text Elements
Pump feeds the cistern ^a1B2c3D4

## Embedded Files
{}: [[Well]]
%%
## Drawing
```{}
{}
```
%%"""


@pytest.mark.parametrize(
    ("fence", "data"), [("compressed-json", BASE64[:300]), ("json", '{\n"strokeColor": "#1e1e1e"\n}')]
)
def test_a_drawing_is_its_words_under_its_files_name(bare_app, index_of, fence, data):
    index_of({"Garden.excalidraw.md": DRAWING.format("a" * 40, fence, data)}, keywords_only=True)
    (hit,) = bare_app.search("cistern")
    assert (hit.title, hit.text.split("---")[2].split()) == ("Garden", ["Pump", "feeds", "the", "cistern", "[[Well]]"])
    assert hit.text.split("\n")[6] == "Pump feeds the cistern"


def test_wrapped_base64_is_left_out_and_lines_keep_their_numbers():
    wrapped = textwrap.wrap(BASE64, 76)
    lines = read_plain("\n".join(["Before", *wrapped, "", "After"])).text.split("\n")
    assert (lines[1], lines.index("After"), len("".join(lines))) == ("[embedded data]", len(wrapped) + 2, 26)


def test_a_list_of_checksums_stays():
    text = "".join(hashlib.sha256(bytes([n])).hexdigest() + "\n" for n in range(9))
    assert read_plain(text).text == text


def test_tags_with_emoji_and_vowel_marks():
    note = read_markdown("A #📚reading, #यात्रा। #a/b-c_d. #旅行、 #12 and a#b")
    assert note.tags == ["📚reading", "यात्रा", "a/b-c_d", "旅行"]


def test_an_emoji_tag_is_the_same_with_and_without_its_selector(bare_app, index_of):
    index_of({"a.md": "Ice #❤️food", "b.md": "Ice"}, keywords_only=True)
    assert paths(bare_app.search("ice", filters=Filters(tag="❤food"))) == ["a.md"]


def test_toml_front_matter():
    note = read_markdown('+++\ntitle = "Nuts"\ndate = 2021-07-09T10:00:00Z\n[taxonomies]\ntags = ["a b"]\n+++\nText')
    assert (note.title, note.day, note.tags) == ("Nuts", "2021-07-09", ["a b"])


def test_toml_that_does_not_parse_is_text():
    assert read_markdown("+++\nnot toml\n+++\nText").preamble == 0


def test_logseqs_tags_of_two_words():
    assert read_markdown("tags:: home office, [[to read]] #urgent\n\n- Text").tags[:3] == [
        "home office",
        "to read",
        "urgent",
    ]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("ذَهَبْتُ إِلَى الْمَكْتَبَةِ", "المكتبة"),
        ("קָנִיתִי סֵפֶר חָדָשׁ", "ספר"),
        ("আমি একটি বই কিনেছি", "বই"),
        ("मैंने किताब खरीदी", "किताब"),
        ("The thermo\u00adstat is here", "thermostat"),
    ],
)
def test_a_word_is_found_as_people_type_it(bare_app, index_of, text, query):
    index_of({"a.md": text, "b.md": "कुत्ता बाहर बैठा है। বাইরে"}, keywords_only=True)
    assert [(hit.path, hit.text) for hit in bare_app.search(query)] == [("a.md", text)]


def test_links_of_each_app_resolve(bare_app, index_of):
    files = {
        "roam/a.org": "[[id:22-bb][this]] [[id:33-cc]] [[Wood ash]]",
        "roam/b.org": ":PROPERTIES:\n:ID: 22-bb\n:END:\n#+title: B",
        "roam/c.org": "* Part\n:PROPERTIES:\n:ID:       33-CC\n:END:",
        "roam/d.org": ':PROPERTIES:\n:ROAM_ALIASES: "Wood ash" potash\n:END:\nText',
        "pages/from.md": "- [[why/how?]] on [[Dec 16th, 2026]]",
        "pages/why___how%3F.md": "- Because",
        "journals/2026_12_16.md": "- Snow",
        "x/from.md": "[a](y/root.md) [b](near.md)",
        "y/root.md": "Root",
        "x/near.md": "Near",
        "near.md": "Far",
    }
    index_of(files, keywords_only=True)
    assert links_of(bare_app, "roam/a.org") == ["roam/b.org", "roam/c.org", "roam/d.org"]
    assert links_of(bare_app, "pages/from.md") == ["journals/2026_12_16.md", "pages/why___how%3F.md"]
    assert links_of(bare_app, "x/from.md") == ["x/near.md", "y/root.md"]
    assert parts(bare_app).engine.catalog().title_of(Source.labelled("pages/why___how%3F.md")) == "why/how?"


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("#summer trips#", ["summer trips"]),
        ("Go (#travel/summer trips#), #Mum's 80th# #solo# #x", ["travel/summer trips", "Mum's 80th", "solo", "x"]),
        ("#trips 2025# #2025 trips#", ["trips 2025", "2025 trips"]),
        ("#meeting Zoom passcode 123456#", ["meeting"]),
        ("#door code is 4711#", ["door"]),
        ("#todo call Bob about item #5 and flat# 3", ["todo"]),
        ("#gate 4711#", ["gate", "gate 4711"]),
        ("#work order# 12", ["work", "work order"]),
        ("#books to read#", ["books", "books to read"]),
        ("#one and #two", ["one", "two"]),
        ("#1 and #2 in C#", []),
        ("#todo learn C# and F#", ["todo"]),
        ("#dev port it to VB/C#.", ["dev"]),
        ("#bug see issue#12", ["bug"]),
        ("#one two\nthree#", ["one"]),
        ("#one, and the PO#", ["one"]),
        ("\x1b[32m#deploy\x1b[0m and #done\x1b(B\x1b[m", ["deploy", "done"]),
    ],
)
def test_where_a_tag_ends(text, tags):
    assert read_markdown(text).tags == read_plain(text).tags == tags


def test_a_tag_with_a_space_filters_everywhere(desk):
    desk.has({"a.md": "Ferry #travel/summer trips#\n- [ ] Book", "b.md": "Ferry #travel/summer\n- [ ] Pack"})
    for tag in ("travel/summer trips", "#Travel/summer trips#", "#[[travel/summer trips]]"):
        assert paths(desk.app.search("ferry", filters=Filters(tag=tag))) == ["a.md"]
        assert paths(desk.use("list_tasks", tag=tag).use.hits) == ["a.md"]
    for typed in ("#travel/summer trips# ferry", 'ferry #"travel/summer tr', "#[[travel/summer trips]]"):
        assert paths(desk.app.searches.find(typed).notes) == ["a.md"]
    assert "a.md #travel/summer trips#" in desk.use("list_notes", tag="travel").remark


def test_a_terminals_colours_are_no_part_of_a_word(desk):
    desk.has({"log.txt": "\x1b[1;31mFAILED\x1b[0m to read con\x1b[01m\x1b[Kfig\x1b[m"})
    assert [paths(desk.app.search(word)) for word in ("failed", "config", "0m")] == [["log.txt"], ["log.txt"], []]


# The first holds eight digits that would pass for a date.
HOME, BOILER, PARTS, PLAN = "a20240102b" + "c" * 22, "b1" * 16, "c2" * 16, "d3" * 16
NOTION = {
    f"Home {HOME}.md": f"# Home\n\nSee: [it](Home%20{HOME}/Boiler%20(old)%20{BOILER}.md)\n\n"
    f"[Jobs](Jobs%20(all)%20{PARTS}.csv)",
    f"Jobs (all) {PARTS}.csv": "Name,Status\nBoiler,Done",
    f"Home {HOME}/Boiler (old) {BOILER}.md": "# Boiler (old)\n\nLast edited time: May 1, 2025 9:00 AM\nStatus: Done\n"
    f"Notes: one\ntwo\nTags: heating, house care\nProject: Plan (../Moved/Plan%20{PLAN}.md)\n"
    "Created time: March 4, 2025 3:15 PM\n\nWarning: hot\n\n"
    f"[Up](https://www.notion.so/Home-{HOME}?pvs=21)",
    f"Plan {PLAN}.md": "We agreed on this: nothing.",
    "Kettle.md": "# Kettle\n\nWarning: hot\nTags: none\n\n[[Plan]]",
}


def test_a_notion_page_has_its_properties_and_no_id_in_its_title(desk):
    desk.has(NOTION)
    notes = {note.title: note for note in desk.app.searches.files(Filters())}
    assert {title: note.day for title, note in notes.items() if note.day} == {"Boiler (old)": "2025-03-04"}
    assert notes["Boiler (old)"].tags == ("heating", "house care")
    stated = {name: notes["Boiler (old)"].properties.get(name) for name in ("Status", "Notes", "Project", "Warning")}
    assert stated == {"Status": ["Done"], "Notes": ["one two"], "Project": ["Plan"], "Warning": None}
    assert [(notes[title].properties, notes[title].tags) for title in ("Kettle", "Plan", "Jobs (all)")] == [
        ({}, ())
    ] * 3


@pytest.mark.parametrize(
    ("lines", "stated"),
    [
        ("Cost, net: 12\nPaid!: Yes", {"Cost, net": "12", "Paid!": "Yes"}),
        ("Status: Done\n# of guests: 4", {"Status": "Done", "# of guests": "4"}),
        ("# of guests: 4\nStatus: Done", {"Status": "Done", "# of guests": "4"}),
        (
            "Notes: one\n\ntwo\n\nthree\nRoom: 4\nCreated time: March 7, 2025",
            {"Notes": "one two three", "Room": "4", "Created time": "March 7, 2025"},
        ),
        ("Status: Done\n\nCall Bo\nPhone: 123\nStatus: away", {"Status": "Done"}),
        ("Room: 4\n\n## Log\n\nA letter\nCreated: May 1, 2020", {"Room": "4"}),
        ("# Part one: the roof", {}),
        ("- Slates: 12\n- Nails: 40", {}),
    ],
)
def test_where_a_notion_pages_properties_end(desk, lines, stated):
    desk.has({f"Plan {PLAN}.md": f"# Plan\n\n{lines}\n\nWarning: hot"})
    (note,) = desk.app.searches.files(Filters())
    assert note.properties == {name: [value] for name, value in stated.items()}
    assert note.day == ("2025-03-07" if "Created time" in stated else "")


def test_links_between_notion_pages_resolve(desk):
    desk.has(NOTION)
    home, jobs, boiler, plan, kettle = NOTION
    assert [links_of(desk.app, page) for page in (home, boiler, kettle)] == [[boiler, jobs], [home, plan], [plan]]
    clicked = desk.app.notes.follow_link(f"Home {HOME}/Boiler (old) {BOILER}.md", Source.labelled(home))
    assert clicked.path == boiler


def bundle(name, text, file="text.md", **info):
    about = {"version": 2, "net.shinyfrog.bear": {"creationDate": "2024-06-07T11:00:00Z", "trashed": 0} | info}
    return {f"{name}.textbundle/{file}": text, f"{name}.textbundle/info.json": json.dumps(about)}


def test_a_textbundle_is_one_note_with_its_folders_name_and_bears_date(desk):
    desk.has(
        bundle("Ferry", "The early sailing. [[Packing]]", "text.markdown")
        | bundle("Packing", "Socks", creationDate=None)
        | bundle("2025-01-02", "Snow")
        | bundle("Old", "A sailing that was called off", trashed=1)
        | {"Broken.textbundle/text.md": "Still here", "Broken.textbundle/info.json": "[1"}
    )
    files = desk.app.searches.files(Filters())
    assert {file.title: file.day for file in files if not file.problem} == {
        "Ferry": day_of(1717758000),
        "Packing": "",
        "2025-01-02": "2025-01-02",
        "Broken": "",
    }
    assert [(file.path, file.problem) for file in files if file.problem] == [
        ("Old.textbundle/text.md", "in Bear's trash")
    ]
    assert links_of(desk.app, "Ferry.textbundle/text.markdown") == ["Packing.textbundle/text.md"]
