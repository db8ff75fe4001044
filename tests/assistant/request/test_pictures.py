"""Pictures in requests: their bytes, their limits, and models that take none."""

import json
from dataclasses import replace

import pytest
from PIL import Image

from notes_app.assistant.intents import Retry
from notes_app.assistant.request import pictures
from notes_app.core.errors import NotesError
from tests.support.apps import parts, run_turn
from tests.support.attachments import ask_with, attaching, bytes_sent, colours_sent, noise
from tests.support.claude_server import ClaudeServer, Failure, Offered, Ollama, call, images, text, thinking_blocks

BLIND = Offered(image_input=False)


def plain(colour, size=(60, 40)):
    return attaching(f"{colour}.png", Image.new("RGB", size, colour))


def copies(one, count):
    return [replace(one, attachment=replace(one.attachment, name=f"{number}.png")) for number in range(count)]


@pytest.fixture
def local(bare_app):
    server = ClaudeServer(local=True)
    bare_app.settings.change(local_url=server.url, local_model="small", local_context=4096)
    yield server
    server.close()
    assert not server.refused


def test_the_bytes_that_were_sent_are_sent_again(bare_app, claude):
    red = plain("red")
    ask_with(bare_app, "c", red)
    ask_with(bare_app, "c")
    assert [bytes_sent(request) for request in claude.requests] == [[red.contents[0]]] * 2


def test_thinking_survives_a_picture(bare_app, claude):
    ask_with(bare_app, "c", plain("red"))
    ask_with(bare_app, "c", plain("blue"))
    assert thinking_blocks(claude.requests[-1])


def test_a_retry_sends_the_picture(bare_app, claude):
    claude.will(Failure(400))
    ask_with(bare_app, "c", plain("red"))
    run_turn(bare_app, Retry("c"))
    assert [colours_sent(request) for request in claude.requests] == [["red"], ["red"]]


def test_a_large_picture_counts_by_its_pixels_and_so_causes_no_summary(bare_app, claude):
    ask_with(bare_app, "c", attaching("noise.png", noise((560, 560))))
    ask_with(bare_app, "c")
    assert len(bytes_sent(claude.requests[-1])[0]) > 900_000


def test_many_pictures_count_towards_a_summary(bare_app, claude):
    bare_app.settings.change(history_tokens=2000)
    ask_with(bare_app, "c", plain("red", (2000, 1000)))
    ask_with(bare_app, "c")
    assert "(Attached: red.png)" in str(claude.forms)


def test_past_the_size_of_a_request_the_oldest_pictures_give_way(bare_app, claude):
    old, new = (attaching("noise.png", noise((570, 570), seed)) for seed in (1, 2))
    ask_with(bare_app, "c", *copies(old, 5))
    ask_with(bare_app, "c", *copies(new, 20))
    assert bytes_sent(claude.requests[-1]) == [old.contents[0]] + [new.contents[0]] * 20


def test_the_model_is_told_of_a_picture_that_gave_way(bare_app, claude, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_PICTURES", 1)
    ask_with(bare_app, "c", plain("red"))
    ask_with(bare_app, "c", plain("blue"))
    assert "attachment:red.png is left out for lack of room" in claude.last_sent()


def test_a_question_whose_own_pictures_cannot_fit_is_refused_by_name(bare_app):
    heavy = attaching("0.png", noise((570, 570)))
    with pytest.raises(NotesError, match="21.png cannot be attached: .* limit of 28 MB"):
        ask_with(bare_app, "c", *copies(heavy, 23))


def test_a_picture_that_was_lost_is_told_of(bare_app, claude):
    ask_with(bare_app, "c", plain("red"))
    parts(bare_app).database.run("UPDATE files SET data = x'00'")
    ask_with(bare_app, "c")
    assert "attachment:red.png is lost" in claude.last_sent()


def test_the_kept_request_is_the_one_that_was_sent(bare_app, claude):
    turn = ask_with(bare_app, "c", plain("red"))
    assert bare_app.conversations.sent_request("c", turn.id) | {"stream": True} == claude.requests[-1]


def test_the_request_can_be_read_without_its_base64(bare_app, claude):
    turn = ask_with(bare_app, "c", attaching("noise.png", noise((300, 300))))
    assert len(json.dumps(bare_app.conversations.sent_request("c", turn.id, with_pictures=False))) < 20_000


def test_a_model_that_takes_no_pictures_is_not_asked_about_one(bare_app, claude):
    claude.models["claude-sonnet-5-6"] = BLIND
    assert "takes no pictures, so it cannot see red.png" in ask_with(bare_app, "c", plain("red")).problem


def test_a_conversation_goes_on_with_a_model_that_takes_no_pictures(bare_app, claude, notices):
    claude.models["claude-opus-5-6"] = BLIND
    ask_with(bare_app, "c", plain("red"))
    bare_app.settings.change(model="claude-opus-5-6")
    assert ask_with(bare_app, "c").is_done
    assert "takes no pictures" in notices[-1]


def test_such_a_model_is_not_said_to_have_looked(bare_app, claude):
    claude.models["claude-opus-5-6"] = BLIND
    ask_with(bare_app, "c", plain("red"))
    bare_app.settings.change(model="claude-opus-5-6")
    claude.will([call("read_note", path="attachment:red.png")])
    assert "takes no pictures" in ask_with(bare_app, "c").tool_uses[0].summary


def test_a_local_model_that_sees_gets_the_picture(bare_app, local):
    ask_with(bare_app, "c", plain("red"))
    assert colours_sent(local.requests[-1]) == ["red"]


def test_a_local_model_gets_a_tools_picture_after_the_results(bare_app, local):
    local.will([call("read_note", path="attachment:red.png")], [text("Red.")])
    ask_with(bare_app, "c", plain("red"))
    assert [block["type"] for block in local.requests[-1]["messages"][-1]["content"]] == [
        "tool_result",
        "text",
        "image",
    ]


@pytest.mark.parametrize("server", ["llama.cpp", "Ollama", "one that only complains"])
def test_a_local_model_that_does_not_see_says_so(bare_app, local, server):
    local.has_vision = server != "llama.cpp"
    local.ollama = Ollama() if server == "Ollama" else None
    complaint = Failure(500, message="image input is not supported - hint: provide the mmproj")
    local.default = lambda request: complaint if images(request) else [text("Blind.")]
    assert "cannot see red.png" in ask_with(bare_app, "c", plain("red")).problem


def test_a_picture_is_never_dropped_to_fit_a_small_context(bare_app, local):
    assert "With red.png, the question is too long" in ask_with(bare_app, "c", plain("red", (2000, 2000))).problem
