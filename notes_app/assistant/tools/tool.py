"""What a tool is, and how one is run."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cache, partial
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from notes_app.assistant.context import TurnContext
from notes_app.assistant.intents import Ask
from notes_app.assistant.note_text import embedded_in
from notes_app.assistant.parts import Parts
from notes_app.assistant.request.budget import cost_of, tokens_in
from notes_app.assistant.request.prompt import caption, hit_block, search_result
from notes_app.assistant.tables import about_tables_met
from notes_app.conversations.attachments import StoredPicture, picture_block
from notes_app.conversations.blocks import Block
from notes_app.conversations.steps import ToolUse
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.log import report
from notes_app.core.query_result import QueryResult
from notes_app.core.sources import Source
from notes_app.core.text import estimate_tokens, well_formed
from notes_app.formats.picture import Picture
from notes_app.proposals.proposal import Proposal
from notes_app.storage.settings import describe_invalid

# A progress label shows at most this much of an argument.
MAX_LABEL_CHARS = 60
# A smaller share would hold no passage. It is better that some calls get a useful result and the rest none.
LEAST_SHARE_TOKENS = 400
_SENTENCE_END = re.compile(r"(?<=\.)\s")
# The names of tools and arguments, and words that only the model could act on.
_FOR_THE_MODEL = re.compile(
    r"[a-z]_[a-z]|`|^Give |\b(?:the user|you|yours|arguments|tool|round|id|SQL)\b", re.IGNORECASE
)
NO_ROOM_LEFT = "This round's results fill the room. Call it again in the next round."


class Effect(Flag):
    """What a tool does. Who is offered it, and whether it may run twice, follows from this."""

    READS = auto()
    REMEMBERS = auto()
    # Leaves something for the user to decide on. No tool writes to a note, or forgets a memory.
    PROPOSES = auto()
    # Sends something to a host other than the model's. Such a tool is never offered over MCP.
    USES_THE_NETWORK = auto()


class Arguments(BaseModel):
    """The docstring of a subclass is the tool's description, as the model reads it."""

    model_config = ConfigDict(extra="forbid")

    def caveat(self, _context: TurnContext) -> str:
        """Returns a warning that is added to any result for these arguments."""
        return ""


@dataclass(frozen=True)
class ToolOutput:
    """What a tool's function returns. To fail, it raises a NotesError."""

    # One line for the user, such as "Read kitchen.md".
    summary: str
    # Passages that the model can cite.
    hits: tuple[Hit, ...] = ()
    # Counts, paging and links: whatever is not a passage.
    remark: str = ""
    # Every note that the remark names, so that excluding one withholds the result.
    named: tuple[Source, ...] = ()
    # The named notes that the result shows as the waiting proposals would leave them.
    as_proposed: tuple[Source, ...] = ()
    # What the model is shown, and where that is from.
    picture: Picture | None = None
    looked_at: Hit | None = None
    result: QueryResult | None = None
    # What is left for the user to accept or reject.
    proposal: Proposal | None = None


class NamingError(NotesError):
    """A failure whose text names notes, so that excluding one withholds it."""

    def __init__(self, problem: str, named: tuple[Source, ...]) -> None:
        super().__init__(problem)
        self.named = named


@dataclass(frozen=True)
class ProposalKind:
    """How proposals of one kind are put to the user, and what accepting one does."""

    # Stored with each proposal, so it never changes.
    name: str
    # The card's heading, and the label of its main button.
    title: str
    accept_label: str
    # Does what was proposed, and says so in a sentence. Or it gives the question with which a turn is to start.
    accept: Callable[[Parts, Proposal], str | Ask]
    reject_label: str = "Discard"
    # Says whether what a proposal is about is still as it was. If not, the proposal no longer waits.
    still_holds: Callable[[Parts, Proposal], bool] = lambda _parts, _proposal: True
    # If true, a proposal waits only until the conversation's next question.
    lapses: bool = False
    # A kind that has a table of its own gives these two: what waits there, and turning one down.
    waiting: Callable[[Parts], Iterable[Proposal]] | None = None
    reject: Callable[[Parts, Proposal], object] | None = None


