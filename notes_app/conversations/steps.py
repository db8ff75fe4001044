"""The steps that a turn is made of: a question, replies, and the results of tools.

Each step is one message of the API. Its `content` is the raw blocks, and its other fields say what they are.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

from notes_app.conversations.attachments import Attachment, without_pictures
from notes_app.conversations.blocks import WITHHELD, Block
from notes_app.conversations.read_all import ReadAllOutcome
from notes_app.core.hits import NO_FILTERS, Filters, Hit
from notes_app.core.query_result import QueryResult
from notes_app.core.sources import Source

IsWithheld = Callable[[Source], bool]
_MAX_PLACES_IN_DIGEST = 20


@dataclass(frozen=True)
class Citation:
    """A citation that was checked against what was sent."""

    hit: Hit
    lines: tuple[int, ...]
    quote: str
    # The index of the text block that it follows.
    block: int

    @property
    def passage(self) -> Hit:
        """The hit, narrowed to the part that is cited."""
        return replace(self.hit, lines=self.lines, text=self.quote)


@dataclass(frozen=True)
class ToolUse:
    """One tool call and what came of it."""

    name: str
    summary: str
    hits: tuple[Hit, ...] = ()
    # Notes that the result names without quoting them.
    named: tuple[Source, ...] = ()
    failed: bool = False
    # The picture or page that the model was shown, as a hit without text.
    looked_at: Hit | None = None
    # What a query gave. Its one hit is the same as text, by which the model cites it.
    result: QueryResult | None = None

    @property
    def sources(self) -> frozenset[Source]:
        seen = [*self.hits, self.looked_at] if self.looked_at else self.hits
        return frozenset(self.named).union(hit.source for hit in seen)


@dataclass(frozen=True)
class Aside:
    """What the app tells the model beside the recalled passages."""

    kind: Literal[
        "overview",
        "period",
        "tasks",
        "due",
        "scope",
        "open",
        "outline",
        "held",
        "further",
        "unread",
        "unknown",
        "memories",
        "attachments",
        "filters",
        "changes",
        "tables",
        "reading",
        "refresh",
    ]
    text: str
    # The aside is withheld if any of these sources is.
    named: tuple[Source, ...] = ()
    # A short form for the user, or empty if the user is not shown the aside.
    shown: str = ""


@dataclass(frozen=True)
class Signature:
    """What a reply's thinking is tied to. See assistant/request/history.py."""

    # A hash of everything that came before the reply.
    prefix: str
    # The first step of that request that was sent with its thinking.
    signed_from: int


@dataclass(frozen=True, kw_only=True)
class _Step:
    content: list[Block]
    # What is shown and indexed.
    text: str = ""
    # The id is 0 until the step is stored, and for a step that is made up to complete a request.
    id: int = 0
    time: float = 0
    # The speaker, in an imported conversation.
    name: str = ""
    # A hidden step is neither recalled nor sent again.
    hidden: bool = False
    # What the step drew on: see provenance.py. The user's own words draw on nothing.
    sources: frozenset[Source] = frozenset()


@dataclass(frozen=True, kw_only=True)
class Question(_Step):
    role: ClassVar[str] = "user"

    # `recalled[i]` is the hit that was sent as `content[i]`. None until recall has run, and in an import.
    recalled: tuple[Hit, ...] | None = None
    # Each aside was sent as one block, straight after the hits.
    asides: tuple[Aside, ...] = ()
    # The notes and folders that the conversation was about. A folder's key ends in a slash.
    scope: tuple[Source, ...] = ()
    # The scope before this question's own mentions were added.
    inherited_scope: tuple[Source, ...] = ()
    # The parts of the scope that the user has removed since.
    unscoped: frozenset[Source] = frozenset()
    # What the next question is searched with, if it makes no sense alone.
    topic: str | None = None
    # Where the notes folder was at the time.
    folder_location: str | None = None
    # The sources that the user asked this turn to leave out.
    omitted: frozenset[Source] = frozenset()
    # The attachments' text is among the hits, and their pictures follow the asides.
    attachments: tuple[Attachment, ...] = ()
    # The user has limited this one question to the notes that pass these.
    filters: Filters = NO_FILTERS
    # If this is set, a read-all looks for it in those notes, and its quotes take the place of recall.
    look_for: str = ""
    reading: ReadAllOutcome | None = None
    # The note that the user had open, as in `Ask`.
    looking_at: Hit | None = None
    # An address that the user has agreed to open. Its page joins the attachments.
    opens: str = ""
    # The kept answer of which this turn is a new version.
    refreshes: int = 0
    # With nobody watching, the model is offered only the tools that read.
    is_unattended: bool = False

    def without(self, is_withheld: IsWithheld) -> "Question":
        recalled = self.recalled or ()
        kept = _places_kept(recalled, is_withheld)
        kept_asides = [at for at, aside in enumerate(self.asides) if not any(map(is_withheld, aside.named))]
        places = kept + [len(recalled) + at for at in kept_asides]
        rest = without_pictures(self.content[len(recalled) + len(self.asides) :], of=is_withheld)
        if len(places) + len(rest) == len(self.content):
            return self
        return replace(
            self,
            content=[self.content[at] for at in places] + rest,
            recalled=tuple(recalled[at] for at in kept),
            asides=tuple(self.asides[at] for at in kept_asides),
        )


