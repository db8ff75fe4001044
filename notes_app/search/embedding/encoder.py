"""Turns text into unit vectors, with a model that conversion.py has prepared."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from notes_app.search.embedding.token_matching import TABLE, NearWords

Vectors = NDArray[np.float32]
MANIFEST, GRAPH, TOKENIZER = "manifest.json", "model.onnx", "tokenizer.json"
WINDOW_OVERLAP_TOKENS = 16


@dataclass(frozen=True)
class Manifest:
    name: str
    fingerprint: str
    # "int8", "mixed" and "float" run on ONNX Runtime; "original" runs on sentence-transformers.
    form: str
    max_tokens: int
    query_prompt: str
    document_prompt: str
    # The cosine between unrelated texts, which differs widely between models.
    unrelated: float
    parity: float = 1

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        return cls(**json.loads((folder / MANIFEST).read_text("utf-8")))


class Encoder(Protocol):
    manifest: Manifest
    near_words: NearWords | None

    def query(self, text: str) -> Vectors: ...
    def document(self, text: str) -> Vectors: ...
    def knows(self, word: str) -> bool: ...


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled.astype(np.float32)


def to_blob(vector: Vectors) -> bytes:
    return vector.astype("<f2").tobytes()


def from_blobs(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)


class OnnxEncoder:
    """One text a run, on one thread: no padding, and an int8 vector never depends on its batch."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        self.manifest = manifest
        self._tokenizer = Tokenizer.from_str((folder / TOKENIZER).read_text("utf-8"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.near_words = NearWords(folder / GRAPH, self._tokenizer) if (folder / TABLE).exists() else None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 3
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(str(folder / GRAPH), options, ["CPUExecutionProvider"])

    def query(self, text: str) -> Vectors:
        return self._encode(self.manifest.query_prompt, text)

    def document(self, text: str) -> Vectors:
        return self._encode(self.manifest.document_prompt, text)

    def knows(self, word: str) -> bool:
        return len(self._tokenizer.encode(" " + word, add_special_tokens=False).ids) == 1

    def _encode(self, prompt: str, text: str) -> Vectors:
        """Text past the token limit is read in windows, and their vectors are averaged."""
        encoding = self._tokenizer.encode(prompt + text)
        ids, special = encoding.ids, encoding.special_tokens_mask
        windows = [ids]
        if len(ids) > self.manifest.max_tokens:
            opening = next(at for at, (_, end) in enumerate(encoding.offsets) if not special[at] and end > len(prompt))
            closing = len(ids) - special[::-1].index(0)
            room = self.manifest.max_tokens - opening - (len(ids) - closing)
            windows = [ids[:opening] + part + ids[closing:] for part in overlapping(ids[opening:closing], room)]
        total = sum(self._run(window) * len(window) for window in windows)
        return unit(np.asarray(total))

    def _run(self, ids: list[int]) -> Vectors:
        batch = np.array([ids or [0]], np.int64)
        return unit(self._session.run(None, {"ids": batch, "mask": np.ones_like(batch)})[0][0])


def overlapping(ids: list[int], room: int) -> list[list[int]]:
    """Windows of even length that cover every token."""
    overlap = min(WINDOW_OVERLAP_TOKENS, room // 4)
    count = max(-(-(len(ids) - overlap) // (room - overlap)), 1)
    step = max(-(-(len(ids) - overlap) // count), 1)
    return [ids[number * step : (number + 1) * step + overlap] for number in range(count)]


class CombinedEncoder:
    """Several models side by side. The cosine of two such vectors is a weighted mean of the models' cosines."""

    def __init__(self, parts: Sequence[Encoder]) -> None:
        self._parts, self.near_words = parts, parts[0].near_words
        manifests = [part.manifest for part in parts]
        # A model whose cosines all lie close together would otherwise have no say.
        spreads = [1 / (1 - manifest.unrelated) for manifest in manifests]
        self._weights = [spread**0.5 for spread in spreads]
        self.manifest = replace(
            manifests[0],
            name=" + ".join(manifest.name for manifest in manifests),
            fingerprint="+".join(manifest.fingerprint for manifest in manifests),
            unrelated=1 - len(parts) / sum(spreads),
        )

    def query(self, text: str) -> Vectors:
        return self._join([part.query(text) for part in self._parts])

    def document(self, text: str) -> Vectors:
        return self._join([part.document(text) for part in self._parts])

    def knows(self, word: str) -> bool:
        return self._parts[0].knows(word)

    def _join(self, vectors: list[Vectors]) -> Vectors:
        return unit(np.concatenate([vector * weight for vector, weight in zip(vectors, self._weights, strict=True)]))
