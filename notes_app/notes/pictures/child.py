"""Makes a picture in a child, where a hang, a crash or a flood of memory costs only that picture.

The parent writes one request as JSON, and the child answers with a picture's fields or a `problem`. Bytes go through
the pipes, so that what a private conversation holds never reaches the disk.
"""

import base64
import io
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from notes_app.core.child_processes import start_child, stop_child
from notes_app.notes.note import Unreadable
from notes_app.notes.pictures.picture import Picture, is_pdf

MAX_SECONDS = 30
MAX_MEMORY_BYTES = 2_000_000_000


def picture_of(name: str, content: Path | bytes, page: int = 1) -> Picture:
    """Of a picture, or of a page if the name is that of a PDF. Raises Unreadable."""
    request: dict[str, Any] = {"is_pdf": is_pdf(name), "page": page}
    if isinstance(content, Path):
        request["location"] = str(content)
    else:
        request["data"] = base64.b64encode(content).decode()
    child = start_child("picture")
    try:
        reply = json.loads(child.communicate(json.dumps(request), MAX_SECONDS)[0])
    except subprocess.TimeoutExpired:
        raise Unreadable(f"took longer to draw than the limit of {MAX_SECONDS} seconds") from None
    except ValueError:
        raise Unreadable("damaged: it crashed the reader") from None
    finally:
        stop_child(child)
    if "problem" in reply:
        raise Unreadable(reply["problem"])
    return Picture(**reply | {"data": base64.b64decode(reply["data"])})


def serve() -> None:
    """The child's side."""
    # The threads of numpy would reserve most of the capped address space, and Pillow does without it.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    print(json.dumps(_reply(json.load(sys.stdin))))


def _reply(request: dict[str, Any]) -> dict[str, Any]:
    try:
        with _opened(request) as file:
            picture = _draw(file, request["page"], of_pdf=request["is_pdf"])
    except Unreadable as error:
        return {"problem": str(error)}
    except MemoryError:
        return {"problem": f"needs more memory than the limit of {MAX_MEMORY_BYTES // 10**9} GB"}
    except Exception as error:
        # Pillow raises OSError for bad content too. Only one that names a file is the system's.
        if isinstance(error, OSError) and error.filename:
            return {"problem": error.strerror}
        return {"problem": "a damaged PDF" if request["is_pdf"] else "a damaged picture"}
    return vars(picture) | {"data": base64.b64encode(picture.data).decode()}


def _opened(request: dict[str, Any]) -> BinaryIO:
    if "location" in request:
        return open(request["location"], "rb")
    return io.BytesIO(base64.b64decode(request["data"]))


def _draw(file: BinaryIO, page: int, *, of_pdf: bool) -> Picture:
    if of_pdf:
        from notes_app.notes.pictures.pdf_page import drawn_page

        return drawn_page(file, page)
    from notes_app.notes.pictures.scaling import scaled

    return scaled(file, page)
