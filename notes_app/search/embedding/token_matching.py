"""Matches a query's words with near ones ("boat", "ferry"), which one vector for a whole passage blurs."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Tokenizer

TABLE = "token-table.json"
# Two tokens this close are as good as the same word.
SAME_WORD = 0.5
# So many tokens' vectors stay in the processor's cache.
BLOCK = 256
Matcher = Callable[[Sequence[bytes]], NDArray[np.float32]]


def describe_table(graph: Path, table: NDArray[np.generic]) -> None:
    """The model's input vectors are read in place from its graph: a copy would add up to 70 MB."""
    place = {
        "offset": graph.read_bytes().index(table.tobytes()),
        "dtype": table.dtype.str,
        "shape": table.shape,
        "mean": table.mean(axis=0, dtype=np.float64).tolist(),
    }
    graph.with_name(TABLE).write_text(json.dumps(place), "utf-8")


class NearWords:
    def __init__(self, graph: Path, tokenizer: "Tokenizer") -> None:
        place = json.loads(graph.with_name(TABLE).read_text("utf-8"))
        self._table = np.asarray(np.memmap(graph, place["dtype"], "r", place["offset"], tuple(place["shape"])))
        self._mean, self._tokenizer = np.array(place["mean"], np.float32), tokenizer

    def tokens(self, text: str) -> bytes:
        """Stored beside a passage's vector, so that a search need not tokenise its candidates."""
        return np.array(sorted(set(self._tokenizer.encode(text, add_special_tokens=False).ids)), "<u4").tobytes()

    def matcher(self, text: str, weigh: Callable[[str], float]) -> Matcher | None:
        """Scores passages from 0 to 1 by how near their nearest token is to each of the query's."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        pieces = zip(encoding.ids, encoding.offsets, strict=True)
        weighed = {token: weight for token, (start, end) in pieces if (weight := weigh(text[start:end]))}
        if not weighed:
            return None
        asked = self._table[list(weighed)] - self._mean
        asked /= _lengths(asked)[:, None]
        weights = np.array(list(weighed.values()), np.float32) / sum(weighed.values())

        def match(passages: Sequence[bytes]) -> NDArray[np.float32]:
            # reduceat cannot take an empty run.
            runs = [tokens or bytes(4) for tokens in passages]
            distinct, places = np.unique(np.frombuffer(b"".join(runs), "<u4"), return_inverse=True)
            blocks = (self._cosines(asked, distinct[at : at + BLOCK]) for at in range(0, len(distinct), BLOCK))
            nearness = np.concatenate(list(blocks), axis=1).take(places, axis=1)
            nearest = np.maximum.reduceat(nearness, np.cumsum([0, *map(len, runs[:-1])]) // 4, axis=1)
            scores: NDArray[np.float32] = weights @ np.clip(nearest / SAME_WORD, 0, 1)
            return scores

        return match

    def _cosines(self, asked: NDArray[np.float32], tokens: NDArray[np.uint32]) -> NDArray[np.float32]:
        held = self._table.take(tokens, axis=0).astype(np.float32)
        held -= self._mean
        return asked @ held.T / _lengths(held)


def _lengths(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths: NDArray[np.float32] = np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)
    return lengths
