"""The user's exclusions: gitignore-style patterns for what the app must leave alone."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from notes_app.core.errors import NotesError
from notes_app.core.sources import IN_FOLDER, MAIN_NAME

# The characters that are not taken literally in a gitignore pattern.
_WILDCARD = re.compile(r"[][*?\\]")
# A leading ! lets files back in, and a leading # makes a comment.
_SPECIAL_START = re.compile(r"^[!#]")
_BRACKET = re.compile(r"[][]")
_LINE_BREAK = re.compile(r"[\r\n]")
# White space at the end of a pattern is dropped.
_LAST_SPACE = re.compile(r"\s\Z")


class Exclusions:
    """Gitignore-style patterns. Case and Unicode form are ignored, as macOS and Windows ignore them."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = tuple(patterns)
        self._spec = None
        if patterns:
            import pathspec

            readings = [reading for pattern in patterns for reading in _readings(pattern)]
            try:
                self._spec = pathspec.GitIgnoreSpec.from_lines(map(_folded, readings))
            except (ValueError, re.error) as error:
                raise NotesError(f"An exclusion is not a valid gitignore pattern: {error}") from error

    def match_entry(self, path: str) -> bool:
        """Whether the patterns match this path itself. A folder's path ends in a slash."""
        if self._spec is None:
            return False
        return self._spec.match_file(_folded(path))

    def covers(self, path: str) -> bool:
        """As in git, nothing under an excluded folder can be let back in."""
        if self._spec is None:
            return False
        parents = [path[: slash.end()] for slash in re.finditer("/", path)]
        return any(self.match_entry(entry) for entry in [*parents, path])


@lru_cache(maxsize=32)
def exclusions_for(patterns: tuple[str, ...]) -> Exclusions:
    """Cached, because every search asks and compiling patterns is slow."""
    return Exclusions(patterns)


def scoped(folder: str, pattern: str) -> str:
    """The exclusion that holds the pattern against one folder alone."""
    return f"{folder or MAIN_NAME}{IN_FOLDER}{pattern}"


def patterns_for(folder: str, exclusions: Sequence[str]) -> list[str]:
    """Those for all folders and the folder's own, in their order."""
    own = scoped(folder, "")
    return [each.removeprefix(own) for each in exclusions if each.startswith(own) or IN_FOLDER not in each]


def bare_pattern(exclusion: str) -> str:
    return exclusion.split(IN_FOLDER, 1)[-1]


def is_pattern(text: str) -> bool:
    try:
        Exclusions([bare_pattern(text)])
    except NotesError:
        return False
    return True


def pattern_for(path: str) -> str:
    """The exclusion that matches this one file and no other."""
    return literal(f"/{path}")


def literal(path: str) -> str:
    """A pattern in which each character of the path stands for itself."""
    pattern = _WILDCARD.sub(r"\\\g<0>", path)
    pattern = _SPECIAL_START.sub(r"\\\g<0>", pattern)
    # A pattern is one line, so it can only say that some character stands there.
    pattern = _LINE_BREAK.sub("?", pattern)
    return _LAST_SPACE.sub(r"[\g<0>]", pattern)


def not_a_comment(pattern: str) -> str:
    """To git a leading # is a comment, which would silently protect nothing."""
    return "\\" + pattern if re.match(r"#\S", pattern) else pattern


def _readings(pattern: str) -> list[str]:
    """Brackets may be a set of characters, or part of a name such as "[2024] Taxes". Both are protected."""
    says_what_it_means = "\\" in pattern or not _BRACKET.search(pattern)
    if says_what_it_means or pattern.startswith("!"):
        return [pattern]
    return [pattern, _BRACKET.sub(r"\\\g<0>", pattern)]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
