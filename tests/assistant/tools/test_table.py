from unittest.mock import ANY

from notes_app.assistant.tools.append_row import APPEND_ROW
from notes_app.assistant.tools.table import CHANGE_TOOLS, CHAT_TOOLS, mcp_tools
from notes_app.assistant.tools.tool import Effect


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
