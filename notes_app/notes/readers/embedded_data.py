"""Takes out what is data for a program: wrapped base64, and Excalidraw's drawing. Lines keep their numbers."""

import re

PLACEHOLDER = "[embedded data]"
# Six or more lines that are nothing but base64, and a shorter one after them. Blank lines may stand between.
_WRAPPED_BASE64 = re.compile(
    r"^(?:[ \t]{0,8}[A-Za-z0-9+/]{60,}\n\n?){6,}(?:[ \t]{0,8}[A-Za-z0-9+/]+={0,2}$)?", re.MULTILINE
)
_EXCALIDRAW_MARK = re.compile(r"\A---\n(?:.*\n){0,50}?excalidraw-plugin:")
_DRAWING = re.compile(r"^#{1,2} Drawing\n```(?:compressed-)?json\n.*?(?:^```$|\Z)", re.MULTILINE | re.DOTALL)
_EXCALIDRAW_FRAME = re.compile(
    r"^(?:%%|#{1,2} (?:Excalidraw Data|Text Elements|Element Links|Embedded [Ff]iles)|==⚠.*EXCALIDRAW VIEW.*)$"
    r"| \^[\w-]{8}$"  # the id of a text
    r"|^(?:[0-9a-f]{40}|[\w-]{8}): (?=\[\[|https?:|\$\$)",  # that of a link or of an embedded file
    re.MULTILINE,
)


def without_wrapped_base64(text: str) -> str:
    return _WRAPPED_BASE64.sub(_as_placeholder, text)


def _as_placeholder(found: re.Match[str]) -> str:
    data = found[0]
    # A list of checksums, or a gene, has letters of one case only, and may well be searched for.
    if data.islower() or data.isupper() or data.upper() == data.lower():
        return data
    return PLACEHOLDER + "\n" * data.count("\n")


def is_drawing(markdown: str) -> bool:
    return bool(_EXCALIDRAW_MARK.match(markdown))


def words_of_drawing(markdown: str) -> str:
    """The plug-in lists every text of the drawing above its data, compressed or not."""
    return _EXCALIDRAW_FRAME.sub("", _DRAWING.sub(lambda found: "\n" * found[0].count("\n"), markdown))
