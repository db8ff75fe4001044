import json

import pytest

from notes_app.importers.exports import read_export
from tests.importers.samples import canvas, chatgpt, marker, write_json


def messages(tmp_path, *given):
    (chat,) = read_export(write_json(tmp_path, [chatgpt(*given)]))
    return [(said.role, said.text) for said in chat.messages]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (marker("entity", '["city","Marrowgate",0]'), "Marrowgate"),
        (marker("entity", json.dumps(["book", 'Él dijo "no"'])), 'Él dijo "no"'),
        (marker("entity", '["city", "Marrowgate", cut'), "Marrowgate"),
        (marker("entity", "nonsense"), ""),
        (marker("product", '["turn0product1","Kettle",{}]'), "Kettle"),
        (marker("url", "Timetable", "https://example.org/t"), "[Timetable](https://example.org/t)"),
        (marker("url", "Timetable", "turn0search1"), "Timetable"),
        (marker("cite", "turn0search1"), ""),
        (marker("image_group", "x" * 3000), ""),
    ],
    ids=range(9),
)
def test_a_marker_leaves_the_name_that_it_showed(tmp_path, written, shown):
    assert messages(tmp_path, ("assistant", f"See {written}.")) == [("assistant", f"See {shown}.")]


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (canvas("create", name="rules", content="Five days."), "Canvas: rules\n\nFive days."),
        (canvas("update", updates=[{"pattern": ".*", "replacement": "Six."}]), "Changed in the canvas:\n\nSix."),
        (canvas("comment", comments=[{"pattern": "Five", "comment": "Why?"}]), "Comments on the canvas:\n\nWhy?"),
        (("assistant", '{"content": "Five\\nda', "canmore.create_textdoc"), '{"content": "Five\nda'),
    ],
)
def test_a_canvas_is_kept_as_the_assistants(tmp_path, call, text):
    assert messages(tmp_path, call) == [("assistant", text)]
