"""Gives waiting passages their vectors, newest first."""

import os
import sqlite3
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from notes_app.core.progress import Progress
from notes_app.core.words import plain_prose
from notes_app.search.embedding.model_choice import automatic_model
from notes_app.search.embedding.models import Models
from notes_app.search.index.database import IndexDatabase
from notes_app.search.index.space import without_preamble
from notes_app.storage.database import IN_LIST, as_list
from notes_app.storage.settings_file import SettingsFile

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Encoder

# Each thread needs working memory of its own.
MAX_THREADS = 8
# A batch is committed as a whole. Small ones let the window's work give way to a question soon.
PASSAGES_PER_THREAD = 24
PASSAGES_PER_GENTLE_THREAD = 8


@dataclass(frozen=True)
class _Pace:
    threads: int
    batch_size: int


@dataclass(frozen=True)
class _Embedding:
    vector: bytes
    tokens: bytes


class Embedder:
    """It keeps no state outside the index, so several threads and processes may run it at once."""

    def __init__(self, index: IndexDatabase, models: Models, settings: SettingsFile) -> None:
        self._index = index
        self._models = models
        self._settings = settings

    def wanted_model(self) -> str:
        """Cheap. An automatic choice that needs the language identifier is left to the next `run`."""
        return self._choose_model(may_identify=False)

    def _choose_model(self, *, may_identify: bool) -> str:
        chosen = self._settings.current.embedding_model.strip()
        if chosen in ("", "auto"):
            return automatic_model(self._index, may_identify=may_identify)
        return chosen

    def encoder(self) -> "Encoder | None":
        """The model that made the vectors in use, which is the only one a query may be encoded with."""
        name = self._index.meta("model name")
        if not name:
            return None
        return self._models.load(name, self._index.model)

    def waiting(self) -> int:
        return int(self._index.value("SELECT count(*) FROM waiting"))

    def run(
        self, *, prepare: bool = True, most: int | None = None, gently: bool = False
    ) -> Generator[Progress, None, int]:
        """Returns how many passages were embedded. Each batch is committed, so it may be abandoned at any event.

        `prepare` allows a download. `gently` leaves a core free.
        """
        if not self._index.value("SELECT 1 FROM passages"):
            return 0
        # Another model means embedding everything again, which a run of a few passages cannot do.
        may_change_model = most is None or not self._index.model
        name = self._choose_model(may_identify=may_change_model)
        if prepare:
            yield from self._models.prepare(name)
        if may_change_model and (fingerprint := self._models.fingerprint(name)):
            self._index.use_model(name, fingerprint)
        encoder = self.encoder() if self.waiting() else None
        if encoder is None:
            return 0
        return (yield from self._embed_waiting(encoder, _pace(gently), most))

    def _embed_waiting(self, encoder: "Encoder", pace: _Pace, most: int | None) -> Generator[Progress, None, int]:
        model = encoder.manifest.fingerprint
        embedded = 0
        started = time.monotonic()
        with ThreadPoolExecutor(pace.threads, "embed") as pool:
            while most is None or embedded < most:
                size = pace.batch_size if most is None else min(pace.batch_size, most - embedded)
                batch = self._most_urgent(model, size)
                # Another thread or process may have changed the model.
                if not batch or self._index.model != model:
                    break
                new = [passage for passage in batch if not passage["has_vector"]]
                self._store(model, [passage["id"] for passage in batch], _embed_all(encoder, pool, new))
                embedded += len(new)
                left = self.waiting()
                seconds_each = (time.monotonic() - started) / max(embedded, 1)
                yield Progress("embedding", embedded, embedded + left, seconds_left=left * seconds_each)
        # Less than a batch says nothing about the speed.
        if embedded >= pace.batch_size:
            self._index.set_meta("passages a second", embedded / (time.monotonic() - started))
        return embedded

    def _most_urgent(self, model: str, size: int) -> list[sqlite3.Row]:
        return self._index.rows(
            """SELECT id, digest, label, text, preamble,
                EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND model = ?) AS has_vector
            FROM waiting JOIN passages p ON id = passage ORDER BY urgency DESC, passage LIMIT ?""",
            model,
            size,
        )

    def _store(self, model: str, passages: list[int], embeddings: dict[bytes, _Embedding]) -> None:
        index = self._index
        with index.write():
            # A passage that was forgotten meanwhile must not leave its vector behind.
            still_there = set(index.column(f"SELECT digest FROM passages WHERE id {IN_LIST}", as_list(passages)))
            for digest, made in embeddings.items():
                if digest in still_there:
                    index.insert(
                        "vectors", "IGNORE", digest=digest, model=model, vector=made.vector, tokens=made.tokens
                    )
            index.attach_vectors(passages)


def _pace(gently: bool) -> _Pace:
    if gently:
        threads = min(max(_cores() - 1, 1), MAX_THREADS)
        return _Pace(threads, batch_size=threads * PASSAGES_PER_GENTLE_THREAD)
    threads = min(_cores(), MAX_THREADS)
    return _Pace(threads, batch_size=threads * PASSAGES_PER_THREAD)


def _cores() -> int:
    """Those that this process may use, where the system says."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _embed_all(encoder: "Encoder", pool: ThreadPoolExecutor, passages: list[sqlite3.Row]) -> dict[bytes, _Embedding]:
    """By digest, so that passages with the same text are embedded once."""
    texts: dict[bytes, str] = {}
    for passage in passages:
        body = without_preamble(passage["text"], passage["preamble"])
        texts.setdefault(passage["digest"], passage["label"] + plain_prose(body))
    # Longest first, so that the threads finish together.
    digests = sorted(texts, key=lambda digest: -len(texts[digest]))
    embeddings = pool.map(partial(_embed, encoder), [texts[digest] for digest in digests])
    return dict(zip(digests, embeddings, strict=True))


def _embed(encoder: "Encoder", text: str) -> _Embedding:
    from notes_app.search.embedding.encoder import to_blob

    tokens = encoder.near_words.tokens(text) if encoder.near_words else b""
    return _Embedding(vector=to_blob(encoder.document(text)), tokens=tokens)
