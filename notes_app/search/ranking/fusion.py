"""Makes one list of the hits for several wordings of a query."""

from collections.abc import Sequence
from dataclasses import replace

from notes_app.core.hits import Hit, explained
from notes_app.core.relevance import RELEVANT

# Beside its best score, a passage gains this much of its scores under the other wordings.
AGREEMENT = 0.25
# A wording that finds nothing relevant still counts this much, against 1 for the best wording.
LEAST_WEIGHT = 0.5


def fused(lists: Sequence[list[Hit]]) -> list[Hit]:
    """By score, and not by rank, which would let a poor wording's first hit tie with a good one's."""
    lists = [hits for hits in lists if hits]
    if len(lists) == 1:
        return lists[0]
    relevances = [max(hit.relevance for hit in hits) for hits in lists]
    findings: dict[tuple[str, tuple[int, ...], str], list[tuple[float, Hit]]] = {}
    for hits, relevance in zip(lists, relevances, strict=True):
        weight = LEAST_WEIGHT + (1 - LEAST_WEIGHT) * relevance / (max(relevances) or 1)
        for hit in hits:
            score = weight * hit.score / (hits[0].score or 1)
            findings.setdefault(_place(hit), []).append((score, hit))
    # Wordings may ask for different things, so the best of each comes before what many merely agree on.
    leaders = {_place(hits[0]) for hits in lists if hits[0].relevance >= RELEVANT}
    return sorted(map(_as_one, findings.values()), key=lambda hit: (_place(hit) not in leaders, -hit.score))


def _place(hit: Hit) -> tuple[str, tuple[int, ...], str]:
    return hit.label, hit.lines, hit.text


def _as_one(findings: list[tuple[float, Hit]]) -> Hit:
    (score, best), *others = sorted(findings, key=lambda finding: -finding[0])
    shares = {name: share * score / (best.score or 1) for name, share in best.shares.items()} or {best.why[0]: score}
    shares["other wordings"] = AGREEMENT * sum(other_score for other_score, _ in others)
    return replace(best, **explained(shares), relevance=max(hit.relevance for _, hit in findings))
