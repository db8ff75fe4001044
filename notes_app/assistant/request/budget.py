"""How much of each thing fits in one request."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

from notes_app.assistant.api.models import Model
from notes_app.conversations.attachments import pictures_in
from notes_app.core.errors import NotesError
from notes_app.core.hits import Hit
from notes_app.core.sources import Source
from notes_app.core.text import estimate_tokens
from notes_app.storage.settings import Settings

# Even a larger context is used only up to here, since every token of a request is paid for.
CLAUDE_CONTEXT_TOKENS = 200_000
CLAUDE_REPLY_TOKENS = 32_000
# A small model may repeat itself until it is stopped, which takes long on a slow processor.
LOCAL_REPLY_TOKENS = 8000
LOCAL_THINKING_REPLY_TOKENS = 16_000
SMALLEST_LOCAL_CONTEXT = 4096
# A smaller context gets only the essential tools, and no overview of the notes.
ROOMY_CONTEXT = 16_000
# What a local server's chat template adds to a request.
TEMPLATE_TOKENS = 100
# The system prompt and the tool definitions, which must never be pushed out.
FIXED_TOKENS = 7500
FIXED_TOKENS_WHEN_CRAMPED = 2700
# Estimates are made for Claude. A local model's token holds this many times as much text.
LOCAL_TOKEN_SIZE = 1.4
# What stands above each hit: its path, heading and date.
CAPTION_TOKENS = 45


@dataclass(frozen=True)
class Budget:
    """The defaults are the most that any model gets."""

    # These three are in the model's own tokens. All others are in those of `estimate_tokens`.
    context: int = CLAUDE_CONTEXT_TOKENS
    kept_for_reply: int = CLAUDE_REPLY_TOKENS
    longest_reply: int = CLAUDE_REPLY_TOKENS
    # How many estimated tokens one of the model's own holds.
    token_size: float = 1
    # Earlier turns are summarised once they exceed this.
    history: int = 120_000
    # What recall may add to a question.
    notes: int = 8000
    period: int = 13_500
    outside_period: int = 2250
    tasks: int = 9000
    whole_notes: int = 63_000
    outline: int = 3000
    pages: int = 2250
    turns: int = 4500
    preferences: int = 4500
    memories: int = 1500
    tool_result: int = 50_000
    # The room for all the results of one round together.
    tool_round: int = 80_000

    @classmethod
    def of(cls, settings: Settings, model: Model) -> "Budget":
        if settings.local_url:
            longest_reply = LOCAL_THINKING_REPLY_TOKENS if model.thinks else LOCAL_REPLY_TOKENS
            context = _usable_context(model)
            kept_for_reply = min(_local_reply_share(model), longest_reply)
        else:
            longest_reply = min(model.reply_tokens, cls.longest_reply)
            context = min(model.context_tokens, cls.context)
            kept_for_reply = min(longest_reply, context // 4)
        token_size = LOCAL_TOKEN_SIZE if settings.local_url else 1
        room = cls(context, kept_for_reply, token_size=token_size).messages
        history = room * 2 // 5 if settings.local_url else min(room * 3 // 4, cls.history)
        return cls(
            context=context,
            kept_for_reply=kept_for_reply,
            longest_reply=longest_reply,
            token_size=token_size,
            history=min(history, settings.history_tokens),
            notes=min(room // 4, cls.notes),
            period=min(room // 4, cls.period),
            outside_period=min(room // 14, cls.outside_period),
            tasks=min(room // 4, cls.tasks),
            whole_notes=min(room // 3 if settings.local_url else room * 2 // 5, cls.whole_notes),
            outline=min(room // 14, cls.outline),
            pages=min(room // 14, cls.pages),
            preferences=min(room // 14, cls.preferences),
            turns=min(room // 14, cls.turns),
            memories=min(room // 14, cls.memories),
            tool_result=min(room // 3, cls.tool_result),
            tool_round=min(room // 2, cls.tool_round),
        )

    @property
    def is_roomy(self) -> bool:
        return self.context >= ROOMY_CONTEXT

    @property
    def request(self) -> int:
        """The tokens that a request may take, after setting the reply's aside."""
        return int((self.context - self.kept_for_reply) * self.token_size)

    @property
    def messages(self) -> int:
        """What a request has left for the conversation."""
        return self.request - _fixed_tokens(self.context)

    def reply_to(self, request: object) -> int:
        """Thinking and answer together may take all that the request leaves of the context."""
        left = self.context - ceil(tokens_in(request) / self.token_size) - TEMPLATE_TOKENS
        return min(max(left, self.kept_for_reply), self.longest_reply)


def _fixed_tokens(context: int) -> int:
    return FIXED_TOKENS if context >= ROOMY_CONTEXT else FIXED_TOKENS_WHEN_CRAMPED


def _usable_context(model: Model) -> int:
    if model.context_tokens < SMALLEST_LOCAL_CONTEXT:
        raise NotesError(
            f"The local server gives this model a context of {model.context_tokens:,} tokens. "
            f"Start it with {SMALLEST_LOCAL_CONTEXT:,} or more."
        )
    return model.context_tokens


def _local_reply_share(model: Model) -> int:
    if model.thinks:
        return int(model.context_tokens - _fixed_tokens(model.context_tokens) / LOCAL_TOKEN_SIZE) * 2 // 5
    return model.context_tokens // 6


def tokens_in(value: object) -> int:
    """Estimates any part of a request, before the bytes of its pictures are filled in."""
    for_pictures = sum(picture.tokens for picture in pictures_in(value))
    return estimate_tokens(json.dumps(value, ensure_ascii=False)) + for_pictures


def cost_of(hit: Hit) -> int:
    return estimate_tokens(hit.text) + CAPTION_TOKENS


def within_budget(hits: Iterable[Hit], tokens: int, most: int = sys.maxsize) -> list[Hit]:
    """Takes the first hits that fit, without duplicates. A hit that is too long is skipped."""
    chosen: dict[tuple[Source, tuple[int, ...], str], Hit] = {}
    for hit in hits:
        cost = cost_of(hit)
        is_new = (hit.source, hit.lines, hit.text) not in chosen
        if is_new and cost <= tokens and len(chosen) < most:
            chosen[hit.source, hit.lines, hit.text] = hit
            tokens -= cost
    return list(chosen.values())
