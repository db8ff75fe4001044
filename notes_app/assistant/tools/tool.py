"""What a tool is, and how one is run."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from notes_app.assistant.attachments import Kept
from notes_app.assistant.held import Held
from notes_app.assistant.note_text import embedded_in
from notes_app.assistant.request.budget import cost_of, tokens_in, within_budget
from notes_app.assistant.request.prompt import caption, hit_block, search_result
from notes_app.conversations.attachments import StoredPicture, picture_block
from notes_app.conversations.blocks import Block
from notes_app.conversations.read_all import Findings, ReadingOffer
from notes_app.conversations.steps import ToolUse
from notes_app.conversations.turns import Turn
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.log import report
from notes_app.core.sources import Source
from notes_app.core.text import estimate_tokens, well_formed
from notes_app.formats.picture import Picture
from notes_app.memory.store import Memories
from notes_app.proposals.drafts import Drafts
from notes_app.search.engine import SearchEngine
from notes_app.storage.settings import Settings, describe_invalid

# MERGED tool: What a tool is, and how one is run.

MAX_HITS = 40


class Effect(Enum):
    READS = auto()
    REMEMBERS = auto()
    # Leaves a change for the user to decide on. No tool writes to a note, or forgets a memory.
    PROPOSES = auto()


class Arguments(BaseModel):
    """The docstring of a subclass is the tool's description, as the model reads it."""

    model_config = ConfigDict(extra="forbid")

    def caveat(self, _context: "ToolContext") -> str:
        """What any result for these arguments has to say beside its own remark."""
        return ""


@dataclass(frozen=True)
class ToolContext:
    engine: SearchEngine
    memories: Memories
    # The room for one result.
    tokens: int
    # The turn that called the tool. Another assistant has none.
    turn: Turn | None = None
    use_memory: bool = True
    # What the request that made the call holds already.
    held: Held = field(default_factory=Held)
    # Those of the turn's conversation.
    attachments: Sequence[Kept] = ()
    shows_pictures: bool = True
    # The notes as this turn, or this other assistant, has proposed them. None where nothing may be proposed.
    drafts: Drafts | None = None
    # The notes that pass the user's own filters, if the question has any.
    only: frozenset[Source] | None = None
    # These two are for the estimate of a reading.
    settings: Settings | None = None
    findings: Findings | None = None

    def require_drafts(self) -> Drafts:
        if self.drafts is None:
            raise NotesError("No change can be proposed from here.")
        return self.drafts

    def wants(self, source: Source) -> bool:
        """False for what the user asked this turn to do without."""
        if self.only is not None and source.is_note and source not in self.only:
            return False
        return self.turn is None or source not in self.turn.omitted

    def fit(self, hits: Iterable[Hit], most: int) -> tuple[Hit, ...]:
        """As many of the wanted hits as there is room for."""
        is_withheld = self.engine.withholding(self.turn.omitted if self.turn else ())
        wanted = [hit for hit in hits if not is_withheld(hit.source)]
        return tuple(within_budget(wanted, self.tokens, min(most, MAX_HITS)))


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
    # Those of them that it gives with the proposals made so far.
    as_proposed: tuple[Source, ...] = ()
    # What the model is shown, and where that is from.
    picture: Picture | None = None
    looked_at: Hit | None = None
    offer: ReadingOffer | None = None


class NamingError(NotesError):
    """A failure whose text names notes, so that excluding one withholds it."""

    def __init__(self, problem: str, named: tuple[Source, ...]) -> None:
        super().__init__(problem)
        self.named = named


Given = TypeVar("Given", bound=Arguments)


@dataclass(frozen=True)
class Tool(Generic[Given]):
    name: str
    arguments: type[Given]
    effect: Effect
    function: Callable[[ToolContext, Given], ToolOutput]

    def definition(self, without: Collection[str] = ()) -> Block:
        """For the Messages API. It leaves out titles, defaults and bounds, which would only cost tokens."""
        schema = self.arguments.model_json_schema()
        properties = {
            name: {key: value for key, value in details.items() if key in ("type", "description", "enum", "items")}
            for name, details in schema["properties"].items()
            if name not in without
        }
        input_schema = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        return {"name": self.name, "description": schema["description"], "input_schema": input_schema}


@dataclass(frozen=True)
class ToolResult:
    use: ToolUse
    remark: str = ""
    picture: Picture | None = None

    def picture_blocks(self, call_id: str) -> list[Block]:
        seen = self.use.looked_at
        if self.picture is None or seen is None:
            return []
        return [picture_block(StoredPicture.of(self.picture), seen.source, seen.page, call_id)]

    def as_block(self, call_id: str) -> Block:
        """For the chat."""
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
        """For other assistants."""
        parts = [f"## {caption(hit)}\n{hit.text}" for hit in self.use.hits]
        if self.remark:
            parts.append(self.remark)
        return "\n\n".join(parts)


