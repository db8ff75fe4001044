"""The tools as a model sees them, in the chat and over MCP. Each docstring is a tool's description."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from notes_app.core.hits import Filters

MemoryKind = Literal["fact", "preference", "decision", "pattern", "fix", "to-do"]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    def filters(self) -> Filters:
        return Filters(**{name: value or None for name, value in self if name in Filters.__dataclass_fields__})


class _Dated(Arguments):
    after: str = Field("", description="YYYY-MM-DD, inclusive")
    before: str = Field("", description="YYYY-MM-DD, inclusive")


class _Filtered(_Dated):
    tag: str = ""
    under: str = Field("", description="a subfolder")


class SearchNotes(_Filtered):
    """Search the notes by keywords and meaning. Returns the best passages. Quote a phrase to favour it."""

    query: str = Field(min_length=1)
    limit: int = Field(8, ge=1)


class ReadNote(Arguments):
    """Read a note, or some of its lines, with its links and backlinks. A long note comes in parts."""

    path: str = Field(description="relative to the notes folder")
    start_line: int = Field(1, ge=1)
    end_line: int = Field(0, ge=0, description="0 for the end")
    page: int = Field(0, ge=0, description="one page of a PDF")
    start_char: int = Field(0, ge=0, description="to go on within a very long line")


class ListNotes(_Filtered):
    """List every note that passes the filters, newest first, with their count."""

    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=1)


class FindText(_Filtered):
    """Find every line that holds this exact text, with their count. It is not a pattern."""

    text: str = Field(min_length=1)
    match_case: bool = False
    offset: int = Field(0, ge=0)


class SearchMemory(_Dated):
    """Search long-term memories and earlier conversations."""

    query: str = Field(min_length=1)
    max_results: int = Field(8, ge=1)
    project: str = ""
    kind: Literal["", MemoryKind] = ""


class Remember(Arguments):
    """Save one self-contained statement that the user asked you to remember."""

    text: str
    user_words: str = Field(description="the words in the user's latest message that ask for this, copied exactly")
    kind: MemoryKind = "fact"
    supersedes: str = Field("", description="the id of a memory that this makes untrue")


def definition(name: str, arguments: type[Arguments]) -> dict[str, Any]:
    schema = arguments.model_json_schema()
    properties = {
        field: {key: value for key, value in details.items() if key in ("type", "description", "enum")}
        for field, details in schema["properties"].items()
    }
    input_schema = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    return {"name": name, "description": schema["description"], "input_schema": input_schema}
