"""Estimates of tokens err high, without taking room from what is recalled."""

import json

import pytest

from notes_app.assistant.api.models import Model
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.prompt import system_prompt
from notes_app.assistant.tools.table import definitions_for
from notes_app.core.text import estimate_tokens
from notes_app.storage.settings import Settings
from tests.support.apps import recall
from tests.support.commands import with_mcp
from tests.support.files import write

PROSE = "The joiner came in the morning and measured the kitchen once more.\n"


@pytest.mark.parametrize(
    ("text", "chars_a_token"), [(PROSE, 2.5), ("2026-03-01,1200.50,4417\n", 1.3), ("台所の天板は樫に決めた。", 0.7)]
)
def test_an_estimate_errs_high(text, chars_a_token):
    assert estimate_tokens(text * 100) >= len(text * 100) / chars_a_token


@pytest.mark.parametrize("context", [4096, 200_000])
def test_the_prompt_and_the_tools_fit_into_the_room_kept_for_them(context):
    budget = Budget.of(Settings(local_url="http://localhost:1"), Model(context_tokens=context))
    fixed = [system_prompt("", numbered=True, is_roomy=budget.is_roomy), definitions_for(budget)]
    assert tokens_in(fixed) <= budget.request - budget.messages


def test_a_named_note_of_140_000_characters_goes_whole(index_of, bare_app):
    index_of({"long.md": PROSE * 2100}, keywords_only=True)
    assert sum(hit.text.count("joiner") for hit in recall(bare_app, "Summarise @long.md").hits) == 2100


def test_a_result_over_mcp_stays_under_claude_codes_25_000_tokens(desk):
    desk.has({"long.md": PROSE * 2000})
    results = []

    async def work(use, _tools):
        results.append(await use("read_note", path="long.md"))

    with_mcp(work)
    assert 40_000 < len(results[0]) < 25_000 * 2.5


def test_distilling_chinese_chats_is_estimated_at_over_a_token_a_character(bare_app, tmp_path):
    line = json.dumps({"conversation": "c", "role": "user", "text": "我搬到了利马。" * 2000})
    bare_app.conversations.import_chats(write(tmp_path, {"chat.jsonl": line}) / "chat.jsonl")
    assert bare_app.asking.estimate_distilling().tokens > 14_000
