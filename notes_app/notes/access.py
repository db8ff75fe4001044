"""The one check that decides what may be read from a notes folder, and written to it."""

import os
import re
import stat
from collections.abc import Sequence
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.core.file_names import Listings, find_child, printable_name
from notes_app.core.locations import long_form, plain_form, usable_form
from notes_app.notes.exclusions import Exclusions

ONLY_IN_THE_CLOUD = "only in the cloud; download it, or allow downloads in the settings"
STUB_OF_ICLOUD = "only in the cloud; download it in the Finder"
# OFFLINE, RECALL_ON_OPEN and RECALL_ON_DATA_ACCESS, which OneDrive, Dropbox and iCloud set on Windows.
_WINDOWS_ATTRIBUTES = 0x1000 | 0x40000 | 0x400000
# SF_DATALESS.
_MACOS_FLAG = 0x40000000
# Before macOS 14, iCloud put a hidden stub in place of each file that it evicted.
_ICLOUD_STUB = re.compile(r"\.(.+)\.icloud", re.DOTALL)

_NEVER_READ = re.compile(
    r"""
      \..*                                          # hidden files and folders
    | node_modules | __pycache__                    # what programming tools leave
    | thumbs\.db | desktop\.ini                     # what Windows leaves
    | ~\$.* | \#.*\# | .*~                          # the working copies of Word and Emacs
    | .*\.(sw[a-p]|tmp|bak)                         # the working copies of Vim and other editors
    | id_(rsa|dsa|ecdsa|ed25519)(\.pub)?            # SSH keys
    | .*\.(env|pem|key|p12|pfx|ppk|kdbx|jks|keystore)  # other keys and passwords
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
# The folders where Logseq keeps old versions of every page, and the file in which a TextBundle describes itself.
_APPS_OWN_FILES = re.compile(r"(^|/)logseq/(bak|version-files)(/|$)|\.textbundle/info\.json$")
# Windows' tag for a linked folder. Other reparse points are cloud files, which are fine.
_JUNCTION_TAG = 0xA0000003
_MAX_NAME_BYTES = 255
# Where a trashed note goes, under the path that it had. Obsidian keeps its own trash there too.
TRASH = ".trash/"
_HIDDEN_OR_EXCLUDED = "That path is hidden or excluded."


class Refused(NotesError):
    """The access check refused the path."""


class NoSuchNote(Refused):
    """The path is allowed, and there is no file at it."""


class Taken(Refused):
    """The path is allowed, and there is something at it already."""


class InTheCloud(Refused):
    """The path is allowed, and its file would have to be downloaded."""


class FolderUnavailable(NotesError):
    """The whole notes folder cannot be read for now, as when its drive is unplugged."""


class AccessCheck:
    """A path is relative to the root and has forward slashes. A location is the system's own name for a file."""

    def __init__(
        self, root: Path, exclusions: Exclusions, follow_links: bool, own_data: Sequence[Path], may_download: bool
    ) -> None:
        self.root = root
        # Walks and checks start here, so that no path is too long for them.
        self.long_root = Path(long_form(str(root)))
        self.exclusions = exclusions
        self.listings = Listings()
        self._follow_links = follow_links
        self._may_download = may_download
        # Only the writer may reach into the trash, which is hidden like any name that starts with a dot.
        self.allows_trash = False
        self._own_data = {str(location) for location in own_data}

    def require_root(self) -> None:
        if not self.root.is_dir():
            raise FolderUnavailable(
                f"The notes folder {self.root} is missing. Is its drive connected? The index is kept."
            )

    def allows(self, path: str) -> bool:
        """Returns whether a path may be shown at all, judged by its name alone."""
        if self.allows_trash:
            path = f"{path}/".removeprefix(TRASH).removesuffix("/")
        if any(map(is_never_read, path.split("/"))) or is_an_apps_own_file(path):
            return False
        return not self.exclusions.covers(path)

    def is_own_data(self, location: str) -> bool:
        return plain_form(location) in self._own_data

    def stays_in_the_cloud(self, info: os.stat_result) -> bool:
        return not self._may_download and is_only_in_the_cloud(info)

    def link_problem(self, location: str) -> str:
        """Returns why this link is not followed, or "" if it is."""
        if not os.path.exists(location):
            return "a link that leads nowhere"
        if not self._follow_links:
            return "a link; links are followed only if the settings allow it"
        if not self._allows_target(Path(long_form(location)).resolve()):
            return "a link to something hidden or excluded"
        return ""

    def resolve(self, path: str) -> tuple[str, Path]:
        """Returns the canonical path and the location for a path from an untrusted source, or refuses it."""
        names = self._allowed_names(path)
        try:
            location = self._descend(names)
            info = location.stat()
            if not stat.S_ISREG(info.st_mode):
                raise NoSuchNote(f"{path} is not a file.")
        except (FileNotFoundError, NotADirectoryError):
            if os.path.lexists(self.long_root.joinpath(*names[:-1], _stub_for(names[-1]))):
                raise InTheCloud(f"{path} is {STUB_OF_ICLOUD}.") from None
            raise NoSuchNote(f"There is no note at {path}.") from None
        except OSError as error:
            raise Refused(f"That path cannot be read: {error.strerror}.") from error
        canonical = self._allowed_path(location)
        if self.stays_in_the_cloud(info):
            raise InTheCloud(f"{path} is {ONLY_IN_THE_CLOUD}.")
        return canonical, Path(usable_form(str(location)))

    def resolve_for_writing(self, path: str) -> tuple[str, Path]:
        """Works like `resolve`, but the file need not be there, and no link is followed, whatever the settings say.

        A name that differs only in letter case is taken for the same, as it would be once synced to Windows or macOS.
        """
        names = self._allowed_names(path)
        location = self.long_root
        for name in names:
            if len(os.fsencode(name)) > _MAX_NAME_BYTES:
                raise Refused(f"A name can have {_MAX_NAME_BYTES} bytes at most.")
            if location.is_file():
                raise Refused("That path goes through a file, as if it were a folder.")
            location = self.listings.find_child(location, name)
            self._require_plain(location)
        return self._allowed_path(location), Path(usable_form(str(location)))

    def _allowed_names(self, path: str) -> list[str]:
        names = _names_inside_root(path.replace("\\", "/") if os.name == "nt" else path)
        if not self.allows("/".join(names)):
            raise Refused(_HIDDEN_OR_EXCLUDED)
        self.require_root()
        return names

    def _allowed_path(self, location: Path) -> str:
        """Windows reaches a file by short names and trailing dots too, so its real name is checked as well."""
        canonical = printable_name(location.relative_to(self.long_root).as_posix())
        if not self.allows(canonical) or not self._allows_target(location.resolve()):
            raise Refused(_HIDDEN_OR_EXCLUDED)
        return canonical

    def _require_plain(self, location: Path) -> None:
        if not os.path.lexists(location):
            if os.path.lexists(location.with_name(_stub_for(location.name))):
                raise InTheCloud(f"{location.name} is {STUB_OF_ICLOUD}.")
            return
        info = location.lstat()
        if is_hidden_by_system(info) or self.is_own_data(str(location)):
            raise Refused(_HIDDEN_OR_EXCLUDED)
        if is_link(info):
            raise Refused("That path goes through a link, and nothing is written through one.")

    def _descend(self, names: list[str]) -> Path:
        """Goes down a name at a time, since any folder on the way may be hidden or a link."""
        location = self.long_root
        for name in names:
            location = find_child(location, name)
            info = location.lstat()
            if is_hidden_by_system(info) or self.is_own_data(str(location)):
                raise Refused(_HIDDEN_OR_EXCLUDED)
            if is_link(info) and (problem := self.link_problem(str(location))):
                raise Refused(f"That path is {problem}.")
        return location

    def _allows_target(self, target: Path) -> bool:
        """Judges a real location, with every link in it followed."""
        if self._lies_in_own_data(Path(plain_form(str(target)))):
            return False
        root = self.long_root.resolve()
        if target == root:
            return True
        if target.is_relative_to(root):
            path = target.relative_to(root).as_posix()
            if target.is_dir():
                path += "/"
            return self.allows(path)
        if not self._follow_links:
            return False
        # The notes folder may itself lie under a hidden folder, so names that the target shares with it do not count.
        unshared = [name for name in target.parts if name not in root.parts]
        return not any(map(is_never_read, unshared))

    def _lies_in_own_data(self, target: Path) -> bool:
        # The sample notes are inside the app's data, so a folder that holds the root does not count.
        guarded = [own for own in self._own_data if not self.root.is_relative_to(own)]
        return any(target.is_relative_to(own) for own in guarded)


def is_only_in_the_cloud(info: os.stat_result) -> bool:
    """Returns whether a cloud drive shows the file but does not hold it, so that opening it would download it."""
    on_windows = getattr(info, "st_file_attributes", 0) & _WINDOWS_ATTRIBUTES
    on_macos = getattr(info, "st_flags", 0) & _MACOS_FLAG
    return bool(on_windows or on_macos)


def name_behind_stub(name: str) -> str:
    """Returns the name of the file that an iCloud stub stands for, or "" if this is not a stub."""
    stub = _ICLOUD_STUB.fullmatch(name)
    return stub[1] if stub else ""


def _stub_for(name: str) -> str:
    return f".{name}.icloud"


def is_never_read(name: str) -> bool:
    return _NEVER_READ.fullmatch(name) is not None


def is_an_apps_own_file(path: str) -> bool:
    return _APPS_OWN_FILES.search(path) is not None


def is_link(info: os.stat_result) -> bool:
    return stat.S_ISLNK(info.st_mode) or getattr(info, "st_reparse_tag", 0) == _JUNCTION_TAG


def is_hidden_by_system(info: os.stat_result) -> bool:
    hidden_on_windows = getattr(info, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN
    hidden_on_macos = getattr(info, "st_flags", 0) & stat.UF_HIDDEN
    return bool(hidden_on_windows or hidden_on_macos)


def _names_inside_root(path: str) -> list[str]:
    """Splits a path into names, and refuses one that could leave the root."""
    names = [name for name in path.split("/") if name not in ("", ".")]
    leads_outside = path.startswith("/") or ".." in names
    names_drive_or_stream = os.name == "nt" and ":" in path
    if not names or leads_outside or names_drive_or_stream or "\0" in path:
        raise Refused("Only paths inside the notes folder can be used, written relative to it.")
    return names
