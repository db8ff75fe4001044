import json
import re
from unittest.mock import ANY

import pytest

from notes_app.assistant.api.models import Model
from notes_app.assistant.request.budget import Budget
from notes_app.assistant.request.prompt import system_prompt
from notes_app.assistant.tools.append_row import APPEND_ROW
from notes_app.assistant.tools.table import CHANGE_TOOLS, CHAT_TOOLS, definitions_for, mcp_tools
from notes_app.assistant.tools.tool import Effect
from notes_app.core.hits import Filters, condition_from_words
from notes_app.storage.settings import Settings


def test_read_only_clients_get_every_tool_that_reads_and_no_other():
    that_read = [tool for tool in mcp_tools(read_only=False) if tool.effect is Effect.READS]
    assert mcp_tools(read_only=True) == that_read
    assert len(that_read) < len(mcp_tools(read_only=False))


def test_other_assistants_get_the_tools_that_propose_only_on_request():
    added = [tool for tool in mcp_tools(read_only=False, propose=True) if tool not in mcp_tools(read_only=False)]
    assert added == CHANGE_TOOLS


def test_every_tool_describes_itself_to_the_model():
    for tool in [*CHAT_TOOLS, *mcp_tools(read_only=False)]:
        assert tool.definition()["description"].endswith("."), tool.name


def test_a_rows_values_are_an_object_with_any_names():
    schema = APPEND_ROW.definition()["input_schema"]
    assert schema["required"] == ["path", "values"]
    assert schema["properties"]["values"] == {"type": "object", "description": ANY}


def test_the_prompt_and_tools_stay_within_17000_characters_and_describe_each_filter_once():
    definitions = definitions_for(Budget.of(Settings(), Model()))
    assert len(json.dumps(definitions)) + len(system_prompt("", numbered=False, is_roomy=True)) <= 17_000
    assert json.dumps(definitions).count("a subfolder, or one note") == 1


@pytest.mark.parametrize("tool", CHAT_TOOLS, ids=lambda tool: tool.name)
def test_a_failure_shows_the_user_no_name_of_a_tool_or_argument(desk, tool):
    desk.has({"a.md": "one"})
    for arguments in ({"offset": "x"}, {"path": "a.md", "old_text": "two", "new_text": "2", "sql": "SELECT no_such"}):
        result = desk.use(tool.name, **arguments)
        assert not re.search("[a-z]_[a-z]|`|failed", result.use.summary)
        assert result.remark or not result.use.failed


def test_a_failure_that_the_user_can_understand_keeps_its_cause(desk):
    desk.has({"a.md": "one"})
    result = desk.use("create_note", path="a.md", text="two")
    assert result.use.summary == "Proposing the new note a.md did not work. a.md exists already."


def test_filters_are_shown_in_words_and_can_be_typed_so():
    filters = Filters(tag="gym", after="2026-01-01", where=("weight>0", "status != done"))
    said = ", tagged #gym, dated 2026-01-01 or later, whose weight is above 0, whose status is not done"
    assert filters.described() == said
    typed = ["weight is above 0", "status is not done", "rating at least 4", "title=War is over"]
    assert list(map(condition_from_words, typed)) == ["weight>0", "status!=done", "rating>=4", "title=War is over"]
