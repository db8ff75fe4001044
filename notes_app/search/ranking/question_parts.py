"""Finds the separate questions in a query, since one vector for two questions is near to neither."""

import re

# Anything shorter is an item in a list.
FEWEST_WORDS = 3
# Anything with more parts is prose.
MOST_PARTS = 3
_NEXT_QUESTION = re.compile(
    r", and "
    r"|[?;] "
    r"| and (?=(?:what|how|why|where|when|which|who)\b)"  # a bare "and" only before a question word
)


def question_parts(text: str) -> list[str]:
    """The halves of "What is X, and how does Y work?", or nothing for a single question."""
    parts = [part for part in _NEXT_QUESTION.split(text) if len(part.split()) >= FEWEST_WORDS]
    if 1 < len(parts) <= MOST_PARTS:
        return parts
    return []
