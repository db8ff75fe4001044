"""The user's exclusions: gitignore-style patterns for what the app must leave alone."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from notes_app.core.errors import NotesError

# The characters that are not taken literally in a gitignore pattern.
_WILDCARD = re.compile(r"[][*?\\]")


class Exclusions:
    """Gitignore-style patterns. Case and Unicode form are ignored, as macOS and Windows ignore them."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = tuple(patterns)
        self._spec = None
        if patterns:
            import pathspec

            try:
                self._spec = pathspec.GitIgnoreSpec.from_lines(map(_folded, patterns))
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


@lru_cache(maxsize=4)
def exclusions_for(patterns: tuple[str, ...]) -> Exclusions:
    """Cached, because every search asks and compiling patterns is slow."""
    return Exclusions(patterns)


def is_pattern(text: str) -> bool:
    try:
        Exclusions([text])
    except NotesError:
        return False
    return True


def pattern_for(path: str) -> str:
    """The exclusion that matches this one file and no other."""
    return "/" + _WILDCARD.sub(r"\\\g<0>", path)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
