"""The Markdown inside a paragraph or a cell: emphasis, code and links."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from notes_app.ui.richtext.lines import Run
from notes_app.ui.richtext.link_actions import OpenLinked, OpenUrl
from notes_app.ui.richtext.marks import MARK_START
from notes_app.ui.toolkit.platform import is_web_link

# Punctuation at its end belongs to the sentence.
_BARE_URL = re.compile(rf"https?://[^\s<>{MARK_START}]*[^\s<>.,;:!?)\]'\"{MARK_START}]")
_HAS_A_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
MAX_TIP_CHARS = 200
_EMPHASIS_TAGS = {"strong": "bold", "em": "italic", "s": "struck"}


def inline_runs(node: SyntaxTreeNode, tags: tuple[str, ...] = ()) -> Iterator[Run]:
    for child in node.children:
        match child.type:
            case "text":
                yield from _with_bare_urls(child.content, tags)
            case "code_inline":
                yield Run(child.content, (*tags, "code_span"))
            case "softbreak" | "hardbreak":
                yield Run("\n")
            case "strong" | "em" | "s":
                yield from inline_runs(child, _emphasised(tags, _EMPHASIS_TAGS[child.type]))
            case "link":
                yield from _link(child, tags)
            case "image":
                yield _image(child, tags)
            case "wikilink":
                yield Run(child.content, (*tags, "link"), OpenLinked(child.meta["target"]))
            case "embed":
                yield Run(child.content, (*tags, "link", "embed"), OpenLinked(child.meta["target"]))
            case "maths":
                yield Run(child.content, _emphasised(tags, "italic"))
            case "highlight":
                yield Run(child.content, (*tags, "highlight"))
            case "footnote":
                yield Run(f"[{child.content}]", (*tags, "footnote"))
            case "comment":
                yield Run(child.content, (*tags, "muted"))
            case _:
                yield from inline_runs(child, tags)


def _with_bare_urls(text: str, tags: tuple[str, ...]) -> Iterator[Run]:
    position = 0
    for found in _BARE_URL.finditer(text):
        yield Run(text[position : found.start()], tags)
        yield Run(found[0], (*tags, "url"), OpenUrl(found[0]))
        position = found.end()
    yield Run(text[position:], tags)


def _emphasised(tags: tuple[str, ...], emphasis: str) -> tuple[str, ...]:
    tags = (*tags, emphasis)
    # A tag sets the whole font, so two do not add up.
    if "bold" in tags and "italic" in tags:
        return (*tags, "bold_italic")
    return tags


def _link(node: SyntaxTreeNode, tags: tuple[str, ...]) -> Iterator[Run]:
    """A link's text can hide where it leads, so its tip says. One to neither the web nor a note is left as text."""
    url = str(node.attrs["href"])
    for run in inline_runs(node, tags):
        if is_web_link(url):
            yield Run(run.text, (*run.tags, "url"), OpenUrl(url), tip=url[:MAX_TIP_CHARS])
        elif _is_local(url):
            yield Run(run.text, (*run.tags, "link"), OpenLinked(unquote(url)))
        else:
            yield run


def _image(node: SyntaxTreeNode, tags: tuple[str, ...]) -> Run:
    """The reader puts a picture from the notes folder in its place. None is ever fetched."""
    source = str(node.attrs["src"])
    if _is_local(source):
        return Run(f"[image: {node.content or unquote(source)}]", (*tags, "link", "embed"), OpenLinked(unquote(source)))
    return Run(f"[image: {node.content}]", (*tags, "muted"))


def _is_local(url: str) -> bool:
    return bool(url) and not _HAS_A_SCHEME.match(url)
