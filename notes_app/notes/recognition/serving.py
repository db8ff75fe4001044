"""The child that recognises pages. Only it loads the models, Pillow's decoders and ONNX Runtime."""

import json
import re
import sys
from functools import partial
from typing import Any

from notes_app.core.child_processes import lower_own_priority
from notes_app.notes.readers.child import answer, limit_memory
from notes_app.notes.readers.formats import is_picture
from notes_app.notes.readers.pdf_hyphens import HYPHEN_MARK, with_words_rejoined
from notes_app.notes.recognition.pages import pdf_page, picture_page
from notes_app.notes.recognition.recogniser import Recogniser

# Of address space, of which ONNX Runtime's threads reserve much that they never use.
MAX_MEMORY_BYTES = 4_000_000_000
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\n(?=[^\W\d_])")


def serve() -> None:
    """A request is a location and a page, or null to ask whether it is ready."""
    lower_own_priority()
    limit_memory(MAX_MEMORY_BYTES)
    recogniser = Recogniser()
    for line in sys.stdin:
        match json.loads(line):
            case [location, page]:
                answer(location, partial(_page_text, recogniser, location, page), MAX_MEMORY_BYTES)
            case _:
                print("{}", flush=True)


def _page_text(recogniser: Recogniser, location: str, page: int) -> dict[str, Any]:
    picture = picture_page(location, page) if is_picture(location) else pdf_page(location, page)
    [text] = with_words_rejoined([_BROKEN_WORD.sub(HYPHEN_MARK, recogniser.text_in(picture))])
    return {"text": text}
