"""The connection to a vector server, which may be down at any moment."""

import os
import queue
import re
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from notes_app.core.errors import NotesError, Notify
from notes_app.core.log import report
from notes_app.indexing.space import Space
from notes_app.indexing.vectors.address import Address
from notes_app.indexing.vectors.store import BUSY_WAIT_SECONDS, Follower, Server
from notes_app.storage.files import file_lock, write_private

if TYPE_CHECKING:
    from notes_app.indexing.embedding.encoder import Vectors

# A server that failed is left alone for this long, so that not every search waits for it.
RETRY_SECONDS = 30
# An error is cut to this length, to fit a notice.
CAUSE_CHARS = 160
# PostgreSQL also takes a password among the options at the end of its address.
_PASSWORD_OPTION = re.compile(r"password=([^&]+)")
T = TypeVar("T")


def connect(address: Address) -> Server:
    try:
        if address.product == "chroma":
            from notes_app.indexing.vectors.chroma import ChromaServer

            return ChromaServer(address)
        if address.product == "qdrant":
            from notes_app.indexing.vectors.qdrant import QdrantServer

            return QdrantServer(address)
        from notes_app.indexing.vectors.postgres import PostgresServer

        return PostgresServer(address)
    except ImportError as error:
        extra = "qdrant" if address.product == "qdrant" else "postgres"
        raise NotesError(f'it needs a copy installed from source with pip install ".[{extra}]"') from error


class Remote:
    """Owns the connection, its stores, and whether the server is down. `_lock` guards all three.

    Any thread may call it, and reaches the server only inside `attempt`. `close` alone does not take the lock,
    so that quitting never waits for a stalled server; work that it cuts off fails as in any outage.
    """

    def __init__(self, address: Address, data_folder: Path, notify: Notify) -> None:
        self.address = address
        self._notify = notify
        self._machine_file = data_folder / "machine-id"
        # Two processes on this machine must not apply the same changes in different orders.
        self._turn_to_write = file_lock(self._machine_file)
        self._lock = threading.RLock()
        self._server: Server | None = None
        self._followers: dict[str, Follower] = {}
        self._is_down = False
        self._retry_at = 0.0

    def sync(self, space: Space) -> None:
        self.attempt(lambda server: self._catch_up(server, space))

    def search(self, space: Space, vector: "Vectors", limit: int, among: Sequence[int] | None) -> list[int] | None:
        """Returns None if the server cannot be used, or another thread is busy with it."""
        if not self._lock.acquire(timeout=BUSY_WAIT_SECONDS):
            return None
        try:
            return self.attempt(lambda server: self._catch_up(server, space).store.search(vector, limit, among))
        finally:
            self._lock.release()

    def count(self, spaces: Sequence[Space]) -> int | None:
        return self.attempt(lambda server: sum(self._catch_up(server, space).store.count() for space in spaces))

    def attempt(self, work: Callable[[Server], T]) -> T | None:
        """Returns None if the server cannot be used. The user is told once when it fails, and once when it is back."""
        with self._lock:
            if time.monotonic() < self._retry_at:
                return None
            try:
                if self._server is None:
                    self._server = _connect_in_time(self.address)
                result = work(self._server)
            except Exception as error:
                # Each client has errors of its own.
                self._went_down(error)
                return None
            if self._is_down:
                self._notify(f"The server {self.address.label} is back.")
            self._is_down = False
            return result

    def _went_down(self, error: Exception) -> None:
        report(error)
        self.close()
        self._retry_at = time.monotonic() + RETRY_SECONDS
        if not self._is_down:
            self._notify(
                f"The server {self.address.label} cannot be used ({_cause(error, self.address)}). "
                "The app works from its own data and will catch up."
            )
        self._is_down = True

    def _catch_up(self, server: Server, space: Space) -> Follower:
        """Sends the changes that no process on this machine has sent yet."""
        with self._turn_to_write:
            epoch = space.epoch
            sent = self._last_sent(space, epoch)
            follower = self._followers.get(space.slug)
            if follower is None or follower.epoch != epoch:
                follower = self._open_store(server, space, epoch, sent)
            else:
                follower.seq = sent
                follower.catch_up(space)
            if follower.seq != sent:
                space.index.set_meta(self._progress_key(space), f"{epoch} {follower.seq}")
            self._followers[space.slug] = follower
            return follower

    def _progress_key(self, space: Space) -> str:
        return f"sent to {self.address.label} {space.slug}"

    def _last_sent(self, space: Space, epoch: str) -> int:
        sent_epoch, _, seq = str(space.index.meta(self._progress_key(space)) or "").partition(" ")
        return int(seq) if sent_epoch == epoch else 0

    def _open_store(self, server: Server, space: Space, epoch: str, sent: int) -> Follower:
        """Opens and fills a store. Its name has the machine and the epoch, so no two machines or models share it."""
        prefix = f"na_{self._machine_id()}_{space.slug}_"
        name = prefix + epoch
        for other in server.store_names():
            if other.startswith(prefix) and other != name:
                server.drop(other)
        follower = Follower(server.store(name), epoch, sent)
        follower.catch_up(space)
        if follower.store.count() < space.vector_count():
            # The server lost data, or is another one at the same address.
            follower.seq = 0
            follower.catch_up(space)
        return follower

    def _machine_id(self) -> str:
        if not self._machine_file.exists():
            write_private(self._machine_file, os.urandom(5).hex())
        return self._machine_file.read_text("utf-8").strip()

    def close(self) -> None:
        server = self._server
        self._server = None
        self._followers.clear()
        if server is None:
            return
        try:
            server.close()
        except Exception as error:
            report(error)


def _connect_in_time(address: Address) -> Server:
    """Connects on a daemon thread, since Chroma's client greets the server before a timeout can be set."""
    outcomes: queue.SimpleQueue[Server | Exception] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcomes.put(connect(address))
        except Exception as error:
            outcomes.put(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        outcome = outcomes.get(timeout=address.TIMEOUT_SECONDS)
    except queue.Empty:
        raise TimeoutError("it does not answer") from None
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _cause(error: Exception, address: Address) -> str:
    """The first line of a client's error, without the credentials that it may quote."""
    lines = str(error).strip().splitlines()
    text = lines[0] if lines else type(error).__name__
    for secret in (address.url, address.token, *_PASSWORD_OPTION.findall(address.url)):
        if secret:
            text = text.replace(secret, "…")
    return text[:CAUSE_CHARS].rstrip(".")
