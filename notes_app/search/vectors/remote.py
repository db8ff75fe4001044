"""The connection to a vector server, which may be down at any moment."""

import os
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from notes_app.core.errors import NotesError, Notify
from notes_app.core.log import report
from notes_app.search.index.database import Space
from notes_app.search.vectors.address import Address
from notes_app.search.vectors.follower import Follower
from notes_app.search.vectors.store import Server
from notes_app.storage.files import file_lock, write_private

RETRY_SECONDS = 30
T = TypeVar("T")


def connect(address: Address) -> Server:
    try:
        if address.product == "chroma":
            from notes_app.search.vectors.chroma import ChromaServer

            return ChromaServer(address)
        if address.product == "qdrant":
            from notes_app.search.vectors.qdrant import QdrantServer

            return QdrantServer(address)
        from notes_app.search.vectors.postgres import PostgresServer

        return PostgresServer(address)
    except ImportError as error:
        extra = "qdrant" if address.product == "qdrant" else "postgres"
        raise NotesError(f'it needs a copy installed from source with pip install ".[{extra}]"') from error


class Remote:
    def __init__(self, address: Address, data_folder: Path, notify: Notify) -> None:
        self.address, self._notify = address, notify
        self.lock = threading.RLock()
        self.down = False
        self._machine_file = data_folder / "machine-id"
        # Two processes here must not apply the same changes in different orders.
        self._turn_to_write = file_lock(self._machine_file)
        self._server: Server | None = None
        self._retry_at = 0.0
        self._followers: dict[str, Follower] = {}

    def attempt(self, work: Callable[[Server], T]) -> T | None:
        """None if the server cannot be used. The user is told once when it goes, and once when it is back."""
        with self.lock:
            if time.monotonic() < self._retry_at:
                return None
            try:
                self._server = self._server or self._connect_in_time()
                result = work(self._server)
            except Exception as error:
                # Each client has errors of its own.
                report(error)
                self.close()
                self._retry_at = time.monotonic() + RETRY_SECONDS
                if not self.down:
                    self._notify(
                        f"The server {self.address.label} cannot be used ({self._cause(error)}). "
                        "The app works from its own data and will catch up."
                    )
                self.down = True
                return None
            if self.down:
                self._notify(f"The server {self.address.label} is back.")
            self.down = False
            return result

    def _connect_in_time(self) -> Server:
        """Chroma's client greets the server before a timeout can be set."""
        outcome: list[Server | Exception] = []

        def work() -> None:
            try:
                outcome.append(connect(self.address))
            except Exception as error:
                outcome.append(error)

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        thread.join(self.address.TIMEOUT_SECONDS)
        result = outcome[0] if outcome else TimeoutError("it does not answer")
        if isinstance(result, Exception):
            raise result
        return result

    def _cause(self, error: Exception) -> str:
        text = (str(error).strip().splitlines() or [type(error).__name__])[0]
        for secret in filter(
            None, (self.address.url, self.address.token, *re.findall(r"password=([^&]+)", self.address.url))
        ):
            text = text.replace(secret, "…")
        return text[:160].rstrip(".")

    def opened(self, space: Space) -> Follower | None:
        return self._followers.get(space.slug)

    def catch_up(self, server: Server, space: Space) -> Follower:
        """Names carry the machine and the epoch, so machines and models never meet in one store."""
        with self._turn_to_write:
            if not self._machine_file.exists():
                write_private(self._machine_file, os.urandom(5).hex())
            prefix = f"na_{self._machine_file.read_text('utf-8').strip()}_{space.slug}_"
            epoch = space.epoch
            cursor = f"sent to {self.address.label} {space.slug}"
            sent_epoch, _, seq = str(space.index.meta(cursor) or "").partition(" ")
            sent = int(seq) if sent_epoch == epoch else 0
            follower = self._followers.get(space.slug)
            is_new = follower is None or follower.epoch != epoch
            if follower is None or is_new:
                for name in server.store_names():
                    if name.startswith(prefix) and name != prefix + epoch:
                        server.drop(name)
                follower = Follower(server.store(prefix + epoch), epoch)
            follower.seq = sent
            follower.catch_up(space)
            if is_new and follower.store.count() < space.vector_count():
                # The server lost data, or is another one at the same address.
                follower.seq = 0
                follower.catch_up(space)
            if follower.seq != sent:
                space.index.set_meta(cursor, f"{epoch} {follower.seq}")
            self._followers[space.slug] = follower
            return follower

    def close(self) -> None:
        server, self._server = self._server, None
        self._followers.clear()
        try:
            if server:
                server.close()
        except Exception as error:
            report(error)