def run_tool(offered: Sequence[Tool[Any]], context: ToolContext, name: str, values: object) -> ToolResult:
    """A failure is a result too, which the model can act on."""
    try:
        tool = next((tool for tool in offered if tool.name == name), None)
        if tool is None:
            raise NotesError(f"There is no tool named {name}.")
        given = tool.arguments.model_validate(values)
        found = tool.function(context, given)
        if caveat := given.caveat(context):
            found = replace(found, remark=f"{found.remark}\n{caveat}".strip())
        if tool.effect is Effect.READS:
            found = _with_word_on_proposals(context, _with_embeds(context, found))
    except ValidationError as error:
        return failed(name, f"The arguments are not valid: {describe_invalid(error)}.")
    except NamingError as error:
        return failed(name, str(error), error.named)
    except Exception as error:
        return failed(name, report(error))
    use = ToolUse(
        name, well_formed(found.summary), found.hits, found.named, looked_at=found.looked_at, offer=found.offer
    )
    return ToolResult(use, found.remark, found.picture)


def _with_embeds(context: ToolContext, found: ToolOutput) -> ToolOutput:
    """In the room that the result has left."""
    if not found.hits or not context.engine.indexed_folders():
        return found
    room = context.tokens - sum(map(cost_of, found.hits)) - estimate_tokens(found.remark)
    embedded = embedded_in(context.engine, found.hits, room, context.wants)
    hits = (*found.hits, *embedded.hits)
    remark = "\n".join(filter(None, (found.remark, embedded.remark)))
    return replace(found, hits=hits, remark=remark, named=(*found.named, *embedded.left_out))


def _with_word_on_proposals(context: ToolContext, found: ToolOutput) -> ToolOutput:
    """Searches and lists come from the index, which knows the notes only as they are on disk."""
    shown = {hit.source for hit in found.hits}.union(found.named).difference(found.as_proposed)
    changes = context.drafts.changes() if context.drafts and shown else []
    changed = [source for change in changes for source in change.sources if source in shown]
    if not changed:
        return found
    labels = ", ".join(source.label for source in changed)
    word = f"This does not show what you proposed for {labels}. read_note does."
    return replace(found, remark=f"{found.remark}\n{word}".strip(), named=(*found.named, *changed))


def failed(name: str, problem: str, named: tuple[Source, ...] = ()) -> ToolResult:
    use = ToolUse(name, well_formed(f"{name} failed: {problem}"), named=named, failed=True)
    return ToolResult(use, well_formed(problem))


# MERGED doing: What the user is told while a tool runs.

MAX_CHARS = 60
# With the argument that goes into each.
_WORDS = {
    "search_notes": ("Searching for “{}”", "query"),
    "find_text": ("Looking for “{}”", "text"),
    "read_note": ("Reading {}", "path"),
    "read_notes": ("Reading several notes", ""),
    "list_notes": ("Listing notes", ""),
    "list_tasks": ("Listing tasks", ""),
    "search_memory": ("Searching its memory for “{}”", "query"),
    "edit_note": ("Proposing an edit to {}", "path"),
    "append_to_note": ("Proposing an addition to {}", "path"),
    "create_note": ("Proposing the new note {}", "path"),
    "move_note": ("Proposing to move {}", "path"),
    "complete_task": ("Proposing to tick a task in {}", "path"),
    "read_everything": ("Counting the notes to read", ""),
}


def doing(call: Block) -> str:
    """Nothing for a tool that has no words here."""
    words, argument = _WORDS.get(call["name"], ("", ""))
    value = call["input"].get(argument, "") if isinstance(call["input"], dict) else ""
    return words.format(" ".join(well_formed(str(value)[:MAX_CHARS]).split()))


# MERGED rounds: Runs the calls of one round so that all their results fit into the next request.

# Less than this would hold no passage, so some calls get a useful result and the rest none.
LEAST_SHARE_TOKENS = 400
NO_ROOM_LEFT = "This round's results fill the room. Call it again in the next round."


class Round:
    """Each call gets an even share of the room that those before it have left. One thread uses it at a time."""

    def __init__(self, tools: Sequence[Tool[Any]], context: ToolContext, *, calls: int, tokens: int) -> None:
        self._tools = tools
        self._context = context
        self._calls_left = calls
        self._tokens_left = tokens

    def run(self, call: Block) -> ToolResult:
        share = max(self._tokens_left // self._calls_left, LEAST_SHARE_TOKENS)
        self._calls_left -= 1
        if not self._only_reads(call):
            # Its effect must happen once, and its result is short.
            result = self._run(call, self._context.tokens)
        elif self._tokens_left > 0:
            result = self._read_within(call, share)
        else:
            result = failed(call["name"], NO_ROOM_LEFT)
        self._tokens_left -= _size(result, call) + tokens_in(result.picture_blocks(call["id"]))
        return result

    def _only_reads(self, call: Block) -> bool:
        return any(tool.name == call["name"] and tool.effect is Effect.READS for tool in self._tools)

    def _read_within(self, call: Block, share: int) -> ToolResult:
        tokens = min(share, self._context.tokens)
        result = self._run(call, tokens)
        size = _size(result, call)
        if size <= share:
            return result
        # A tool counts its text alone. The blocks around many short paragraphs take several times as much.
        return self._run(call, max(tokens * share // size, 1))

    def _run(self, call: Block, tokens: int) -> ToolResult:
        return run_tool(self._tools, replace(self._context, tokens=tokens), call["name"], call["input"])


def _size(result: ToolResult, call: Block) -> int:
    return tokens_in(result.as_block(call["id"]))
