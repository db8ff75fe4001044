"""Gives waiting passages their vectors, newest first."""

import os
import time
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from notes_app.core.progress import Progress
from notes_app.search.embedding.language import automatic_model
from notes_app.search.embedding.models import Models
from notes_app.search.index.database import IndexDatabase, embedded_text
from notes_app.storage.database import IN_LIST, as_list
from notes_app.storage.settings import SettingsFile

if TYPE_CHECKING:
    from notes_app.search.embedding.encoder import Encoder

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_THREADS = 8
PASSAGES_PER_THREAD = 24


class Embedder:
    def __init__(self, index: IndexDatabase, models: Models, settings: SettingsFile) -> None:
        self._index, self._models, self._settings = index, models, settings

    def wanted_model(self) -> str:
        chosen = self._settings.current.embedding_model.strip()
        return automatic_model(self._index) if chosen in ("", "auto") else chosen

    def encoder(self) -> "Encoder | None":
        """The model that made the vectors in use, which is the only one a query may be encoded with."""
        name = self._index.meta("model name")
        return self._models.load(name, self._index.model) if name else None

    def waiting(self) -> int:
        return int(self._index.value("SELECT count(*) FROM waiting"))

    def run(
        self, *, prepare: bool = True, most: int | None = None, gently: bool = False
    ) -> Generator[Progress, None, int]:
        """Returns how many passages were embedded. Each batch is committed, so it may be abandoned at any event."""
        if not self._index.value("SELECT 1 FROM passages"):
            return 0
        name = self.wanted_model()
        if prepare:
            yield from self._models.prepare(name)
        if (fingerprint := self._models.fingerprint(name)) and (most is None or not self._index.model):
            self._index.use_model(name, fingerprint)
        encoder = self.encoder() if self.waiting() else None
        if encoder is None:
            return 0
        threads = min(max(CORES - 1, 1) if gently else CORES, MAX_THREADS)
        size = threads * (PASSAGES_PER_THREAD // 3 if gently else PASSAGES_PER_THREAD)
        embedded, started = 0, time.monotonic()
        with ThreadPoolExecutor(threads, "embed") as pool:
            while most is None or embedded < most:
                done = self._embed_batch(encoder, pool, size if most is None else min(size, most - embedded))
                if done is None:
                    break
                embedded += done
                left = self.waiting()
                seconds_left = left * (time.monotonic() - started) / max(embedded, 1)
                yield Progress("embedding", embedded, embedded + left, seconds_left=seconds_left)
        if embedded >= size:
            self._index.set_meta("passages a second", embedded / (time.monotonic() - started))
        return embedded

    def _embed_batch(self, encoder: "Encoder", pool: ThreadPoolExecutor, size: int) -> int | None:
        from notes_app.search.embedding.encoder import to_blob

        index, model = self._index, encoder.manifest.fingerprint
        rows = index.rows(
            """SELECT id, digest, label, text, preamble,
                EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND model = ?) AS stored
            FROM waiting JOIN passages p ON id = passage ORDER BY urgency DESC, passage LIMIT ?""",
            model,
            size,
        )
        if not rows or index.model != model:
            return None
        texts: dict[bytes, str] = {}
        for row in rows:
            if not row["stored"]:
                texts.setdefault(row["digest"], embedded_text(row["label"], row["text"], row["preamble"]))
        # Longest first, so that the threads finish together.
        digests = sorted(texts, key=lambda digest: -len(texts[digest]))

        def encode(text: str) -> tuple[bytes, bytes]:
            return to_blob(encoder.document(text)), encoder.near_words.tokens(text) if encoder.near_words else b""

        encoded = list(pool.map(encode, map(texts.__getitem__, digests)))
        with index.write():
            ids = [row["id"] for row in rows]
            # A passage that was forgotten meanwhile must not leave its vector behind.
            still_there = set(index.column(f"SELECT digest FROM passages WHERE id {IN_LIST}", as_list(ids)))
            for digest, (vector, tokens) in zip(digests, encoded, strict=True):
                if digest in still_there:
                    index.insert("vectors", "IGNORE", digest=digest, model=model, vector=vector, tokens=tokens)
            index.attach_vectors(ids)
        return sum(not row["stored"] for row in rows)
