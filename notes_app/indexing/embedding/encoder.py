"""Runs a prepared model: turns text into unit vectors, and matches near words through the model's token table.

The token table has one input vector for each token. It is most of a model's size, so it is memory-mapped.
"""

import json
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from notes_app.core.onnx_runtime import load_runtime
from notes_app.indexing.embedding.manifest import (
    FINGERPRINT_JOINER,
    GRAPH,
    NAME_JOINER,
    TOKEN_TABLE,
    TOKEN_VECTORS,
    TOKENIZER,
    Manifest,
)

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

Vectors = NDArray[np.float32]
Tokens = list[int] | NDArray[np.intp]

# This length stands in for that of a zero vector, which cannot be divided by.
TINY_LENGTH = 1e-9
# A token table with more numbers than this gets four bits for each instead of eight, though that decodes more slowly.
LARGE_TABLE = 20_000_000
# With four bits, this many numbers share a scale. One scale for a whole row loses five times as much.
NUMBERS_PER_SCALE = 32

_CODES = "token-codes.npy"
_SCALES = "token-scales.npy"
_LENGTHS = "token-lengths.npy"
_MEAN = "token-mean.npy"
# Four bits count from 0 to 15, and stand for -7.5 to 7.5.
_MIDDLE = 7.5
# This table decodes a byte into its two four-bit numbers.
_NUMBERS_IN_BYTE = np.array([(byte // 16 - _MIDDLE, byte % 16 - _MIDDLE) for byte in range(256)], np.float32)
_ROWS_AT_ONCE = 8192

# Two tokens with this cosine are as good as the same word.
SAME_WORD = 0.5
# Tokens are compared this many at a time, so that their vectors stay in the processor's cache.
BLOCK = 128
_STORED_TOKEN = np.dtype("<u4")
# This token stands in for a passage without tokens, since reduceat cannot take an empty run.
_TOKEN_ZERO = bytes(_STORED_TOKEN.itemsize)
_NOT_COMPARED = -1

# Vectors are stored as 16-bit floats, which halves the index and moves a cosine by next to nothing.
STORED_NUMBER = np.dtype("<f2")
WINDOW_OVERLAP_TOKENS = 16
_LOG_ERRORS_ONLY = 3
# This optimisation is switched off: its fused operator takes several times as long as the two that it replaces.
_SLOWER_WHEN_FUSED = {"SkipLayerNormFusion"}


class TokenTable(Protocol):
    def __len__(self) -> int: ...

    def directions(self, tokens: Tokens) -> Vectors:
        """Returns the tokens' rows, centred and of unit length. Uncentred rows all lean one way, and look alike."""


class NearWords:
    """Matches a query's words with near ones ("boat", "ferry"), which one vector for a whole passage blurs.

    It compares rows of the token table, and so costs no inference.
    """

    def __init__(self, table: TokenTable, tokenizer: "Tokenizer") -> None:
        self._table = table
        self._tokenizer = tokenizer

    def tokens(self, text: str) -> bytes:
        """The result is stored beside a passage's vector, so that a search need not tokenise its candidates."""
        distinct = set(self._tokenizer.encode(text, add_special_tokens=False).ids)
        return np.array(sorted(distinct), _STORED_TOKEN).tobytes()

    def matcher(self, text: str, weigh: Callable[[str], float]) -> "Matcher | None":
        """`weigh` says what each piece of the query counts for. If none counts, there is no matcher."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        weight_of_token = {}
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            if weight := weigh(text[start:end]):
                weight_of_token[token] = weight
        return Matcher(self._table, weight_of_token) if weight_of_token else None


class Matcher:
    """Scores passages from 0 to 1 by how near their nearest token is to each of the query's. It serves one thread.

    Passages share most of their tokens, so each token is compared with the query once, however often this is called.
    """

    def __init__(self, table: TokenTable, weight_of_token: dict[int, float]) -> None:
        self._table = table
        self._asked = table.directions(list(weight_of_token))
        self._weights = np.array(list(weight_of_token.values()), np.float32) / sum(weight_of_token.values())
        # A row for each token of the query, and a column for each token that has been compared.
        self._cosines: Vectors = np.empty((len(self._asked), 0), np.float32)
        self._column_of_token = np.full(len(table), _NOT_COMPARED, np.int32)

    def __call__(self, passages: Sequence[bytes]) -> Vectors:
        """Takes each passage's stored tokens. All go through NumPy at once, as runs laid end to end."""
        runs = [tokens or _TOKEN_ZERO for tokens in passages]
        all_tokens = np.frombuffer(b"".join(runs), _STORED_TOKEN).astype(np.intp)
        run_starts = np.cumsum([0, *map(len, runs[:-1])]) // _STORED_TOKEN.itemsize
        is_held = np.zeros(len(self._table), bool)
        is_held[all_tokens] = True
        held = np.flatnonzero(is_held)
        self._compare(held[self._column_of_token[held] == _NOT_COMPARED])

        nearness = self._cosines.take(self._column_of_token[all_tokens], axis=1)
        nearest = np.maximum.reduceat(nearness, run_starts, axis=1)
        scores: Vectors = self._weights @ np.clip(nearest / SAME_WORD, 0, 1)
        return scores

    def _compare(self, tokens: NDArray[np.intp]) -> None:
        self._column_of_token[tokens] = self._cosines.shape[1] + np.arange(len(tokens))
        blocks = (tokens[at : at + BLOCK] for at in range(0, len(tokens), BLOCK))
        cosines = [self._asked @ self._table.directions(block).T for block in blocks]
        self._cosines = np.concatenate([self._cosines, *cosines], axis=1)


class Encoder(Protocol):
    """Any number of threads may use an encoder at once."""

    manifest: Manifest
    near_words: NearWords | None

    def query(self, text: str) -> Vectors: ...

    def document(self, text: str) -> Vectors: ...

    def knows(self, word: str) -> bool:
        """Whether the model has a token for the whole word, which is then no misspelling."""


class OnnxEncoder:
    """Each run takes one text on one thread, so there is no padding, and an int8 vector never depends on its batch."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        onnxruntime = load_runtime()
        from tokenizers import Tokenizer

        self.manifest = manifest
        self._tokenizer = Tokenizer.from_str((folder / TOKENIZER).read_text("utf-8"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._table = open_table(folder)
        self.near_words = None if self._table is None else NearWords(self._table, self._tokenizer)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.log_severity_level = _LOG_ERRORS_ONLY
        # The runtime would otherwise keep a memory plan for each length of text.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            str(folder / GRAPH), options, ["CPUExecutionProvider"], disabled_optimizers=_SLOWER_WHEN_FUSED
        )

    def query(self, text: str) -> Vectors:
        return self._encode(self.manifest.query_prompt, text)

    def document(self, text: str) -> Vectors:
        return self._encode(self.manifest.document_prompt, text)

    def knows(self, word: str) -> bool:
        # Some tokenizers spell a word differently at the start of a text.
        return len(self._tokenizer.encode(" " + word, add_special_tokens=False).ids) == 1

    def _encode(self, prompt: str, text: str) -> Vectors:
        """Text past the token limit is encoded in windows, and their vectors are averaged."""
        windows = self._windows(self._tokenizer.encode(prompt + text), len(prompt))
        total = sum(self._run(window) * len(window) for window in windows)
        return unit(np.asarray(total))

    def _windows(self, encoding: "Encoding", prompt_chars: int) -> list[list[int]]:
        """Each window has the prompt and the model's special tokens around its part of the text."""
        ids = encoding.ids
        if len(ids) <= self.manifest.max_tokens:
            return [ids]
        is_special = encoding.special_tokens_mask
        in_text = [at for at, (_, end) in enumerate(encoding.offsets) if not is_special[at] and end > prompt_chars]
        start, stop = in_text[0], in_text[-1] + 1
        opening, closing = ids[:start], ids[stop:]
        room = self.manifest.max_tokens - len(opening) - len(closing)
        return [opening + part + closing for part in overlapping(ids[start:stop], room)]

    def _run(self, ids: list[int]) -> Vectors:
        # The graph cannot take a text of no tokens.
        (vectors,) = self._session.run(None, self._inputs(ids or [0]))
        return unit(vectors[0])

    def _inputs(self, ids: list[int]) -> dict[str, NDArray[np.number]]:
        if isinstance(self._table, PackedTable):
            return {TOKEN_VECTORS: self._table.vectors(ids)[None]}
        batch = np.array([ids], np.int64)
        return {"ids": batch, "mask": np.ones_like(batch)}


class CombinedEncoder:
    """Several models side by side. The cosine of two such vectors is a weighted mean of the models' cosines."""

    def __init__(self, parts: Sequence[Encoder]) -> None:
        self._parts = parts
        self.near_words = parts[0].near_words
        manifests = [part.manifest for part in parts]
        # A model whose cosines all lie close together would otherwise have no say.
        spreads = [1 / (1 - manifest.unrelated) for manifest in manifests]
        # A cosine multiplies two vectors, so each carries the square root.
        self._weights = [spread**0.5 for spread in spreads]
        self.manifest = replace(
            manifests[0],
            name=NAME_JOINER.join(manifest.name for manifest in manifests),
            fingerprint=FINGERPRINT_JOINER.join(manifest.fingerprint for manifest in manifests),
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


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), TINY_LENGTH)
    return scaled.astype(np.float32)


def to_blob(vector: Vectors) -> bytes:
    return vector.astype(STORED_NUMBER).tobytes()


def from_blobs(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), STORED_NUMBER).reshape(len(blobs), -1).astype(np.float32)


def overlapping(ids: list[int], room: int) -> list[list[int]]:
    """Returns windows of even length, none longer than `room`, that cover every token."""
    overlap = min(WINDOW_OVERLAP_TOKENS, room // 4)
    to_cover = len(ids) - overlap
    count = max(math.ceil(to_cover / (room - overlap)), 1)
    step = max(math.ceil(to_cover / count), 1)
    return [ids[start : start + step + overlap] for start in range(0, count * step, step)]


def open_table(folder: Path) -> TokenTable | None:
    if (folder / _CODES).exists():
        return PackedTable(folder)
    return TableInGraph(folder) if (folder / TOKEN_TABLE).exists() else None


class PackedTable:
    """A quantised token table in files beside a built graph, which takes these vectors instead of token ids."""

    def __init__(self, folder: Path) -> None:
        # The files are viewed as plain arrays, since NumPy's class for mapped files makes every operation slower.
        self._codes = np.asarray(np.load(folder / _CODES, mmap_mode="r"))
        self._scales = np.asarray(np.load(folder / _SCALES, mmap_mode="r"))
        self._lengths = np.load(folder / _LENGTHS)
        self._mean = np.load(folder / _MEAN)

    def __len__(self) -> int:
        return len(self._codes)

    def directions(self, tokens: Tokens) -> Vectors:
        return _decoded(self._codes.take(tokens, axis=0), self._scales.take(tokens, axis=0))

    def vectors(self, tokens: Tokens) -> Vectors:
        rows: Vectors = self.directions(tokens) * self._lengths[tokens, None] + self._mean
        return rows


def write_packed_table(folder: Path, table: Vectors) -> None:
    mean = table.mean(axis=0, dtype=np.float64).astype(np.float32)
    in_four_bits = table.size > LARGE_TABLE and table.shape[1] % NUMBERS_PER_SCALE == 0
    pack = _in_four_bits if in_four_bits else _in_eight_bits
    all_codes, all_scales, all_lengths = [], [], []
    for start in range(0, len(table), _ROWS_AT_ONCE):
        codes, scales = pack(table[start : start + _ROWS_AT_ONCE] - mean)
        lengths = _lengths(_decoded(codes, scales))
        all_codes.append(codes)
        # With the length divided out of the scales, decoding gives unit vectors at once.
        all_scales.append((scales / lengths[:, None]).astype(np.float16))
        all_lengths.append(lengths)
    np.save(folder / _CODES, np.concatenate(all_codes))
    np.save(folder / _SCALES, np.concatenate(all_scales))
    np.save(folder / _LENGTHS, np.concatenate(all_lengths))
    np.save(folder / _MEAN, mean)


def _in_eight_bits(rows: Vectors) -> tuple[NDArray[np.integer], Vectors]:
    """Returns a signed byte for each number, and a scale for each row."""
    scales = _largest(rows) / np.float32(127)
    return np.round(rows / scales).astype(np.int8), scales


def _in_four_bits(rows: Vectors) -> tuple[NDArray[np.integer], Vectors]:
    """Returns an unsigned byte for each two numbers, and several scales for each row."""
    blocks = rows.reshape(len(rows), -1, NUMBERS_PER_SCALE)
    scales = _largest(blocks) / _MIDDLE
    halves = np.round(blocks / scales + _MIDDLE).astype(np.uint8).reshape(len(rows), -1)
    return halves[:, 0::2] * 16 + halves[:, 1::2], scales.reshape(len(rows), -1)


def _decoded(codes: NDArray[np.integer], scales: NDArray[np.floating]) -> Vectors:
    numbers = codes.astype(np.float32) if codes.dtype == np.int8 else _NUMBERS_IN_BYTE.take(codes, axis=0)
    blocks = numbers.reshape(*scales.shape, -1)
    blocks *= scales.astype(np.float32)[..., None]
    return blocks.reshape(len(codes), -1)


def _largest(numbers: Vectors) -> Vectors:
    largest: Vectors = np.maximum(np.abs(numbers).max(axis=-1, keepdims=True), TINY_LENGTH)
    return largest


def _lengths(vectors: Vectors) -> Vectors:
    sums_of_squares = np.einsum("ij,ij->i", vectors, vectors)
    lengths: Vectors = np.maximum(np.sqrt(sums_of_squares), TINY_LENGTH)
    return lengths


@dataclass(frozen=True)
class _PlaceInGraph:
    offset: int
    dtype: str
    shape: list[int]
    mean: list[float]


class TableInGraph:
    """The table of an exported graph, found by its place in that file."""

    def __init__(self, folder: Path) -> None:
        place = _PlaceInGraph(**json.loads((folder / TOKEN_TABLE).read_text("utf-8")))
        self._table = np.asarray(np.memmap(folder / GRAPH, place.dtype, "r", place.offset, tuple(place.shape)))
        self._mean = np.array(place.mean, np.float32)

    def __len__(self) -> int:
        return len(self._table)

    def directions(self, tokens: Tokens) -> Vectors:
        rows: Vectors = self._table.take(tokens, axis=0).astype(np.float32)
        rows -= self._mean
        rows /= _lengths(rows)[:, None]
        return rows


def describe_table_in_graph(folder: Path, table: NDArray[np.generic]) -> None:
    place = _PlaceInGraph(
        offset=(folder / GRAPH).read_bytes().index(table.tobytes()),
        dtype=table.dtype.str,
        shape=list(table.shape),
        mean=table.mean(axis=0, dtype=np.float64).tolist(),
    )
    (folder / TOKEN_TABLE).write_text(json.dumps(asdict(place)), "utf-8")
