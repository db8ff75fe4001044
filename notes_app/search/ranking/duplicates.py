"""Tells a passage that nearly repeats a better hit, as in a copied note or a template."""

# The share of their words that two passages must have in common.
DUPLICATE_OVERLAP = 0.85
# Only the best few are compared with, since hardly any more are read.
COMPARED_FOR_DUPLICATES = 12


class DistinctTexts:
    """Is given texts from the best down, and keeps those that repeat no earlier one."""

    def __init__(self) -> None:
        self._kept: list[set[str]] = []

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, text: str) -> bool:
        """False if the text is a near-duplicate, and so was not kept."""
        words = set(text.split())
        fewest_words = DUPLICATE_OVERLAP * len(words)
        most_words = len(words) / DUPLICATE_OVERLAP
        for other in self._kept[:COMPARED_FOR_DUPLICATES]:
            # Sizes are cheap to compare, and rule out most pairs.
            if not fewest_words <= len(other) <= most_words:
                continue
            if len(words & other) >= DUPLICATE_OVERLAP * max(len(words), len(other)):
                return False
        self._kept.append(words)
        return True
