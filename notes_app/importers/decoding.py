"""Opens an export as text. It may run to gigabytes, so its encoding is told from a sample."""

import io
from typing import IO

from notes_app.notes.decoding import encoding_of

_SAMPLE_BYTES = 8192
# The first is taken if none fits.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# Only the plain format has this key.
_PLAIN_FORMAT_KEY = b'"conversation"'


def open_as_text(stream: IO[bytes]) -> IO[str]:
    start = stream.read(_SAMPLE_BYTES)
    stream.seek(0)
    if _PLAIN_FORMAT_KEY in start:
        # People make these files themselves, and save them in any encoding.
        encoding = encoding_of(_lines_beyond_ascii(stream))
        stream.seek(0)
    else:
        # Vendors write Unicode, so one damaged byte must not have the rest read as something else.
        encoding = encoding_of(start, among=_UNICODE)
    return io.TextIOWrapper(stream, encoding or "utf-8", errors="replace")


def _lines_beyond_ascii(stream: IO[bytes]) -> bytes:
    """The first few. ASCII is the same in UTF-8 and in the legacy encodings, so other lines say nothing."""
    # Latin-1 gives each byte back as it was, and the wrapper knows every line end.
    lines = io.TextIOWrapper(stream, "latin-1")
    sample = ""
    for line in lines:
        if not line.isascii():
            sample += line
        if len(sample) >= _SAMPLE_BYTES:
            break
    # Or the wrapper would close the stream.
    lines.detach()
    return sample.encode("latin-1")