@dataclass(frozen=True, kw_only=True)
class Reply(_Step):
    """What the model wrote: calls of tools, or the answer."""

    role: ClassVar[str] = "assistant"

    # A reply that the API has paused in its web searches counts too, since the turn goes on.
    calls_tools: bool = False
    model: str = ""
    citations: tuple[Citation, ...] = ()
    # At least one citation did not match what was sent, so none is sent back to the API.
    doubtful: bool = False
    # An imported reply has no signature.
    signature: Signature | None = None

    def without(self, is_withheld: IsWithheld) -> "Reply":
        kept = tuple(citation for citation in self.citations if not is_withheld(citation.hit.source))
        return self if len(kept) == len(self.citations) else replace(self, citations=kept)


@dataclass(frozen=True, kw_only=True)
class ToolResults(_Step):
    role: ClassVar[str] = "user"

    # `uses[i]` describes `content[i]`, and its `hits[j]` that block's j-th inner block. Pictures follow the results.
    uses: tuple[ToolUse, ...] = ()
    # The background model's notes on the results, which are sent in their place once the turn has grown long.
    condensed: str = ""

    @property
    def is_last_round(self) -> bool:
        """In the last round, a text block after the results tells the model to answer."""
        return any(block["type"] == "text" for block in self.content)

    def without(self, is_withheld: IsWithheld) -> "ToolResults":
        content = without_pictures(self.content, of=is_withheld)
        uses = list(self.uses)
        for at, use in enumerate(self.uses):
            if any(map(is_withheld, use.sources)):
                uses[at], content[at] = _use_without(use, content[at], is_withheld)
        if content == self.content:
            return self
        return replace(self, content=content, text=digest_of(uses), uses=tuple(uses), condensed="")


# Each kind has `without`, which removes the withheld sources, and returns the same object if there are none.
Step = Question | Reply | ToolResults


def _places_kept(hits: Iterable[Hit], is_withheld: IsWithheld) -> list[int]:
    return [at for at, hit in enumerate(hits) if not is_withheld(hit.source)]


def _use_without(use: ToolUse, result: Block, is_withheld: IsWithheld) -> tuple[ToolUse, Block]:
    """Keeps only passages. The rest of a result is prose, which may name what is withheld."""
    kept = _places_kept(use.hits, is_withheld)
    # A query's result is made of all the files that it read.
    if not kept or use.result:
        return ToolUse(use.name, "Used something that has since been removed"), result | {"content": WITHHELD}
    hits = tuple(use.hits[at] for at in kept)
    content = [result["content"][at] for at in kept]
    return ToolUse(use.name, use.summary, hits, looked_at=use.looked_at), result | {"content": content}


def digest_of(uses: Iterable[ToolUse]) -> str:
    """What makes a tool result findable later, without a second copy of the notes that it quoted."""
    lines = []
    for use in uses:
        quoted = [" › ".join(filter(None, (hit.label, hit.heading))) for hit in use.hits if hit.path]
        named = [source.label for source in use.named]
        places = list(dict.fromkeys(quoted or named))[:_MAX_PLACES_IN_DIGEST]
        if places and not use.failed:
            lines.append(f"{use.summary}: {'; '.join(places)}")
    return "\n".join(lines)
