"""The notes folder and the one check that decides what may be read from it."""

import os
import re
import stat
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from notes_app.core.errors import NotesError
from notes_app.core.sources import MAIN_FOLDER, Source

_NEVER_READ = re.compile(
    r"[.].*|node_modules|__pycache__|~\$.*|#.*#|.*~|thumbs\.db|desktop\.ini|id_(rsa|dsa|ecdsa|ed25519)(\.pub)?"
    r"|.*\.(sw[a-p]|tmp|bak|env|pem|key|p12|pfx|ppk|kdbx|jks|keystore)",
    re.IGNORECASE | re.DOTALL,
)
_LOGSEQ_COPIES = re.compile(r"(^|/)logseq/(bak|version-files)(/|$)")
_UNDECODABLE = re.compile("[\udc80-\udcff]")
LINK_REASON = "a link; links are followed only if the settings allow it"


class Refused(NotesError):
    """The access check said no."""


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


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
        return self._spec is not None and self._spec.match_file(_folded(path))

    def covers(self, path: str) -> bool:
        """As in git, nothing under an excluded folder can be let back in."""
        if self._spec is None:
            return False
        parents = (path[: slash.end()] for slash in re.finditer("/", path))
        return any(map(self.match_entry, (*parents, path)))


def pattern_for(path: str) -> str:
    """The exclusion that matches this one file and no other."""
    return "/" + re.sub(r"[][*?\\]", r"\\\g<0>", path)


@lru_cache(maxsize=4)
def exclusions_for(patterns: tuple[str, ...]) -> Exclusions:
    return Exclusions(patterns)


@dataclass(frozen=True, slots=True)
class Entry:
    """A file met on a walk. With a `problem` it cannot be read; `passing` says that may change."""

    path: str
    location: str
    signature: str = ""
    modified: float = 0
    problem: str = ""
    passing: bool = False


