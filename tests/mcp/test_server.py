import json

from tests.support.commands import with_mcp
from tests.support.files import write


def test_mcp_tools_are_current_and_confined(app, notes):
    async def work(use, tools):
        assert {
            "search_notes",
            "read_note",
            "list_notes",
            "store_memory",
            "search_memory",
            "list_recent_memories",
            "status",
        } <= set(tools)
        assert tools["search_notes"].input_schema["required"] == ["query"]
        assert "zanzibar" in await use("read_note", path="private/diary.md")
        write(notes, {"new.md": "The ferry leaves at nine."})
        app.notes.exclude("private/")
        assert (await use("search_notes", query="when does the boat go")).startswith("## new.md")
        assert "diary" not in await use("list_notes") + await use("search_notes", query="safe") + await use("status")
        for path in ("private/diary.md", "../home/user.db"):
            assert (await use("read_note", path=path)).startswith("ERROR")
        await use("store_memory", text="The user prefers tabs.", agent="Codey", topic="style")
        assert "Codey" in await use("search_memory", query="indentation", max_results=1) + await use(
            "list_recent_memories"
        )
        assert "not tags" in await use("list_notes", tags="recipe")
        assert "needs some text" in await use("store_memory", text=" ")

    configured = json.loads(app.other_assistants.claude_desktop_config())["mcpServers"]["notes"]
    with_mcp(work, command=[configured["command"], *configured["args"][:-1]], env=configured["env"])
    assert app.memories.recent()[0].author == "Codey"


def test_mcp_lists_tasks_and_reads_a_period(life):
    async def work(use, tools):
        assert "forget_memory" not in tools
        assert "3 open tasks" in await use("list_tasks")
        assert "Sold the cello" in await use("read_notes", period="last week")
        assert "Daily notes: Daily/YYYY-MM-DD.md" in await use("describe_notes")
        assert "65 euro" in await use("search_notes", query="solitude", also=["parking fine"])
        for where in ("rating>9", ["rating>9"]):
            assert (await use("list_notes", where=where)).startswith("1 note in all.\nBooks/Emma.md")

    with_mcp(work, "--read-only")


def test_mcp_can_be_read_only():
    async def work(use, tools):
        assert "store_memory" not in tools and json.loads(await use("status"))["store"]["name"] == "exact"

    with_mcp(work, "--read-only")


def test_with_propose_a_change_waits_under_the_clients_name(desk):
    desk.has({"a.md": "one\n"})

    async def work(use, tools):
        assert tools["edit_note"].input_schema["required"] == ["path", "old_text", "new_text"]
        assert "Nothing is written yet" in await use("edit_note", path="a.md", old_text="one", new_text="two")
        assert "two" in await use("read_note", path="a.md")
        assert (await use("create_note", path="a.md", text="x")).startswith("ERROR")

    with_mcp(work, "--propose", name="Codey")
    (change,) = desk.app.changes.listed()
    assert change.origin.author == "Codey (MCP)"
    assert desk.text("a.md") == "one\n"
