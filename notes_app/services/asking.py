"""Asking Claude: turns, and the background jobs that follow them."""

import asyncio
from collections.abc import Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from notes_app.assistant.api.client import list_models, load_sdk
from notes_app.assistant.api.endpoint import Endpoint, NoKey
from notes_app.assistant.api.failures import KEY_NOT_ACCEPTED, ApiFailure
from notes_app.assistant.api.model_catalog import is_deprecated
from notes_app.assistant.context import TurnContext
from notes_app.assistant.events import Emit
from notes_app.assistant.intents import Ask, Intent, Retry
from notes_app.assistant.parts import Parts
from notes_app.assistant.read_all.plan import ReadAllQuery, offer_read_all
from notes_app.assistant.recall.gather import Recalled, gather
from notes_app.assistant.start import start_turn
from notes_app.assistant.turn import TurnRun
from notes_app.conversations.attachments import Attaching
from notes_app.conversations.read_all import QuoteCache, ReadAllOffer
from notes_app.conversations.turns import Turn, new_conversation_id
from notes_app.core.errors import NotesError, Remedy
from notes_app.core.hits import NO_FILTERS, Filters
from notes_app.core.sources import Source
from notes_app.core.text import well_formed
from notes_app.jobs.extraction import Estimate, estimate_distilling, queue_distilling
from notes_app.jobs.runner import queue_jobs_after, work_on_jobs
from notes_app.services.syncing import catch_up

T = TypeVar("T")


class AskingService:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def get_ready(self) -> None:
        """Imports the SDK if there is a model to ask. Nothing is sent, and a failure is left for the turn to report."""
        with suppress(NotesError):
            self.check_can_ask()
            load_sdk()

    def start(self, intent: Intent, emit: Emit) -> TurnRun:
        """Stores the question, and returns the run for the caller's event loop."""
        self._parts.settings.require_fit_for_sending()
        store = self._parts.store_of(intent.conversation)
        return start_turn(self._parts, store, intent, emit, partial(queue_jobs_after, self._parts))

    def ask(
        self,
        question: str | None,
        conversation: str | None,
        emit: Emit,
        attachments: Sequence[Attaching] = (),
        filters: Filters = NO_FILTERS,
        *,
        read_all: bool = False,
        searches_web: bool | None = None,
    ) -> Turn:
        """Runs a whole turn and waits for it. The index is brought up to date first."""
        if conversation:
            self._parts.conversations.get(conversation)
        else:
            conversation = new_conversation_id()
        if question is None:
            if attachments or filters != NO_FILTERS:
                raise NotesError("A retry keeps its own attachments and filters. To change them, ask a new question.")
            if searches_web is not None:
                self._parts.conversations.set_searches_web(conversation, searches_web)
            return self.carry_out(Retry(conversation), emit)
        scope: tuple[Source, ...] = ()
        if filters.folder:
            scope = (self._parts.engine.folders.all().require_named(filters.folder).source(""),)
        if not read_all and filters == Filters(folder=filters.folder):
            # The scope limits the search just as well, and unlike a filter it leaves memories and mentions in use.
            filters = NO_FILTERS
        look_for = question if read_all else ""
        asked = Ask(
            conversation, question, None, tuple(attachments), scope, filters, look_for, searches_web=searches_web
        )
        return self.carry_out(asked, emit)

    def carry_out(self, intent: Intent, emit: Emit) -> Turn:
        """Runs a whole turn as `ask` does, for any intent."""
        run = self.start(intent, emit)
        try:
            catch_up(self._parts, notes=True)
            return run_to_end(run.run())
        finally:
            run.release_lease()

    def offer_read_all(self, conversation: str, question: str, filters: Filters) -> ReadAllOffer:
        """Estimates a read-all for this question. Nothing is sent."""
        parts = self._parts
        store = parts.store_of(conversation)
        cache = QuoteCache(store.database)
        scope = next((turn.scope for turn in store.turns(conversation, last=1)), ())
        asked = ReadAllQuery(well_formed(question).strip(), filters, scope)
        return parts.upkeep.with_repair(lambda: offer_read_all(parts.engine, parts.settings.current, cache, asked))

    def list_models(self, typed_key: str = "", typed_workspace: str | None = None) -> list[str]:
        """Lists the models that are not deprecated. This also tests a key and a workspace typed into the settings."""
        settings = self._parts.settings.current
        if typed_workspace is not None:
            settings = settings._replace(workspace=typed_workspace)
        try:
            listings = run_to_end(list_models(Endpoint.choose(settings, self._parts.key, typed_key)))
            return [name for name, listing in listings.items() if not is_deprecated(listing)]
        except ApiFailure as failure:
            if failure.remedy in (Remedy.OPEN_SETTINGS, Remedy.OPEN_ADVANCED):
                # The user is in the settings already, so the advice to open them is dropped.
                raise NotesError(f"{failure.cause}.") from None
            raise

    def check_key(self, typed_key: str) -> None:
        """Raises only if the API refuses the key. Being offline must not keep anyone from starting."""
        try:
            run_to_end(list_models(Endpoint.choose(self._parts.settings.current, self._parts.key, typed_key)))
        except ApiFailure as failure:
            if failure.cause == KEY_NOT_ACCEPTED:
                raise NotesError(f"{failure.cause}. Check it, or leave it empty for now.") from None
            self._parts.notify(f"The key could not be checked. {failure}")

    def check_can_ask(self) -> None:
        """Raises if there is neither a key nor a local model."""
        self._parts.api.endpoint()

    async def do_some_jobs(self, most: int) -> int:
        """Works on the queue for the window, and counts the jobs tried. Without a key, jobs wait."""
        if not self._parts.settings.is_fit_for_sending:
            return 0
        try:
            return await work_on_jobs(self._parts, early=False, bulk=True, most=most)
        except NoKey:
            return 0

    def do_queued_jobs(self, *, distil: bool = False) -> None:
        """Works through the queue before a command ends. A job that fails stays queued."""
        try:
            self._parts.settings.require_fit_for_sending()
            run_to_end(work_on_jobs(self._parts, early=True, bulk=distil))
        except NotesError as error:
            self._parts.notify(f"Background work stays queued: {error}")
        catch_up(self._parts, notes=False)

    def queued_jobs(self) -> int:
        return self._parts.jobs.count()

    def estimate_distilling(self) -> Estimate:
        return estimate_distilling(self._parts.conversations, self._parts.settings.current)

    def queue_distilling(self) -> None:
        self.check_can_ask()
        queue_distilling(self._parts.conversations, self._parts.jobs)

    def recall(self, question: str) -> Recalled:
        """Shows what recall would send, with Claude's budget. It needs no key. A local model may get less."""
        parts = self._parts
        text = well_formed(question).strip()
        return parts.upkeep.with_repair(lambda: gather(TurnContext(parts, parts.settings.current), text))


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """Waits for a coroutine, even inside a running event loop, as in a notebook. That loop is blocked meanwhile."""
    if not _loop_is_running():
        return asyncio.run(work)
    # A thread can run only one loop, so the work gets a thread of its own.
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> T:
        with asyncio.Runner(loop_factory=lambda: loop):
            return loop.run_until_complete(task)

    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(run).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
