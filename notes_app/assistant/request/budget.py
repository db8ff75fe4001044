"""How much of each thing fits in one request."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import estimate_tokens
from notes_app.storage.settings import Settings

# The smallest context of any current Claude model.
CLAUDE_CONTEXT_TOKENS = 200_000
CLAUDE_REPLY_TOKENS = 32_000
LOCAL_REPLY_TOKENS = 8000
# The system prompt and the tool definitions, which must never be pushed out.
FIXED_TOKENS = 1900
# What stands above each hit: its path, heading and date.
CAPTION_TOKENS = 30


@dataclass(frozen=True)
class Budget:
    """In tokens. The defaults are Claude's, and the most that a local model gets."""

    request: int = CLAUDE_CONTEXT_TOKENS - CLAUDE_REPLY_TOKENS
    reply: int = CLAUDE_REPLY_TOKENS
    # Past this, earlier turns are summarised.
    history: int = 120_000
    # What recall may add to a question.
    notes: int = 2500
    turns: int = 800
    memories: int = 1000
    tool_result: int = 4000

    @classmethod
    def of(cls, settings: Settings) -> "Budget":
        if not settings.local_url:
            return cls(history=min(settings.history_tokens, cls.history))
        reply = min(settings.local_context // 6, LOCAL_REPLY_TOKENS)
        room = settings.local_context - reply - FIXED_TOKENS
        return cls(
            request=settings.local_context - reply,
            reply=reply,
            history=min(room * 2 // 5, settings.history_tokens),
            notes=min(room // 4, cls.notes),
            turns=min(room // 14, cls.turns),
            memories=min(room // 14, cls.memories),
            tool_result=min(room // 4, cls.tool_result),
        )


def tokens_in(value: object) -> int:
    """Of any part of a request."""
    return estimate_tokens(json.dumps(value, ensure_ascii=False))


def within_budget(hits: Iterable[Hit], tokens: int, most: int) -> list[Hit]:
    """The first hits that fit, each once. One that is too long is passed over."""
    chosen: dict[tuple[Source, str], Hit] = {}
    for hit in hits:
        cost = estimate_tokens(hit.text) + CAPTION_TOKENS
        is_new = (hit.source, hit.text) not in chosen
        if is_new and cost <= tokens and len(chosen) < most:
            chosen[hit.source, hit.text] = hit
            tokens -= cost
    return list(chosen.values())
