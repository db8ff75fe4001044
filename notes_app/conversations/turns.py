"""Stored conversations as plain values.

A message's `content` is raw API blocks. Its `record` says what those blocks are:
- a question's `recalled[i]` is the hit sent as `content[i]`;
- a tool result's `steps[j]` describes `content[j]`, and that step's `hits[i]` its i-th inner block;
- a reply's `citations` are the checked ones, each tied to the text block that it follows.
"""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from notes_app.core.hits import Hit

Block = dict[str, Any]
Kind = Literal["question", "tool_calls", "tool_results", "answer"]
THINKING = ("thinking", "redacted_thinking")
WITHHELD = "[Withheld: the user has since excluded or deleted this.]"
# In a question's record: the text of its unfinished reply stays on show, but is not sent again.
PARTIAL_WITHHELD = "partial withheld"


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


@dataclass(frozen=True)
class Conversation:
    id: str
    title: str
    updated: float
    imported: bool = False
    private: bool = False


@dataclass(frozen=True)
class Citation:
    hit: Hit
    lines: tuple[int, ...]
    quote: str
    # The index of the text block that it follows.
    block: int

    @property
    def passage(self) -> Hit:
        """The hit, narrowed to the part that is cited."""
        return replace(self.hit, lines=self.lines, text=self.quote)

    def to_json(self) -> dict[str, Any]:
        return {"hit": self.hit.to_json(), "lines": list(self.lines), "quote": self.quote, "block": self.block}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Citation":
        return cls(Hit.from_json(values["hit"]), tuple(values["lines"]), values["quote"], values["block"])


@dataclass(frozen=True)
class Step:
    """One tool call and what came of it."""

    name: str
    summary: str
    hits: tuple[Hit, ...] = ()
    # Notes that the result names without quoting them.
    paths: tuple[str, ...] = ()
    failed: bool = False

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "hits": [hit.to_json() for hit in self.hits], "paths": list(self.paths)}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "Step":
        hits = tuple(map(Hit.from_json, values["hits"]))
        return cls(values["name"], values["summary"], hits, tuple(values["paths"]), values["failed"])


@dataclass(frozen=True)
class Message:
    id: int
    turn: int
    role: str
    kind: Kind
    content: list[Block]
    text: str
    time: float
    record: dict[str, Any] = field(default_factory=dict)
    sources: tuple[str, ...] = ()
    name: str = ""
    # Neither recalled nor sent again.
    hidden: bool = False

    @classmethod
    def from_row(cls, row: sqlite3.Row) -> "Message":
        # Imported messages are plain text, which is not stored twice.
        content = json.loads(row["content"]) or [text_block(row["text"])]
        record, sources = json.loads(row["record"]), tuple(json.loads(row["sources"]))
        return cls(
            row["id"],
            row["turn"],
            row["role"],
            row["kind"],
            content,
            row["text"],
            row["time"],
            record,
            sources,
            row["name"],
            bool(row["hidden"]),
        )

    @property
    def recalled(self) -> list[Hit]:
        return [Hit.from_json(hit) for hit in self.record.get("recalled", ())]

    @property
    def steps(self) -> list[Step]:
        return [Step.from_json(step) for step in self.record.get("steps", ())]

    @property
    def drew_on(self) -> set[str]:
        """The keys of the memories and messages that a reply cited or repeated."""
        return {f"{source['kind']}:{source['id']}" for source in self.record.get("drew_on", ())}

    @property
    def citations(self) -> list[Citation]:
        return [Citation.from_json(citation) for citation in self.record.get("citations", ())]

    def without(
        self, unwanted: Callable[[Hit], bool], unwanted_path: Callable[[str], bool] = lambda _: False
    ) -> "Message":
        """This message as if the unwanted hits had never been found. Unaffected, it is the same object."""
        if any(map(unwanted, recalled := self.recalled)):
            kept = [at for at, hit in enumerate(recalled) if not unwanted(hit)]
            content = [self.content[at] for at in kept] + self.content[len(recalled) :]
            return replace(
                self, content=content, record={**self.record, "recalled": [recalled[at].to_json() for at in kept]}
            )
        if any(unwanted(citation.hit) for citation in self.citations):
            citations = [citation.to_json() for citation in self.citations if not unwanted(citation.hit)]
            return replace(self, record={**self.record, "citations": citations})
        content, steps = list(self.content), self.steps
        for at, step in enumerate(steps):
            if any(map(unwanted, step.hits)) or any(map(unwanted_path, step.paths)):
                kept = [number for number, hit in enumerate(step.hits) if not unwanted(hit)]
                content[at] = {
                    **content[at],
                    "content": [content[at]["content"][number] for number in kept] or WITHHELD,
                }
                summary = step.summary if kept else "Used something that has since been removed"
                steps[at] = Step(step.name, summary, tuple(step.hits[number] for number in kept))
        if content == self.content:
            return self
        return replace(
            self, content=content, text=digest_of(steps), record={"steps": [step.to_json() for step in steps]}
        )


def digest_of(steps: list[Step]) -> str:
    """What makes a tool result findable later, without a second copy of the notes that it quoted."""
    lines = []
    for step in steps:
        found = [" › ".join(filter(None, (hit.path, hit.heading))) for hit in step.hits if hit.path]
        places = list(dict.fromkeys(found or step.paths))[:20]
        if places and not step.failed:
            lines.append(f"{step.summary}: {'; '.join(places)}")
    return "\n".join(lines)


def unsigned(content: list[Block]) -> list[Block]:
    """A reply's blocks without what ties them to the request before: thinking, and citations."""
    kept = (block for block in content if block["type"] not in THINKING)
    return [{name: value for name, value in block.items() if name != "citations"} for block in kept]


@dataclass(frozen=True)
class Turn:
    """A question and everything that followed from it."""

    id: int
    messages: tuple[Message, ...]
    # "done", "running" (or cut off by a crash), "stopped", "cut" (by max_tokens) or "failed"
    state: str = "done"
    problem: str = ""
    # What had streamed in when the reply ended early. It is never indexed.
    partial: str = ""
    replaced: bool = False

    @property
    def question(self) -> Message | None:
        """An imported conversation may open with the assistant."""
        return self.messages[0] if self.messages[0].kind == "question" else None

    @property
    def answer(self) -> str:
        return "\n\n".join(message.text for message in self.messages if message.role == "assistant" and message.text)

    @property
    def recalled(self) -> list[Hit]:
        return self.messages[0].recalled

    @property
    def steps(self) -> list[Step]:
        return [step for message in self.messages for step in message.steps]

    @property
    def citations(self) -> list[Citation]:
        return [citation for message in self.messages for citation in message.citations]

    @property
    def hits(self) -> list[Hit]:
        return [*self.recalled, *(hit for step in self.steps for hit in step.hits)]

    @property
    def paths_seen(self) -> set[str]:
        return {path for hit in self.hits for path in hit.paths} | {path for step in self.steps for path in step.paths}


@dataclass(frozen=True)
class Summary:
    through: int
    text: str
    sources: tuple[str, ...]
