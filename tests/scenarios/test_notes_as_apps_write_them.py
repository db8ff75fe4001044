"""Drawings, tags, scripts and links, as Obsidian, Logseq, org-roam and Hugo write them."""

import base64
import hashlib
import random
import textwrap

import pytest

from notes_app.core.hits import Filters
from notes_app.core.sources import Source
from notes_app.notes.readers.markdown import read_markdown
from notes_app.notes.readers.plain_text import read_plain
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