def printable_name(name: str) -> str:
    """Bytes of a name that are not UTF-8 become %XX, which `resolve` turns back."""
    return name if name.isascii() else _UNDECODABLE.sub(lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", name)


def _is_link(info: os.stat_result) -> bool:
    junction = 0xA0000003  # Windows; other reparse points are cloud files, which are fine
    return stat.S_ISLNK(info.st_mode) or getattr(info, "st_reparse_tag", 0) == junction


def _hidden_by_system(info: os.stat_result) -> bool:
    return bool(getattr(info, "st_file_attributes", 0) & 2 or getattr(info, "st_flags", 0) & stat.UF_HIDDEN)


class Folder:
    def __init__(
        self, root: Path, patterns: Sequence[str] = (), follow_links: bool = False, own_data: Sequence[Path] = ()
    ) -> None:
        self.root = root
        # What sources and hits call this folder.
        self.name = MAIN_FOLDER
        self.exclusions = exclusions_for(tuple(patterns))
        self._follow_links = follow_links
        self._own_data = {str(path) for path in own_data}

    def source(self, path: str) -> Source:
        return Source.note(self.name, path)

    def allows(self, path: str) -> bool:
        """Whether a relative path may be shown at all, judged by its name."""
        hidden = any(map(_NEVER_READ.fullmatch, path.split("/"))) or _LOGSEQ_COPIES.search(path)
        return not hidden and not self.exclusions.covers(path)

    def without_exclusions(self) -> "Folder":
        return Folder(self.root, (), self._follow_links, [Path(own) for own in self._own_data])

    def relative(self, typed: str) -> str:
        """Shells complete a path as ./x or in full, and Windows writes backslashes. Other text is left alone."""
        if typed.startswith(("./", ".\\")):
            return "/" + typed[2:].replace("\\", "/")
        if (path := Path(os.path.expanduser(typed))).is_absolute() and path.is_relative_to(self.root):
            return "/" + path.relative_to(self.root).as_posix()
        return (
            slashed if (slashed := typed.replace("\\", "/")) != typed and os.path.exists(self.root / slashed) else typed
        )

    def require(self) -> None:
        if not self.root.is_dir():
            raise NotesError(f"The notes folder {self.root} is missing. Is its drive connected? The index is kept.")

    def resolve(self, path: str) -> tuple[str, Path]:
        """The canonical relative path and the file for a path that anyone may have made up."""
        if os.name == "nt":
            path = path.replace("\\", "/")
        parts = [part for part in path.split("/") if part not in ("", ".")]
        drive_or_stream = os.name == "nt" and ":" in path
        if not parts or path.startswith("/") or ".." in parts or "\0" in path or drive_or_stream:
            raise Refused("Only paths inside the notes folder can be read, written relative to it.")
        if not self.allows("/".join(parts)):
            raise Refused("That path is hidden or excluded.")
        self.require()
        location = self.root
        try:
            for part in parts:
                location = _child(location, part)
                info = location.lstat()
                if _hidden_by_system(info) or str(location) in self._own_data:
                    raise Refused("That path is hidden or excluded.")
                if _is_link(info) and (problem := self._link_problem(str(location))):
                    raise Refused(f"That path is {problem}.")
            if not stat.S_ISREG(location.stat().st_mode):
                raise Refused(f"{path} is not a file.")
        except (FileNotFoundError, NotADirectoryError):
            raise Refused(f"There is no note at {path}.") from None
        except OSError as error:
            raise Refused(f"That path cannot be read: {error.strerror}.") from error
        canonical = printable_name(location.relative_to(self.root).as_posix())
        # Windows reaches a file by short names and trailing dots too, so its real name is checked as well.
        if not self.allows(canonical) or not self._target_allowed(location.resolve()):
            raise Refused("That path is hidden or excluded.")
        return canonical, location

    def _target_allowed(self, target: Path) -> bool:
        if any(target.is_relative_to(own) for own in self._own_data if not self.root.is_relative_to(own)):
            return False
        root = self.root.resolve()
        if target.is_relative_to(root):
            return target == root or self.allows(target.relative_to(root).as_posix() + "/" * target.is_dir())
        unshared = [part for part in target.parts if part not in root.parts]
        return self._follow_links and not any(map(_NEVER_READ.fullmatch, unshared))

    def _link_problem(self, location: str) -> str:
        if not os.path.exists(location):
            return "a link that leads nowhere"
        if not self._follow_links:
            return LINK_REASON
        return "" if self._target_allowed(Path(location).resolve()) else "a link to something hidden or excluded"

    def walk(self) -> Iterator[Entry]:
        """Every file that is not hidden or excluded. An unreadable folder is an entry that ends in a slash."""
        self.require()
        pending = [("", str(self.root))]
        visited = {os.path.realpath(self.root)}
        while pending:
            prefix, directory = pending.pop()
            try:
                with os.scandir(directory) as listing:
                    children = sorted(listing, key=lambda child: child.name)
            except OSError as error:
                if not prefix:
                    raise NotesError(f"The notes folder {self.root} cannot be read: {error.strerror}.") from error
                yield Entry(prefix, directory, problem=f"cannot be opened: {error.strerror}", passing=True)
                continue
            for child in children:
                path = prefix + printable_name(child.name)
                if _NEVER_READ.fullmatch(child.name) or child.path in self._own_data:
                    continue
                try:
                    info = child.stat(follow_symlinks=False)
                    is_folder = os.path.isdir(child.path) if _is_link(info) else stat.S_ISDIR(info.st_mode)
                    if _hidden_by_system(info) or self.exclusions.match_entry(path + "/" * is_folder):
                        continue
                    if _is_link(info):
                        problem = self._link_problem(child.path)
                        if not problem and is_folder:
                            real = os.path.realpath(child.path)
                            if real in visited or Path(real).is_relative_to(self.root.resolve()):
                                problem = "a link to a folder that is indexed already"
                            visited.add(real)
                        if problem:
                            yield Entry(path, child.path, problem=problem)
                            continue
                        info = child.stat()
                except FileNotFoundError:
                    continue
                except OSError as error:
                    yield Entry(path, child.path, problem=f"cannot be read for now: {error.strerror}", passing=True)
                    continue
                if is_folder:
                    if not _LOGSEQ_COPIES.search(path):
                        pending.append((path + "/", child.path))
                elif stat.S_ISREG(info.st_mode):
                    yield Entry(
                        path, child.path, f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}", info.st_mtime
                    )
                else:
                    yield Entry(path, child.path, problem="not a regular file")


def _child(parent: Path, name: str) -> Path:
    """Finds a name as typed, in its other Unicode form, or with its %XX bytes restored."""
    forms = (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD")))
    restored = unquote(name, errors="surrogateescape")
    if printable_name(restored) == name:
        forms += (restored,)
    return next((parent / form for form in forms if os.path.lexists(parent / form)), parent / name)
