"""Matches a query's words with near ones ("boat", "ferry"), which one vector for a whole passage blurs."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from notes_app.search.embedding.manifest import TOKEN_TABLE

if TYPE_CHECKING:
    from tokenizers import Tokenizer

# Two tokens this close are as good as the same word.
SAME_WORD = 0.5
# So many tokens' vectors stay in the processor's cache.
BLOCK = 256
# Stands in for the length of a zero vector, which cannot be divided by.
TINY_LENGTH = 1e-9
_STORED_TOKEN = np.dtype("<u4")
# Stands in for a passage without tokens, since reduceat cannot take an empty run.
_TOKEN_ZERO = bytes(_STORED_TOKEN.itemsize)

Floats = NDArray[np.float32]
# From each passage's stored tokens to its score.
Matcher = Callable[[Sequence[bytes]], Floats]


@dataclass(frozen=True)
class _TablePlace:
    """Where in the graph's file the model's input vectors are, one row for each token."""

    offset: int
    dtype: str
    shape: list[int]
    # All the rows lean one way. Only with their mean taken off do cosines tell tokens apart.
    mean: list[float]


def describe_table(graph: Path, table: NDArray[np.generic]) -> None:
    """The model's input vectors are read in place from its graph: a copy would add up to 70 MB."""
    place = _TablePlace(
        offset=graph.read_bytes().index(table.tobytes()),
        dtype=table.dtype.str,
        shape=list(table.shape),
        mean=table.mean(axis=0, dtype=np.float64).tolist(),
    )
    graph.with_name(TOKEN_TABLE).write_text(json.dumps(asdict(place)), "utf-8")


class NearWords:
    def __init__(self, graph: Path, tokenizer: "Tokenizer") -> None:
        place = _TablePlace(**json.loads(graph.with_name(TOKEN_TABLE).read_text("utf-8")))
        self._table = np.asarray(np.memmap(graph, place.dtype, "r", place.offset, tuple(place.shape)))
        self._mean = np.array(place.mean, np.float32)
        self._tokenizer = tokenizer

    def tokens(self, text: str) -> bytes:
        """Stored beside a passage's vector, so that a search need not tokenise its candidates."""
        distinct = set(self._tokenizer.encode(text, add_special_tokens=False).ids)
        return np.array(sorted(distinct), _STORED_TOKEN).tobytes()

    def matcher(self, text: str, weigh: Callable[[str], float]) -> Matcher | None:
        """Scores passages from 0 to 1 by how near their nearest token is to each of the query's.

        `weigh` says what each piece of the query counts for. If none counts, there is no matcher.
        """
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        weight_of_token = {}
        for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            if weight := weigh(text[start:end]):
                weight_of_token[token] = weight
        if not weight_of_token:
            return None
        asked = self._table[list(weight_of_token)] - self._mean
        asked /= _lengths(asked)[:, None]
        weights = np.array(list(weight_of_token.values()), np.float32) / sum(weight_of_token.values())
        return partial(self._match, asked, weights)

    def _match(self, asked: Floats, weights: Floats, passages: Sequence[bytes]) -> Floats:
        """All passages go through NumPy at once, as runs of tokens laid end to end."""
        runs = [tokens or _TOKEN_ZERO for tokens in passages]
        all_tokens = np.frombuffer(b"".join(runs), _STORED_TOKEN)
        run_starts = np.cumsum([0, *map(len, runs[:-1])]) // _STORED_TOKEN.itemsize
        # Passages share most of their tokens, so each is compared once.
        distinct, places = np.unique(all_tokens, return_inverse=True)
        blocks = [self._cosines(asked, distinct[at : at + BLOCK]) for at in range(0, len(distinct), BLOCK)]
        # Both have a row for each token of the query. The columns are first all the tokens, then the passages.
        nearness = np.concatenate(blocks, axis=1).take(places, axis=1)
        nearest = np.maximum.reduceat(nearness, run_starts, axis=1)
        scores: Floats = weights @ np.clip(nearest / SAME_WORD, 0, 1)
        return scores

    def _cosines(self, asked: Floats, tokens: NDArray[np.uint32]) -> Floats:
        held = self._table.take(tokens, axis=0).astype(np.float32)
        held -= self._mean
        return asked @ held.T / _lengths(held)


def _lengths(vectors: Floats) -> Floats:
    sums_of_squares = np.einsum("ij,ij->i", vectors, vectors)
    lengths: Floats = np.maximum(np.sqrt(sums_of_squares), TINY_LENGTH)
    return lengths
