"""Every call to a model goes through here: it hides credentials, applies the cap, retries, and records the cost."""

import asyncio
from collections.abc import Callable
from dataclasses import replace

from notes_app.assistant.api import client
from notes_app.assistant.api.client import OnText, OnUsage, Response
from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.failures import ApiFailure
from notes_app.assistant.api.model_catalog import ModelCatalog
from notes_app.assistant.api.models import Model, Usage, cost_of
from notes_app.assistant.api.placeholders import Placeholders, StreamRestorer
from notes_app.assistant.api.spending import Spending, ledger_name
from notes_app.conversations.blocks import Request
from notes_app.core.errors import NotesError, Remedy
from notes_app.core.progress import ignore
from notes_app.core.text import dollars
from notes_app.storage.api_key import ApiKey
from notes_app.storage.settings_file import SettingsFile

RETRIES = 3
# The wait doubles with each retry.
FIRST_WAIT_SECONDS = 1.0

# The callback gets the cause and the seconds until the next try.
OnWait = Callable[[str, float], None]


class MeteredApi:
    def __init__(self, settings: SettingsFile, key: ApiKey, spending: Spending, placeholders: Placeholders) -> None:
        self.placeholders = placeholders
        self._settings = settings
        self._key = key
        self._spending = spending
        self._catalog = ModelCatalog()

    def endpoint(self) -> Endpoint:
        """May raise NoKey. It can block on the system's keyring, so do not call it on an event loop."""
        return Endpoint.choose(self._settings.current, self._key)

    async def describe(self, endpoint: Endpoint, name: str) -> Model:
        """This may query the server, which costs nothing."""
        model = await self._catalog.describe(endpoint, name)
        if endpoint.local:
            return replace(model, context_tokens=min(model.context_tokens, self._settings.current.local_context))
        return model

    async def send(
        self,
        endpoint: Endpoint,
        request: Request,
        *,
        turn: int | None = None,
        on_usage: OnUsage = ignore,
        on_text: OnText = ignore,
        on_search: OnText = ignore,
        on_wait: OnWait | None = None,
        after_wait: Callable[[], None] = lambda: None,
    ) -> Response:
        """`turn` is the stored turn that the cost is charged to.

        A temporary failure is retried only if `on_wait` can show the wait, and no text or web search has come yet.
        `after_wait` may raise, to say that the request must no longer go out.
        """
        request = await asyncio.to_thread(self.placeholders.hidden, request)
        restorer = StreamRestorer(self.placeholders, on_text)
        has_spoken = False

        def relay(text: str) -> None:
            nonlocal has_spoken
            has_spoken = True
            restorer.next_piece(text)

        def relay_search(query: str) -> None:
            nonlocal has_spoken
            has_spoken = True
            on_search(query)

        def record(usage: Usage) -> None:
            if not endpoint.local:
                usage = replace(usage, cost=cost_of(request["model"], usage))
            self._spending.record(ledger_name(endpoint, request["model"]), usage, turn)
            on_usage(usage)

        retries_done = 0
        while True:
            self._settings.require_fit_for_sending()
            if not endpoint.local:
                self._check_cap()
            try:
                response = await client.stream(endpoint, request, record, relay, relay_search)
                return replace(response, content=self.placeholders.restored(response.content))
            except ApiFailure as failure:
                if has_spoken or on_wait is None or retries_done == RETRIES or not failure.is_worth_waiting_for:
                    raise
                seconds = failure.wait or FIRST_WAIT_SECONDS * 2**retries_done
                on_wait(failure.cause, seconds)
            finally:
                restorer.finish()
            await asyncio.sleep(seconds)
            after_wait()
            retries_done += 1

    def require_room_for(self, cost: float, work: str, or_else: str) -> None:
        cap = self._settings.current.monthly_cap
        if cap is not None and (left := cap - (self._spending.this_month().cost or 0)) < cost:
            raise NotesError(
                f"{work} would cost about {dollars(cost)}, and this month's cap leaves {dollars(max(left, 0))}. "
                f"Raise it in the settings, or {or_else}.",
                remedy=Remedy.OPEN_SETTINGS,
            )

    def _check_cap(self) -> None:
        cap = self._settings.current.monthly_cap
        if cap is not None and (self._spending.this_month().cost or 0) >= cap:
            raise NotesError(
                f"This month's cap of {dollars(cap)} is reached, so nothing was sent. Raise it in the settings.",
                remedy=Remedy.OPEN_SETTINGS,
            )
