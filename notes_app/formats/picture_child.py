"""Makes a picture in a child, where a hang, a crash or a flood of memory costs only that picture."""

import base64
import json
import sys
from functools import partial
from pathlib import Path
from typing import Any

from notes_app.formats.child import Child, answer, limit_memory, raise_any_failure
from notes_app.formats.note import Unreadable
from notes_app.formats.picture import PageRequest, Picture
from notes_app.formats.table import is_pdf

MAX_SECONDS = 30
MAX_MEMORY_BYTES = 2_000_000_000


def picture_of(name: str, content: Path | bytes, page: int = 1, quote: str = "") -> Picture:
    """Of a picture, or of a page if the name is that of a PDF. Raises Unreadable."""
    child = Child("picture")
    try:
        reply = child.ask(PageRequest.of(name, content, page)._replace(quote=quote), MAX_SECONDS)
        raise_any_failure(reply)
    except OSError as error:
        raise Unreadable(error.strerror) from None
    finally:
        child.stop()
    return Picture(**reply | {"data": base64.b64decode(reply["data"])})


def serve() -> None:
    """The child's side."""
    # The threads of numpy would reserve most of the capped address space, and Pillow does without it.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    limit_memory(MAX_MEMORY_BYTES)
    for line in sys.stdin:
        request = PageRequest(*json.loads(line))
        answer(request.name, partial(_fields_of_picture, request), MAX_MEMORY_BYTES)


def _fields_of_picture(request: PageRequest) -> dict[str, Any]:
    from notes_app.formats.pixels import scaled, scaled_pdf_page

    with request.open() as file:
        picture = (
            scaled_pdf_page(file, request.page, request.quote) if is_pdf(request.name) else scaled(file, request.page)
        )
    return vars(picture) | {"data": base64.b64encode(picture.data).decode()}
