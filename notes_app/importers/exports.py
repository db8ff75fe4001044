"""Finds the conversations in an export, whatever its format, and streams them."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from notes_app.core.errors import NotesError
from notes_app.importers.chats import Chat, Left
from notes_app.importers.claude_ai_manifest import Manifest
from notes_app.importers.export_files import is_export_file, is_named_zip, read_stream
from notes_app.importers.zips import read_zip


def read_export(path: Path) -> Iterator[Chat | Left]:
    """Takes the zip as downloaded, a folder of zips, the unpacked folder, a manifest, or one file."""
    if not path.exists():
        raise NotesError(f"There is nothing at {path}.")
    if path.is_dir():
        yield from _read_folder(path)
    elif zipfile.is_zipfile(path):
        yield from read_zip(path)
    elif is_named_zip(path.name):
        raise NotesError(f"{path.name} is not a whole zip file. Download it again.")
    else:
        yield from _read_file(path, follow_manifest=True)


def _read_folder(folder: Path) -> Iterator[Chat | Left]:
    for path in sorted(folder.rglob("*")):
        if is_export_file(path.as_posix()) and path.is_file():
            yield from _read_part(path)


def _read_part(path: Path) -> Iterator[Chat | Left]:
    """One of several, so a fault in it must not cost the others."""
    try:
        if path.is_dir():
            yield from _read_folder(path)
        elif is_named_zip(path.name):
            yield from read_zip(path)
        else:
            yield from _read_file(path, follow_manifest=False)
    except OSError as error:
        yield Left(path.name, f"it cannot be read ({error.strerror})")


def _read_file(path: Path, *, follow_manifest: bool) -> Iterator[Chat | Left]:
    with path.open("rb") as stream:
        for item in read_stream(path.name, stream):
            if not isinstance(item, Manifest):
                yield item
                continue
            beside = sorted(each.name for each in path.parent.iterdir())
            yield from item.missing_from(beside)
            if follow_manifest:
                for name in item.listed_among(beside):
                    yield from _read_part(path.parent / name)
