"""Text as the keyword index and its queries both spell it."""

import re

from notes_app.core.text import fold
from notes_app.core.words import UNSPACED_RUN, pairs

_CAMEL_NAME = re.compile(r"\b(?=\w{0,60}?(?:[a-z][A-Z]|[A-Z]{2}[a-z]{2}))\w{3,80}", re.ASCII)
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SIGNED_NAME = re.compile(r"\b([a-z]{1,8})(\+\+|#)(?!\w)")
_NEXT_QUESTION = re.compile(r", and |[?;] | and (?=(?:what|how|why|where|when|which|who)\b)")


def name_parts(text: str) -> list[str]:
    return [part.lower() for name in _CAMEL_NAME.findall(text) for part in _CAMEL_PART.findall(name)]


def spell_signs(folded: str) -> str:
    """C++ and C# would otherwise both be the letter c."""
    if "++" not in folded and "#" not in folded:
        return folded
    return _SIGNED_NAME.sub(lambda name: name[1] + ("sharp" if name[2] == "#" else "plusplus"), folded)


def indexable(text: str) -> str:
    folded = spell_signs(fold(text))
    if not folded.isascii():
        # The last character stands alone too, so that a prefix query finds any single one.
        folded = UNSPACED_RUN.sub(lambda run: f" {' '.join(pairs(run[0]))} {run[0][-1] * (len(run[0]) > 1)} ", folded)
    return " ".join((folded, *name_parts(text)))


def question_parts(text: str) -> list[str]:
    """The halves of "What is X, and how does Y work?", or nothing for a single question."""
    parts = [part for part in _NEXT_QUESTION.split(text) if len(part.split()) > 2]
    return parts if 2 <= len(parts) <= 3 else []
