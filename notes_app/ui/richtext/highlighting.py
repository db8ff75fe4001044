"""Colours code with Pygments."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String
from pygments.util import ClassNotFound

from notes_app.ui.richtext.lines import Run

MAX_HIGHLIGHTED_CHARS = 8000
_COLOURS = (
    (Comment, "muted"),
    (Keyword, "violet"),
    (String, "green"),
    (Number, "amber"),
    (Name.Function, "accent"),
    (Name.Builtin, "accent"),
    (Name.Tag, "accent"),
)


@lru_cache(maxsize=32)
def lexer_for(language: str) -> Any:
    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False) if language else None
    except (ClassNotFound, ImportError):
        return None


def highlighted(code: str, language: str) -> Iterator[Run]:
    lexer = lexer_for(language.lower())
    tokens = list(lexer.get_tokens(code)) if lexer and len(code) <= MAX_HIGHLIGHTED_CHARS else []
    # Some lexers drop a last line that has no line feed.
    if "".join(text for _, text in tokens) != code:
        yield Run(code)
        return
    for kind, text in tokens:
        yield Run(text, next(((colour,) for family, colour in _COLOURS if kind in family), ()))
