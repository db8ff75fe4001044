"""Puts one request of a turn together."""

from collections.abc import Collection
from dataclasses import dataclass

from notes_app.assistant.api.client import Request
from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.failures import Refused
from notes_app.assistant.request import history
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.compaction import Earlier
from notes_app.assistant.request.plain_text import as_plain_text
from notes_app.assistant.request.prompt import system_prompt
from notes_app.assistant.request.replay import fitted, replayable
from notes_app.conversations.blocks import Block
from notes_app.conversations.turns import Turn
from notes_app.storage.settings import Settings


@dataclass(frozen=True)
class RequestBuilder:
    endpoint: Endpoint
    settings: Settings
    tool_definitions: list[Block]

    def build(
        self, earlier: Earlier, turn: Turn, refused: Collection[Refused], *, must_answer: bool
    ) -> tuple[Request, history.History]:
        """`refused` is what the server has objected to in this turn. With `must_answer`, no tool may be called."""
        is_local = self.endpoint.local
        budget = Budget.of(self.settings)
        # A local server knows no tool_choice, so the only way to stop its calls is to take the tools away.
        with_tools = Refused.TOOLS not in refused and not (is_local and must_answer)
        fixed: Request = {
            "model": self.endpoint.model,
            "system": system_prompt(self.settings.instructions, numbered=is_local),
        }
        if with_tools:
            fixed["tools"] = self.tool_definitions

        is_withheld = earlier.is_withheld
        room = budget.request - tokens_in([fixed, earlier.summary.text if earlier.summary else ""])
        if Refused.LENGTH in refused:
            room //= 2
        steps = fitted([replayable(old, is_withheld) for old in earlier.turns], replayable(turn, is_withheld), room)
        with_thinking = not is_local and Refused.THINKING not in refused
        built = history.build(steps, earlier.summary, fixed, with_thinking=with_thinking)

        request = fixed | {"max_tokens": budget.reply, "messages": built.messages}
        if is_local:
            request["messages"] = as_plain_text(built.messages, with_tools=with_tools)
            return request, built
        request["cache_control"] = {"type": "ephemeral"}
        if must_answer:
            request["tool_choice"] = {"type": "none"}
        if self.settings.effort != "default":
            request["output_config"] = {"effort": self.settings.effort}
        return request, built
