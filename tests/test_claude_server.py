"""The stand-in's prompt cache and its limits on images, on which other tests rest."""

import base64
import http.client

import pytest

from tests.support.attachments import png
from tests.support.claude_cache import PromptCache
from tests.support.claude_rules import Refusal, tokens_of, validate
from tests.support.claude_server import KEY, call, text

MARKER = {"cache_control": {"type": "ephemeral"}}
QUESTION = text("A question of some length.")


def read_by_a_follow_up(reply, question=QUESTION, **options):
    def request(*contents):
        messages = [
            {"role": role, "content": content}
            for role, content in zip(("user", "assistant", "user"), contents, strict=False)
        ]
        return {"model": "m", "messages": messages, **MARKER}

    cache = PromptCache()
    cache.use(request([QUESTION]))
    return cache.use(request([question], reply, [text("And?")]) | options)["cache_read_input_tokens"]


@pytest.mark.parametrize(("blocks", "hits"), [(18, True), (19, False)])
def test_a_breakpoint_looks_back_twenty_blocks_with_its_own(blocks, hits):
    assert bool(read_by_a_follow_up([text("More.")] * blocks)) == hits


def test_a_run_of_tool_calls_counts_as_one_block():
    assert read_by_a_follow_up([call("list_notes") for _ in range(40)]) > 0


def test_a_second_breakpoint_looks_back_from_where_it_is():
    assert read_by_a_follow_up([text("More.")] * 40, QUESTION | MARKER) > 0


@pytest.mark.parametrize("option", [{"tool_choice": {"type": "none"}}, {"output_config": {"effort": "low"}}])
def test_another_effort_or_tool_choice_loses_the_messages(option):
    assert read_by_a_follow_up([text("More.")], **option) == 0


def image(data, media_type="image/png"):
    return {
        "type": "image",
        "source": {"type": "base64", "media_type": media_type, "data": base64.b64encode(data).decode()},
    }


def asking(*blocks):
    return {"messages": [{"role": "user", "content": [*blocks, QUESTION]}]}


def with_result(*blocks):
    looking = call("read_note")
    result = {"type": "tool_result", "tool_use_id": looking["id"], "content": list(blocks)}
    messages = [{"role": "assistant", "content": [looking]}, {"role": "user", "content": [result]}]
    return {"messages": asking()["messages"] + messages}


SMALL = image(png())
PASSAGE = {"type": "search_result", "source": "a.md", "title": "A", "content": [text("Words.")]}


@pytest.mark.parametrize(
    "request_",
    [
        asking(image(png((8000, 1)))),
        asking(image(png((2001, 1))), *[SMALL] * 19),
        asking(image(png((2000, 1))), *[SMALL] * 20),
        asking(PASSAGE, SMALL),
        with_result(text("A picture."), SMALL),
    ],
)
def test_images_within_the_limits_are_taken(request_):
    validate(request_)


@pytest.mark.parametrize(
    ("request_", "reason"),
    [
        (asking(image(png((8001, 1)))), "exceed 8000"),
        (asking(image(png((2001, 1))), *[SMALL] * 20), "exceed 2000"),
        (with_result(image(png((2001, 1))), *[SMALL] * 20), "exceed 2000"),
        (asking(image(png() + bytes(7_500_000))), "10 MB"),
        (asking(image(png(), "image/jpeg")), "media type"),
        (asking(image(b"Not a picture")), "could not process"),
        (with_result(PASSAGE, SMALL), "cannot be mixed"),
    ],
)
def test_images_beyond_the_limits_are_refused(request_, reason):
    with pytest.raises(Refusal, match=reason):
        validate(request_)


def test_an_image_costs_a_token_for_each_28_by_28_pixels():
    assert tokens_of(image(png((280, 560)))) - tokens_of(image(png((28, 28)))) == 199


def test_a_request_over_32_mb_is_refused(claude):
    connection = http.client.HTTPConnection("127.0.0.1", claude.server_port)
    connection.request("POST", "/v1/messages", bytes(32_000_001), {"authorization": f"Bearer {KEY}"})
    assert connection.getresponse().status == 413
    connection.close()
