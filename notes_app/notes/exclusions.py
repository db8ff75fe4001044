"""The user's exclusions, which are gitignore-style patterns, and turning typed paths into paths and patterns."""

import os
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.file_names import find_child, printable_name
from notes_app.core.locations import expanded, unquoted
from notes_app.core.sources import IN_FOLDER, MAIN_NAME, Source

# The characters that are not taken literally in a gitignore pattern.
_WILDCARD = re.compile(r"[][*?\\]")
# A leading ! lets files back in, a leading # makes a comment, and quotes are taken off what is typed.
_SPECIAL_START = re.compile(r"""^[!#"']""")
# C:\Notes, \\server\share, %USERPROFILE%\Notes or ~/Notes
_START_OUTSIDE = re.compile(r"[A-Za-z]:[\\/]|\\\\[^\\/]+\\[^\\/]|%\w+%[\\/]|~[\\/]")
_BRACKET = re.compile(r"[][]")
_LINE_BREAK = re.compile(r"[\r\n]")
# White space at the end of a pattern is dropped.
_LAST_SPACE = re.compile(r"\s\Z")

# On Windows a backslash is an escape only before [ ] ! # ' or a space, since no name there holds *, ? or a backslash.
_SEPARATOR_ON_WINDOWS = re.compile(r"""\\(?![][!#' ])""")


class Exclusions:
    """Gitignore-style patterns. Case and Unicode form are ignored, as macOS and Windows ignore them."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self.patterns = tuple(patterns)
        self._spec = None
        if patterns:
            import pathspec

            interpretations = [meaning for pattern in patterns for meaning in _interpretations(pattern)]
            try:
                self._spec = pathspec.GitIgnoreSpec.from_lines(map(_folded, interpretations))
            except (ValueError, re.error) as error:
                raise NotesError(f"An exclusion is not a valid gitignore pattern: {error}") from error

    def match_entry(self, path: str) -> bool:
        """Returns whether the patterns match this path, ignoring its parents. A folder's path ends in a slash."""
        return self._spec is not None and self._spec.match_file(_folded(path))

    def covers(self, path: str) -> bool:
        """As in git, nothing under an excluded folder can be let back in."""
        if self._spec is None:
            return False
        parents = [path[: slash.end()] for slash in re.finditer("/", path)]
        return any(self.match_entry(entry) for entry in [*parents, path])


@lru_cache(maxsize=32)
def exclusions_for(patterns: tuple[str, ...]) -> Exclusions:
    """The result is cached, because every search asks and compiling patterns is slow."""
    return Exclusions(patterns)


def scoped(folder: str, pattern: str) -> str:
    """Returns the exclusion that applies the pattern to one notes folder alone."""
    return f"{folder or MAIN_NAME}{IN_FOLDER}{pattern}"


def patterns_for(folder: str, exclusions: Sequence[str]) -> list[str]:
    """Returns the patterns that apply to a folder, in their order: those for all folders, and its own."""
    own = scoped(folder, "")
    return [each.removeprefix(own) for each in exclusions if each.startswith(own) or IN_FOLDER not in each]


def bare_pattern(exclusion: str) -> str:
    return exclusion.split(IN_FOLDER, 1)[-1]


def is_pattern(text: str) -> bool:
    try:
        require_pattern(text)
    except NotesError:
        return False
    return True


def require_pattern(exclusion: str) -> None:
    pattern = bare_pattern(exclusion)
    if _starts_outside(pattern):
        # An absolute path is a valid pattern, but would silently protect nothing.
        raise NotesError(f"{pattern} cannot be an exclusion. Give a path inside a notes folder, such as private/.")
    Exclusions([pattern])


def _starts_outside(text: str) -> bool:
    return _START_OUTSIDE.match(unquoted(text)) is not None


def pattern_for(path: str) -> str:
    """Returns the pattern that matches this one file and no other."""
    return literal(f"/{path}")


def exclusion_of(note: Source, *, has_others: bool) -> str:
    """Returns the exclusion for this one file or subfolder. It spares the same path in any other notes folders."""
    return scoped(note.folder, pattern_for(note.key)) if note.folder or has_others else pattern_for(note.key)


def seen_from(pattern: str, old_root: Path, new_root: Path) -> list[str]:
    """Rewrites a pattern of one notes folder for a new folder that holds the old one, or lies in it."""
    if "/" not in pattern.rstrip("/"):
        return [pattern]
    bare = unquoted(pattern).removeprefix("./").lstrip("/")
    if new_root in old_root.parents:
        return [f"{pattern_for(old_root.relative_to(new_root).as_posix())}/{bare}"]
    parts = bare.split("/")
    for name in new_root.relative_to(old_root).parts:
        if parts[0] == "**":
            # "**" may end at any depth, so the rest of the pattern applies at any depth.
            return [f"**/{'/'.join(parts[at:])}" for at in range(1, len(parts)) if parts[at]]
        if len(parts) < 2 or not Exclusions([f"/{parts[0]}"]).covers(name):
            return []
        del parts[0]
    return ["/" + "/".join(parts)]


