"""Every call to a model goes through here: it applies the monthly cap and records what the call used."""

from dataclasses import replace

from notes_app.assistant.api import client
from notes_app.assistant.api.client import OnText, OnUsage, OnWait, Request, Response
from notes_app.assistant.api.endpoint import Endpoint
from notes_app.assistant.api.prices import cost_of
from notes_app.assistant.api.spending import Spending
from notes_app.assistant.api.usage import Usage, dollars
from notes_app.core.errors import NotesError, Remedy
from notes_app.core.progress import ignore
from notes_app.storage.api_key import ApiKey
from notes_app.storage.settings import SettingsFile


class MeteredApi:
    def __init__(self, settings: SettingsFile, key: ApiKey, spending: Spending) -> None:
        self._settings = settings
        self._key = key
        self._spending = spending

    def endpoint(self) -> Endpoint:
        """Raises NoKey. It may wait for the system's keyring, so it is not for an event loop."""
        return Endpoint.choose(self._settings.current, self._key)

    async def send(
        self,
        endpoint: Endpoint,
        request: Request,
        *,
        turn: int | None = None,
        on_usage: OnUsage = ignore,
        on_text: OnText = ignore,
        on_wait: OnWait | None = None,
    ) -> Response:
        """`turn` is the stored turn that the cost is put down to."""
        self._settings.require_exclusions()
        if not endpoint.local:
            self._check_cap()

        def record(usage: Usage) -> None:
            if not endpoint.local:
                usage = replace(usage, cost=cost_of(request["model"], usage))
            self._spending.record(request["model"], usage, turn)
            on_usage(usage)

        return await client.stream(endpoint, request, record, on_text, on_wait)

    def _check_cap(self) -> None:
        cap = self._settings.current.monthly_cap
        if cap is not None and (self._spending.this_month().cost or 0) >= cap:
            raise NotesError(
                f"This month's cap of {dollars(cap)} is reached, so nothing was sent. Raise it in the settings.",
                remedy=Remedy.OPEN_SETTINGS,
            )
