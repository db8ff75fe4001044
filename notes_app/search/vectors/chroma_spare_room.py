"""Blanks the spare room in Chroma's files.

Chroma writes a new index's room for vectors to disk without clearing it first. So the file gets whatever lay in that
part of this process's memory, which can be a note, a forgotten memory or the API key.
"""

import struct
from pathlib import Path

# header.bin opens with a version, an offset and the capacity; then the number of vectors, and the bytes for each.
_COUNT_AND_SIZE = struct.Struct("<20xQQ")
_BYTES_PER_LENGTH = 4


def blank_spare_room(folder: Path) -> None:
    """Call it only while Chroma is not at work in the folder."""
    for header in folder.glob("*/header.bin"):
        count, bytes_per_vector = _COUNT_AND_SIZE.unpack_from(header.read_bytes())
        _blank_from(header.with_name("data_level0.bin"), count * bytes_per_vector)
        _blank_from(header.with_name("length.bin"), count * _BYTES_PER_LENGTH)


def _blank_from(path: Path, start: int) -> None:
    with path.open("r+b") as file:
        file.seek(start)
        spare = file.read()
        blank = bytes(len(spare))
        if spare != blank:
            file.seek(start)
            file.write(blank)
