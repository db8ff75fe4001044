"""Checks each citation against what was really sent, and resolves it to lines."""

import re
from collections.abc import Sequence

from notes_app.conversations.turns import Block, Citation, text_block
from notes_app.core.hits import Hit
from notes_app.core.words import content_words
from notes_app.notes.passages import Passage, paragraphs

# Code is matched first, so that items[1] in it is left alone.
_NUMBER_MARK = re.compile(
    r"```.*?```|`[^`\n]*`|(?<!\w) ?\[(\d{1,4}(?:, ?\d{1,4})*)\](?![(:])| \[(\d{1,4}(?:, ?\d{1,4})*)\](?![(:])",
    re.DOTALL,
)


def _parts(hit: Hit) -> list[Passage]:
    return paragraphs(hit.text, hit.lines[0] if hit.lines else 1)


def _citation(hit: Hit, parts: Sequence[Passage], block: int) -> Citation:
    offset = hit.lines[0] if hit.lines else 1
    first, last = parts[0].first_line, parts[-1].last_line
    return Citation(hit, (first, last), "\n".join(hit.text.split("\n")[first - offset : last - offset + 1]), block)


def check_native(content: list[Block], sent: Sequence[Hit | None]) -> tuple[list[Citation], bool]:
    """The citations that hold, and whether any did not."""
    checked, doubtful = [], False
    for at, block in enumerate(content):
        for claim in block.get("citations") or ():
            numbers = [claim.get(name) for name in ("search_result_index", "start_block_index", "end_block_index")]
            index, start, end = (number if isinstance(number, int) else -1 for number in numbers)
            hit = sent[index] if 0 <= index < len(sent) else None
            parts = _parts(hit) if hit else []
            quoted = "".join("".join(part.text for part in parts[start:end]).split())
            is_true = "".join(str(claim.get("cited_text")).split()) == quoted
            if hit and 0 <= start < end <= len(parts) and is_true and claim.get("source") == (hit.path or hit.key):
                checked.append(_citation(hit, parts[start:end], at))
            else:
                doubtful = True
    return checked, doubtful


def check_numbered(content: list[Block], sent: Sequence[Hit | None]) -> tuple[list[Block], list[Citation]]:
    """Turns a local model's [n] marks into citations, by splitting its text where each stood.

    A mark holds if that source was sent and shares words with the statement. Otherwise it stays as text.
    """
    blocks: list[Block] = []
    checked: list[Citation] = []
    for block in content:
        if block["type"] != "text":
            blocks.append(block)
            continue
        text, done, statement = block["text"], 0, set[str]()
        for mark in _NUMBER_MARK.finditer(text):
            if not (listed := mark[1] or mark[2]):
                continue
            before = text[done : mark.start()]
            statement = content_words(before.rstrip().rpartition("\n")[2][-300:]) or statement
            hits = [sent[n - 1] for n in map(int, listed.split(",")) if 1 <= n <= len(sent)]
            backed = [(hit, part) for hit in hits if hit and (part := _best_part(hit, statement))]
            if backed:
                blocks += [text_block(before)] if before else []
                checked += [_citation(hit, [part], len(blocks) - 1) for hit, part in backed]
                done = mark.end()
        blocks += [text_block(text[done:])] if text[done:] else []
    return blocks, checked


def _best_part(hit: Hit, statement: set[str]) -> Passage | None:
    shared, _, part = max(
        ((len(statement & content_words(p.text)), -p.first_line, p) for p in _parts(hit)), key=lambda item: item[:2]
    )
    return part if shared >= min(2, max(len(statement) - 1, 1)) else None