Given = TypeVar("Given", bound=Arguments)


@dataclass(frozen=True)
class Tool(Generic[Given]):
    name: str
    arguments: type[Given]
    effect: Effect
    function: Callable[[TurnContext, Given], ToolOutput]
    # What the user sees while it runs. An argument's name in braces stands for its value.
    progress: str
    proposes: ProposalKind | None = None

    def progress_label(self, arguments: object) -> str:
        values = arguments if isinstance(arguments, dict) else {}
        shown = {name: " ".join(well_formed(str(value)[:MAX_LABEL_CHARS]).split()) for name, value in values.items()}
        return self.progress.format_map(defaultdict(str, shown)).strip()

    def definition(self, without: Collection[str] = ()) -> Block:
        """For the Messages API. It leaves out titles, defaults and bounds, which would only cost tokens."""
        schema = _schema_of(self.arguments)
        properties = {
            name: {key: value for key, value in details.items() if key in ("type", "description", "enum", "items")}
            for name, details in schema["properties"].items()
            if name not in without
        }
        input_schema = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        return {"name": self.name, "description": schema["description"], "input_schema": input_schema}


@cache
def _schema_of(arguments: type[Arguments]) -> dict[str, Any]:
    return arguments.model_json_schema()


@dataclass(frozen=True)
class ToolResult:
    use: ToolUse
    remark: str = ""
    picture: Picture | None = None
    proposal: Proposal | None = None

    def picture_blocks(self, call_id: str) -> list[Block]:
        seen = self.use.looked_at
        if self.picture is None or seen is None:
            return []
        return [picture_block(StoredPicture.of(self.picture), seen.source, seen.page, call_id)]

    def as_block(self, call_id: str) -> Block:
        """Formats the result for the chat's request."""
        block: Block = {"type": "tool_result", "tool_use_id": call_id, "content": self.remark}
        if self.use.hits:
            block["content"] = [hit_block(hit) for hit in self.use.hits]
            if self.remark:
                # The API refuses search results mixed with other blocks, so the remark is dressed as one.
                block["content"].append(search_result("about", "About these results", [self.remark]))
        if self.use.failed:
            block["is_error"] = True
        return block

    def as_text(self) -> str:
        """Formats the result for a client of the MCP server."""
        parts = [f"## {caption(hit)}\n{hit.text}" for hit in self.use.hits]
        if self.remark:
            parts.append(self.remark)
        return "\n\n".join(parts)


def run_tool(offered: Sequence[Tool[Any]], context: TurnContext, name: str, values: object) -> ToolResult:
    """A failure is a result too, which the model can act on."""
    tool = next((tool for tool in offered if tool.name == name), None)
    fail = partial(failed, name, tool.progress_label(values) if tool else "")
    try:
        if tool is None:
            raise NotesError(f"There is no tool named {name}.")
        given = tool.arguments.model_validate(values)
        context.raise_if_stopped()
        output = tool.function(context, given)
        if caveat := given.caveat(context):
            output = replace(output, remark=f"{output.remark}\n{caveat}".strip())
        if Effect.READS in tool.effect:
            output = _with_draft_warning(context, _with_tables(context, _with_embeds(context, output)))
    except ValidationError as error:
        return fail(f"The arguments are not valid: {describe_invalid(error)}.")
    except NamingError as error:
        return fail(str(error), error.named)
    except Exception as error:
        return fail(report(error))
    use = ToolUse(
        name, well_formed(output.summary), output.hits, output.named, looked_at=output.looked_at, result=output.result
    )
    return ToolResult(use, output.remark, output.picture, output.proposal)


