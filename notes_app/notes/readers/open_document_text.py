"""The text of OpenDocument's XML."""

import re
from collections.abc import Iterator

from notes_app.notes.readers.archives import Element, name_of
from notes_app.notes.readers.builder import one_line
from notes_app.notes.readers.margins import comment_text

_CHARACTERS = {"s": " ", "tab": "\t", "line-break": "\n"}
# Comments and speaker notes are read by themselves. A page number is stored as a stand-in, such as "<number>".
_SET_APART = frozenset({"annotation", "notes", "page-number", "page-count", "binary-data"})
_WHITE_SPACE = re.compile(r"[ \t\n]+")


def lines_in(container: Element) -> Iterator[str]:
    """One for each paragraph and each row."""
    for child in container:
        name = name_of(child)
        if name in ("p", "h"):
            line = "".join(_pieces(child)).strip()
        elif name == "table-row":
            line = " | ".join(one_line(" ".join(lines_in(cell))) for cell in child)
        else:
            line = ""
            if name not in _SET_APART:
                yield from lines_in(child)
        if line.strip(" |"):
            yield line


def annotation_text(annotation: Element) -> str:
    return comment_text("\n".join(lines_in(annotation)), annotation.findtext("{*}creator", ""))


def _pieces(element: Element) -> Iterator[str]:
    yield _WHITE_SPACE.sub(" ", element.text or "")
    for child in element:
        name = name_of(child)
        if name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif name in ("p", "h"):
            yield f"\n{''.join(_pieces(child))}\n"
        elif name not in _SET_APART:
            yield from _pieces(child)
        yield _WHITE_SPACE.sub(" ", child.tail or "")