def literal(path: str) -> str:
    """Returns a pattern in which each character of the path stands for itself."""
    pattern = _WILDCARD.sub(r"\\\g<0>", path)
    pattern = _SPECIAL_START.sub(r"\\\g<0>", pattern)
    # A pattern is one line, so it can only say that some character stands there.
    pattern = _LINE_BREAK.sub("?", pattern)
    return _LAST_SPACE.sub(r"[\g<0>]", pattern)


def not_a_comment(pattern: str) -> str:
    """To git a leading # is a comment, which would silently protect nothing."""
    return "\\" + pattern if re.match(r"#\S", pattern) else pattern


def _interpretations(pattern: str) -> list[str]:
    """Returns the pattern as git takes it, and whatever else the user may have meant. All of these are excluded."""
    if pattern.startswith("!"):
        return [pattern]
    # Quotes may have come with a copied path, and a backslash may be Windows' separator.
    as_a_path = unquoted(pattern).replace("\\", "/")
    if as_a_path.startswith("./"):
        as_a_path = as_a_path[1:]
    # Brackets may be a set of characters, or part of a name such as "[2024] Taxes".
    with_plain_brackets = _BRACKET.sub(r"\\\g<0>", as_a_path)
    others = [each for each in dict.fromkeys([as_a_path, with_plain_brackets]) if each != pattern]
    return [pattern, *filter(_only_excludes, others)]


def _only_excludes(meaning: str) -> bool:
    """A guess at what was meant must neither let files back in, nor spoil a pattern that is valid."""
    import pathspec

    try:
        pathspec.GitIgnoreSpec.from_lines([_folded(meaning)])
    except (ValueError, re.error):
        return False
    return not meaning.startswith("!")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def relative_path(root: Path, typed: str) -> str:
    """A path written as ./x or in full comes back as /x, and Windows' backslashes as slashes."""
    if typed.startswith(".\\"):
        return typed[1:].replace("\\", "/")
    if typed.startswith("./"):
        return "/" + _with_slashes(root, typed[2:])
    in_full = below_root(root, typed)
    if in_full is not None:
        return "/" + in_full
    return _with_slashes(root, typed)


def exclusion_for(root: Path, typed: str) -> str:
    """The names that are in the folder stand for themselves. From the first that is not, the rest is a pattern."""
    if not os.path.lexists(os.path.join(root, typed)):
        typed = unquoted(typed)
    path = printable_name(relative_path(root, typed))
    if _starts_outside(path):
        # The path leads out of the folder, and is left for `require_pattern` to refuse.
        return path
    if os.name == "nt":
        path = _SEPARATOR_ON_WINDOWS.sub("/", path)
    if path in ("/", "/."):
        return "/*"
    names = path.split("/")
    found = _count_existing(root, names)
    parts = []
    if found:
        # A star matches itself anyway, and a stray file named *.csv must not narrow that pattern.
        parts.append(literal("/".join(names[:found])).replace("\\*", "*"))
    return not_a_comment("/".join(parts + names[found:]))


def _count_existing(root: Path, names: list[str]) -> int:
    location = root
    for count, name in enumerate(names):
        # On Windows a backslash that is still here is an escape, and must not be followed as a separator.
        if os.sep in name:
            return count
        location = find_child(location, name)
        if not os.path.lexists(location):
            return count
    return len(names)


def _with_slashes(root: Path, typed: str) -> str:
    """A backslash may also be an escape or part of a name, so it is a separator only if that names something."""
    slashed = typed.replace("\\", "/")
    starts_with_escape = typed.startswith("\\") or "/\\" in typed
    return slashed if not starts_with_escape and os.path.exists(f"{root}/{slashed}") else typed


def below_root(root: Path, typed: str) -> str | None:
    """Returns what follows the root in a full path, which may reach the root through a link or in another case."""
    location = Path(expanded(typed))
    if not location.is_absolute():
        return None
    # In the folder /notes, the pattern /notes/a.md may mean a subfolder of the same name.
    if os.path.lexists(f"{root}{typed}") and not os.path.lexists(location):
        return None
    if ".." in location.parts:
        location = Path(os.path.normpath(location))
    for above in [*reversed(location.parents), location]:
        if _is_same_folder(above, root):
            return location.relative_to(above).as_posix()
    return None


def _is_same_folder(one: Path, other: Path) -> bool:
    try:
        return one == other or one.samefile(other)
    except (OSError, ValueError):
        return False
