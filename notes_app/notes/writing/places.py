"""Which files may be written, beyond what the access check asks of every path."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from notes_app.formats.table import format_of
from notes_app.notes.access import Refused, Taken
from notes_app.notes.folder import Folder

MAX_BYTES = 5_000_000
MAX_TITLE_CHARS = 60
WRITABLE_FORMATS = ("Markdown", "Plain text", "Org")
REFUSED_BY_WINDOWS = re.compile(
    r"""
      .*[<>:"\\|?*\x00-\x1f].*                                      # these signs
    | .*[. ]                                                        # a dot or a space at the end
    | (con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])\ *(\..*)? # its devices, with any ending
    """,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
ENDS_A_WIKILINK = re.compile(r"[#|\[\]^]")
# What Windows refuses in a name, and what would break a wikilink to it.
_UNFIT_FOR_A_NAME = re.compile(r'[<>:"/\\|?*#^\[\]\x00-\x1f]')


class Place(NamedTuple):
    # The path as the disk spells it.
    path: str
    location: Path


def format_name(path: str) -> str:
    format_ = format_of(path)
    return format_.name if format_ else ""


def is_writable(path: str) -> bool:
    return format_name(path) in WRITABLE_FORMATS


def existing_note(folder: Folder, path: str, *, or_csv: bool = True) -> Place:
    place = Place(*folder.resolve_for_writing(path))
    require_writable_format(place.path, or_csv=or_csv)
    folder.resolve(place.path)
    return place


def existing_file(folder: Folder, path: str) -> Place:
    place = Place(*folder.resolve_for_writing(path))
    folder.resolve(place.path)
    return place


def new_note(folder: Folder, path: str, *, moved_from: str = "") -> Place:
    """Returns a free place, with a name that every system accepts. A move may just change a name's letter case."""
    place = Place(*folder.resolve_for_writing(path))
    if place.path == moved_from:
        name = path.rpartition("/")[2]
        if name != place.location.name:
            place = Place(place.path.removesuffix(place.location.name) + name, place.location.with_name(name))
            _require_fit_name(name)
            return place
    if os.path.lexists(place.location):
        raise Taken(f"{folder.prefix}{place.path} exists already.")
    for location in (place.location, *place.location.parents):
        if os.path.lexists(location):
            break
        _require_fit_name(location.name)
    if not moved_from or Path(moved_from).suffix != place.location.suffix:
        require_writable_format(place.path)
    name = place.location.name
    if ENDS_A_WIKILINK.search(name) and name != moved_from.rpartition("/")[2]:
        raise Refused(f"No link could lead to a note named “{name}”. Choose a name without # ^ [ or ].")
    return place


def bytes_of(place: Place) -> bytes:
    """Reads a note that is about to be changed."""
    info = place.location.stat()
    if info.st_size > MAX_BYTES:
        raise Refused(f"{place.path} is above the limit of {MAX_BYTES // 1_000_000} MB for changing a note.")
    return place.location.read_bytes()


def require_not_read_only(place: Place) -> None:
    """The mode counts too, since an administrator's rights would get round the user's own lock."""
    if not place.location.stat().st_mode & stat.S_IWUSR or not os.access(place.location, os.W_OK):
        raise Refused(f"{place.path} is read-only.")


def name_from(title: str) -> str:
    return " ".join(_UNFIT_FOR_A_NAME.sub(" ", title).split())[:MAX_TITLE_CHARS].strip(". ")


def require_writable_format(path: str, *, or_csv: bool = False) -> None:
    """A CSV file can gain rows, but is never made or otherwise edited."""
    if not is_writable(path) and not (or_csv and format_name(path) == "CSV"):
        raise Refused(
            f"Only Markdown, text and Org files can be written, not {path}. A new note needs a name that ends in .md. "
            "A CSV file can only be given rows, and a workbook would have to be saved as CSV for that."
        )


def _require_fit_name(name: str) -> None:
    if REFUSED_BY_WINDOWS.fullmatch(name):
        raise Refused(
            f'Windows refuses the name “{name}”: it has one of < > : " \\ | ? *, ends in a dot or a space, '
            "or is that of a device, such as CON."
        )
