"""Colours code with Pygments."""

from functools import lru_cache
from typing import Any

from pygments.token import Comment, Keyword, Name, Number, String

from notes_app.ui.richtext.lines import Run

MAX_HIGHLIGHTED_CHARS = 8000
_COLOURS = {
    Comment: "muted",
    Keyword: "violet",
    String: "green",
    Number: "amber",
    Name.Function: "accent",
    Name.Builtin: "accent",
    Name.Tag: "accent",
}


def highlighted(code: str, language: str) -> list[Run]:
    lexer = _lexer_for(language.lower())
    if lexer is None or len(code) > MAX_HIGHLIGHTED_CHARS:
        return [Run(code)]
    runs = [Run(text, _tags_for(kind)) for kind, text in lexer.get_tokens(code)]
    # Some lexers drop a last line that has no line feed.
    if "".join(run.text for run in runs) != code:
        return [Run(code)]
    return runs


@lru_cache(maxsize=32)
def _lexer_for(language: str) -> Any:
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asked for a name that it does not know, Pygments reads every installed package's files to look for plug-ins.
    if not any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False)):
        return None
    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ImportError:
        return None


def _tags_for(kind: Any) -> tuple[str, ...]:
    for family, colour in _COLOURS.items():
        if kind in family:
            return (colour,)
    return ()
