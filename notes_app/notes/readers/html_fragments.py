"""The HTML inside another format, as in a mail or an Evernote note. Its own line ends mean nothing."""

import re

from notes_app.notes.readers.web_page import read_html

_BLOCK = re.compile(r"(?=</?(?:br|p|div|li|ul|ol|tr|table|h[1-6]|hr|pre|blockquote|dt|dd)[\s/>])", re.IGNORECASE)
_CELL_END = re.compile(r"</t[dh]>", re.IGNORECASE)


def html_lines(html: str) -> list[str]:
    """A line for each paragraph, list item and row, and no empty one."""
    rows = []
    for piece in _BLOCK.split(html):
        is_preformatted = piece[:4].lower() == "<pre"
        rows.append(piece if is_preformatted else piece.replace("\r", " ").replace("\n", " "))
    text = read_html(_CELL_END.sub(" | ", "\n".join(rows))).text
    lines = (line.removesuffix("|").strip() for line in text.split("\n"))
    return [line for line in lines if line]
