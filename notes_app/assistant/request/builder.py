"""Puts one request of a turn together."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.failures import Objection
from notes_app.assistant.api.placeholders import Placeholders
from notes_app.assistant.request import history, pictures
from notes_app.assistant.request.budget import Budget, tokens_in
from notes_app.assistant.request.compaction import Earlier
from notes_app.assistant.request.history import as_plain_text, fitted, replayable
from notes_app.assistant.request.prompt import Web, system_prompt
from notes_app.conversations.attachments import Files
from notes_app.conversations.blocks import Block, Request, unsigned
from notes_app.conversations.steps import Reply, Step
from notes_app.conversations.turns import Summary, Turn
from notes_app.conversations.web_searches import count_results, with_searches_paired, without_searches
from notes_app.core.text import mended

MAX_SEARCHES_IN_A_TURN = 10
MAX_SEARCHES_IN_A_REQUEST = 5
# Without `allowed_callers`, the search would run inside the API's code execution, which keeps files.
_WEB_SEARCH = {"name": "web_search", "type": "web_search_20260318", "allowed_callers": ["direct"]}
_MARK = {"cache_control": {"type": "ephemeral"}}


@dataclass(frozen=True)
class RequestBuilder:
    endpoint: Endpoint
    budget: Budget
    instructions: str
    # An effort that the model accepts, or None for its default.
    effort: str | None
    tool_definitions: list[Block]
    files: Files
    placeholders: Placeholders
    # Whether the model could search the web, if the user let it.
    can_search: bool

    def build(
        self, earlier: Earlier, turn: Turn, refused: Collection[Objection], *, must_answer: bool, may_search: bool
    ) -> tuple[Request, history.History]:
        """`refused` is what the server has objected to in this turn. With `must_answer`, no tool may be called."""
        is_local = self.endpoint.local
        # A local server knows no tool_choice, so the only way to stop its calls is to take the tools away.
        with_tools = Objection.TOOLS not in refused and not (is_local and must_answer)
        with_thinking = Objection.THINKING not in refused
        takes_searches = self.can_search and with_tools and Objection.WEB_SEARCH not in refused
        searches = min(MAX_SEARCHES_IN_A_TURN - count_results(turn.steps), MAX_SEARCHES_IN_A_REQUEST)
        web = Web.UNAVAILABLE if not takes_searches or searches <= 0 else Web.ON if may_search else Web.OFF
        system = system_prompt(self.instructions, numbered=is_local, is_roomy=self.budget.is_roomy, web=web)
        fixed: Request = {"model": self.endpoint.model, "system": self.placeholders.hidden(system)}
        if with_tools:
            fixed["tools"] = self.tool_definitions
        if web is Web.ON:
            fixed["tools"] = [*self.tool_definitions, _WEB_SEARCH | {"max_uses": searches}]
        may_go_on = web is Web.ON and not must_answer

        is_withheld = earlier.is_withheld
        room = self.budget.request - tokens_in([fixed, earlier.summary.text if earlier.summary else ""])
        if Objection.LENGTH in refused:
            room //= 2
        old_turns = [replayable(old, is_withheld) for old in earlier.turns]
        current = replayable(turn, is_withheld)
        if Objection.PICTURES in refused:
            old_turns = [pictures.with_stand_ins(steps, pictures.UNSEEN) for steps in old_turns]
            current = pictures.with_stand_ins(current, pictures.UNSEEN)

        if not takes_searches:
            old_turns = [list(map(without_searches, steps)) for steps in old_turns]
            current = list(map(without_searches, current))
        if is_local:
            # Chat templates drop the thinking of earlier turns, where it would only take room.
            old_turns = [[_without_thinking(step) for step in steps] for steps in old_turns]
            current = self._with_thinking_that_fits(current, room if with_thinking else 0)
            steps, summary = self._as_sent(fitted(old_turns, current, room), earlier.summary, may_go_on)
            built = history.build_unsigned(steps, summary, fixed)
            messages = pictures.laid_out(built.messages, within_results=False)
            request = fixed | {"messages": as_plain_text(messages, with_tools=with_tools)}
        else:
            steps, summary = self._as_sent(fitted(old_turns, current, room), earlier.summary, may_go_on)
            built = history.build(steps, summary, fixed, with_thinking=with_thinking)
            request = with_cache_marks(fixed | {"messages": pictures.laid_out(built.messages, within_results=True)})
            if must_answer:
                request["tool_choice"] = {"type": "none"}
            if self.effort:
                request["output_config"] = {"effort": self.effort}
        request["max_tokens"] = self.budget.reply_to(request)
        # The client would mend surrogates anyway, but this copy is stored as the exact request.
        return mended(request), built

    def _as_sent(
        self, steps: list[Step], summary: Summary | None, may_go_on: bool
    ) -> tuple[list[Step], Summary | None]:
        """Credentials are hidden here already, so that the signature and the stored request are of what is sent."""
        steps = with_searches_paired(pictures.within_limits(steps, self.files), may_go_on=may_go_on)
        texts: list[Any] = [summary.text if summary else "", *(step.content for step in steps)]
        text, *contents = self.placeholders.hidden(texts)
        hidden = [replace(step, content=content) for step, content in zip(steps, contents, strict=True)]
        return hidden, summary and replace(summary, text=text)

    def _with_thinking_that_fits(self, steps: list[Step], room: int) -> list[Step]:
        """A local model needs its own thinking between rounds. The oldest is dropped first, before any evidence."""
        excess = sum(tokens_in(step.content) for step in steps) - room
        kept = []
        for step in steps:
            if isinstance(step, Reply) and (excess > 0 or step.model != self.endpoint.model):
                lighter = _without_thinking(step)
                excess -= tokens_in(step.content) - tokens_in(lighter.content)
                kept.append(lighter)
            else:
                kept.append(step)
        return kept


def _without_thinking(step: Step) -> Step:
    return replace(step, content=unsigned(step.content)) if isinstance(step, Reply) else step


def with_cache_marks(request: Request) -> Request:
    """Adds the prompt cache's marks, of which a request may have four.

    The request's own mark looks back only 20 blocks, which a cited reply and the next question's passages exceed.
    So the ends of earlier requests are marked too, and the tools, which are all that a new conversation shares.
    """
    messages = list(request["messages"])
    for at in _ends_of_earlier_requests(messages):
        messages[at] = messages[at] | {"content": _last_one_marked(messages[at]["content"])}
    marked = request | _MARK | {"messages": messages}
    if "tools" in request:
        marked["tools"] = _last_one_marked(request["tools"])
    return marked


def _ends_of_earlier_requests(messages: list[dict[str, Any]]) -> set[int]:
    """Finds the end of the last answered request, and of a later unanswered one, which may have been cached."""
    from_the_user = [at for at, message in enumerate(messages[:-1]) if message["role"] == "user"]
    answered = [at for at in from_the_user if messages[at + 1]["role"] == "assistant"]
    return {*answered[-1:], *from_the_user[-1:]}


def _last_one_marked(blocks: list[Block]) -> list[Block]:
    return [*blocks[:-1], blocks[-1] | _MARK]
