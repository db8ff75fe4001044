"""Finds the connected patches of a mask."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


def patches(mask: NDArray[np.bool_]) -> Iterator[tuple[Indices, Indices]]:
    """The rows and the columns of each patch's pixels. It works on runs, of which there are far fewer."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    rows = rows[::2]
    starts = columns[::2]
    ends = columns[1::2]
    for runs in _touching_runs(rows, starts, ends, mask.shape[1] + 2):
        lengths = ends[runs] - starts[runs]
        before = np.cumsum(lengths) - lengths
        yield np.repeat(rows[runs], lengths), np.repeat(starts[runs] - before, lengths) + np.arange(lengths.sum())


def _touching_runs(rows: Indices, starts: Indices, ends: Indices, stride: int) -> list[list[int]]:
    # With the rows laid end to end the runs are sorted, so bisection finds those that a run touches in the row above.
    firsts_above = np.searchsorted(rows * stride + ends, (rows - 1) * stride + starts, "left")
    ends_above = np.searchsorted(rows * stride + starts, (rows - 1) * stride + ends, "right")
    leaders = list(range(len(rows)))

    def leader_of(run: int) -> int:
        while leaders[run] != run:
            leaders[run] = leaders[leaders[run]]
            run = leaders[run]
        return run

    for run, (first, end) in enumerate(zip(firsts_above.tolist(), ends_above.tolist(), strict=True)):
        for above in range(first, end):
            leaders[leader_of(run)] = leader_of(above)
    groups = defaultdict(list)
    for run in range(len(rows)):
        groups[leader_of(run)].append(run)
    return list(groups.values())
