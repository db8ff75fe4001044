"""Checks each citation against what was really sent, and resolves it to lines."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from notes_app.conversations.blocks import WEB_CITATION, Block, text_block
from notes_app.conversations.steps import Citation
from notes_app.core.hits import Hit
from notes_app.core.web_addresses import problem_with, site_of
from notes_app.core.words import content_words
from notes_app.formats.passages import Passage, paragraphs

# The hit behind each search_result block of a request, in order.
Sent = Sequence[Hit | None]
STATEMENT_CHARS = 300
FROM_THE_WEB = "found on the web"
_NUMBER_MARK = re.compile(
    # Code is matched first, so that items[1] in it is left alone.
    r"```.*?```|`[^`\n]*`"
    # [1] or [1, 2], but not straight after a word, and not the start of a Markdown link.
    r"|(?: |(?<!\w))\[(?P<numbers>\d{1,4}(?:, ?\d{1,4})*)\](?![(:])",
    re.DOTALL,
)


@dataclass(frozen=True)
class Checked:
    content: list[Block]
    citations: list[Citation]
    # At least one citation did not match what was sent.
    doubtful: bool = False


def check_native(content: list[Block], sent: Sent, pages: Mapping[str, str] = MappingProxyType({})) -> Checked:
    """Checks Claude's citations, which come as data beside the text. `pages` are those that searches found."""
    claims = [(at, claim) for at, block in enumerate(content) for claim in block.get("citations") or ()]
    checked = [
        _of_the_web(claim, at, pages) if claim.get("type") == WEB_CITATION else _verified(claim, at, sent)
        for at, claim in claims
    ]
    return Checked(content, list(filter(None, checked)), doubtful=not all(checked))


def _of_the_web(claim: dict[str, Any], block: int, pages: Mapping[str, str]) -> Citation | None:
    """The text of a page that was found is encrypted, so only its address can be checked."""
    url = str(claim.get("url"))
    if url not in pages or problem_with(url):
        return None
    page = Hit("web", "", why=(FROM_THE_WEB,), title=" ".join(pages[url].split()) or site_of(url), id=url)
    return Citation(page, (), html.unescape(str(claim.get("cited_text"))), block)


def _verified(claim: dict[str, Any], block: int, sent: Sent) -> Citation | None:
    """A citation is accepted only if its source, its place and its quoted text all match what was sent."""
    index = claim.get("search_result_index")
    start = claim.get("start_block_index")
    end = claim.get("end_block_index")
    if not (isinstance(index, int) and isinstance(start, int) and isinstance(end, int)):
        return None
    hit = sent[index] if 0 <= index < len(sent) else None
    if hit is None or claim.get("source") != hit.source.label:
        return None
    parts = _citable_parts(hit)
    if not 0 <= start < end <= len(parts):
        return None
    quoted = "".join(part.text for part in parts[start:end])
    if _without_spaces(quoted) != _without_spaces(str(claim.get("cited_text"))):
        return None
    return _citation(hit, parts[start:end], block)


def check_numbered(content: list[Block], sent: Sent) -> Checked:
    """Turns a local model's [n] marks into citations, by splitting its text where each stood.

    A mark counts if its source was sent and shares words with the statement. Otherwise it stays as text.
    """
    checked = Checked([], [])
    for block in content:
        if block["type"] == "text":
            _split_at_marks(block["text"], sent, checked)
        else:
            checked.content.append(block)
    return checked


def _split_at_marks(text: str, sent: Sent, checked: Checked) -> None:
    """Adds the pieces of the text, and their citations, to `checked`."""
    start = 0
    statement: set[str] = set()
    for mark in _NUMBER_MARK.finditer(text):
        if not mark["numbers"]:
            continue
        before = text[start : mark.start()]
        last_line = before.rstrip().rpartition("\n")[2]
        # In "[1] [2]", the second mark is for the same statement as the first.
        statement = content_words(last_line[-STATEMENT_CHARS:]) or statement
        numbers = [int(number) for number in mark["numbers"].split(",")]
        hits = [sent[number - 1] for number in numbers if 1 <= number <= len(sent)]
        backing = [(hit, part) for hit in hits if hit and (part := _part_backing(statement, hit))]
        if backing:
            if before:
                checked.content.append(text_block(before))
            checked.citations.extend(_citation(hit, [part], len(checked.content) - 1) for hit, part in backing)
            start = mark.end()
    if rest := text[start:]:
        checked.content.append(text_block(rest))


def _part_backing(statement: set[str], hit: Hit) -> Passage | None:
    def shared_words(part: Passage) -> int:
        return len(statement & content_words(part.text))

    best = max(_citable_parts(hit), key=shared_words)
    needed = 1 if len(statement) <= 2 else 2
    return best if shared_words(best) >= needed else None


def _first_line(hit: Hit) -> int:
    return hit.lines[0] if hit.lines else 1


def _citable_parts(hit: Hit) -> list[Passage]:
    return paragraphs(hit.text, _first_line(hit))


def _citation(hit: Hit, parts: Sequence[Passage], block: int) -> Citation:
    first = parts[0].first_line
    last = parts[-1].last_line
    offset = _first_line(hit)
    quote = "\n".join(hit.text.split("\n")[first - offset : last - offset + 1])
    return Citation(hit, (first, last), quote, block)


def _without_spaces(text: str) -> str:
    return "".join(text.split())
