"""The stand-in's prompt cache, on which the tests of cost rest."""

import pytest

from tests.support.claude_cache import PromptCache
from tests.support.claude_server import call, text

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