def _with_embeds(context: TurnContext, output: ToolOutput) -> ToolOutput:
    """Adds the files that the hits embed, in the room that the result has left."""
    if not output.hits or not context.engine.indexed_folders():
        return output
    room = context.tokens - sum(map(cost_of, output.hits)) - estimate_tokens(output.remark)
    embedded = embedded_in(context.engine, output.hits, room, context.wants)
    hits = (*output.hits, *embedded.hits)
    remark = "\n".join(filter(None, (output.remark, embedded.remark)))
    return replace(output, hits=hits, remark=remark, named=(*output.named, *embedded.left_out))


def _with_tables(context: TurnContext, output: ToolOutput) -> ToolOutput:
    for aside in about_tables_met(context, output.hits):
        output = replace(output, remark=f"{output.remark}\n{aside.text}".strip(), named=(*output.named, *aside.named))
    return output


def _with_draft_warning(context: TurnContext, output: ToolOutput) -> ToolOutput:
    """Searches and lists come from the index, which knows the notes only as they are on disk."""
    shown = {hit.source for hit in output.hits}.union(output.named).difference(output.as_proposed)
    changes = context.drafts.changes() if context.drafts and shown else []
    changed = [source for change in changes for source in change.sources if source in shown]
    if not changed:
        return output
    labels = ", ".join(source.label for source in changed)
    word = f"This does not show what you proposed for {labels}. read_note does."
    return replace(output, remark=f"{output.remark}\n{word}".strip(), named=(*output.named, *changed))


def failed(name: str, label: str, problem: str, named: tuple[Source, ...] = ()) -> ToolResult:
    """The model gets the whole problem. The user gets its cause, unless that speaks to the model."""
    cause = next((each for each in _SENTENCE_END.split(problem) if not each.endswith(" cannot be changed.")), "")
    summary = f"{label or 'A step'} did not work. {'' if _FOR_THE_MODEL.search(cause) else cause}".strip()
    use = ToolUse(name, well_formed(summary), named=named, failed=True)
    return ToolResult(use, well_formed(problem))


class Round:
    """Runs the calls of one reply so that all their results fit into the next request.

    Each call gets an even share of the room that those before it have left. One thread uses it at a time.
    """

    def __init__(self, tools: Sequence[Tool[Any]], context: TurnContext, *, calls: int, tokens: int) -> None:
        self._tools = tools
        self._context = context
        self._calls_left = calls
        self._tokens_left = tokens

    def run(self, call: Block) -> ToolResult:
        share = max(self._tokens_left // self._calls_left, LEAST_SHARE_TOKENS)
        self._calls_left -= 1
        if not self._only_reads(call):
            # A tool with an effect must run exactly once, and its result is short.
            result = self._run(call, self._context.tokens)
        elif self._tokens_left > 0:
            result = self._read_within(call, share)
        else:
            result = failed(call["name"], self.progress_label(call), NO_ROOM_LEFT)
        self._tokens_left -= _size(result, call) + tokens_in(result.picture_blocks(call["id"]))
        return result

    def progress_label(self, call: Block) -> str:
        return next((tool.progress_label(call["input"]) for tool in self._tools if tool.name == call["name"]), "")

    def _only_reads(self, call: Block) -> bool:
        return any(tool.name == call["name"] and Effect.READS in tool.effect for tool in self._tools)

    def _read_within(self, call: Block, share: int) -> ToolResult:
        tokens = min(share, self._context.tokens)
        result = self._run(call, tokens)
        size = _size(result, call)
        if size <= share:
            return result
        # A tool measures only its text. The blocks around many short paragraphs take several times as much.
        return self._run(call, max(tokens * share // size, 1))

    def _run(self, call: Block, tokens: int) -> ToolResult:
        return run_tool(self._tools, replace(self._context, tokens=tokens), call["name"], call["input"])


def _size(result: ToolResult, call: Block) -> int:
    return tokens_in(result.as_block(call["id"]))
